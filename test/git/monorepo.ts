import { randomBytes } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { LARGE_FILE_MIB } from "../../controller/api/config/files.ts";

export const LIMIT = LARGE_FILE_MIB * 2 ** 20;

/** What a server allows, as the settings of the repository that it serves. */
export const SERVERS = {
  "filters and takes any id": ["uploadpack.allowFilter", "uploadpack.allowAnySHA1InWant"],
  "only filters": ["uploadpack.allowFilter"],
  "allows neither": [],
};

export const numbered = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));

export const bytesIn = (directory) =>
  readdirSync(directory, { recursive: true }).reduce((sum, name) => {
    const found = statSync(join(directory, name));
    return sum + (found.isFile() ? found.size : 0);
  }, 0);

export async function tipOf(repository) {
  const refs = await repository.listRefs();
  const commit = refs.branches.get("main");
  return { refs, commit, tree: await repository.readTree(commit, refs) };
}

/** One by one, as the search for manifests may. A large file's text is "large". */
export async function search(tree) {
  const texts = {};
  for (const [path, file] of tree) {
    if (file.kind !== "file" || !/\.(yaml|json)$/.test(path)) continue;
    texts[path] = (await file.isLarge()) ? "large" : Buffer.from(await file.read()).toString();
  }
  return texts;
}

/** Pools among other people's files, with a large file now and a megabyte in the past. */
export function fillMonorepo(repo) {
  repo.git("config", "core.compression", "0");
  const pools = numbered(12, (index) => [`clusters/c${index}/pools/web.yaml`, `pool ${index}`]);
  const root = repo.commit({ ...pools, "clusters/c0/pools/web.yaml": "old", gone: randomBytes(1_000_000) });
  const assets = numbered(20, (index) => [`assets/${index}.png`, randomBytes(50_000)]);
  repo.commit({ ...pools, ...assets, gone: null, "dump.json": randomBytes(LIMIT + 1), link: { symlink: "clusters" } });
  return { root, texts: { ...pools, "dump.json": "large" } };
}

/**
 * All that the controller asks of a config repo, through a push that changes a pool and the large file. `publish` gets
 * the commits to the server.
 */
export async function followMonorepo(repository, repo, publish = () => {}) {
  const { root, texts } = fillMonorepo(repo);
  publish();
  const first = await tipOf(repository);
  expect(await search(first.tree)).toEqual(texts);
  expect(first.tree.get("link").target).toBe("clusters");
  expect(await repository.readHistory(first.commit, first.refs)).toEqual({
    commits: new Set([root, first.commit]),
    root,
  });

  const changed = { "clusters/c3/pools/web.yaml": "changed" };
  repo.commit({ ...changed, "dump.json": randomBytes(LIMIT + 1) });
  publish();
  const second = await tipOf(repository);
  expect(await search(second.tree)).toEqual({ ...texts, ...changed });
  expect((await repository.readHistory(second.commit, second.refs)).commits.size).toBe(3);
  return { root, ...second };
}

/** What review rules ask for: a commit that is no tip, and a file that only it has. */
export async function readOldCommit(repository, { root, refs }) {
  expect((await search(await repository.readTree(root, refs)))["clusters/c0/pools/web.yaml"]).toBe("old");
  expect(await repository.readTree("1".repeat(40), refs)).toBeUndefined();
}
