import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { startRepool } from "../support/repool.ts";
import { byKubectl, byRepool, installKubectl, kubectlKustomize, manifestsIn } from "./oracle.ts";
import { doc, type Files, inline, nodePool, readFleet } from "./samples.ts";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));

beforeAll(installKubectl);

test.each(["dev", "staging", "prod"])("repool render gives what kubectl does for examples/fleet/%s", async (name) => {
  const directory = join(ROOT, "examples/fleet", name);
  const [ours, theirs] = await Promise.all([startRepool(["render", directory], {}).ended, kubectlKustomize(directory)]);
  expect([ours.code, ours.stderr, theirs.stderr]).toEqual([0, "", ""]);
  expect(manifestsIn(ours.stdout)).toHaveLength(6);
  expect(manifestsIn(ours.stdout)).toEqual(manifestsIn(theirs.stdout));
});

test("every example in the docs is valid, and gives what kubectl does", async () => {
  const compared: string[] = [];
  for (const page of (await readdir(join(ROOT, "docs"), { recursive: true })).filter((name) => name.endsWith(".md"))) {
    // A page's examples build on each other, and each names its file in its first line.
    const files: Files = {};
    for (const section of (await readFile(join(ROOT, "docs", page), "utf8")).split(/^## /m)) {
      const blocks = [...section.matchAll(/^```yaml\n(# (\S+\.yaml)\n.*?)^```/gms)];
      for (const [, text, path] of blocks) files[path] = text;
      if (!blocks.some(([, , path]) => path.endsWith("kustomization.yaml"))) continue;
      const { problems, pools } = await readFleet(files);
      expect(problems).toEqual([]);
      for (const directory of new Set(pools.map(({ overlay }) => join(overlay.file, "..")))) {
        expect(await byRepool(files, directory)).toEqual(await byKubectl(files, directory));
        compared.push(directory);
      }
    }
  }
  expect(compared.length).toBeGreaterThanOrEqual(7);
});

const JOB =
  "{ template: { spec: { containers: [{ name: a, image: 'r.io:5000/check:1' }, { name: b, image: other }] } } }";
const BASE = {
  "base/kustomization.yaml": "resources: [web.yaml, db.yaml, other.yaml]\n",
  "base/web.yaml": nodePool("web, labels: { tier: front }", `inputs: { a: 1, m: { x: y, z: 2 }, l: [p, q], s: "7" }`),
  "base/db.yaml": nodePool(
    "db",
    `taints: [{ key: a, effect: NoSchedule }], rollout: { gates: { beforeDrain: { job: ${JOB} } } }`,
  ),
  "base/other.yaml": `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: values }\ndata: { size: "5", image: ami-1 }
---
apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: web }\nspec: { replicas: 1, template: { spec: { containers: [{ name: a, image: b }] } } }\n`,
};
const overlay = (text: string, more: Files = {}) => ({
  ...BASE,
  "top/kustomization.yaml": `resources: [../base]\n${text}`,
  ...more,
});
const ops = (target: string, ...lines: string[]) =>
  `patches:\n${inline(target, lines.map((line) => `- { ${line} }`).join("\n"))}`;
const merge = (spec: string, name = "web") =>
  `patches:\n${inline("name: web, kind: NodePool", doc("NodePool", name, spec))}`;
const copy = (source: string, target: string) => `replacements:\n- source: { ${source} }\n  targets: [{ ${target} }]\n`;
const COUNT = "op: replace, path: /spec/count, value: 9";

describe.concurrent("the same as kubectl", () => {
  test.for<[string, string, Files?]>([
    ["a merge", merge("{ count: 5, inputs: { a: null, m: { z: 3, n: { o: null, p: 1 } }, l: [r] } }")],
    ["directives", merge("{ inputs: { m: { $patch: replace, k: v }, n: { $patch: delete } } }")],
    [
      "a list, which is replaced",
      "patches: [{ path: p.yaml }]",
      { "top/p.yaml": doc("NodePool", "db", "{ taints: [{ key: b, effect: NoSchedule }] }") },
    ],
    [
      "a deletion",
      "patchesStrategicMerge: [p.yaml]",
      { "top/p.yaml": `${doc("NodePool", "db", "{}")}$patch: delete\n---\n${doc("NodePool", "web", "{ count: 1 }")}` },
    ],
    ["a rename", `${merge("{ count: 1 }", "www")}  options: { allowNameChange: true }\n`],
    [
      "every JSON operation",
      ops(
        "name: web, kind: NodePool",
        "op: test, path: /spec/count, value: 3",
        "op: add, path: /spec/inputs/l/1, value: n1",
        "op: move, from: /spec/inputs/m/x, path: /spec/inputs/m/a~1b",
        "op: remove, path: /spec/inputs/l/-1",
        "op: replace, path: /spec/inputs/new, value: { k: [1] }",
        "op: add, path: /metadata/annotations/a, value: b",
      ),
    ],
    [
      "patchesJson6902, after the prefix",
      "namePrefix: a-\npatchesJson6902: [{ target: { kind: NodePool, name: web }, path: p.json }]",
      { "top/p.json": '[{ "op": "copy", "from": "/metadata/name", "path": "/spec/inputs/name" }]' },
    ],
    ["a pattern", ops("kind: Node.*, name: '(w|x)e[a-c]'", COUNT)],
    ["a selector", ops(`kind: NodePool, labelSelector: "tier notin (front, x),!gone"`, COUNT)],
    ["a target that fits nothing", ops("name: nothing", COUNT)],
    [
      "names and metadata",
      "namespace: n1\nnamePrefix: a-\nnameSuffix: -z\ncommonLabels: { a: b }\nlabels: [{ pairs: { c: '1' }, includeTemplates: true }]\ncommonAnnotations: { d: e }",
    ],
    [
      "images",
      "images: [{ name: 'r.io:5000/check', newName: new, newTag: '1.10' }, { name: other, digest: 'sha256:ab' }, { name: b, newTag: c }]",
    ],
    [
      "what is for other tools",
      `configMapGenerator: [{ name: a, literals: [a=b] }]\nreplicas: [{ name: web, count: 2 }]\n${ops("kind: Deployment, name: '(w+)+eb'", "op: add, path: /spec/paused, value: yes")}`,
    ],
    [
      "a copy from a ConfigMap",
      copy(
        "kind: ConfigMap, fieldPath: data.size",
        "select: { kind: NodePool }, reject: [{ name: db }], fieldPaths: [spec.count, spec.inputs.s, spec.inputs.l.*]",
      ),
    ],
    [
      "a copy of a part",
      copy(
        "kind: ConfigMap, fieldPath: data.image, options: { delimiter: '-', index: 1 }",
        "select: { name: db }, fieldPaths: ['spec.taints.[effect=NoSchedule].key'], options: { delimiter: '-', index: 5 }",
      ),
    ],
    [
      "a copy of a map",
      copy(
        "kind: NodePool, name: web, fieldPath: spec.inputs.m",
        "select: { name: db }, fieldPaths: ['spec.inputs.m.[a.b]'], options: { create: true }",
      ),
    ],
    [
      "local configuration",
      ops("name: db", "op: add, path: /metadata/annotations/config.kubernetes.io~1local-config, value: 'true'"),
    ],
    [
      "a component",
      "components: [../c]\nnamePrefix: a-",
      {
        "c/kustomization.yaml": `kind: Component\nresources: [new.yaml]\nnameSuffix: -c\n${ops("kind: NodePool", COUNT)}`,
        "c/new.yaml": nodePool("new"),
      },
    ],
    [
      "anchors, a List and JSON",
      "bases: [list.yaml, one.json]",
      {
        "top/list.yaml": `apiVersion: v1\nkind: List\nitems:\n- ${nodePool("a", "inputs: { a: &a { k: 1, l: 2 }, b: { <<: *a, k: 3 } }").trim().replaceAll("\n", "\n  ")}\n`,
        "top/one.json": '{"apiVersion":"repool.dev/v1alpha1","kind":"Cluster","metadata":{"name":"prod"}}',
      },
    ],
  ])("%s", async ([, text, more], { expect }) => {
    const files = overlay(text, more);
    const theirs = await byKubectl(files, "top");
    expect(theirs).not.toHaveProperty("error");
    expect(await byRepool(files, "top")).toEqual(theirs);
  });
});

test("a merge after a replacement that made a number is refused, since kubectl makes text of that", async () => {
  const target = "select: { name: db }, fieldPaths: [spec.inputs.v], options: { create: true }";
  const files = overlay("patchesStrategicMerge: [p.yaml]", {
    "top/p.yaml": doc("NodePool", "db", "{ count: 1 }"),
    "base/kustomization.yaml": BASE["base/kustomization.yaml"] + copy("kind: ConfigMap, fieldPath: data.size", target),
  });
  expect((await byKubectl(files, "top"))[0].spec.inputs.v).toBe("string 5");
  expect((await byRepool(files, "top")).problems).toEqual([expect.stringContaining("would make text of the 5")]);
});

describe.concurrent("refused, where kubectl fails", () => {
  test.for<[string, string, Files?]>([
    ['unknown field "patchs"; did you mean "patches"?', "patchs: []"],
    ['"../base/web.yaml" is outside this directory', "patches: [{ path: ../base/web.yaml }]"],
    [
      'top/p.yaml:1:1: this patch fits no NodePool "wbe"',
      "patches: [{ path: p.yaml }]",
      { "top/p.yaml": doc("NodePool", "wbe", "{}") },
    ],
    [
      'top/kustomization.yaml:5:27: the NodePool "db" has no "/spec/inputs"',
      ops("name: db", "op: remove, path: /spec/inputs/a"),
    ],
    ["cannot merge a list into a map at base/web.yaml:4", merge("{ inputs: [a] }")],
    ["as strict JSON", `patches:\n${inline("name: db", `[{ ${COUNT} }]`)}`],
    [
      'a second NodePool "web", after that of base/web.yaml:1',
      "bases: [web.yaml]",
      { "top/web.yaml": nodePool("web") },
    ],
    ['put "yes" in quotes', "commonLabels: { a: yes }"],
    ["holds a kustomization that includes it", "", { "base/kustomization.yaml": "resources: [web.yaml, ../top]" }],
  ])("%s", async ([problem, text, more], { expect }) => {
    expect(await byKubectl(overlay(text, more), "top")).toHaveProperty("error");
    expect((await byRepool(overlay(text, more), "top")).problems?.join("\n")).toContain(problem);
  });
});

describe.concurrent("refused, where kubectl would change what was typed", () => {
  test.for([
    ["1.10", "number 1.1", merge("{ inputs: { s: null, v: 1.10 } }")],
    ["0123", "number 83", merge("{ inputs: { v: 0123 } }")],
    ["1_000", "number 1000", merge("{ inputs: { v: 1_000 } }")],
    ["2026-01-15", "string 2026-01-15T00:00:00Z", merge("{ inputs: { v: 2026-01-15 } }")],
    ["yes", "boolean true", ops("name: web, kind: NodePool", "op: add, path: /spec/inputs/v, value: yes")],
    ["8", "string 8", merge("{ inputs: { s: 8 } }")],
  ])("%s", async ([typed, given, text], { expect }) => {
    const { inputs } = (await byKubectl(overlay(text), "top"))[1].spec;
    expect(inputs.v ?? inputs.s).toBe(given);
    expect((await byRepool(overlay(text), "top")).problems).toEqual([
      expect.stringMatching(new RegExp(`^top/kustomization.yaml:.*${typed}.*in quotes`)),
    ]);
  });
});
