import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type RequestListener, request, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { Command } from "commander";
import { onTestFinished } from "vitest";
import { createRepositories, type RepositoriesOptions } from "../../controller/adapters/git/repositories.ts";
import { createRedactor } from "../../controller/adapters/os/redaction.ts";
import { wireGit } from "../../controller/cli/wiring/git.ts";
import { gitOptions, statusCommitOptions } from "../../controller/cli/wiring/git-settings.ts";
import { GIT_ENV, scratchDirectory } from "../support/git.ts";
import { askBackend } from "../support/http-backend.ts";

export const TOKEN = "token-0123456789abcdefghij";

export function testRepositories(options: Partial<RepositoriesOptions> = {}) {
  const settings = {
    cacheDir: scratchDirectory(),
    credentials: [],
    redactor: createRedactor(),
    env: GIT_ENV,
    ...options,
  };
  return { ...createRepositories(settings), ...settings };
}

export const tokenFor = (url: string, token = TOKEN) => ({ credentials: [{ url, token: async () => token }] });

/** As a command wires it from these flags. */
export function gitWith(repo: string, flags: string[] = [], env: Record<string, string> = {}) {
  const command = new Command().exitOverride().configureOutput({ writeErr: () => {} });
  for (const option of [...gitOptions(), ...statusCommitOptions()]) command.addOption(option);
  const settings = command.parse(flags, { from: "user" }).opts();
  const redactor = createRedactor();
  return {
    ...wireGit({ ...settings, repo, cacheDir: scratchDirectory(), environment: { ...GIT_ENV, ...env }, redactor }),
    redactor,
  };
}

export function fileWith(text: string): string {
  const path = join(scratchDirectory(), "a $file %d");
  writeFileSync(path, text, { mode: 0o644 });
  return path;
}

type Certificate = { key: string; cert: string };

export async function listen(handler: RequestListener, tls?: Certificate) {
  const server = (tls ? createTlsServer(tls, handler) : createServer(handler)).listen(0, "127.0.0.1");
  // Tests block on git. A timer that came due meanwhile would close a connection under the next request.
  server.keepAliveTimeout = 0;
  await once(server, "listening");
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  return { server, stop, origin: `${tls ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Tunnels and forwards to the asked port on loopback, whatever the host's name. */
export async function serveProxy({ login, tls }: { login?: string; tls?: Certificate } = {}) {
  const tunnels: string[] = [];
  const proxy = await listen((asked, response) => {
    const { host, port, pathname, search } = new URL(asked.url ?? "");
    tunnels.push(host);
    const { method, headers } = asked;
    const upstream = request({ host: "127.0.0.1", port, path: pathname + search, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    asked.pipe(upstream.on("error", () => response.destroy()));
  }, tls);
  proxy.server.on("connect", ({ url = "", headers }, socket) => {
    socket.on("error", () => {});
    if (login && headers["proxy-authorization"] !== `Basic ${btoa(login)}`) {
      socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
      return;
    }
    tunnels.push(url);
    const upstream = connect(Number(url.split(":").at(-1)), "127.0.0.1").on("error", () => socket.destroy());
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(upstream).pipe(socket);
  });
  return { ...proxy, tunnels };
}

type Seen = { method: string; url: string; login: string | undefined; body: Buffer; answerBytes: number };
/** Returns another answer, or the same. */
type Tamper = (answer: Buffer, request: Seen, response: ServerResponse) => Buffer;

/** Real `git http-backend` for the repositories under `root`, behind a check of the token. */
export async function serveGit(root: string, token: string | null = TOKEN, tls?: Certificate) {
  const state = { token, requests: [] as Seen[], tamper: ((answer) => answer) as Tamper };
  const listening = await listen(async (request, response) => {
    const encoded = request.headers.authorization?.replace("Basic ", "");
    const login = encoded && Buffer.from(encoded, "base64").toString();
    const seen = {
      method: request.method ?? "",
      url: request.url ?? "",
      login,
      body: await buffer(request),
      answerBytes: 0,
    };
    state.requests.push(seen);
    if (state.token !== null && !login?.endsWith(`:${state.token}`)) {
      response
        .writeHead(401, { "content-type": "text/plain", "www-authenticate": "Basic" })
        .end(`Bad credentials: ${login}`);
      return;
    }
    const answer = await askBackend(root, request, seen.body, response);
    seen.answerBytes = answer.length;
    response.end(state.tamper(answer, seen, response));
  }, tls);
  return Object.assign(state, listening);
}
