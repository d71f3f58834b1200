import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import type { Tree } from "../../controller/api/config/files.ts";
import type { Repository } from "../../controller/api/ports/git.ts";
import { createRepo, GIT_ENV, scratchDirectory } from "../support/git.ts";
import { testRepositories } from "./server.ts";

async function text(tree: Tree | undefined, path: string) {
  const entry = tree?.get(path);
  return entry?.kind === "file" ? Buffer.from(await entry.read()).toString() : undefined;
}
const treeAt = async (repository: Repository, commit: string) =>
  repository.readTree(commit, await repository.listRefs());
const filesIn = (directory: string, ending: string) =>
  readdirSync(directory, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(ending))
    .map((file) => join(directory, file));
const unavailable = (message: RegExp) => ({ code: "GitUnavailable", message: expect.stringMatching(message) });

describe("addresses", () => {
  test("every spelling of a local path is one repository", () => {
    const { open } = testRepositories();
    const path = join(scratchDirectory(), "my repo");
    for (const spelling of [`${path}/`, `${path}/.git`, pathToFileURL(path).href, relative(".", path)]) {
      expect(open(spelling)).toBe(open(path));
    }
    expect(open(path).url).toBe(path);
  });

  test.each([
    ["git:hunter22@example.com:a/b.git", /with no password/],
    ["ssh://git:hunter22@example.com/b.git", /with no password/],
    ["ssh://-v/b.git", /not an SSH address/],
    ["git@example.com:--help", /not an SSH address/],
    ["helper::address", /not an SSH address/],
    ["git://example.com/b.git", /git:\/\/ is not supported/],
    ["https://me:12/hunter22@example.com/b.git", /percent-encoded/],
    ["https://me:hunter22/x@example.com/b.git", /percent-encoded/],
    ["https://example.com/b.git?token=hunter22", /no \?query/],
    ["file://relative/path", /absolute path/],
    ["", /empty/],
  ])("%s is refused without repeating a secret", (address, message) => {
    const { open } = testRepositories();
    expect(() => open(address)).toThrow(message);
    expect(() => open(address)).not.toThrow(/hunter22/);
  });
});

describe("listing", () => {
  test("peels annotated tags, keeps like-named refs apart, and sees a tag move", async () => {
    const repo = createRepo();
    const first = repo.commit({ a: "1" });
    repo.git("branch", "main-old");
    repo.tag("main");
    repo.tag("v1", { annotated: true });
    const second = repo.commit({ a: "2" });
    repo.git("update-ref", "refs/pull/1/head", second);
    const repository = testRepositories().open(repo.path);
    expect(await repository.listRefs()).toEqual({
      head: "main",
      branches: new Map(Object.entries({ main: second, "main-old": first })),
      tags: new Map(Object.entries({ main: first, v1: first })),
    });
    expect(await text(await treeAt(repository, first), "a")).toBe("1");
    repo.tag("v1", { annotated: true });
    expect((await repository.listRefs()).tags.get("v1")).toBe(second);
  });

  test("an empty repository has no refs and no commits", async () => {
    const repository = testRepositories().open(createRepo().path);
    expect(await repository.listRefs()).toEqual({ head: undefined, branches: new Map(), tags: new Map() });
    expect(await treeAt(repository, "1".repeat(40))).toBeUndefined();
  });

  test("a SHA-256 repository, a plain directory and a missing git say what is wrong", async () => {
    const repo = createRepo(undefined, "--object-format=sha256");
    repo.commit({ "inside/a": "1" });
    const { open } = testRepositories();
    await expect(open(repo.path).listRefs()).rejects.toMatchObject(
      unavailable(/SHA-256 repositories are not supported/),
    );
    await expect(open(join(repo.path, "inside")).listRefs()).rejects.toMatchObject(
      unavailable(/inside.*git repository/),
    );
    const withoutGit = testRepositories({ env: { PATH: scratchDirectory() } }).open(repo.path);
    await expect(withoutGit.listRefs()).rejects.toMatchObject(unavailable(/git could not be started/));
  });

  test("the caller's GIT_ variables do not reach git", async () => {
    const repo = createRepo();
    repo.commit({ a: "1" });
    const env = { ...GIT_ENV, GIT_NAMESPACE: "other", GIT_PROTOCOL: "version=2" };
    expect((await testRepositories({ env }).open(repo.path).listRefs()).head).toBe("main");
  });
});

