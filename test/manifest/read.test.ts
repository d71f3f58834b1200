import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { readManifests } from "../../controller/config/manifest/read.ts";
import { CLUSTER, pool, read, treeOf } from "./samples.ts";

const CLEAN = pool({
  template: "{ tag: v1, path: aws/pool }",
  more: "inputs:\n  city: Zürich\n  script: |\n    a\n    b",
});
const JSON_TEXT = JSON.stringify(parse(CLEAN), null, "\t");
const utf16 = (text) => Buffer.from(text, "utf16le");

test("fills every default, also for a Cluster with no spec", async () => {
  const { spec, clusters } = await read(pool());
  const drift = { enabled: true, schedule: "0 3 * * *", timeZone: "UTC" };
  const at = { file: "cluster.yaml", line: 1, column: 1 };
  expect(clusters).toEqual([
    { kind: "valid", name: "prod", at, spec: { suspend: false, maxConcurrentRollouts: 1, windows: [], drift } },
  ]);
  expect(spec).toEqual({
    cluster: "prod",
    role: "Worker",
    count: 3,
    template: { path: "." },
    inputs: {},
    secretInputs: [],
    env: [],
    labels: {},
    annotations: {},
    taints: [],
    engine: { name: "opentofu" },
    rollout: {
      joinTimeout: "15m",
      minReady: "10s",
      healthTimeout: "10m",
      loadBalancerDelay: "5s",
      deregistrationDelay: "3m",
      singleReplica: "Surge",
      soak: "5m",
      canary: false,
      etcdSnapshot: true,
      maxSurge: "100%",
      maxUnavailable: 0,
      gates: { metrics: [] },
      after: [],
    },
    uses: [],
    healing: {
      enabled: true,
      after: "10m",
      maxUnhealthy: "40%",
      interruptions: { enabled: true, taints: [], conditions: [] },
    },
    suspend: false,
    deletionPolicy: "Retain",
  });
});

test.each([
  ["a BOM", "web.yaml", `\uFEFF${CLEAN}`],
  ["a BOM after cat", "web.yaml", `---\n\uFEFF${CLEAN}`],
  ["CRLF", "web.yaml", CLEAN.replaceAll("\n", "\r\n")],
  ["CR", "web.yaml", CLEAN.replaceAll("\n", "\r")],
  ["UTF-16LE", "web.yaml", utf16(`\uFEFF${CLEAN}`)],
  ["UTF-16BE", "web.yaml", utf16(`\uFEFF${CLEAN}`).swap16()],
  ["a Latin-1 comment", "web.yaml", Buffer.concat([Buffer.from("# für\n", "latin1"), Buffer.from(CLEAN)])],
  [".yml", "a/b/web.yml", CLEAN],
  [".YAML", "WEB.YAML", CLEAN],
  ["JSON with tabs", "web.json", JSON_TEXT],
  ["JSON with comments and escaped slashes", "web.JSON", `// a\n/* b */\t${JSON_TEXT.replaceAll("/", "\\/")}`],
  ["JSON in a .yaml file", "web.yaml", JSON_TEXT],
  ["a JSON array", "web.json", `[${JSON_TEXT}]`],
  ["a List", "web.json", `{"apiVersion": "v1", "kind": "List", "items": [${JSON_TEXT}]}`],
  ["empty documents and comments", "web.yaml", `# a\n---\n---\n${CLEAN}...\n---\n# b\n`],
  [
    "keys with no value",
    "web.yaml",
    `${CLEAN}  labels:\n  taints:\n  rollout:\n  engine: { name: }\n  restartedAt: ~\n`,
  ],
  ["labels in metadata", "web.yaml", CLEAN.replace("metadata:", "metadata:\n  labels: { a: 1 }\n  annotations:")],
  ["another spelling of the path", "web.yaml", CLEAN.replace("aws/pool", "./aws//x/../pool/")],
  ["merge keys", "web.yaml", CLEAN.replace("count: 3", "<<: [{ count: 3, cluster: other }, { count: 4 }]")],
])("%s reads like the clean file", async (_, file, content) => {
  const { spec, problems } = await read({ [file]: content });
  expect(problems).toEqual([]);
  expect(spec).toEqual((await read(CLEAN)).spec);
});

