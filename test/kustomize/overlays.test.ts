import { setImmediate } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { readManifests } from "../../controller/config/manifest/read.ts";
import { CLUSTER, treeOf } from "../manifest/samples.ts";
import { doc, inline, nodePool, readFleet, validators } from "./samples.ts";

const count = (value: number | string, target = "kind: NodePool") =>
  inline(target, `- { op: replace, path: /spec/count, value: ${value} }`);
const environment = (name: string, patches = "") => ({
  [`${name}/cluster.yaml`]: doc("Cluster", name, "{}"),
  [`${name}/kustomization.yaml`]: `resources: [cluster.yaml, ../base]\npatches:\n${inline("kind: NodePool", `- { op: add, path: /spec/cluster, value: ${name} }`)}${patches}`,
});
const BASE = {
  "base/kustomization.yaml": "resources: [web.yaml]\n",
  "base/web.yaml": doc("NodePool", "web", "{ count: 3, template: { path: pool } }"),
};
const FLEET = {
  ...BASE,
  ...environment("dev"),
  ...environment("prod", "- path: big.yaml\n"),
  "prod/big.yaml": doc("NodePool", "web", "{ count: 5 }"),
};
const BESIDE = { "cluster.yaml": CLUSTER, "web.yaml": nodePool("web") };

describe("which directories give pools", () => {
  test("each overlay does, and no base or patch", async () => {
    expect(await readFleet(FLEET)).toMatchObject({ states: ["dev/web 3", "prod/web 5"], problems: [] });
  });

  test("a base may be outside the path", async () => {
    expect(await readFleet(FLEET, "prod")).toMatchObject({ states: ["prod/web 5"], problems: [] });
  });

  test("a base that nothing includes is built, and a Component is not", async () => {
    const component = { "c/kustomization.yaml": "kind: Component\nresources: [a.yaml]", "c/a.yaml": nodePool("a") };
    expect(await readFleet({ ...BASE, ...component })).toMatchObject({
      states: [],
      problems: [
        'base/web.yaml:4:1: missing required field "cluster" in spec (in the build of base/kustomization.yaml)',
      ],
    });
  });

  test.each(["kustomization.yaml", "kustomization.yml", "Kustomization"])("a patch in %s applies", async (name) => {
    const files = { ...BESIDE, [name]: `resources: [cluster.yaml, web.yaml]\npatches:\n${count(5)}` };
    expect(await readFleet(files)).toMatchObject({ states: ["prod/web 5"], problems: [] });
  });

  test.each([
    "resources: [app.yaml, https://example.com/base]\ntransformers: [missing.yaml]\nnamePrefix: a-",
    `resources: [https://example.com/karpenter]\npatches:\n${count(5)}`,
    "resources:\n{{- range .Values.files }}\n- {{ . }}\n{{- end }}",
    "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: { path: web.yaml }",
    "",
  ])("another tool's kustomization changes nothing: %#", async (text) => {
    const files = {
      ...BESIDE,
      "kustomization.yaml": text,
      "app.yaml": "apiVersion: v1\nkind: Service\nmetadata: { name: a }",
    };
    expect(await readFleet(files)).toMatchObject({ states: ["prod/web 3"], problems: [] });
  });

  test("a manifest that is left out is held, and its Cluster is still looked after", async () => {
    const files = { ...BESIDE, "pools/db.yaml": nodePool("db"), "kustomization.yaml": "resources: [web.yaml]" };
    const { states, problems, clusters } = await readFleet(files);
    expect(states).toEqual(["prod/db invalid", "prod/web 3"]);
    expect(problems[1]).toBe(
      "pools/db.yaml:1:1: kustomization.yaml does not list this file; list it there, or delete it",
    );
    expect(clusters).toMatchObject([{ kind: "invalid", address: {} }]);
  });

  test("a namespace tells two pools of one name apart, and is no problem", async () => {
    const within = (name: string) => ({
      [`${name}/kustomization.yaml`]: `namespace: ${name}\n${FLEET[`${name}/kustomization.yaml`]}`,
    });
    const files = { ...FLEET, ...within("dev"), ...within("prod"), "kustomization.yaml": "resources: [dev, prod]" };
    expect(await readFleet(files)).toMatchObject({ states: ["dev/web 3", "prod/web 5"], problems: [] });
  });
});

test("a problem is at the line to edit, and names the overlay", async () => {
  const files = {
    ...FLEET,
    ...environment("dev", count("many")),
    "prod/big.yaml": doc("NodePool", "web", "\n  cuont: 5"),
  };
  expect((await readFleet(files)).problems).toEqual([
    expect.stringMatching(/^dev\/kustomization.yaml:8:48: spec.count must be a whole number, not "many"$/),
    'prod/big.yaml:5:3: unknown field "cuont" in spec; did you mean "count"? (in the build of prod/kustomization.yaml)',
  ]);
});

