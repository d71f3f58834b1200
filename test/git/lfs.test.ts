import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { createNetwork } from "../../controller/adapters/git/transport/network.ts";
import { checkLfsPlace } from "../../controller/adapters/lfs/places.ts";
import { sha256 } from "../../controller/base/hash.ts";
import { withAllowList } from "../../controller/config/template/allow.ts";
import { certify } from "../real/git/hosts.ts";
import { failure } from "../template/samples.ts";
import { fileWith, listen, TOKEN, testRepositories, tokenFor } from "./server.ts";

// A stand-in, since no real server misbehaves on request. test/real/template-content.real.ts has Gitea's.

const CONTENT = "the real file";
const POINTER = { oid: sha256(CONTENT), size: CONTENT.length };
const LOGIN = `Basic ${btoa(`x-access-token:${TOKEN}`)}`;

async function serveLfs(tls?) {
  const state = { seen: [], status: 200, body: CONTENT, object: undefined, location: undefined };
  const { origin } = await listen(async (request, response) => {
    const { method, url, headers } = request;
    state.seen.push([method, url.replace(POINTER.oid, "OID"), headers.authorization]);
    if (method === "GET") {
      if (state.location) response.writeHead(302, { location: state.location });
      return void response.end(state.body);
    }
    const download = { href: origin + url.replace("batch", POINTER.oid) };
    const objects = (await json(request)).objects.map((each) => ({ ...each, actions: { download }, ...state.object }));
    response.writeHead(state.status).end(JSON.stringify({ objects, message: `you sent ${headers.authorization}` }));
  }, tls);
  return Object.assign(state, { origin });
}

/** The token is for the one repository. */
async function setUp() {
  const server = await serveLfs();
  const repo = `${server.origin}/infra/templates`;
  const repositories = testRepositories(tokenFor(repo));
  const read = async ({ lfsconfig = "", allow = [] } = {}) => {
    const checkAddress = withAllowList(repositories, { repo, allowTemplates: allow }).open;
    const { objects, missing } = await repositories
      .open(repo)
      .readLfs({ pointers: [POINTER], lfsconfig, checkAddress });
    return missing ?? `${Buffer.from(objects.get(POINTER.oid))}`;
  };
  return { server, read };
}

test("a file is downloaded once, with the repository's token", async () => {
  const { server, read } = await setUp();
  expect([await read(), await read()]).toEqual([CONTENT, CONTENT]);
  expect(server.seen).toEqual([
    ["POST", "/infra/templates.git/info/lfs/objects/batch", LOGIN],
    ["GET", "/infra/templates.git/info/lfs/objects/OID", LOGIN],
  ]);
});

test.each([
  ["other content", { body: "the fake file" }, "has another size or SHA-256"],
  ["too little", { body: "the" }, "has another size or SHA-256"],
  ["far too much", { body: "x".repeat(2 ** 21) }, "larger than 1 MiB"],
  ["an outage", { status: 503 }, "HTTP 503"],
  ["a refusal that quotes the token", { status: 401 }, "authentication failed: HTTP 401: you sent Basic [redacted]"],
  ["an object's error", { object: { error: { code: 500, message: "disk" } } }, "500 disk"],
  ["no link", { object: { actions: {} } }, "did not say where"],
  ["a link to a file", { object: { actions: { download: { href: "file:///no/such/file" } } } }, "no HTTP URL"],
  ["endless redirects", { location: "/again" }, "more than 5 times"],
])("%s is a passing failure", async (_, fault, message) => {
  const { server, read } = await setUp();
  Object.assign(server, fault);
  await expect(read()).rejects.toMatchObject(failure("GitUnavailable", message));
  Object.assign(server, { status: 200, body: CONTENT, object: undefined, location: undefined });
  expect(await read()).toBe(CONTENT);
});

test("an object that the server lacks is named", async () => {
  const { server, read } = await setUp();
  server.object = { error: { code: 404, message: "Object does not exist" } };
  expect(await read()).toEqual(POINTER);
});