describe("text stays as typed", () => {
  test("where the schema wants text, and through aliases", async () => {
    const commit = "0123456789".repeat(4);
    const more =
      "labels: &l { a: 1.0, b: True, c: , 010: no }\nannotations: { <<: *l, a: 1e3 }\nrestartedAt: 2026-01-01";
    const { spec } = await read(pool({ template: `{ tag: 1.10, commit: ${commit} }`, more }));
    expect(spec.template).toEqual({ tag: "1.10", commit, path: "." });
    expect(spec.labels).toEqual({ a: "1.0", b: "True", c: "", "010": "no" });
    expect(spec.annotations).toEqual({ ...spec.labels, a: "1e3" });
    expect(spec.restartedAt).toBe("2026-01-01");
  });

  test.each(["web.yaml", "web.json"])("in the inputs of %s", async (file) => {
    const inputs = '{"a": [1.30, 1e3, 12345678901234567890, -0, {"b": 1.0}], "c": [1.5, -3, true, null, "7"]}';
    const text = JSON.stringify(parse(pool({ more: "inputs: HERE" }))).replace('"HERE"', inputs);
    expect((await read({ [file]: text })).spec.inputs).toEqual({
      a: ["1.30", "1e3", "12345678901234567890", "-0", { b: "1.0" }],
      c: [1.5, -3, true, null, "7"],
    });
  });

  test("under a YAML 1.1 directive", async () => {
    const { spec } = await read(
      `%YAML 1.1\n---\n${pool({ more: "inputs: { a: [0123, no, 1:30, 0x1F, .inf, .nan] }" })}`,
    );
    expect(spec.inputs.a).toEqual(["0123", "no", "1:30", "0x1F", ".inf", ".nan"]);
  });

  test("but a commit is put in lower case", async () => {
    expect((await read(pool({ template: `{ commit: ${"AB".repeat(20)} }` }))).spec.template.commit).toBe(
      "ab".repeat(20),
    );
  });

  test("and __proto__ is a key like any other", async () => {
    const { spec } = await read(pool({ more: "inputs: { __proto__: { a: 1 }, constructor: 2, b: { __proto__: 3 } }" }));
    expect(JSON.stringify(spec.inputs)).toBe('{"__proto__":{"a":1},"constructor":2,"b":{"__proto__":3}}');
    expect((await read(pool({ more: "__proto__: {}" }))).problems).toEqual([
      'web.yaml:9:3: unknown field "__proto__" in spec',
    ]);
  });
});

test.each([
  ["Karpenter", "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: { name: web }\nspec: { a: 1, a: !Ref b }"],
  ["broken Karpenter", "apiVersion: karpenter.sh/v1\nkind: NodePool\nspec:\n\ta: 1"],
  ["Cluster API", "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: { name: prod }"],
  ["Omni", "kind: Cluster\nname: prod"],
  ["a Helm template", "apiVersion: v1\nkind: Pod\n{{- if .x }}\nnodeSelector:\n  repool.dev/pool: web\n{{- end }}"],
  ["a ConfigMap", `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\ndata: { a: ${JSON.stringify(pool())} }`],
  ["a template's contract", "unit: machine\ninputs: { type: object }\ninclude: [../modules]"],
  ["a commented-out pool", pool().replace(/^/gm, "# ")],
  ["a huge file", "a: b\n".repeat(200_000)],
  ["a deep file", "[".repeat(10_000)],
  ["a binary file", Buffer.from([0x89, 0x50, 0, 0xff, 1])],
  ["an empty file", ""],
])("ignores %s", async (_, content) => {
  const files = { "repool.yaml": content, "README.md": pool(), "web.yaml.orig": pool() };
  expect(await read(files)).toMatchObject({ problems: [], pools: [], clusters: [{ kind: "valid" }] });
});

