import { describe, expect, test } from "vitest";
import { createRecordReader } from "../../controller/api/record/read.ts";
import { emptyRecord } from "../../controller/api/record/record.ts";
import { selectModule } from "../../controller/config/template/select.ts";
import { blankRecords, resolveRecord } from "../../controller/controllers/source/resolutions.ts";
import { arrivedRecord } from "../../controller/policy/move/records.ts";
import { readFixture, recordsIn } from "../formats/fixture.ts";
import { treeOf } from "../manifest/samples.ts";
import { doc, inline, nodePool, readFleet } from "./samples.ts";

// The pool `ready`, with the manifest and the record that release 0.1.0 had for it.

const fixture = await readFixture("1");
const { record: RELEASED } = createRecordReader()(recordsIn(fixture).find(({ name }) => name === "ready"));
// Where the tests keep it, beside a kustomization.
RELEASED.accepted.file = "pools/ready.yaml";
const { source, template: pin } = RELEASED.accepted;
const module = await selectModule(treeOf(fixture.manifests), "pool", "opentofu");
const POOL = fixture.manifests["ready.yaml"];
const AROUND = { "cluster.yaml": doc("Cluster", "sandbox", "{}"), "network.yaml": fixture.manifests["network.yaml"] };
const ACCEPT = "metadata: { annotations: { repool.dev/kustomize: accepted } }\n";
const patch = (operation: string) => `patches:\n${inline("kind: NodePool", `- { ${operation} }`)}`;
const BIGGER = patch("op: replace, path: /spec/count, value: 5");
const listed = (more = "") => ({
  "pools/ready.yaml": POOL,
  "pools/kustomization.yaml": `resources: [ready.yaml]\n${more}`,
});

async function poll(record, files) {
  const set = await readFleet({ ...AROUND, ...files });
  const pools = set.pools.map((pool) => ({ ...pool, template: { kind: "found", pin, module } }));
  const desired = { ...set, pools, source, history: new Set([source.commit]) };
  const { resolution } = resolveRecord(record, desired);
  const stored = [{ kind: "readable", pool: "ready", record }];
  const created = blankRecords("sandbox", new Set(["ready", "stack.network"]), desired, stored).map(({ name }) => name);
  return { ...resolution, created, record: { ...record, accepted: resolution.accepted } };
}

describe("a pool that ran while Kustomize was ignored", () => {
  test.each([
    ["change spec.count from 1 to 5", BIGGER],
    ["change spec.inputs.image", patch("op: replace, path: /spec/inputs/image, value: new")],
    ["rename or remove it", "namePrefix: a-"],
    [
      "rename or remove it",
      patch("op: add, path: /metadata/annotations/config.kubernetes.io~1local-config, value: 'true'"),
    ],
  ])("is held from a kustomization that would %s", async (effect, text) => {
    const { kind, notice, created } = await poll(RELEASED, listed(text));
    expect([kind, created]).toEqual(["invalid", []]);
    expect(notice.message).toContain(
      `ignored pools/kustomization.yaml, which would now ${effect}. To accept that, add`,
    );
    // The message has the very line to add.
    expect(notice.message).toContain(ACCEPT.trim());
    expect((await poll(RELEASED, listed(ACCEPT + text))).kind).not.toBe("invalid");
  });

  test("takes a patch or a new name once a person accepts it", async () => {
    expect((await poll(RELEASED, listed(ACCEPT + BIGGER))).accepted.spec.count).toBe(5);
    expect(await poll(RELEASED, listed(`${ACCEPT}namePrefix: a-`))).toMatchObject({
      kind: "absent",
      created: ["a-ready"],
    });
  });

  test.each([
    ["no kustomization", { "ready.yaml": POOL }],
    [
      "another tool's",
      { "ready.yaml": POOL, "kustomization.yaml": "resources: [https://example.com/a]\nnamePrefix: a-" },
    ],
    ["one that changes only labels", listed("commonLabels: { a: b }")],
  ])("goes on under %s, and from then on follows a patch at once", async (_, files) => {
    const { accepted, record } = await poll(RELEASED, files);
    expect([accepted.fingerprints, accepted.attempt]).toEqual([
      RELEASED.accepted.fingerprints,
      RELEASED.accepted.attempt,
    ]);
    expect((await poll(record, files)).accepted).toBe(accepted);
    expect((await poll(record, listed(BIGGER))).accepted.spec.count).toBe(5);
    expect(await poll(record, listed("namePrefix: a-"))).toMatchObject({ kind: "absent", created: ["a-ready"] });
  });

  test("is held if what the release took for its manifest is a patch, to which a base adds", async () => {
    const { notice } = await poll(RELEASED, {
      "ready.yaml": POOL,
      "base/pool.yaml": doc("NodePool", "ready", "{ restartedAt: now }"),
      "kustomization.yaml": "resources: [cluster.yaml, network.yaml, base/pool.yaml]\npatches: [{ path: ready.yaml }]",
    });
    expect(notice.message).toContain("spec.restartedAt");
  });

  test("follows an edit of its own file", async () => {
    const files = { ...listed(), "pools/ready.yaml": POOL.replace("count: 1", "count: 2") };
    expect((await poll(RELEASED, files)).accepted.spec.count).toBe(2);
  });

  test("is held if a kustomization leaves it out, or cannot be built", async () => {
    const leftOut = await poll(RELEASED, {
      "ready.yaml": POOL,
      "kustomization.yaml": "resources: [cluster.yaml, network.yaml]",
    });
    expect(leftOut.notice.message).toContain("does not list this file");
    expect((await poll(RELEASED, listed("generators: [a.yaml]"))).notice.message).toContain(
      "does not support generators",
    );
  });
});

