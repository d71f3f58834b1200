import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { fileWith, gitWith, serveGit, serveProxy, TOKEN } from "../git/server.ts";
import { createRepo, GIT_ENV, scratchDirectory } from "../support/git.ts";
import { startRepool } from "../support/repool.ts";
import { certify, serveSsh, sshKey } from "./git/hosts.ts";
import { requireIsolation } from "./isolation/isolate.ts";

// There is only loopback, so no lookup of a name leaves the machine.
beforeAll(requireIsolation);

const status = (text: string) => [{ message: "Report", at: 0, changes: new Map([["README.md", text]]) }];

/** All that the controller asks of a host. */
async function fetchAndPush(git, url, repo) {
  const repository = git.open(url);
  const sizeAt = async (commit) => (await repository.readTree(commit, await repository.listRefs()))?.size;
  expect((await repository.listRefs()).branches.size).toBe(0);
  const old = repo.commit({ a: "1" });
  const tagged = repo.commit({ large: randomBytes(1_000_000) });
  repo.tag("v1", { annotated: true });
  expect(await sizeAt(repo.commit({ c: "3" }))).toBe(3);
  const tip = repo.commit({ d: "4" });
  expect([await sizeAt(tip), await sizeAt(tagged), await sizeAt(old)]).toEqual([4, 2, 1]);
  expect(await sizeAt("1".repeat(40))).toBeUndefined();
  expect((await repository.readHistory(tip, await repository.listRefs())).root).toBe(old);

  const branch = git.statusBranch(url);
  const first = await branch.append(undefined, status(randomBytes(500_000).toString("hex")));
  await branch.append(first, status("second"));
  expect(repo.show("repool/status", "README.md")).toBe("second");
  await expect(branch.append(first, status("stale"))).rejects.toMatchObject({ code: "Conflict" });
  repo.git("fsck", "--strict");
}

describe("ssh", () => {
  async function served(port?: number) {
    const [key, readOnly] = [sshKey(), sshKey()];
    const guard = `case $SSH_ORIGINAL_COMMAND in git-upload*) exec git-shell -c \\"$SSH_ORIGINAL_COMMAND\\";; esac; echo This key is read-only >&2; exit 1`;
    const sshd = await serveSsh([key.public, `command="${guard}" ${readOnly.public}`], port);
    const repo = createRepo(join(scratchDirectory(), "it's a $repo"));
    const url = sshd.origin + repo.path;
    const git = (keyFile = key.file, knownHosts = sshd.knownHosts) =>
      gitWith(url, ["--git-ssh-key", keyFile, "--git-known-hosts", knownHosts]);
    return { key, readOnly, sshd, repo, url, git };
  }

  test("fetches and pushes by URL, with a key as a Secret mounts it", async () => {
    const { key, repo, url, git } = await served();
    await fetchAndPush(git(fileWith(key.text.trim())), url, repo);
  });

  test("fetches and pushes by user@host:path, and the command takes its settings from variables", async () => {
    const { key, sshd, repo, git } = await served(22);
    const url = `${sshd.login}:${repo.path}`;
    await fetchAndPush(git(), url, repo);
    const env = { ...GIT_ENV, REPOOL_REPO: url, REPOOL_GIT_SSH_KEY: key.file, REPOOL_GIT_KNOWN_HOSTS: sshd.knownHosts };
    expect(await startRepool(["status"], env).ended).toEqual({ code: 0, stdout: "No pools.\n", stderr: "" });
  });

  test("reads a commit and its history although the branch moves on after the listing", async () => {
    const { repo, url, git } = await served();
    const repository = git().open(url);
    for (const moveBefore of ["tree", "history"]) {
      repo.git("checkout", "--quiet", "--orphan", moveBefore);
      const [root, tip] = [repo.commit({ a: moveBefore }), repo.commit({ b: moveBefore })];
      const refs = await repository.listRefs();
      if (moveBefore === "tree") repo.commit({});
      expect((await repository.readTree(tip, refs))?.size).toBe(2);
      repo.commit({});
      expect((await repository.readHistory(tip, refs)).root).toBe(root);
    }
  });

  test("logs in to no host whose key is unknown or has changed", async () => {
    const { key, sshd, url, git } = await served();
    const changed = fileWith(`${sshd.name} ${sshKey().public}\n`);
    const empty = fileWith("");
    await expect(git(key.file, changed).open(url).listRefs()).rejects.toThrow(
      /host key check failed.*not its known one/,
    );
    for (const unaware of [git(key.file, empty), gitWith(url, ["--git-ssh-key", key.file])]) {
      await expect(unaware.open(url).listRefs()).rejects.toThrow(/host key check failed.*not a known host/);
    }
    expect(readFileSync(empty, "utf8")).toBe("");
    expect(sshd.log()).not.toContain("Accepted");
  });

  test("uses the narrowest key for a repository, and a rotated one at once", async () => {
    const { key, sshd, repo, url } = await served();
    const rotating = fileWith(sshKey().text);
    const keys = `${sshKey().file},127.0.0.1${repo.path}=${rotating},other.test=${key.file}`;
    const repository = gitWith(url, ["--git-ssh-key", keys, "--git-known-hosts", sshd.knownHosts]).open(url);
    await expect(repository.listRefs()).rejects.toThrow(/authentication failed/);
    writeFileSync(rotating, key.text);
    await repository.listRefs();
  });

  test("says which step failed", async () => {
    const { readOnly, url, git } = await served();
    const list = (address: string, keyFile?: string) => git(keyFile).open(address).listRefs();
    await expect(list("git@nowhere.invalid:a.git")).rejects.toThrow(/DNS failed: .* nowhere.invalid/);
    await expect(list("ssh://127.0.0.1:1/a.git")).rejects.toThrow(/cannot reach the server: .*refused/);
    await expect(list(url, sshKey("locked").file)).rejects.toThrow(/authentication failed.*passphrase/);
    await expect(list(url, "/missing")).rejects.toThrow(/key file \/missing cannot be read/);
    await expect(list(`${url}-gone`)).rejects.toThrow(/not found, or hidden/);
    await list(url, readOnly.file);
    await expect(git(readOnly.file).statusBranch(url).append(undefined, status("x"))).rejects.toThrow(
      /permission denied: This key is read-only/,
    );
  });
});

