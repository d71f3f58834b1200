import { execFileSync, spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeWithRenames } from "../../controller/config/merge/merge.ts";
import { identityOf } from "../../controller/config/template/merge.ts";
import { createRepo, GIT_ENV } from "../support/git.ts";

const SEEDS = Number(process.env.REPOOL_TEST_MERGE_SEEDS ?? 60);

/** Much alike, as manifests are. Lines that can be edited are far enough apart to merge. */
const pool = (name, { count = 1, image = "one", zone = "a" } = {}) =>
  `kind: NodePool\ncount: ${count}\nmetadata:\n  name: ${name}\nimage: ${image}\ntemplate:\n  path: aws/pool\nzone: ${zone}\n`;

/** Returns what git makes of each of the merges `[base, ours, theirs]`, which are files by path. */
function mergeByGit(merges) {
  const repo = createRepo();
  const commit = (ref, from, files) =>
    `commit refs/heads/${ref}\ncommitter Test <test@example.com> 0 +0000\ndata 0\n${from && `from refs/heads/${from}\n`}deleteall\n` +
    Object.entries(files)
      .map(([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}\n`)
      .join("");
  const input = merges.flatMap(([base, ours, theirs], n) => [
    commit(`base${n}`, "", base),
    commit(`ours${n}`, `base${n}`, ours),
    commit(`theirs${n}`, `base${n}`, theirs),
  ]);
  const where = { cwd: repo.path, env: GIT_ENV, encoding: "utf8" };
  execFileSync("git", ["fast-import", "--quiet"], { ...where, input: input.join("") });
  return merges.map((_, n) => {
    const merge = spawnSync(
      "git",
      ["-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", `ours${n}`, `theirs${n}`],
      where,
    );
    expect(merge.stderr, "the test needs git 2.38").toBe("");
    if (merge.status !== 0) return "conflict";
    return repo
      .git("ls-tree", "-r", "--format=%(path) %(objectname)", merge.stdout.trim())
      .split("\n")
      .filter(Boolean)
      .sort();
  });
}

async function mergeByRepool([base, ours, theirs]) {
  const treeOf = (files) =>
    new Map(
      Object.entries(files).map(([path, text]) => [
        path,
        { kind: "file", path, executable: false, read: async () => Buffer.from(text) },
      ]),
    );
  const merge = await mergeWithRenames(treeOf(ours), treeOf(base), treeOf(theirs));
  if (merge.kind === "conflict") return "conflict";
  return (
    await Promise.all(
      [...merge.tree.values()].map(async (entry) => `${entry.path} ${(await identityOf(entry)).split(" ")[1]}`),
    )
  ).sort();
}

const [web, bigger, newer] = [pool("web"), pool("web", { count: 2 }), pool("web", { image: "two" })];
const CASES = {
  "a rename and an edit": [true, { a: web }, { b: web }, { a: newer }],
  "a rename with an edit, and another edit": [true, { a: web }, { b: bigger }, { a: newer }],
  "a rename with an edit of the same line": [false, { a: web }, { b: bigger }, { a: pool("web", { count: 3 }) }],
  "the same rename with different edits": [true, { a: web }, { b: bigger }, { b: newer }],
  "different renames": [false, { a: web }, { b: web }, { c: web }],
  "a rename and a deletion": [false, { a: web }, { b: web }, {}],
  "two deletions": [true, { a: web }, { b: "Another file\n" }, {}],
  "a rename onto a file that was added": [false, { a: web }, { b: web }, { a: newer, b: pool("db") }],
  "a rewrite under another name, and an edit": [
    false,
    { a: web },
    { b: "kind: NodePool\nAll else differs\n" },
    { a: newer },
  ],
  "an empty file": [false, { a: "" }, { b: "" }, { a: web }],
  "copies, of which one keeps its name": [
    true,
    { "x/a": web, "x/b": web },
    { "y/b": web, "z/a": web },
    { "x/a": newer, "x/b": web },
  ],
  "a moved file beside a closer copy": [
    true,
    { "x/a": web },
    { "y/a": pool("web", { count: 2, zone: "b" }), b: bigger },
    { "x/a": newer },
  ],
  "a moved directory beside a closer copy": [
    true,
    { "x/a": web, "x/k": "Kept\n" },
    { "y/a": pool("web", { count: 2, zone: "b" }), "y/k": "Kept\n", "z/a": bigger },
    { "x/a": newer, "x/k": "Kept\n" },
  ],
  "a file that is added to a moved directory": [
    true,
    { "x/a": web },
    { "y/a": web },
    { "x/a": web, "x/b": pool("db") },
  ],
};

test.each(Object.entries(CASES))("%s merge as in git, either way round", async (_, [isClean, base, one, other]) => {
  const merges = [
    [base, one, other],
    [base, other, one],
  ];
  const byGit = mergeByGit(merges);
  expect(byGit.map((each) => each !== "conflict")).toEqual([isClean, isClean]);
  expect(await Promise.all(merges.map(mergeByRepool))).toEqual(byGit);
});

test("fleets that are reorganised on one side and edited on the other merge as in git", async () => {
  const places = ["prod", "staging"].flatMap((directory) =>
    ["web", "db", "cache"].map((name) => ({ directory, name })),
  );
  const change = fc.record({
    directory: fc.option(fc.constantFrom("eu", "us"), { nil: undefined, freq: 2 }),
    rename: fc.boolean(),
    edit: fc.boolean(),
    kind: fc.constantFrom("keep", "keep", "keep", "change", "change", "change", "change", "change", "change", "delete"),
  });
  const side = fc.array(change, { minLength: places.length, maxLength: places.length });
  const filesOf = (changes, edit, mayMove) =>
    Object.fromEntries(
      places.flatMap(({ directory, name }, n) => {
        const each = changes?.[n].kind === "keep" ? undefined : changes?.[n];
        if (each?.kind === "delete" && mayMove(n)) return [];
        const moved = mayMove(n) ? each : undefined;
        const path = `${moved?.directory ? `${moved.directory}-` : ""}${directory}/${name}${moved?.rename ? "-pool" : ""}.yaml`;
        return [[path, pool(`${name}-${"x".repeat(n)}`, { zone: directory, ...(each?.edit && edit) })]];
      }),
    );
  const merges = fc
    .sample(fc.tuple(side, side), { numRuns: SEEDS, seed: 1 })
    .map(([ours, theirs]) => [
      filesOf(undefined, {}, () => false),
      filesOf(ours, { count: 20 }, (n) => n > 0),
      filesOf(theirs, { image: "two" }, (n) => n < 2),
    ]);
  const byGit = mergeByGit(merges);
  for (const [n, merge] of merges.entries())
    expect.soft(await mergeByRepool(merge), JSON.stringify(merge)).toEqual(byGit[n]);
  const conflicts = byGit.filter((each) => each === "conflict").length;
  expect([conflicts > 0, conflicts < SEEDS * 0.7]).toEqual([true, true]);
});