const IN_BASE = {
  "base/ready.yaml": POOL.replace("image: old", "image: other"),
  "base/kustomization.yaml": "resources: [ready.yaml]",
  "top/kustomization.yaml": `resources: [../base]\npatches:\n${inline("name: ready", "- { op: replace, path: /spec/inputs/image, value: old }")}`,
};

test("moving a manifest to a base changes nothing but where it is from", async () => {
  const { accepted: before } = await poll(RELEASED, { "ready.yaml": POOL });
  const { accepted } = await poll(RELEASED, IN_BASE);
  expect(accepted).toEqual({ ...before, file: "base/ready.yaml", kustomization: "top/kustomization.yaml" });
});

test.each([
  ["", "is broken:\ntop/kustomization.yaml:1:1: this kustomization is empty"],
  ["resources: [../bsae]", '"../bsae" does not exist'],
  ["resources: [https://example.com/base]", "is remote"],
  ["resources: []", "no longer includes base/ready.yaml, which without it would change spec.inputs.image"],
  [{ link: "nothing.yaml" }, "is a symlink to nothing"],
  ["kind: Component\nresources: [../base]", "nothing includes it"],
])("a pool is held if its overlay becomes %j, which looks like another tool's", async (text, message) => {
  const { record } = await poll(RELEASED, IN_BASE);
  const { kind, notice } = await poll(record, { ...IN_BASE, "top/kustomization.yaml": text });
  expect([kind, notice.message]).toEqual(["invalid", expect.stringContaining(message)]);
});

test("a pool is removed when its file goes along with its entry", async () => {
  const { record } = await poll(RELEASED, listed());
  expect((await poll(record, { "pools/kustomization.yaml": "resources: []" })).kind).toBe("absent");
});

