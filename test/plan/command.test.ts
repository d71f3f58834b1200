import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { Checkout } from "../../controller/cli/plan/checkout.ts";
import { mainOf } from "../simulator/templates.ts";
import { createRepo, GIT_ENV, scratchDirectory, writeFiles } from "../support/git.ts";
import { MAIN, startRepool } from "../support/repool.ts";
import { manifest } from "./stage.ts";

const pool = (name, spec = {}) =>
  manifest("NodePool", name, {
    cluster: "prod",
    count: 2,
    template: { repository: ".", path: "module", branch: "main" },
    ...spec,
  });
const plan = (cwd, ...args) => startRepool(["plan", ...args], GIT_ENV, cwd).ended;

/** It holds its own template. */
function configRepo(more = {}) {
  const repo = createRepo();
  repo.commit({
    "fleet/cluster.yaml": manifest("Cluster", "prod", {}),
    "fleet/web.yaml": pool("web"),
    "module/main.tf": mainOf("group", 1),
    ...more,
  });
  return repo;
}

test("uncommitted edits count, in a template of the same repo too, and ignored files do not", async () => {
  const origin = "https://git.example.com/infra/fleet.git";
  const repo = configRepo({
    ".gitignore": "*.bak.*",
    "fleet/old.yaml": pool("old", { deletionPolicy: "Delete" }),
    "fleet/far.yaml": pool("far", { template: { repository: origin, path: "module", branch: "main" } }),
  });
  repo.git("remote", "add", "origin", "git@git.example.com:infra/fleet.git");
  repo.git("checkout", "--quiet", "-b", "feature");
  writeFiles(repo.path, {
    "module/extra.tf": "# new\n",
    "module/main.bak.tf": "# ignored\n",
    "fleet/old.yaml": null,
    "fleet/new/api.yaml": pool("api"),
  });
  const { code, stdout } = await plan(
    join(repo.path, "fleet"),
    "--base",
    "HEAD",
    "--path",
    "fleet",
    "--format",
    "json",
  );
  const replaced = { action: "Replace", template: { files: [{ path: "extra.tf", change: "added" }] } };
  expect(JSON.parse(stdout)).toMatchObject({
    changes: [
      { name: "old", action: "Delete" },
      { name: "far", ...replaced },
      { name: "web", ...replaced },
      { name: "api", action: "Create" },
    ],
    problems: [],
    warnings: [],
  });
  expect(code).toBe(0);
});

test("an invalid manifest exits 1 and is shown in each format; an unknown base exits 2", async () => {
  const repo = configRepo();
  writeFiles(repo.path, { "fleet/web.yaml": pool("web", { cuont: 3 }) });
  const runs = ["text", "markdown", "json"].map((format) => plan(repo.path, "--base", "main", "--format", format));
  for (const run of await Promise.all(runs))
    expect(run).toMatchObject({ code: 1, stdout: expect.stringMatching(/fleet\/web\.yaml.*cuont/s) });
  expect(await plan(repo.path, "--base", "nope")).toMatchObject({ code: 2, stderr: expect.stringContaining('"nope"') });
});

test("--fail-on fails for what it names, and never passes for want of a cluster", async () => {
  const repo = configRepo();
  writeFiles(repo.path, { "module/main.tf": mainOf("group", 2) });
  const [replace, remove, blocked, typo, empty] = await Promise.all(
    ["delete,replace", "delete", "blocked", "blokced", ""].map((on) =>
      plan(repo.path, "--base", "main", "--fail-on", on),
    ),
  );
  expect(replace).toMatchObject({ code: 1, stderr: "error: prod/web would be replaced (--fail-on replace).\n" });
  expect(remove).toMatchObject({ code: 0, stdout: expect.stringContaining("+++ b/main.tf") });
  expect(blocked).toMatchObject({ code: 1, stderr: "error: no preflight could be made for prod.\n" });
  expect(typo).toMatchObject({ code: 2, stderr: expect.stringContaining('did you mean "blocked"') });
  expect(empty.code).toBe(2);
});

test("a checkout resolves any revision, and git's filters make no change", async () => {
  const repo = configRepo({ ".gitattributes": "*.tf text eol=crlf\n", link: { symlink: "module" } });
  const first = repo.git("rev-parse", "HEAD");
  repo.tag("v1", { annotated: true });
  repo.commit({ "fleet/web.yaml": pool("web", { count: 3 }) }, "Grow");
  writeFiles(repo.path, { module: null });
  repo.git("checkout", "--", "module");
  const checkout = await Checkout.around(repo.path, GIT_ENV);
  for (const revision of ["v1", "HEAD~1", "main@{1}", first.slice(0, 8), ":/Change"])
    expect(await checkout.resolve(revision)).toBe(first);
  for (const revision of ["--all", "main:fleet", "v1..main"]) expect(await checkout.resolve(revision)).toBeUndefined();
  const tree = await checkout.workTree();
  expect(readFileSync(join(repo.path, "module/main.tf"), "utf8")).toContain("\r\n");
  expect(`${await tree.get("module/main.tf").read()}`).toBe(mainOf("group", 1));
  expect(tree.get("link")).toMatchObject({ kind: "symlink", target: "module" });
  expect((await checkout.listRefs()).tags.get("v1")).toBe(first);
});

const planStep = (workflow) => workflow.jobs.plan.steps.find(({ name }) => name === "Plan").run;
test.each([
  { forge: "github", ref: "merged", script: planStep, file: "summary.md" },
  { forge: "gitea", ref: "feature", script: planStep },
  {
    forge: "gitlab",
    ref: "feature",
    script: (pipeline) => pipeline["repool-plan"].script.join("\n"),
    file: "repool-plan.md",
  },
])("the example for $forge plans a request that is behind its target", ({ forge, ref, script, file }) => {
  const origin = configRepo();
  origin.git("checkout", "--quiet", "-b", "feature");
  origin.commit({ "module/main.tf": mainOf("group", 2) });
  origin.git("checkout", "--quiet", "main");
  origin.commit({ "fleet/later.yaml": manifest("Cluster", "later", {}) });
  origin.git("checkout", "--quiet", "-b", "merged");
  origin.git("merge", "--quiet", "--no-edit", "feature");

  const clone = createRepo();
  clone.git("remote", "add", "origin", origin.path);
  clone.git("fetch", "--quiet", "origin", ...(forge === "gitlab" ? ["feature"] : []));
  clone.git("checkout", "--quiet", "--detach", `origin/${ref}`);
  const bin = scratchDirectory();
  writeFiles(bin, { repool: { executable: `#!/bin/sh\nexec '${process.execPath}' '${MAIN}' "$@"` } });
  const variables = { TARGET: "main", CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main", GITHUB_STEP_SUMMARY: "summary.md" };
  const example = parse(readFileSync(new URL(`../../examples/ci/${forge}.yaml`, import.meta.url), "utf8"));
  const env = { ...GIT_ENV, ...variables, PATH: `${bin}:${GIT_ENV.PATH}` };
  const { status, stdout, stderr } = spawnSync("sh", ["-ec", script(example)], {
    cwd: clone.path,
    env,
    encoding: "utf8",
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  const shown = file ? readFileSync(join(clone.path, file), "utf8") : stdout;
  expect(shown).toContain("1 to replace. 2 machines created, 2 destroyed.");
  expect(shown).not.toContain("later");
});
