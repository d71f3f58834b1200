import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { FLUSH, packet } from "../../controller/adapters/git/transport/framing.ts";
import { GIT_ENV } from "../../test/support/git.ts";

export type GitServer = {
  origin: string;
  url: string;
  /** Whether it allows filters and wants by id, as forges do. By default git allows neither. */
  filters: boolean;
  bytes: number;
  /** Called before each listing is made. */
  onListing(): void;
  stop(): void;
};

/** Real `git upload-pack` over HTTP. Unlike the tests' server, it streams. Any other request is answered with 503. */
export async function serveRepository(path: string): Promise<GitServer> {
  const http = createServer((request, response) => {
    const lists = request.url === "/repo.git/info/refs?service=git-upload-pack";
    if (!lists && request.url !== "/repo.git/git-upload-pack") return void response.writeHead(503).end();
    if (lists) server.onListing();
    const settings = ["allowFilter", "allowAnySHA1InWant"].flatMap((name) => [
      "-c",
      `uploadpack.${name}=${server.filters}`,
    ]);
    const args = [...settings, "upload-pack", "--stateless-rpc", ...(lists ? ["--advertise-refs"] : []), path];
    const env = { ...GIT_ENV, GIT_PROTOCOL: request.headers["git-protocol"]?.toString() };
    const git = spawn("git", args, { env, stdio: ["pipe", "pipe", "ignore"] });
    response.setHeader("content-type", `application/x-git-upload-pack-${lists ? "advertisement" : "result"}`);
    if (lists) response.write(packet("# service=git-upload-pack\n") + FLUSH);
    const body = request.headers["content-encoding"] === "gzip" ? request.pipe(createGunzip()) : request;
    pipeline(body, git.stdin, () => {});
    pipeline(git.stdout, response, () => git.kill());
    git.stdout.on("data", ({ length }: Buffer) => (server.bytes += length));
  }).listen(0, "127.0.0.1");
  // The benchmark blocks on git. A timer that came due meanwhile would close a connection under the next request.
  http.keepAliveTimeout = 0;
  await once(http, "listening");
  const origin = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  const server: GitServer = {
    origin,
    url: `${origin}/repo.git`,
    filters: true,
    bytes: 0,
    onListing(): void {},
    stop: (): void => void http.close().closeAllConnections(),
  };
  return server;
}