describe("a base that an overlay with other manifests loses does not give its pool unpatched", () => {
  const top = IN_BASE["top/kustomization.yaml"].replace("../base", "other.yaml, ../base");
  const files = {
    ...IN_BASE,
    "top/other.yaml": doc("Cluster", "other", "{}"),
    "top/kustomization.yaml": top,
  };
  test.each([
    ["is empty", { "base/kustomization.yaml": "" }],
    ["Git LFS", { "base/kustomization.yaml": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n" }],
    ["with no kustomization.yaml", { "base/kustomization.yaml": { link: "nothing.yaml" } }],
    ['"../bsae" does not exist', { "top/kustomization.yaml": top.replace("../base", "../bsae") }],
    ["no longer includes base/ready.yaml", { "base/kustomization.yaml": "resources: []" }],
    ["nothing includes it", { "c/kustomization.yaml": "kind: Component\nresources: [../top]" }],
  ])("%s", async (message, change) => {
    const { record } = await poll(RELEASED, files);
    const { kind, notice } = await poll(record, { ...files, ...change });
    expect([kind, notice?.message]).toEqual(["invalid", expect.stringContaining(message)]);
  });
});

test("a rename with a movedFrom in a patch is held on both sides until it is accepted", async () => {
  const moves = `namePrefix: a-\n${patch("op: add, path: /spec/movedFrom, value: { name: ready }")}`;
  expect(await poll(RELEASED, listed(moves))).toMatchObject({ kind: "invalid", created: [] });
  expect(await poll(RELEASED, listed(ACCEPT + moves))).toMatchObject({ kind: "absent", created: ["a-ready"] });
  const arrived = arrivedRecord(emptyRecord("sandbox", "a-ready"), RELEASED);
  expect((await poll(arrived, listed(ACCEPT + moves))).accepted.fingerprints).toEqual(RELEASED.accepted.fingerprints);
});

test("a move does not let through a patch that is held", async () => {
  const renamed = POOL.replace("name: ready", "name: set").replace("spec:", "spec:\n  movedFrom: { name: ready }");
  const arrived = arrivedRecord(emptyRecord("sandbox", "set"), RELEASED);
  const after = (text) => poll(arrived, { ...listed(text), "pools/ready.yaml": renamed });
  expect((await after("")).kind).toBe("accepted");
  expect((await after(BIGGER)).notice.message).toContain("now change spec.count from 1 to 5. To");
});

test("a movedFrom in a base moves the pool within each overlay's Cluster", async () => {
  const overlay = (name) => ({
    [`${name}/cluster.yaml`]: doc("Cluster", name, "{}"),
    [`${name}/kustomization.yaml`]: `resources: [cluster.yaml, ../base]\n${patch(`op: add, path: /spec/cluster, value: ${name}`)}`,
  });
  const { pools, problems } = await readFleet({
    "base/kustomization.yaml": "resources: [web.yaml]",
    "base/web.yaml": doc("NodePool", "web", "{ count: 1, template: { path: pool }, movedFrom: { name: old } }"),
    ...overlay("dev"),
    ...overlay("prod"),
  });
  expect([problems, pools.map(({ movedFrom }) => movedFrom)]).toEqual([
    [],
    ["dev", "prod"].map((cluster) => ({ cluster, name: "old" })),
  ]);
});

describe("a Cluster whose pools may have run while Kustomize was ignored", () => {
  const base = {
    "base/kustomization.yaml": "resources: [cluster.yaml, web.yaml]",
    "base/cluster.yaml": doc("Cluster", "prod", "{ connection: { context: one }, kubernetesVersion: 1.33.1 }"),
    "base/web.yaml": nodePool("web"),
  };
  const ofCluster = (operation) => `patches:\n${inline("kind: Cluster", `- { ${operation} }`)}`;
  const renamed = (name) => `namePrefix: ${name}-\n${patch(`op: replace, path: /spec/cluster, value: ${name}-prod`)}`;
  const over = (text, name = "a") => ({ [`${name}/kustomization.yaml`]: `resources: [../base]\n${text}` });
  const KEPT = [{ name: "prod", kind: "invalid", address: { connection: { context: "one" } } }];

  test.each([
    ofCluster("op: replace, path: /spec/connection/context, value: two"),
    ofCluster("op: add, path: /spec/uid, value: 6f1c2a9e-0b7d-4c3e-9a55-2d8e7f4b1c60"),
    ofCluster("op: replace, path: /spec/kubernetesVersion, value: 1.34.1"),
    renamed("a"),
  ])("stays as it is written until this is accepted: %s", async (text) => {
    const { clusters, problems } = await readFleet({ ...base, ...over(text) });
    expect(clusters).toMatchObject(KEPT);
    expect(problems.join()).toContain('a/kustomization.yaml does not give the Cluster "prod" as it is written');
    expect((await readFleet({ ...base, ...over(ACCEPT + text) })).problems).toEqual([]);
    // The release saw no file outside its path.
    expect((await readFleet({ ...base, ...over(text) }, "a")).problems).toEqual([]);
  });

  test.each([
    ["two overlays rename it", { ...over(renamed("a")), ...over(renamed("b"), "b") }],
    ["its overlay is broken", over("generators: [a.yaml]")],
    ["it is in a Component", { "base/kustomization.yaml": `kind: Component\n${base["base/kustomization.yaml"]}` }],
  ])("is still looked after if %s", async (_, files) => {
    expect((await readFleet({ ...base, ...files })).clusters).toMatchObject(KEPT);
  });

  test("may be renamed by one overlay if another keeps it", async () => {
    const files = { ...base, ...over(renamed("a")), ...over("", "b") };
    expect(await readFleet(files)).toMatchObject({ states: ["a-prod/a-web 3", "prod/web 3"], problems: [] });
  });
});