describe("a mistake stops only its own pool", () => {
  test.each([
    ["an unknown field", pool({ more: "cuont: 1" })],
    ["a near miss of the apiVersion", pool().replace("repool.dev", "repol.dev")],
    ["a near miss of the kind", pool().replace("NodePool", "Nodepool")],
    ["a duplicate key", pool({ more: "count: 4" })],
    ["a tab", pool({ more: "labels:" }).concat("\ta: b\n")],
    ["an open bracket", pool({ more: "taints: [" })],
    ["a duplicate", `${pool()}---\n${pool()}`],
  ])("%s", async (_, text) => {
    const set = await read(`${text}---\n${pool({ name: "api" })}`);
    expect(set).toMatchObject({ states: ["prod/web invalid", "prod/api valid"], unattributed: [] });
  });

  test("an invalid Cluster leaves its pools valid", async () => {
    const set = await read({ "cluster.yaml": `${CLUSTER}spec: { a: 1 }`, "web.yaml": pool() });
    expect(set).toMatchObject({ states: ["prod/web valid"], clusters: [{ kind: "invalid", name: "prod" }] });
  });

  test("one name in two clusters is two pools", async () => {
    const staging = `${CLUSTER}---\n${pool()}`.replaceAll("prod", "staging");
    expect((await read({ "a.yaml": pool(), "b.yaml": staging })).states).toEqual([
      "prod/web valid",
      "staging/web valid",
    ]);
  });
});

test.each([
  ["no name", pool({ name: "" }), "4:3: metadata.name is required, but has no value"],
  ["a name that is a path", pool({ name: "../x" }), "4:9: metadata.name must be a DNS label"],
  ["a long name", pool({ name: "a".repeat(64) }), "4:9: metadata.name must be at most 63 characters long, not 64"],
  ["no cluster", pool().replace("cluster", "clustr"), '6:3: unknown field "clustr" in spec; did you mean "cluster"?'],
  ["an unknown kind", pool().replace("NodePool", "Fleet"), '2:7: unknown kind "Fleet"'],
  ["no kind", pool().replace("kind", "Kind"), '1:1: missing required field "kind" (found "Kind")'],
  [
    "a missing ---",
    pool() + pool({ name: "api" }),
    '10:1: duplicate key "apiVersion", first given on line 1; is a "---"',
  ],
  ["a missing --- after another tool's", `apiVersion: apps/v1\nkind: Deployment\n${pool()}`, "3:1: duplicate key"],
  ["conflict markers", `<<<<<<< HEAD\n${pool()}=======\n${pool()}>>>>>>> main\n`, "1:1: git conflict marker"],
  ["no spaces after colons", "apiVersion:repool.dev/v1alpha1\nkind:NodePool", "1:1: this document is one text"],
  ["an indented manifest", `pools:\n${pool().replace(/^/gm, "  ")}`, "2:3: a manifest is read only at the top"],
  ["mixed encodings", Buffer.concat([Buffer.from("a: 1\n---\n"), utf16(pool())]), "3:2: the file has NUL bytes"],
  ["UTF-16LE with no BOM", utf16(CLEAN), "1:2: the file has NUL bytes, as UTF-16 without a byte order mark does"],
  ["UTF-16BE with no BOM", utf16(CLEAN).swap16(), "1:1: the file has NUL bytes, as UTF-16 without a byte order mark"],
  ["UTF-16 JSON with no BOM", utf16(JSON_TEXT), "1:2: the file has NUL bytes"],
  ["a large file", `${pool()}#${"x".repeat(4_000_000)}`, "1:1: the file has 3907 KiB, over the limit of 512 KiB"],
  ["deep nesting", pool({ more: `inputs: ${"[".repeat(100_000)}` }), "nested more than 64 levels"],
  ["deep block nesting", pool({ more: `inputs:\n  ${"- ".repeat(100_000)}` }), "nested more than 64 levels"],
  ["nesting through aliases", pool({ more: aliases(70, 1) }), "nested more than 64 levels"],
  ["an alias bomb", pool({ more: aliases(12, 9) }), "aliases in this file expand to more than 1024 KiB"],
  ["too many values", pool({ more: `inputs: [${"a,".repeat(200_000)}]` }), "over 150000 values"],
  ["a flood of errors", `${pool()}---\n${"]".repeat(5000)}`, "over 1000 syntax errors"],
])("%s may hide a resource", async (_, content, expected) => {
  const { problems, pools, unattributed } = await read({ "web.yaml": content });
  expect(problems).toContainEqual(expect.stringContaining(expected));
  expect(pools).toEqual([]);
  expect(unattributed).toHaveLength(problems.length);
});