describe("reading", () => {
  test("gives files, modes, links and submodules, and nothing uncommitted", async () => {
    const repo = createRepo();
    const first = repo.commit({ "d/é.txt": "text", "run.sh": { executable: "#!" }, link: { symlink: "d/é.txt" } });
    repo.git("update-index", "--add", "--cacheinfo", `160000,${first},sub`);
    repo.git("commit", "-qm", "Add a submodule");
    writeFileSync(join(repo.path, "d/é.txt"), "uncommitted");
    const tree = await treeAt(testRepositories().open(repo.path), repo.git("rev-parse", "HEAD"));
    expect([...(tree?.values() ?? [])]).toMatchObject([
      { kind: "file", path: "d/é.txt", executable: false },
      { kind: "symlink", path: "link", target: "d/é.txt" },
      { kind: "file", path: "run.sh", executable: true },
      { kind: "submodule", path: "sub" },
    ]);
    expect(await text(tree, "d/é.txt")).toBe("text");
  });

  test("works on a bare repository whose HEAD names no branch, a linked work tree and a shallow clone", async () => {
    const repo = createRepo();
    repo.commit({ a: "0" });
    const commit = repo.commit({ a: "1" });
    const bare = createRepo(undefined, "--bare", "--initial-branch=missing");
    repo.git("push", bare.path, "main");
    const [linked, shallow] = [join(scratchDirectory(), "linked"), scratchDirectory()];
    repo.git("worktree", "add", "-b", "side", linked);
    repo.git("clone", "--depth=1", pathToFileURL(repo.path).href, shallow);
    for (const [path, head] of [[bare.path], [linked, "side"], [shallow, "main"]]) {
      const repository = testRepositories().open(path);
      expect((await repository.listRefs()).head).toBe(head);
      expect(await text(await treeAt(repository, commit), "a")).toBe("1");
    }
  });

  test("finds a commit that is no tip, and none that is missing, unreachable or not a commit", async () => {
    const repo = createRepo();
    const old = repo.commit({ a: "old" });
    const dropped = repo.commit({ a: "dropped" });
    repo.git("commit", "--amend", "-qm", "Rewritten");
    const repository = testRepositories().open(repo.path);
    expect(await text(await treeAt(repository, old), "a")).toBe("old");
    for (const commit of ["1".repeat(40), dropped, repo.git("rev-parse", "HEAD:a"), "main"]) {
      expect(await treeAt(repository, commit)).toBeUndefined();
    }
  });

  test("follows a branch through a merge and a force push", async () => {
    const repo = createRepo();
    const root = repo.commit({ a: "0" });
    const repository = testRepositories().open(repo.path);
    await treeAt(repository, repo.commit({ a: "1" }));
    repo.git("checkout", "-qb", "side", root);
    repo.commit({ b: "side" });
    repo.git("checkout", "-q", "main");
    repo.git("merge", "-qm", "Merge", "side");
    expect(await text(await treeAt(repository, repo.git("rev-parse", "HEAD")), "b")).toBe("side");
    repo.git("reset", "--hard", root);
    repo.git("branch", "-D", "side");
    repo.git("reflog", "expire", "--expire=now", "--all");
    repo.git("gc", "--prune=now");
    expect(await text(await treeAt(repository, repo.commit({ c: "forced" })), "a")).toBe("0");
  });

  test.each(["pools", "pools/web.yaml"])("the remote's lost object %s is an error, not an empty tree", async (path) => {
    const repo = createRepo();
    const commit = repo.commit({ "pools/web.yaml": "pool" });
    const oid = repo.git("rev-parse", `HEAD:${path}`);
    rmSync(join(repo.path, ".git/objects", oid.slice(0, 2), oid.slice(2)));
    const repository = testRepositories().open(repo.path);
    for (const use of ["isLarge", "read"]) {
      const used = treeAt(repository, commit).then((tree) => tree.get("pools/web.yaml")[use]());
      await expect(used).rejects.toMatchObject(unavailable(/cannot fetch/));
    }
  });
});

describe("the cache", () => {
  test("serves what was read to a new process while the remote is away", async () => {
    const repo = createRepo();
    const commit = repo.commit({ a: "1" });
    const { open, cacheDir } = testRepositories();
    const refs = await open(repo.path).listRefs();
    await text(await open(repo.path).readTree(commit, refs), "a");
    rmSync(repo.path, { recursive: true });
    expect(await text(await testRepositories({ cacheDir }).open(repo.path).readTree(commit, refs), "a")).toBe("1");
  });

  test.each([".pack", ".idx", "HEAD", "config"])("is rebuilt when its %s file is damaged", async (ending) => {
    const repo = createRepo();
    const first = repo.commit({ a: "1", "d/b": "kept" });
    const { open, cacheDir } = testRepositories();
    await text(await treeAt(open(repo.path), first), "d/b");
    const victims = filesIn(cacheDir, ending);
    expect(victims).not.toEqual([]);
    for (const file of victims) {
      const bytes = readFileSync(file);
      rmSync(file);
      writeFileSync(file, bytes.fill("damaged", ending === "HEAD" ? 0 : 20));
    }
    const restarted = testRepositories({ cacheDir }).open(repo.path);
    expect(await text(await treeAt(restarted, first), "d/b")).toBe("kept");
    expect(await text(await treeAt(restarted, repo.commit({ a: "2" })), "d/b")).toBe("kept");
  });

  test("may vanish between listing a tree and reading a file", async () => {
    const repo = createRepo();
    const { open, cacheDir } = testRepositories();
    const tree = await treeAt(open(repo.path), repo.commit({ a: "1" }));
    rmSync(cacheDir, { recursive: true });
    expect(await text(tree, "a")).toBe("1");
  });

  test("stays bounded, and right, under many readers at once", async () => {
    const repo = createRepo();
    const contents = Array.from({ length: 12 }, () => randomBytes(8).toString("hex"));
    const commits = contents.map((a) => repo.commit({ a }));
    const { open, cacheDir } = testRepositories({ limits: { maxCachePacks: 5 } });
    const repository = open(repo.path);
    const refs = await repository.listRefs();
    const read = commits.map(async (commit) => text(await repository.readTree(commit, refs), "a"));
    expect(await Promise.all(read)).toEqual(contents);
    expect(filesIn(cacheDir, ".pack").length).toBeLessThanOrEqual(5);
  });

  test("drops repositories that are long unused, and nothing else", async () => {
    const { open, cacheDir } = testRepositories();
    const [stale, foreign] = [join(cacheDir, `${"a".repeat(32)}.git`), join(cacheDir, "mine.git")];
    for (const path of [stale, foreign]) {
      mkdirSync(path);
      utimesSync(path, 0, 0);
    }
    const repo = createRepo();
    await treeAt(open(repo.path), repo.commit({ a: "1" }));
    expect([existsSync(stale), existsSync(foreign)]).toEqual([false, true]);
  });
});
