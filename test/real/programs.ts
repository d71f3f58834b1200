import { existsSync } from "node:fs";
import { readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { findOnPath } from "../../controller/adapters/os/process.ts";
import { cacheDirectory, withInstallLock } from "../../controller/sandbox/programs/cache.ts";
import { KUBERNETES_VERSION } from "../../controller/sandbox/programs/catalog.ts";
import { findCondaClients } from "../../controller/sandbox/programs/conda.ts";
import { makeImageBase } from "../install/image-base.ts";
import { testPrograms } from "../support/programs.ts";

/** Each is a conda-forge environment of its own, so that one's programs never shadow another's. */
const ENVIRONMENTS = {
  node: [`kubernetes-node=${KUBERNETES_VERSION}`, "cni-plugins=1.3.0"],
  aws: ["terraform-provider-aws=6.46.0"],
  clouds: ["terraform-provider-google=7.33.0", "terraform-provider-azurerm=4.74.0"],
  moto: ["moto=5.1.22", "flask", "flask-cors"],
  postgres: ["postgresql=17.10"],
  olderServer: ["kubernetes-server=1.33.4"],
  olderTofu: ["opentofu=1.9.1"],
  newerTerraform: ["terraform=1.15.5"],
  age: ["age=1.3.1"],
  etcdctl: ["etcd=3.4.16"],
  gitea: ["gitea=1.25.5"],
  prometheus: ["prometheus=2.34.0"],
  kubectl: [`kubernetes-client=${KUBERNETES_VERSION}`],
  helm: ["kubernetes-helm=4.2.0"],
  imageNode: ["nodejs=22.22.3"],
  renovateNode: ["nodejs=24.16.0"],
  cloudInit: ["python=3.11", "pyyaml", "jsonschema", "jinja2", "jsonpatch", "configobj", "requests", "pyserial"],
};

/** By a program that the package provides. */
const DEBIAN_PACKAGES = {
  containerd: "containerd",
  runc: "runc",
  busybox: "busybox-static",
  buildah: "buildah",
  debootstrap: "debootstrap",
  "git-lfs": "git-lfs",
  gpg: "gpg",
  "gpg-agent": "gpg-agent",
  ip: "iproute2",
  microsocks: "microsocks",
  openssl: "openssl",
  ssh: "openssh-client",
  sshd: "openssh-server",
  "systemd-analyze": "systemd",
  tini: "tini",
  tinyproxy: "tinyproxy-bin",
};

type EnvironmentName = keyof typeof ENVIRONMENTS;

export function condaPrefix(name: EnvironmentName): string {
  return join(cacheDirectory(process.env), "environments", ENVIRONMENTS[name].join("_").replaceAll("=", "-"));
}

/** The tests have no network, so whatever they need is installed here, before they start. */
export async function installPrograms(): Promise<void> {
  await installDebianPackages();
  await testPrograms();
  for (const name of Object.keys(ENVIRONMENTS) as EnvironmentName[])
    if (name !== "renovateNode") await installEnvironment(name);
  await unpackCloudInit();
  await makeImageBase();
}

/** Where Debian's package is unpacked. */
export const CLOUD_INIT_ROOT = join(cacheDirectory(process.env), "environments", "cloud-init");

/** Installed, it would take over this machine's next boot. */
async function unpackCloudInit(): Promise<void> {
  if (existsSync(CLOUD_INIT_ROOT)) return;
  const unpack = async (scratch: string): Promise<void> => {
    if (existsSync(CLOUD_INIT_ROOT)) return;
    console.error("Unpacking cloud-init with apt-get");
    const run = execa({ cwd: scratch });
    await run`apt-get update`;
    await run`apt-get download cloud-init`;
    await run`dpkg-deb --extract ${await readdir(scratch)} root`;
    await rename(join(scratch, "root"), CLOUD_INIT_ROOT);
  };
  await withInstallLock(cacheDirectory(process.env), unpack, { onWait: () => undefined, signal: undefined });
}

/** `more` is by a program too, which may take several packages. */
export async function installDebianPackages(more: Record<string, string> = {}): Promise<void> {
  const missing: string[] = [];
  for (const [program, name] of Object.entries({ ...DEBIAN_PACKAGES, ...more })) {
    const path = await findOnPath(program, process.env.PATH);
    // busybox is the whole of the containers' image, so it can use no shared library.
    if (!path || (program === "busybox" && (await isDynamic(path)))) missing.push(...name.split(" "));
  }
  if (missing.length === 0) return;
  if (!(await findOnPath("apt-get", process.env.PATH))) {
    throw new Error(`there is no apt-get. Install your system's equivalents of ${missing.join(", ")}.`);
  }
  console.error(`Installing ${missing.join(", ")} with apt-get`);
  const apt = execa({ env: { DEBIAN_FRONTEND: "noninteractive" } });
  await apt`apt-get update`;
  await apt`apt-get install --yes --no-install-recommends --no-remove ${missing}`;
}

async function isDynamic(program: string): Promise<boolean> {
  return (await execa({ reject: false })`ldd ${program}`).stdout.includes("=>");
}

export async function installEnvironment(name: EnvironmentName): Promise<void> {
  const specs = ENVIRONMENTS[name];
  const prefix = condaPrefix(name);
  // An environment cannot be moved into place, so a mark says that it is whole.
  const mark = join(prefix, ".complete");
  if (existsSync(mark)) return;
  const [client] = await findCondaClients(process.env);
  if (!client) throw new Error(`it needs micromamba, mamba or conda on PATH, to install ${specs.join(", ")}.`);
  const install = async (scratch: string): Promise<void> => {
    if (existsSync(mark)) return;
    console.error(`Installing ${specs.join(", ")} from conda-forge`);
    await rm(prefix, { recursive: true, force: true });
    const conda = execa({ env: { CONDA_PKGS_DIRS: scratch } });
    await conda`${client} create --yes --quiet --prefix ${prefix} --override-channels --channel conda-forge ${specs}`;
    await writeFile(mark, "");
  };
  const onWait = (): void => console.error("Waiting for another install to finish");
  await withInstallLock(cacheDirectory(process.env), install, { onWait, signal: undefined });
}
