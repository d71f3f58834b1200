import { rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { readDirectoryTree } from "../../controller/adapters/os/directory.ts";
import { CLUSTER, pool } from "../manifest/samples.ts";
import { MAIN } from "../support/repool.ts";
import { installKubectl, kubectlKustomize, writeTree } from "./oracle.ts";
import { doc, type Files, readFleet } from "./samples.ts";

const FLEET: Files = {};
for (const [path, file] of await readDirectoryTree(fileURLToPath(new URL("../../examples/fleet", import.meta.url))))
  FLEET[path] = Buffer.from(await file.read()).toString();

async function inTree(files: Files) {
  const root = await writeTree(files);
  onTestFinished(() => rm(root, { recursive: true }));
  const repool = (args: string, input = "") =>
    execa(process.execPath, [MAIN, ...args.split(" ")], { cwd: root, input, reject: false });
  return { root, repool };
}

test("validate reads what render and kubectl print", async () => {
  await installKubectl();
  const { root, repool } = await inTree(FLEET);
  const whole = await repool("validate -", (await repool("render")).stdout);
  expect(whole).toMatchObject({ exitCode: 0, stdout: "3 clusters, 3 stacks and 12 pools, no problems.", stderr: "" });
  expect(await repool("validate -", (await kubectlKustomize(join(root, "prod"))).stdout)).toMatchObject({
    exitCode: 0,
    stdout: "1 cluster, 1 stack and 4 pools, no problems.",
    stderr: "rollout.after is not checked against staging, which the input lacks.",
  });
});

test("a problem in the input has its line, paths join the input, and an empty one fails", async () => {
  const { repool } = await inTree({ "cluster.yaml": CLUSTER });
  // Larger than a file may be.
  const comments = `---\n# ${"a".repeat(300_000)}\n`.repeat(2);
  expect(await repool("validate - cluster.yaml", `${comments}---\n${pool({ more: "cuont: 1" })}`)).toMatchObject({
    exitCode: 1,
    stdout: '<stdin>:14:3: unknown field "cuont" in spec; did you mean "count"?',
  });
  expect(await repool("validate -")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("No manifests found in <stdin>"),
  });
});

test("render keeps what was typed in a plain file, and leaves out other tools' documents", async () => {
  const inputs =
    'inputs: { a: 1.10, b: "1.10", c: 0123, d: yes, e: , f: "", g: "null", h: "a\\n b", i: "#: x", k: { "<<": [True] }, j: "1." }';
  const files = {
    "all.yaml": `${CLUSTER}---\n${pool({ template: "{ path: a }", more: inputs })}---\napiVersion: v1\nkind: Service\n`,
  };
  const { stdout } = await (await inTree(files)).repool("render");
  expect(stdout).not.toContain("Service");
  const [before, after] = [await readFleet(files), await readFleet({ "all.yaml": stdout })];
  expect([before.problems, after.problems]).toEqual([[], []]);
  expect(after.pools[0].spec).toEqual(before.pools[0].spec);
});

test("render prints nothing if an overlay is broken", async () => {
  const { repool } = await inTree({ ...FLEET, "prod/api.yaml": doc("NodePool", "apj", "{}") });
  expect(await repool("render")).toMatchObject({
    exitCode: 1,
    stdout: "",
    stderr: expect.stringContaining("prod/api.yaml:1:1: this patch fits no"),
  });
});

test("given only a changed file, validate checks the overlays that use it, and no others", async () => {
  const { repool } = await inTree({
    ...FLEET,
    ".git/HEAD": "",
    "prod/api.yaml": doc("NodePool", "api", "{ cuont: 1 }"),
  });
  const problem =
    'prod/api.yaml:4:9: unknown field "cuont" in spec; did you mean "count"? (in the build of prod/kustomization.yaml)';
  for (const file of ["base/api.yaml", "prod/api.yaml"])
    expect(await repool(`validate ${file}`)).toMatchObject({ exitCode: 1, stdout: problem });
  expect((await repool("validate staging/network.yaml")).exitCode).toBe(0);
});

test("the example of a take-over is valid", async () => {
  const directory = fileURLToPath(new URL("../../examples/adoption", import.meta.url));
  expect((await execa(process.execPath, [MAIN, "validate", directory])).stdout).toBe(
    "1 cluster and 1 pool, no problems.",
  );
});
