import { once } from "node:events";
import { createReadStream, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { KUBERNETES_VERSION } from "../../controller/sandbox/programs/catalog.ts";
import { GATEWAY } from "../real/cloud/cloud.ts";
import { signRepository } from "../real/templates-signing.ts";
import { scratchDirectory } from "../support/git.ts";
import { GUEST_FILES } from "./image.ts";

const IMAGES = join(GUEST_FILES, "images");

/** Serves a guest all that it downloads: Debian's packages, Kubernetes' packages, and images. */
export async function startMirror() {
  const root = scratchDirectory();
  const [packages, minor] = [join(GUEST_FILES, "kubernetes"), Number(KUBERNETES_VERSION.split(".")[1])];
  await signRepository(join(root, "kubernetes"), minor, readFileSync(join(packages, "Packages"), "utf8"));
  for (const name of readdirSync(packages).filter((name) => name.endsWith(".deb"))) {
    symlinkSync(join(packages, name), join(root, `kubernetes/v1.${minor}/deb`, name));
  }
  symlinkSync(join(GUEST_FILES, "debian"), join(root, "debian"));
  const { manifests } = JSON.parse(readFileSync(join(IMAGES, "index.json"), "utf8"));
  const imageOf = (name: string) =>
    manifests.find(({ annotations }) => annotations["io.containerd.image.name"].startsWith(`registry.k8s.io/${name}:`));

  const requests: string[] = [];
  const [key, cert] = ["key", "crt"].map((type) => readFileSync(join(GUEST_FILES, `mirror.${type}`)));
  const server = createServer({ key, cert }, ({ url = "" }, response) => {
    const path = decodeURIComponent(new URL(url, `https://${GATEWAY}`).pathname);
    requests.push(path);
    const [, name, kind, blob] = /^\/v2\/(.+)\/(manifests|blobs)\/(.+)$/.exec(path) ?? [];
    // Any image that kubeadm does not know is busybox, as the pause image is.
    const image = kind === "manifests" && (imageOf(name) ?? imageOf("pause"));
    if (image) response.setHeader("content-type", image.mediaType).setHeader("docker-content-digest", image.digest);
    const file = kind ? join(IMAGES, "blobs", (image ? image.digest : blob).replace(":", "/")) : join(root, path);
    if (!existsSync(file)) response.writeHead(404).end();
    else createReadStream(file).pipe(response.writeHead(200, { "content-length": statSync(file).size }));
  }).listen(443, GATEWAY);
  // A guest's CPU is slow enough to outlast the default between two requests.
  server.keepAliveTimeout = 0;
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");

  const url = `https://${GATEWAY}`;
  const registry_mirrors = { "registry.k8s.io": url, "repool.invalid": url };
  return { requests, inputs: { package_repository: `${url}/kubernetes`, registry_mirrors } };
}