describe("an overlay that cannot be built hides its pools behind a problem, and spares the others", () => {
  const prod = (more: string) => ({ "prod/kustomization.yaml": FLEET["prod/kustomization.yaml"] + more });
  const doubling = Object.fromEntries(
    Array.from({ length: 24 }, (_, at) => [
      `c${at}/kustomization.yaml`,
      `kind: Component\ncomponents: [${at < 23 ? `../c${at + 1}, ../c${at + 1}` : ""}]`,
    ]),
  );
  test.each<[string, object]>([
    ["syntax error", prod("  - [")],
    ["syntax error", { "prod/big.yaml": `${FLEET["prod/big.yaml"]} }: [` }],
    ["git conflict marker", prod("<<<<<<< HEAD\n")],
    ['"nothing.yaml" does not exist', prod("- path: nothing.yaml")],
    ["is remote, and repool fetches nothing", prod("bases: ['https://example.com/x.git']")],
    [
      "is remote, and repool fetches nothing",
      { ...prod("bases: [../mid]"), "mid/kustomization.yaml": "resources: [github.com/a/b]" },
    ],
    [
      'mid/kustomization.yaml:1:13: "../bsae" does not exist',
      { ...prod("bases: [../mid]"), "mid/kustomization.yaml": "resources: [../bsae]" },
    ],
    ["leaves the repository", prod("bases: [../../x]")],
    ["does not support transformers, because it runs plugins", prod("transformers: [a.yaml]")],
    ["does not support helmCharts", prod("helmCharts: [{ name: a }]")],
    ["does not support vars", prod("vars: [{ name: A }]")],
    ["does not support openapi", prod("openapi: { path: a.json }")],
    ["is a kustomization too", { "prod/Kustomization": "resources: []" }],
    ['renames the Cluster "prod" to "a-prod"', prod("namePrefix: a-")],
    [
      "change a manifest's apiVersion or kind",
      prod(inline("name: web", "- { op: replace, path: /kind, value: Other }")),
    ],
    ["is wrong or not supported", prod(count(1, "name: (w+)+x"))],
    [
      "too large",
      prod(
        inline(
          "name: web",
          Array.from({ length: 40 }, (_, at) => `- { op: copy, from: /spec, path: /spec/a${at} }`).join("\n"),
        ),
      ),
    ],
    ["too much work", { ...prod("components: [../c0]"), ...doubling }],
  ])("%s", async (problem, change) => {
    const { states, unattributed, clusters } = await readFleet({ ...FLEET, ...change });
    expect(
      unattributed.map(({ file, line, column, message }) => `${file}:${line}:${column}: ${message}`).join(),
    ).toContain(problem);
    expect(states).toEqual(["dev/web 3"]);
    expect(clusters).toMatchObject([{ kind: "valid" }, { name: "prod", kind: "invalid", address: {} }]);
  });

  test("a misspelt base is a problem even if it was all that the overlay listed", async () => {
    const { problems } = await readFleet({ "prod/kustomization.yaml": `resources: [../bsae]\npatches:\n${count(5)}` });
    expect(problems).toEqual(['prod/kustomization.yaml:1:13: "../bsae" does not exist']);
  });

  test("so is a cycle that nothing else includes", async () => {
    const files = {
      ...BASE,
      "base/kustomization.yaml": "resources: [web.yaml, ../b]",
      "b/kustomization.yaml": "resources: [../base]",
    };
    expect((await readFleet(files)).problems).toEqual([
      expect.stringContaining("holds a kustomization that includes it"),
    ]);
  });
});

test("a second reading parses only what has changed, builds only its overlays, and gives what a first would", async () => {
  const reads: string[] = [];
  const commit = (files) =>
    new Map(
      [...treeOf(files)].map(([path, file]) => [
        path,
        { ...file, id: files[path], read: () => reads.push(path) && file.read() },
      ]),
    );
  const cache = { parsed: new Map(), validators, overlays: {} };
  const before = await readManifests(commit(FLEET), ".", undefined, cache);
  expect(reads.toSorted()).toEqual(Object.keys(FLEET).sort());

  reads.length = 0;
  const next = commit({ ...FLEET, "prod/big.yaml": doc("NodePool", "web", "{ count: 6 }") });
  const after = await readManifests(next, ".", undefined, cache);
  expect(reads).toEqual(["prod/big.yaml"]);
  expect(after.clusters[0].spec).toBe(before.clusters[0].spec);
  expect(after).toEqual(await readManifests(next, "."));
  expect(after.pools.map(({ spec }) => spec.count)).toEqual([3, 6]);
});

test("files are asked for together: the kustomizations, what they list, and the rest", async () => {
  const rounds: number[] = [];
  let round: Promise<void> | undefined;
  async function join() {
    if (!round) rounds.push(0);
    rounds[rounds.length - 1]++;
    round ??= setImmediate().then(() => (round = undefined));
    await round;
  }
  const files = treeOf({ ...FLEET, "dev/notes.yaml": "a: b", "x/a.yaml": "a: b", "y/a.yaml": "a: b" });
  const tree = new Map([...files].map(([path, file]) => [path, { ...file, read: () => join().then(file.read) }]));
  await readManifests(tree, ".", undefined, { validators });
  expect(rounds).toEqual([3, 4, 3]);
});

test("a patch for each of thousands of pools is well within the limit of work, which a search for each would pass", async () => {
  const names = Array.from({ length: 2000 }, (_, index) => `p${index}`);
  const { states, problems } = await readFleet({
    "cluster.yaml": CLUSTER,
    "pools.yaml": names.map((name) => nodePool(name)).join("---\n"),
    "kustomization.yaml": `resources: [cluster.yaml, pools.yaml]\npatches:\n${names.map((name, at) => count(at % 100, `name: ${name}`)).join("")}`,
  });
  expect(problems).toEqual([]);
  expect(states).toEqual(names.map((name, at) => `prod/${name} ${at % 100}`).sort());
});
