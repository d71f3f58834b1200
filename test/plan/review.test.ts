import { applyPatch } from "diff";
import { expect, test, vi } from "vitest";
import { changedFiles, createDiffer } from "../../controller/controllers/preview/diff.ts";
import { quotingFor, requestChecks } from "../../controller/controllers/preview/request-checks.ts";
import { doubtIn } from "../../controller/policy/preview/findings.ts";
import { renderPlanText } from "../../controller/render/plan/text.ts";
import { CONFIG_REPO } from "../simulator/config.ts";
import { fleet, Stage, TEMPLATES } from "./stage.ts";

const offline = (base, head, options?) => new Stage().commit(base).plan(head, options);
const moduleOf = (files) => ({
  root: ".",
  files: Object.entries(files).map(([path, text]) => ({ path, executable: false, content: Buffer.from(text) })),
});
const diffOf = (before, after) => createDiffer()(changedFiles(moduleOf(before), moduleOf(after)));
const numbered = (count, word) => Array.from({ length: count }, (_, n) => `${word} ${n}\n`).join("");

test("pools that make the same move share one diff, and a new pool shows its inputs", async () => {
  const moved = { tag: "v2" };
  const plan = await offline(
    fleet({ web: {}, api: {}, db: {} }),
    fleet({ web: moved, api: moved, db: { tag: "v1-again" }, new: { inputs: { image: "b" } } }),
  );
  expect(plan.diffs).toEqual([
    {
      of: ["prod/api", "prod/web"],
      files: [{ path: "main.tf", change: "changed", patch: expect.stringMatching(/^@@/) }],
    },
  ]);
  expect(renderPlanText(plan).match(/\+\+\+ b\/main\.tf/g)).toHaveLength(1);
  expect(plan.changes.find(({ name }) => name === "new").fields).toEqual([{ field: "inputs.image", after: "b" }]);
});

test.each([
  ["image = 1\n", "image = 2\n"],
  ["", "new\n"],
  ["gone\n", ""],
  ["no end", "no end\n"],
  [numbered(30, "a"), numbered(30, "a").replace("a 3\n", "").replace("a 25", "b 25")],
])("a patch turns the old text into the new: %#", (before, after) => {
  expect(applyPatch(before, diffOf({ f: before }, { f: after })[0].patch)).toBe(after);
});

test("binary, large and rewritten files are named, and all diffs together are bounded", () => {
  const files = diffOf(
    { binary: "a\0", large: "a", rewritten: numbered(600, "a") },
    {
      binary: "ab\0",
      large: "a\n".repeat(200_000),
      long: numbered(900, "x".repeat(80)),
      rewritten: numbered(600, "b"),
    },
  );
  expect(files.map(({ note }) => note)).toEqual([
    "binary, 2 → 3 bytes",
    "over 256 KiB",
    expect.stringMatching(/^\d+ more lines left out$/),
    "over 1000 lines differ",
  ]);
  const many = diffOf({}, Object.fromEntries(Array.from({ length: 100 }, (_, n) => [n, numbered(900, `file ${n}`)])));
  expect(many.reduce((sum, { patch = "" }) => sum + patch.length, 0)).toBeLessThan(320_000);
  expect(many.at(-1).note).toContain("too long");
  expect(diffOf({ f: "a\n".repeat(30_000) }, { f: "a\n".repeat(30_001) })[0].note).toContain("too long");
});

test("a request cannot have the controller quote a repository that its author may be unable to read", async () => {
  const patches = async (template, outsider) => {
    const head = fleet({ web: { template: { repository: TEMPLATES, path: "machine", tag: "v2", ...template } } });
    const { diffs } = await offline(fleet({ web: {} }), head, { mayQuote: quotingFor(CONFIG_REPO, outsider) });
    return diffs[0].files.filter(({ patch }) => patch).length;
  };
  expect([await patches({}, false), await patches({}, true), await patches({ path: "group" }, false)]).toEqual([
    1, 0, 0,
  ]);
});

test("the order follows stacks, promotions and slots, puts deletions last, and leaves out what is suspended", async () => {
  const pools = (tag, canary = {}) => ({
    "stack.net": { unit: "group", tag },
    api: { tag, uses: ["net"] },
    canary: { tag, ...canary },
    db: { tag },
    web: { tag, rollout: { after: [{ pool: "canary" }] } },
  });
  const order = async (cluster, canary) => {
    const base = fleet({ ...pools("v1"), old: { deletionPolicy: "Delete" } }, cluster);
    const { order, problems } = await offline(base, fleet(pools("v2", canary), cluster));
    expect(problems).toEqual([]);
    return order.map((step) => step.join(" ").replaceAll("prod/", ""));
  };
  expect(await order({})).toEqual(["canary stack.net", "db", "api", "web", "old"]);
  expect(await order({ maxConcurrentRollouts: 5 })).toEqual(["canary db stack.net", "api web", "old"]);
  expect(await order({}, { suspend: true })).toEqual(["db stack.net", "api"]);
});

