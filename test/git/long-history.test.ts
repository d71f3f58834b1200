import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepo, GIT_ENV } from "../support/git.ts";
import { testRepositories } from "./server.ts";

/** Commit number n sets the file `n` to n. */
function append(repo, from, count) {
  const commits = Array.from({ length: count }, (_, index) => {
    const parent = index === 0 && from > 0 ? "from refs/heads/main^0\n" : "";
    const header = `commit refs/heads/main\ncommitter Test <test@example.com> ${1e9 + from + index} +0000\ndata 0\n`;
    return `${header}${parent}M 644 inline n\ndata <<END\n${from + index + 1}\nEND\n`;
  });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.path, env: GIT_ENV, input: commits.join("") });
}

async function poll(repository) {
  const refs = await repository.listRefs();
  const tip = refs.branches.get("main");
  const content = await (await repository.readTree(tip, refs)).get("n").read();
  return [Number(Buffer.from(content).toString()), (await repository.readHistory(tip, refs)).commits.size];
}

const filesIn = (directory) =>
  readdirSync(directory, { recursive: true })
    .map((name) => join(directory, name))
    .filter((path) => statSync(path).isFile());

test("the cache stays bounded while a branch grows to 10,000 commits", async () => {
  const repo = createRepo(undefined, "--bare");
  const { open, cacheDir } = testRepositories({ limits: { maxCachePacks: 12 } });
  for (let commits = 0; commits < 10_000; commits += 500) {
    append(repo, commits, 500);
    expect(await poll(open(repo.path))).toEqual([commits + 500, commits + 500]);
    const files = filesIn(cacheDir);
    expect(files.filter((path) => path.endsWith(".pack")).length).toBeLessThanOrEqual(13);
    expect(files.length).toBeLessThan(40);
    expect(files.reduce((bytes, path) => bytes + statSync(path).size, 0)).toBeLessThan(4 * 2 ** 20);
  }
});

test.each([
  ["overwritten", (bytes) => bytes.fill("damaged")],
  ["cut short", (bytes) => bytes.subarray(0, bytes.length / 2)],
  ["flipped", (bytes) => bytes.map((byte, at) => (at % 97 === 50 ? ~byte : byte))],
])("a cache whose files are all %s is rebuilt, by the same process or the next", async (_, damage) => {
  const repo = createRepo(undefined, "--bare");
  const { open, cacheDir } = testRepositories();
  const spoil = () => {
    for (const path of filesIn(cacheDir)) {
      // Git makes an index read-only.
      chmodSync(path, 0o600);
      writeFileSync(path, damage(readFileSync(path)));
    }
  };
  append(repo, 0, 20);
  await poll(open(repo.path));
  spoil();
  append(repo, 20, 5);
  expect(await poll(open(repo.path))).toEqual([25, 25]);
  spoil();
  expect(await poll(testRepositories({ cacheDir }).open(repo.path))).toEqual([25, 25]);
});
