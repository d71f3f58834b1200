import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import semver from "semver";
import { describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { readDirectoryTree } from "../../controller/adapters/os/directory.ts";
import { ROLES, resolveValues, SECRET_FILES } from "../../controller/cli/bootstrap/chart.ts";
import { init } from "../../controller/cli/init/init.ts";
import { STARTERS } from "../../controller/cli/init/starters.ts";
import { BUILT_IN_TEMPLATES, VERSION } from "../../controller/cli/release.ts";
import { readValuesFile } from "../../controller/cli/values-file.ts";
import { allProblems, readManifests } from "../../controller/config/manifest/read.ts";
import { resolveSpec } from "../../controller/config/template/accept.ts";
import { createSync } from "../../controller/controllers/source/sync.ts";
import { scratchDirectory, writeFiles } from "../support/git.ts";
import { startRepool } from "../support/repool.ts";
import { objectsIn } from "./account.ts";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const chart = (file) => parse(read(`examples/helm/repool/${file}`));

test("the image has an OpenTofu that still gets security fixes, the same one that the sandbox downloads", () => {
  const [, version] = /opentofu:([\d.]+)-minimal/.exec(read("Dockerfile"));
  expect(semver.gte(version, "1.12.6")).toBe(true);
  expect(read("controller/sandbox/programs/releases.ts")).toContain(`TOFU_VERSION = "${version}"`);
});

describe("the chart", () => {
  test("has the release's version", () => {
    expect(chart("Chart.yaml")).toMatchObject({ version: VERSION, appVersion: VERSION });
  });

  test("grants the roles in docs/reference/clusters.md, and no other", () => {
    const blocks = [...read("docs/reference/clusters.md").matchAll(/```yaml\n(apiVersion: rbac[^`]*)```/g)];
    const grants = (roles) =>
      roles.flatMap(({ namespace, rules }) => rules.map((rule) => JSON.stringify({ namespace, rule }))).sort();
    const documented = blocks
      .flatMap(([, text]) => objectsIn(text))
      .map(({ metadata, rules }) => ({ ...metadata, rules }));
    expect(grants(documented)).toEqual(grants(ROLES.filter(({ when }) => when !== "metricsAuth")));
  });

  test("has each value in its schema and in the docs", () => {
    const { global, ...properties } = chart("values.schema.json").properties;
    const defaults = chart("values.yaml");
    expect(Object.keys(properties)).toEqual(Object.keys(defaults));
    expect(Object.keys(properties.secrets.properties)).toEqual(Object.keys(SECRET_FILES));
    const firstColumn = read("docs/guides/install.md")
      .match(/^\| `[^|]*/gm)
      .join();
    const names = [...Object.keys(defaults), ...Object.keys(SECRET_FILES)];
    expect(names.filter((name) => !firstColumn.includes(`\`${name}\``))).toEqual([]);
  });

  test.each([
    [{}, "give the config repo"],
    [{ repo: "https://bot:hunter2@git.example.com/fleet.git" }, "may hold no password"],
    [{ repo: "r", secrets: { gitTokn: "git" } }, "unknown value secrets.gitTokn"],
    [{ repo: "r", env: { REPOOL_WORKERS: 8 } }, "env.REPOOL_WORKERS must be string"],
    [{ repo: "git://git.example.com/fleet.git" }, "git:// is not supported"],
    [{ repo: "r", imagePullPolicy: "always" }, "must be one of Always, IfNotPresent, Never"],
    [{ repo: "r", caConfigMap: "My_CA" }, "caConfigMap must be an object's name"],
    [{ repo: "r", env: null }, "env cannot be null"],
    [["a list"], "the values must be object"],
  ])("refuses the values %j", (values, problem) => {
    expect(resolveValues([values])).toEqual({ problems: [expect.stringContaining(problem)] });
  });

  test.each([
    ["token: *hunter2", "has an alias"],
    ["token: hunter2: x", "is not valid YAML (line 1"],
  ])("refuses the values file %j, and does not quote it", async (text, words) => {
    const file = join(scratchDirectory(), "values.yaml");
    writeFileSync(file, text);
    const { problem } = await readValuesFile(file, "1.1");
    expect(problem).toContain(words);
    expect(problem).not.toContain("hunter2");
  });
});

