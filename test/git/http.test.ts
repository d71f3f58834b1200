import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FLUSH, packet } from "../../controller/adapters/git/transport/framing.ts";
import { createRepo, scratchDirectory } from "../support/git.ts";
import { listen, serveGit, serveProxy, TOKEN, testRepositories, tokenFor } from "./server.ts";

async function served(token: string | null = TOKEN) {
  const root = scratchDirectory();
  const repo = createRepo(join(root, "repo"));
  const commit = repo.commit({ a: "1" });
  const server = await serveGit(root, token);
  return { repo, commit, server, url: `${server.origin}/repo` };
}

test("a listing is one request, a new commit one more, and a known commit none", async () => {
  const { commit, server, url } = await served();
  const { open, redactor } = testRepositories(tokenFor(url, `${TOKEN}\n`));
  const refs = await open(url).listRefs();
  await open(url).readTree(commit, refs);
  expect([...((await open(`${url}/`).readTree(commit, refs))?.keys() ?? [])]).toEqual(["a"]);
  expect(server.requests.map(({ method, login }) => `${method} ${login}`)).toEqual([
    `GET x-access-token:${TOKEN}`,
    `POST x-access-token:${TOKEN}`,
  ]);
  expect(redactor.redact(TOKEN)).toBe("[redacted]");
});

test("fetches no history at first, and afterwards only what changed", async () => {
  const { repo, server, url } = await served();
  repo.commit({ history: randomBytes(300_000) });
  const repository = testRepositories(tokenFor(url)).open(url);
  const bytesFor = async (commit: string) => {
    await repository.readTree(commit, await repository.listRefs());
    return server.requests.at(-1)?.answerBytes;
  };
  expect(await bytesFor(repo.commit({ history: null, present: randomBytes(100_000) }))).toBeLessThan(110_000);
  repo.commit({ a: "2" });
  expect(await bytesFor(repo.commit({ a: "3" }))).toBeLessThan(3000);
});

test("a server that sends only advertised objects still yields an annotated tag and an old commit", async () => {
  const { repo, commit, server, url } = await served();
  const tagged = repo.commit({ b: "2" });
  repo.tag("v1", { annotated: true });
  const advertised = [repo.commit({ c: "3" }), repo.git("rev-parse", "v1")];
  server.tamper = (answer, { body }) => {
    const wants = [...body.toString().matchAll(/want (\w{40})/g)].map((match) => match[1]);
    return wants.every((oid) => advertised.includes(oid)) ? answer : Buffer.from(packet("ERR want not valid"));
  };
  const repository = testRepositories(tokenFor(url)).open(url);
  const refs = await repository.listRefs();
  expect((await repository.readTree(tagged, refs))?.size).toBe(2);
  expect((await repository.readTree(commit, refs))?.size).toBe(1);
});

