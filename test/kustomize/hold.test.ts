import { describe, expect, test } from "vitest";
import { createRecordReader } from "../../controller/api/record/read.ts";
import { selectModule } from "../../controller/config/template/select.ts";
import { blankRecords, resolveRecord } from "../../controller/controllers/source/resolutions.ts";
import { readFixture, recordsIn } from "../formats/fixture.ts";
import { treeOf } from "../manifest/samples.ts";
import { doc, inline, readFleet } from "./samples.ts";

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