describe("https", () => {
  async function served(names?: string) {
    const [root, tls] = [scratchDirectory(), certify(names)];
    const repo = createRepo(join(root, "repo"));
    const server = await serveGit(root, TOKEN, tls);
    const url = `${server.origin}/repo`;
    const git = (address = url, env = {}, caFile = fileWith(tls.ca)) =>
      gitWith(address, ["--git-ca-file", caFile], { REPOOL_GIT_TOKEN: TOKEN, ...env });
    return { tls, repo, server, url, git };
  }

  test("fetches and pushes behind a private CA, past a proxy, which is not for loopback", async () => {
    const { repo, url, git } = await served();
    const proxy = await serveProxy();
    await fetchAndPush(git(url, { HTTPS_PROXY: proxy.origin }), url, repo);
    expect(proxy.tunnels).toEqual([]);
  });

  test.each(["http", "https"])("fetches and pushes through an %s proxy that wants a password", async (scheme) => {
    const { tls, repo, url: direct, git } = await served("IP:127.0.0.1,DNS:git.test,DNS:localhost");
    const proxy = await serveProxy({ login: "me:p@ss", tls: scheme === "https" ? tls : undefined });
    // Only the proxy knows this name.
    const url = direct.replace("127.0.0.1", "git.test");
    await expect(git(url, { HTTPS_PROXY: proxy.origin }).open(url).listRefs()).rejects.toThrow(/failed at the proxy/);
    await fetchAndPush(git(url, { HTTPS_PROXY: proxy.origin.replace("//", "//me:p%40ss@") }), url, repo);
    expect(new Set(proxy.tunnels)).toEqual(new Set([new URL(url).host]));
  });

  test("sends nothing to a server that it cannot trust, until the CA file is fixed", async () => {
    const { tls, server, url, git } = await served();
    const caFile = fileWith(certify().ca);
    const repository = git(url, {}, caFile).open(url);
    await expect(gitWith(url).open(url).listRefs()).rejects.toThrow(/TLS failed.*--git-ca-file/);
    await expect(repository.listRefs()).rejects.toThrow(/TLS failed.*--git-ca-file/);
    writeFileSync(caFile, "text");
    await expect(repository.listRefs()).rejects.toThrow(/holds no certificate/);
    expect(server.requests).toEqual([]);
    writeFileSync(caFile, tls.ca);
    await repository.listRefs();
  });

  test("says which step failed", async () => {
    const { url, git } = await served("DNS:other.test");
    const plain = await serveGit(scratchDirectory());
    const list = (address: string, env = {}) => git(address, env).open(address).listRefs();
    await expect(list("https://nowhere.invalid/a.git")).rejects.toThrow(/DNS failed: .* nowhere.invalid/);
    const far = url.replace("127.0.0.1", "git.test");
    await expect(list(far, { HTTPS_PROXY: "proxy.invalid:3128" })).rejects.toThrow(/DNS failed: .* proxy.invalid/);
    await expect(list(url)).rejects.toThrow(/TLS failed: the certificate is for another name/);
    await expect(list(far, { HTTPS_PROXY: (await serveProxy()).origin })).rejects.toThrow(/for another name/);
    await expect(list(plain.origin.replace("http", "https"))).rejects.toThrow(/TLS failed/);
  });

  test("follows no redirect to plain HTTP", async () => {
    const { server, url, git } = await served();
    const plain = await serveGit(scratchDirectory());
    server.tamper = (answer, request, response) => {
      response.writeHead(302, { location: plain.origin + request.url });
      return answer;
    };
    await expect(git().open(url).listRefs()).rejects.toThrow(/from https: to http:/);
    expect(plain.requests).toEqual([]);
  });
});