test("another server is asked only if the list allows it, and never gets the token", async () => {
  const other = await serveLfs();
  const signed = `${other.origin}/bucket/${POINTER.oid}?signature=secret`;
  const ways = [
    { request: { lfsconfig: `[lfs]\nurl = ${other.origin}/bucket` } },
    { answer: { object: { actions: { download: { href: signed } } } } },
    { answer: { location: signed } },
  ];
  for (const { request, answer } of ways) {
    const { server, read } = await setUp();
    Object.assign(server, answer);
    other.seen.length = 0;
    const refusal = {
      code: "TemplateNotAllowed",
      message: expect.stringMatching(`--allow-templates ${other.origin}$`),
    };
    await expect(read(request)).rejects.toMatchObject(refusal);
    expect(other.seen).toEqual([]);
    expect(await read({ ...request, allow: [`${other.origin}/bucket`] })).toBe(CONTENT);
    expect(new Set(other.seen.map(([, , authorization]) => authorization))).toEqual(new Set([undefined]));
    // What one caller was allowed to download is not given to the next.
    await expect(read(request)).rejects.toMatchObject({ code: "TemplateNotAllowed" });
  }
});

test("a server's own header stays with it, and the token with its repository", async () => {
  const [{ server, read }, store] = [await setUp(), await serveLfs()];
  const href = `${server.origin}/infra/other.git/info/lfs/objects/${POINTER.oid}`;
  const allow = [server.origin, store.origin];
  server.object = { actions: { download: { href, header: { Authorization: "RemoteAuth short-lived" } } } };
  server.location = `${store.origin}/file`;
  await expect(read()).rejects.toMatchObject(failure("TemplateNotAllowed", "/infra/other.git is not allowed"));
  await read({ allow });
  expect([server.seen.at(-1)[2], store.seen]).toEqual(["RemoteAuth short-lived", [["GET", "/file", undefined]]]);

  Object.assign(server, { object: undefined, location: undefined, seen: [] });
  await read({ allow, lfsconfig: `[lfs]\nurl = ${server.origin}/infra/other.git/info/lfs` });
  expect(server.seen.map(([, , authorization]) => authorization)).toEqual([undefined, undefined]);
});

test("a redirect to HTTPS gets that host's token only if the list allows the address", async () => {
  const tls = certify();
  const [server, forge] = [await serveLfs(), await serveLfs(tls)];
  const repo = `${server.origin}/modules`;
  server.location = `${forge.origin}/infra/private.git/info/lfs/objects/${POINTER.oid}`;
  for (const allowTemplates of [[], [`${forge.origin}/infra`]]) {
    const repositories = testRepositories({ ...tokenFor(forge.origin), network: createNetwork({}, fileWith(tls.ca)) });
    const checkAddress = withAllowList(repositories, { repo, allowTemplates }).open;
    await repositories.open(repo).readLfs({ pointers: [POINTER], lfsconfig: "", checkAddress });
  }
  expect(forge.seen.map(([, , authorization]) => authorization)).toEqual([undefined, LOGIN]);
});

test("a remote repository's .lfsconfig names no local path, even an allowed one", async () => {
  const { read } = await setUp();
  await expect(read({ lfsconfig: "[lfs]\nurl = file:///srv/other", allow: ["/srv"] })).rejects.toMatchObject(
    failure("TemplateNotAllowed", "names a local path"),
  );
});

test.each([
  ["https://github.com/a/b", "https://lfs.github.com/a/b", undefined],
  ["https://github.com/a/b", "https://github-cloud.githubusercontent.com/alambic/media/1", undefined],
  ["https://git.test/a/b", "https://lfs.github.com/a/b", "https://lfs.github.com"],
  ["https://git.test/a/b", "https://git.test/A/b.git/gitlab-lfs/objects/1", undefined],
  ["https://git.test/a/b", "http://git.test/a/b.git/info/lfs", "http://git.test/a/b.git"],
  ["https://git.test/a/b", "https://git.test/a/b.git/..%2F..%2Fc", "https://git.test"],
])("for the repository %s, %s needs leave for %s", (own, url, place) => {
  expect(checkLfsPlace(new URL(url), new URL(own), () => {})).toBe(place);
});
