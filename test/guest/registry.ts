import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { sha256 } from "../../controller/base/hash.ts";
import { writeImage } from "../real/cloud/image.ts";
import { condaPrefix } from "../real/programs.ts";
import { scratchDirectory } from "../support/git.ts";
import { testPrograms } from "../support/programs.ts";
import { GUEST_FILES } from "./image.ts";

const OCI = "application/vnd.oci.image";
export const MANIFEST_TYPE = `${OCI}.manifest.v1+json`;

// conda-forge's etcd is 3.4, which lacks two of kubeadm's flags and the paths that it probes. Those are plain files here.
const ETCD = `#!/bin/sh
for flag; do
  shift
  case $flag in --feature-gates=* | --*watch-progress-notify* | --listen-metrics-urls=*) ;; *) set -- "$@" "$flag" ;; esac
done
httpd -p 127.0.0.1:2381 -h /probes
exec /opt/etcd "$@"
`;
// With etcd 3.4 the cache fails watches with "Too large resource version".
const API_SERVER = '#!/bin/sh\nexec /opt/kube-apiserver "$@" --watch-cache=false\n';
// An emulated CPU can be too late to renew a lease, and a restart would take minutes.
const patient = (name: string) =>
  `#!/bin/sh\nexec /opt/${name} "$@" --leader-elect-lease-duration=90s --leader-elect-renew-deadline=80s --leader-elect-retry-period=10s\n`;

/** A layer with a program in /opt, and with scripts by their paths. */
async function layerOf(path: string, program: string, scripts: Record<string, string> = {}): Promise<Buffer> {
  const [root, archive] = [scratchDirectory(), join(scratchDirectory(), "layer.tar")];
  cpSync(program, join(root, path), { dereference: true });
  for (const [name, text] of Object.entries(scripts)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text, { mode: 0o755 });
  }
  await execa`chmod 755 ${root}`;
  await execa`tar --create --file ${archive} --directory ${root} .`;
  return readFileSync(archive);
}

/** The images that kubeadm pulls for a control plane, from conda-forge's programs. Any other is busybox, which sleeps. */
export async function buildRegistry() {
  const [cwd, toolbox] = [scratchDirectory(), await testPrograms()];
  await writeImage(join(cwd, "image.tar"));
  await execa({ cwd })`tar --extract --file image.tar`;
  const busybox = readFileSync(join(cwd, "layer.tar"));
  const wrapped = async (name: Parameters<typeof toolbox.path>[0], script: string, more = {}) => [
    busybox,
    await layerOf(`opt/${name}`, toolbox.path(name), { [`bin/${name}`]: script, ...more }),
  ];
  const layersOf: Record<string, () => Promise<Buffer[]>> = {
    etcd: () => wrapped("etcd", ETCD, { "probes/livez": "ok", "probes/readyz": "ok" }),
    "kube-apiserver": () => wrapped("kube-apiserver", API_SERVER),
    "kube-controller-manager": () => wrapped("kube-controller-manager", patient("kube-controller-manager")),
    "kube-scheduler": () => wrapped("kube-scheduler", patient("kube-scheduler")),
    "kube-proxy": async () => [
      readFileSync(join(GUEST_FILES, "iptables.tar")),
      await layerOf("usr/local/bin/kube-proxy", join(condaPrefix("node"), "bin/kube-proxy")),
    ],
  };

  const blobs = new Map<string, Buffer>();
  function describe(bytes: Buffer, mediaType: string) {
    const digest = `sha256:${sha256(bytes)}`;
    blobs.set(digest, bytes);
    return { mediaType, digest, size: bytes.length };
  }
  async function build(name: string): Promise<string> {
    const layers = ((await layersOf[name]?.()) ?? [busybox]).map((layer) => describe(layer, `${OCI}.layer.v1.tar`));
    const settings = {
      ...{ os: "linux", architecture: "amd64", config: { Env: ["PATH=/bin:/usr/sbin"], Cmd: ["sleep", "86400"] } },
      rootfs: { type: "layers", diff_ids: layers.map(({ digest }) => digest) },
    };
    const config = describe(Buffer.from(JSON.stringify(settings)), `${OCI}.config.v1+json`);
    return JSON.stringify({ schemaVersion: 2, mediaType: MANIFEST_TYPE, config, layers });
  }

  const manifests = new Map<string, Promise<string>>();
  return {
    blobs,
    /** Each image is built when it is first asked for. */
    manifestOf(name: string) {
      if (!manifests.has(name)) manifests.set(name, build(name));
      return manifests.get(name);
    },
  };
}