describe("repool init", () => {
  test.each(Object.keys(STARTERS))(
    "for %s, writes manifests that validate and fit their templates",
    async (template) => {
      const directory = scratchDirectory();
      const quiet = vi.spyOn(console, "log").mockReturnValue();
      await init(directory, { template, cluster: "007", ci: "gitlab" }).finally(() => quiet.mockRestore());
      const tree = await readDirectoryTree(directory);
      expect(allProblems(await readManifests(tree, "."))).toEqual([]);

      const { values } = resolveValues([parse(readFileSync(join(directory, "repool-values.yaml"), "utf8"))]);
      const repository = {
        listRefs: async () => ({ head: "main", branches: new Map([["main", "c"]]), tags: new Map() }),
        readTree: async () => tree,
        readHistory: async () => ({ commits: new Set(["c"]) }),
      };
      const builtIn = () => readDirectoryTree(BUILT_IN_TEMPLATES);
      const desired = await createSync({
        ...values,
        branch: "main",
        allowSecrets: values.env.REPOOL_ALLOW_SECRETS?.split(",") ?? [],
        repositories: { open: () => repository },
        release: VERSION,
        builtIn,
      }).poll();
      expect(desired.pools.at(0)).toBeDefined();
      expect(values.joinTokens).toBe(desired.clusters[0].spec.join !== undefined);
      for (const { name, at } of desired.pools) {
        expect(resolveSpec(name, "007", desired, null)).toEqual({ kind: "accepted", accepted: expect.anything() });
        const file = join(directory, at.file);
        expect(existsSync(join(dirname(file), /\$schema=(.*)/.exec(readFileSync(file, "utf8"))[1]))).toBe(true);
      }
      expect(readFileSync(join(directory, ".gitlab-ci.yml"), "utf8")).toContain("repool validate");
    },
  );

  test.each([
    [{}, "renovate.json5"],
    [{ "package.json": '{ "name": "a" }' }, "renovate.json5"],
    [{ "package.json": '{ "renovate": {} }' }, "repool-renovate.json5"],
    [{ "renovate.json5": "{}" }, "repool-renovate.json5"],
    [{ ".github/renovate.json": "{}" }, "repool-renovate.json5"],
    [{ ".renovaterc": "{}" }, "repool-renovate.json5"],
  ])("beside %j, writes Renovate's settings to %s, once", async (files, written) => {
    const directory = scratchDirectory();
    writeFiles(directory, files);
    const log = vi.spyOn(console, "log").mockReturnValue();
    for (let runs = 0; runs < 2; runs++) await init(directory, { template: "aws/pool", cluster: "prod", ci: "none" });
    const said = log.mock.calls.join("\n");
    log.mockRestore();
    const added = [...(await readDirectoryTree(directory)).keys()].filter((path) => !(path in files));
    expect(added.filter((path) => path.includes("renovate"))).toEqual([written]);
    expect(said.includes('"local>OWNER/REPO:repool-renovate.json5"')).toBe(written !== "renovate.json5");
    for (const [path, text] of Object.entries(files)) expect(readFileSync(join(directory, path), "utf8")).toBe(text);
  });

  test("overwrites nothing, and then writes nothing", async () => {
    const directory = scratchDirectory();
    writeFileSync(join(directory, "repool-values.yaml"), "mine");
    const { code, stderr } = await startRepool(["init"], {}, directory).ended;
    expect([code, stderr]).toEqual([1, expect.stringContaining("would overwrite repool-values.yaml")]);
    expect([...(await readDirectoryTree(directory)).keys()]).toEqual(["repool-values.yaml"]);
  });
});