function aliases(levels, width) {
  const lines = Array.from({ length: levels }, (_, i) => `  a${i + 1}: &a${i + 1} [${Array(width).fill(`*a${i}`)}]`);
  return `inputs:\n  a0: &a0 x\n${lines.join("\n")}`;
}

test("reads a map of 20,000 keys", async () => {
  const keys = Array.from({ length: 20_000 }, (_, i) => `  k${i}: ${i}`).join("\n");
  expect(Object.keys((await read(pool({ more: `inputs:\n${keys}` }))).spec.inputs)).toHaveLength(20_000);
});

test("a file that cannot be read is not an absent pool", async () => {
  const tree = treeOf({ "web.yaml": pool() });
  tree.get("web.yaml").read = () => Promise.reject(new Error("missing object"));
  await expect(readManifests(tree, ".")).rejects.toThrow("missing object");
});

describe("paths and symlinks", () => {
  test.each(["a", "./a/", "ab/../a"])("%s is read, and not its neighbour ab", async (path) => {
    const files = { "a/c.yaml": CLUSTER, "a/web.yaml": pool(), "ab/api.yaml": pool({ name: "api" }) };
    expect(await read(files, path)).toMatchObject({ states: ["prod/web valid"], problems: [] });
  });

  test("links inside the repository are followed, and each file is read once", async () => {
    const files = {
      "shared/web.yaml": pool(),
      "other/api.txt": pool({ name: "api" }),
      "prod/api.yaml": { link: "pools/../other/api.txt" },
      "prod/cluster.yaml": { link: "../cluster.yaml" },
      "prod/pools": { link: "../shared" },
      "prod/again.yaml": { link: "pools/web.yaml" },
      "prod/self": { link: "." },
      "prod/README.md": { link: "../../README.md" },
    };
    expect(await read(files, "prod")).toMatchObject({ states: ["prod/api valid", "prod/web valid"], problems: [] });
  });

  test.each([
    [{}, "../x", "../x:1:1: this path leaves the repository"],
    [{}, "typo", "typo:1:1: this path does not exist"],
  ])("%j at %s is refused", async (files, path, expected) => {
    const { problems, unattributed } = await read(files, path);
    expect(problems).toEqual([expect.stringContaining(expected)]);
    expect(unattributed).toHaveLength(1);
  });
});

test("a second reading parses only the files that have changed, and gives what a first would", async () => {
  const reads = [];
  const commit = (files) =>
    new Map(
      [...treeOf({ "cluster.yaml": CLUSTER, ...files })].map(([path, file]) => {
        const read = () => reads.push(path) && file.read();
        return [path, { ...file, id: files[path] ?? CLUSTER, read }];
      }),
    );
  const parsed = new Map();
  const follower = pool({ name: "b", more: "rollout: { after: [{ pool: a }] }" });
  await readManifests(commit({ "a.yaml": pool({ name: "a" }), "b.yaml": follower, "c.yaml": CLEAN }), ".", undefined, {
    parsed,
  });
  reads.length = 0;

  const next = commit({ "b.yaml": follower, "c.yaml": pool() });
  const set = await readManifests(next, ".", undefined, { parsed });
  expect(reads).toEqual(["c.yaml"]);
  expect(set.pools.map(({ name, kind }) => `${name} ${kind}`)).toEqual(["b invalid", "web valid"]);
  expect(set).toEqual(await readManifests(next, "."));
});
