import { chmod, mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readDirectoryTree } from "../../controller/adapters/os/directory.ts";
import { validate } from "../../controller/cli/validate.ts";
import { CLUSTER, pool } from "./samples.ts";

const GIT = { ".git/HEAD": "" };
const FLEET = { "clusters/prod.yaml": CLUSTER, "pools/web.yaml": pool() };
const BAD = pool({ name: "bad", more: "cuont: 1" });

async function enter(files, cwd = ".") {
  const [root, before] = [await mkdtemp(join(tmpdir(), "repool-validate-")), process.cwd()];
  onTestFinished(async () => {
    process.chdir(before);
    await rm(root, { recursive: true });
  });
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await (typeof content.link === "string"
      ? symlink(content.link, join(root, path))
      : writeFile(join(root, path), content));
  }
  process.chdir(join(root, cwd));
}

async function run(paths, options = {}) {
  const spies = ["log", "error"].map((method) => vi.spyOn(console, method).mockImplementation(() => {}));
  spies.push(vi.spyOn(process.stdout, "write").mockReturnValue(true));
  try {
    const code = await validate(paths, options);
    const [out, err, json] = spies.map((spy) => spy.mock.calls.join("\n"));
    return { code, out: out + json, err };
  } finally {
    vi.restoreAllMocks();
  }
}

test("checks the current directory, but not caches", async () => {
  await enter({ ...FLEET, "node_modules/a/a.yaml": BAD, "a/.terraform/a.yaml": BAD, ".git/a.yaml": BAD });
  expect(await run([])).toEqual({ code: 0, out: "1 cluster and 1 pool, no problems.", err: "" });
  expect((await run(["clusters", "pools/", "pools/web.yaml"])).code).toBe(0);
});

test("names files from the current directory, in text and JSON", async () => {
  await enter({ ...GIT, ...FLEET, "pools/bad.yaml": BAD }, "clusters");
  const message = 'unknown field "cuont" in spec; did you mean "count"?';
  expect(await run([".."])).toEqual({ code: 1, out: `../pools/bad.yaml:9:3: ${message}`, err: "1 problem found." });
  expect(JSON.parse((await run([".."], { json: true })).out)).toEqual({
    valid: false,
    clusters: 1,
    stacks: 0,
    pools: 2,
    problems: [{ file: "../pools/bad.yaml", line: 9, column: 3, message }],
  });
});

test("says when a path is missing, or has no manifests", async () => {
  await enter({ "a.yaml": "a: 1" });
  await mkdir("empty");
  expect(await run(["a.yaml", "b"])).toEqual({ code: 2, out: "", err: "b: no such file or directory" });
  for (const path of [".", "a.yaml", "empty"]) {
    expect(await run([path])).toEqual({
      code: 1,
      out: "",
      err: expect.stringContaining(`No manifests found in ${path}`),
    });
  }
});

test.each([GIT, {}])("a single file finds its Cluster, and answers only for itself (%j)", async (git) => {
  const [typo, copy] = [pool().replace("prod", "prdo"), pool({ name: "bad" })];
  await enter({ ...git, ...FLEET, "pools/bad.yaml": BAD, "pools/typo.yaml": typo, "pools/copy.yaml": copy });
  expect((await run(["pools/web.yaml"])).code).toBe(0);
  expect((await run(["pools/typo.yaml"])).out).toBe(
    'pools/typo.yaml:6:12: unknown cluster "prdo"; did you mean "prod"?',
  );
  expect((await run(["pools/copy.yaml"])).out).toMatch(/^pools\/copy.yaml:1:1: duplicate .* at pools\/bad.yaml:1$/);
});

test("a single file is not a duplicate of one in a separate configuration", async () => {
  await enter({ ...GIT, "a/c.yaml": CLUSTER, "a/p/web.yaml": pool(), "b/c.yaml": CLUSTER, "b/web.yaml": pool() });
  expect((await run(["a/p/web.yaml"])).code).toBe(0);
});

test("a directory is checked as the controller would read it, with links up to the repository's edge", async () => {
  const repo = { ...GIT, ...FLEET, "prod/c.yaml": { link: "../clusters/prod.yaml" }, "prod/p": { link: "../pools" } };
  const files = Object.fromEntries(Object.entries(repo).map(([path, content]) => [`repo/${path}`, content]));
  await enter({ ...files, "out.yaml": BAD, "repo/bad/a.yaml": { link: "../../out.yaml" } }, "repo");
  expect((await run(["prod"])).out).toBe("1 cluster and 1 pool, no problems.");
  expect((await run(["pools"])).out).toContain('unknown cluster "prod"');
  expect((await run(["bad"])).err).toContain("bad/a.yaml is not read, because the target of this symlink leaves");
});

test("a directory's tree keeps links and modes, and reads late", async () => {
  await enter({ ...GIT, "a/run.sh": "old", b: { link: "a" } });
  await chmod("a/run.sh", 0o755);
  const tree = await readDirectoryTree(".");
  await writeFile("a/run.sh", "new");
  expect([...tree.values()]).toMatchObject([
    { kind: "file", path: "a/run.sh", executable: true },
    { kind: "symlink", path: "b", target: "a" },
  ]);
  expect(String(await tree.get("a/run.sh").read())).toBe("new");
});