test("Nodes stand in for the records, and a cluster with none of the pools' is not taken at its word", async () => {
  const stage = new Stage();
  const pools = { web: { count: 3 }, batch: { unit: "group", autoscaling: { min: 1, max: 9 } }, idle: {} };
  await stage.merge(fleet(pools));
  stage.world.kubernetes.workloads.deploy({ kind: "Deployment", name: "strict", replicas: 6, budget: 6 });
  await stage.rest();
  const noSecrets = async () => ({ ...(await stage.observe()), records: undefined });
  for (const web of [{ count: 3, tag: "v2" }, { count: 1 }]) {
    const head = fleet({ ...pools, web, batch: { ...pools.batch, tag: "v2" } });
    const plan = await stage.plan(head, { observe: noSecrets });
    expect(plan.changes.map(({ preflight }) => preflight.blocked.length)).toEqual([1, 1]);
    expect(plan).toEqual(await stage.plan(head, { observe: stage.observe }));
  }

  const head = fleet({ ...pools, web: { count: 3, tag: "v2" } });
  const states = async (observe) => {
    const options = { path: ".", failOn: ["blocked", "delete"], held: ["prod", "other"] };
    return requestChecks(await stage.plan(head, { observe }), options).map(({ name, state }) => `${name} ${state}`);
  };
  const elsewhere = async () => ({
    ...(await noSecrets()),
    view: { ...(await noSecrets()).view, nodes: [], pods: [] },
  });
  expect(await stage.plan(head, { observe: elsewhere })).toMatchObject({
    observed: [],
    warnings: [expect.stringContaining("Is this the right connection?")],
  });
  for (const observe of [stage.observe, elsewhere])
    expect(await states(observe)).toEqual([
      "repool/plan success",
      "repool/drain/prod failure",
      "repool/drain/other success",
    ]);
});

const failures = (plan, failOn) =>
  requestChecks(plan, { path: ".", failOn, held: ["prod"] }).flatMap((each) =>
    each.state === "failure" ? each.name : [],
  );

test("a check fails if git does not show what a changing pool runs", async () => {
  const base = fleet({ web: { tag: "gone" }, db: {} });
  const plan = await offline(base, fleet({ web: {}, db: {} }));
  expect([plan.changes[0].action, plan.unsure]).toEqual(["Create", ["prod/web"]]);
  expect([failures(plan, []), failures(plan, ["replace"])]).toEqual([[], ["repool/plan"]]);
});

test("a renamed pool's drain is checked without the records, and its rename is not trusted", async () => {
  const stage = new Stage();
  await stage.merge(fleet({ web: {}, db: {} }));
  stage.world.kubernetes.workloads.deploy({ kind: "Deployment", name: "strict", replicas: 8, budget: 8 });
  await stage.rest();
  const renamed = { movedFrom: { name: "web" } };
  const onSubjects = vi.fn();
  await stage.plan(fleet({ api: { ...renamed, tag: "v2" }, db: { tag: "v2" } }), {
    observe: stage.observe,
    onSubjects,
  });
  const trust = onSubjects.mock.calls[0][0].map(({ record, trusted }) => [record.name, trusted !== null]);
  expect(Object.fromEntries(trust)).toEqual({ api: false, db: true });

  const observe = async () => ({ ...(await stage.observe()), records: undefined });
  for (const [api, unsure] of [[renamed], [{}, ["prod/api"]]]) {
    stage.commit(fleet({ api, db: {} }));
    const plan = await stage.plan(fleet({ api: { ...api, tag: "v2" }, db: {} }), { observe });
    expect([plan.unsure, failures(plan, ["blocked"])]).toEqual([unsure, ["repool/drain/prod"]]);
  }
});

test("the drain of a pool that comes from another Cluster cannot be checked", () => {
  const change = { cluster: "prod", kind: "NodePool", name: "web", action: "Replace", drains: true };
  const plan = (cluster) => ({ changes: [{ ...change, movedFrom: { cluster, name: "old" } }] });
  expect(doubtIn(plan("staging"), ["blocked"])).toContain("prod/web");
  expect([doubtIn(plan("staging"), ["delete"]), doubtIn(plan("prod"), ["blocked"])]).toEqual([undefined, undefined]);
});