test("a missing or wrong token is explained, and never repeated", async () => {
  const { url } = await served();
  await expect(testRepositories().open(url).listRefs()).rejects.toThrow(/HTTP 401.*no token is set/);
  await expect(testRepositories(tokenFor(url, "wrong-token")).open(url).listRefs()).rejects.toMatchObject({
    code: "GitUnavailable",
    message: expect.stringMatching(
      /authentication failed: HTTP 401: Bad credentials: \[redacted\] \(the token may be wrong/,
    ),
  });
});

test("a rotated token is used at once, under the address's user name", async () => {
  const { server, url } = await served();
  const tokens = ["expired-token", TOKEN];
  const { open } = testRepositories({ credentials: [{ url, token: async () => tokens.shift() ?? "" }] });
  const repository = open(url.replace("//", "//x-token-auth@"));
  await expect(repository.listRefs()).rejects.toThrow(/401/);
  await repository.listRefs();
  expect(server.requests.at(-1)?.login).toBe(`x-token-auth:${TOKEN}`);
});

test("credentials in a URL are used, redacted, and kept out of the url and the cache", async () => {
  const password = "p@ss/word-123";
  const { commit, url } = await served(password);
  const { open, redactor, cacheDir } = testRepositories();
  const repository = open(url.replace("//", `//me:${encodeURIComponent(password)}@`));
  expect((await repository.readTree(commit, await repository.listRefs()))?.size).toBe(1);
  expect(repository.url).toBe(url);
  expect(redactor.redact(password)).toBe("[redacted]");
  for (const name of readdirSync(cacheDir, { recursive: true, encoding: "utf8" })) {
    const path = join(cacheDir, name);
    expect(name + (statSync(path).isFile() ? readFileSync(path, "latin1") : "")).not.toContain("word-123");
  }
});

test("a token goes to no other origin, even by redirect", async () => {
  const { commit, server, url } = await served(null);
  const front = await listen((request, response) =>
    response.writeHead(301, { location: server.origin + request.url }).end(),
  );
  const { open } = testRepositories(tokenFor(front.origin));
  await open(url).listRefs();
  for (const address of [`${front.origin}/repo`, `${front.origin.replace("//", "//me:secret-word@")}/repo`]) {
    expect((await open(address).readTree(commit, await open(address).listRefs()))?.size).toBe(1);
  }
  expect(server.requests.map(({ login }) => login)).toEqual([undefined, undefined, undefined, undefined]);
});

test("a renamed repository is followed on its own origin with the token", async () => {
  const { commit, server } = await served();
  server.tamper = (answer, { url }, response) => {
    if (url.startsWith("/old/info")) response.writeHead(301, { location: url.replace("old", "repo") });
    return answer;
  };
  const repository = testRepositories(tokenFor(server.origin)).open(`${server.origin}/old`);
  expect((await repository.readTree(commit, await repository.listRefs()))?.size).toBe(1);
});

test("an answer that is cut short or is not git's is never a shorter list of refs", async () => {
  const { repo, commit, server, url } = await served();
  repo.tag("v1");
  const repository = testRepositories(tokenFor(url)).open(url);
  const refs = await repository.listRefs();
  let full = Buffer.alloc(0);
  server.tamper = (answer) => (full = answer);
  await repository.listRefs();
  for (const length of [
    0,
    10,
    full.indexOf("0000") + 4,
    full.indexOf("0000") + 20,
    full.length - 4,
    full.length - 30,
  ]) {
    server.tamper = (answer) => answer.subarray(0, length);
    await expect(repository.listRefs(), `${length} bytes`).rejects.toMatchObject({ code: "GitUnavailable" });
  }
  // Where git's packets end differs from run to run, so these cuts are at the places that do not.
  for (const end of [(answer: Buffer) => answer.indexOf("PACK") + 2, () => -FLUSH.length]) {
    server.tamper = (answer, { method }) => (method === "POST" ? answer.subarray(0, end(answer)) : answer);
    await expect(repository.readTree(commit, refs)).rejects.toThrow(/cut short/);
  }
  server.tamper = () => Buffer.from("<html>Sign in</html>");
  await expect(repository.listRefs()).rejects.toThrow(/not in git's smart protocol/);
  server.tamper = () => Buffer.from(packet("ERR repository is archived"));
  await expect(repository.listRefs()).rejects.toThrow(/repository is archived/);
});

test("a server that stalls, loops, floods or is gone is given up on", async () => {
  const { origin, stop } = await listen((request, response) => {
    if (request.url?.startsWith("/loop")) response.writeHead(302, { location: request.url }).end();
    else if (request.url?.startsWith("/login")) response.writeHead(302, { location: "/sign-in?state=1" }).end();
    else if (request.url?.startsWith("/flood")) response.end(Buffer.alloc(2 ** 21));
    else response.write("001e");
  });
  const list = (name: string, limits = {}) => testRepositories({ limits }).open(`${origin}/${name}`).listRefs();
  await expect(list("stall", { listTimeoutMs: 200 })).rejects.toThrow(/did not answer within 0.2s/);
  await expect(list("loop")).rejects.toThrow(/redirected more than 5 times/);
  await expect(list("login")).rejects.toThrow(/sign-in, which is no repository/);
  await expect(list("flood", { maxAnswerBytes: 2 ** 20 })).rejects.toThrow(/larger than 1 MiB/);
  stop();
  await expect(list("gone")).rejects.toThrow(/cannot reach the server \(ECONNREFUSED\)/);
});

test("goes through the environment's proxy, unless NO_PROXY names the host", async () => {
  const direct = (await served()).url;
  // Only the proxy knows this name.
  const [url, proxy] = [direct.replace("127.0.0.1", "git.invalid"), await serveProxy()];
  const list = (address: string, env: Record<string, string>) =>
    testRepositories({ ...tokenFor(address), env })
      .open(address)
      .listRefs();
  await list(direct, { http_proxy: proxy.origin });
  await expect(list(url, { http_proxy: proxy.origin, NO_PROXY: "git.invalid" })).rejects.toThrow("DNS failed");
  expect(proxy.tunnels).toEqual([]);
  expect((await list(url, { HTTP_PROXY: proxy.origin.replace("http://", "") })).head).toBe("main");
  expect(proxy.tunnels).toEqual([new URL(url).host]);
});

test("a server with only protocol 0 that insists on multi_ack serves a first fetch and a later one", async () => {
  const { repo, commit, server, url } = await served();
  server.tamper = (answer, { method, body }, response) => {
    // Blanked rather than cut, to keep the line's length.
    if (method === "GET")
      return Buffer.from(answer.toString().replace(/multi_ack_detailed|no-done/g, (name) => "x".repeat(name.length)));
    if (/ multi_ack\s/.test(body.toString())) return answer;
    response.writeHead(400);
    return Buffer.from("Clients must support multi-ack.");
  };
  const repository = testRepositories(tokenFor(url)).open(url);
  expect((await repository.readTree(commit, await repository.listRefs()))?.size).toBe(1);
  const next = repo.commit({ b: "2" });
  expect((await repository.readTree(next, await repository.listRefs()))?.size).toBe(2);
  expect(server.requests.at(-1)?.body.toString()).toContain(`have ${commit}`);
});

test.each([
  [203, /authentication failed: HTTP 203/],
  [403, /permission denied: HTTP 403 \(the token may be short of access/],
  [404, /not found, or hidden: HTTP 404/],
  [503, /repo: HTTP 503$/],
])("HTTP %i is explained", async (status, message) => {
  const { origin } = await listen((_, response) => response.writeHead(status).end());
  await expect(testRepositories(tokenFor(origin)).open(`${origin}/repo`).listRefs()).rejects.toThrow(message);
});
