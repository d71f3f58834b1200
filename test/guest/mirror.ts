import { once } from "node:events";
import { createReadStream, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { createServer as createPlainServer, type RequestListener } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { sha256 } from "../../controller/base/hash.ts";
import { KUBERNETES_VERSION } from "../../controller/sandbox/programs/catalog.ts";
import { GATEWAY } from "../real/cloud/cloud.ts";
import { signRepository } from "../real/templates-signing.ts";
import { scratchDirectory } from "../support/git.ts";
import { GUEST_FILES } from "./image.ts";
import { buildRegistry, MANIFEST_TYPE } from "./registry.ts";

/** Serves a guest all that it downloads: Debian's packages, Kubernetes' packages, and images. */
export async function startMirror() {
  const root = scratchDirectory();
  const [packages, minor] = [join(GUEST_FILES, "kubernetes"), Number(KUBERNETES_VERSION.split(".")[1])];
  await signRepository(join(root, "kubernetes"), minor, readFileSync(join(packages, "Packages"), "utf8"));
  for (const name of readdirSync(packages).filter((name) => name.endsWith(".deb"))) {
    symlinkSync(join(packages, name), join(root, `kubernetes/v1.${minor}/deb`, name));
  }
  symlinkSync(join(GUEST_FILES, "debian"), join(root, "debian"));
  const { blobs, manifestOf } = await buildRegistry();

  const requests: string[] = [];
  const [key, cert] = ["key", "crt"].map((type) => readFileSync(join(GUEST_FILES, `mirror.${type}`)));
  const answer: RequestListener = async ({ url = "" }, response) => {
    const path = decodeURIComponent(new URL(url, `https://${GATEWAY}`).pathname);
    const file = join(root, path);
    requests.push(path);
    const [, name, kind, digest] = /^\/v2\/(.+)\/(manifests|blobs)\/(.+)$/.exec(path) ?? [];
    if (kind === "manifests") {
      const manifest = await manifestOf(name);
      const headers = { "content-type": MANIFEST_TYPE, "content-length": manifest.length };
      response.writeHead(200, { ...headers, "docker-content-digest": `sha256:${sha256(manifest)}` }).end(manifest);
    } else if (blobs.has(digest)) response.end(blobs.get(digest));
    else if (existsSync(file)) {
      createReadStream(file).pipe(response.writeHead(200, { "content-length": statSync(file).size }));
    } else response.writeHead(404).end();
  };
  // Decrypting a control plane's images would cost an emulated CPU minutes.
  const servers = [
    createServer({ key, cert }, answer).listen(443, GATEWAY),
    createPlainServer(answer).listen(80, GATEWAY),
  ];
  for (const server of servers) {
    // A guest's CPU is slow enough to outlast the default between two requests.
    server.keepAliveTimeout = 0;
    onTestFinished(() => server.close().closeAllConnections());
  }
  await Promise.all(servers.map((server) => once(server, "listening")));

  const url = `https://${GATEWAY}`;
  const registry_mirrors = { "registry.k8s.io": `http://${GATEWAY}`, "repool.invalid": url };
  return { requests, inputs: { package_repository: `${url}/kubernetes`, registry_mirrors } };
}
