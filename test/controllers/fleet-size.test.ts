import { expect, onTestFinished, test, vi } from "vitest";
import { isSuspended } from "../../controller/api/record/queries.ts";
import { DecisionWriter } from "../../controller/controllers/cluster/decision-writer.ts";
import { MISSED_EVENT, Reconciler } from "../../controller/controllers/cluster/reconciler.ts";
import { nextBatch, withCompanions } from "../../controller/controllers/queue/batch.ts";
import { GATHER_MS } from "../../controller/controllers/runtime/gathering.ts";
import { BATCH_SIZE, WorkQueue } from "../../controller/controllers/runtime/work-queue.ts";
import { record } from "../operate/samples.ts";
import { HOUR, MINUTE } from "../policy/story.ts";
import { Crowd } from "./crowd.ts";

// Promise 13. The extras' names come after `api` and `db`, and before `stack.net` and `web`.

const [SMALL, LARGE] = [2 * BATCH_SIZE, 6 * BATCH_SIZE];
const withSpec = (fields: object) => (manifest) => ({ ...manifest, spec: { ...manifest.spec, ...fields } });
/** It has each record written, and builds nothing. */
const harmless = withSpec({ maxNodeAge: "9000h" });

/** Notes the pools that are decided, a list for each pass, and the extras whose record or manifest is looked into. */
async function crowdOf(extras: number, pools: Record<string, object>, cluster = {}, resyncMs = 9 * HOUR) {
  const crowd = await new Crowd().build(pools, { drift: { schedule: "0 12 * * *" }, ...cluster });
  const [passes, touched] = [[] as string[][], new Set<string>()];
  crowd.resyncMs = resyncMs;
  crowd.watched = (pool, object) => new Proxy(object, { get: (target, key) => touched.add(pool) && target[key] });
  await crowd.populate(extras);

  vi.restoreAllMocks();
  onTestFinished(() => void vi.restoreAllMocks());
  const [{ reconcile }, { recordFor }] = [Reconciler.prototype, DecisionWriter.prototype];
  vi.spyOn(Reconciler.prototype, "reconcile").mockImplementation(function (pass) {
    passes.push([]);
    return reconcile.call(this, pass);
  });
  vi.spyOn(DecisionWriter.prototype, "recordFor").mockImplementation(function (entry, decision, ...rest) {
    passes.at(-1).push(decision.record.name);
    return recordFor.call(this, entry, decision, ...rest);
  });

  async function workOf(happen: () => Promise<unknown>) {
    [passes.length, crowd.writes.length] = [0, 0];
    touched.clear();
    await happen();
    const largestBatch = Math.max(0, ...passes.map(({ length }) => length));
    return { decided: passes.flat(), largestBatch, touched: [...touched], written: [...crowd.writes] };
  }
  return { crowd, workOf };
}

test.each([SMALL, LARGE])(
  "among %i settled pools, nothing looks at one that a change does not concern",
  async (size) => {
    const { crowd, workOf } = await crowdOf(size, { api: {}, web: {} });
    const nothing = { decided: [], largestBatch: 0, touched: [], written: [] };
    const pushing = (changes) => () => crowd.push(changes).then(() => crowd.rest());

    const records = crowd.session.records();
    expect(await workOf(() => crowd.story.wait(3 * HOUR))).toEqual(nothing);
    expect(crowd.session.records()).toBe(records);
    expect(await workOf(pushing({}))).toEqual(nothing);
    expect(await workOf(() => crowd.story.deploy({ name: "shop", replicas: 4 }))).toEqual(nothing);

    const node = await workOf(async () => {
      crowd.patchNode("e00007", { allocatable: { cpu: 1 } });
      await crowd.story.wait(MINUTE);
    });
    expect(node).toEqual({ decided: ["e00007"], largestBatch: 1, touched: ["e00007"], written: [] });

    const rollout = await workOf(pushing({ web: { tag: "v2" } }));
    expect(crowd.story.runs("web")).toEqual(["v2/undefined", "v2/undefined"]);
    expect([new Set([...rollout.decided, ...rollout.written]), rollout.touched]).toEqual([new Set(["web"]), []]);
    expect(crowd.warnings).toEqual([]);
  },
);

test("a rollout costs as much with few pools waiting for its slot as with many, and they go in order of name", async () => {
  const woken = [];
  for (const size of [SMALL, LARGE]) {
    const { crowd, workOf } = await crowdOf(size, { api: {}, cache: {}, db: {} }, { maxConcurrentRollouts: 1 });
    const rolled = { tag: "v2" };
    await crowd.push({ api: rolled, cache: rolled, db: rolled }, withSpec({ inputs: { image: "b" } }));
    await crowd.story.until(() => crowd.record("cache").rollout);
    await crowd.story.wait(1000);
    const { decided, written } = await workOf(() => crowd.story.until(() => crowd.record("db").rollout));

    const extras = [...crowd.extras.keys()];
    expect(new Set(extras.map((pool) => crowd.record(pool).status.reason))).toEqual(new Set(["AwaitingSlot"]));
    expect([written.filter((pool) => crowd.extras.has(pool)), crowd.warnings]).toEqual([[], []]);
    woken.push(new Set(decided.filter((pool) => crowd.extras.has(pool))).size);
  }
  expect(woken[1]).toBe(woken[0]);
  expect(woken[1]).toBeLessThan(BATCH_SIZE);
});

test("after a restart all pools are decided a batch at a time, and one that git has changed goes early", async () => {
  const { crowd, workOf } = await crowdOf(LARGE, {});
  const last = [...crowd.extras.keys()].at(-1);
  const { decided, largestBatch, written } = await workOf(async () => {
    await crowd.restart((manifest) => (manifest.name === last ? harmless(manifest) : manifest));
    await crowd.rest();
  });
  expect(new Set(decided).size).toBe(LARGE + 2);
  expect(decided.indexOf(last)).toBeLessThan(BATCH_SIZE);
  expect(largestBatch).toBeLessThanOrEqual(BATCH_SIZE + 1);
  expect([new Set(written), crowd.kstatus, crowd.warnings]).toEqual([new Set([last]), "Ready", []]);
});

test("the resync looks at every pool, a batch at a time, and finds an event that was missed", async () => {
  const { crowd, workOf } = await crowdOf(SMALL, {}, {}, 10 * MINUTE);
  const quiet = await workOf(() => crowd.story.wait(10 * MINUTE));
  expect([quiet.decided.length, quiet.largestBatch, quiet.written]).toEqual([SMALL + 2, BATCH_SIZE, []]);

  crowd.patchNode("e00000", { health: "unknown" }, false);
  await crowd.story.until(() => crowd.writes.includes("e00000"));
  expect(crowd.warnings).toEqual([expect.stringContaining(MISSED_EVENT)]);
});

test("a commit that changes every pool fills no queue of writes that a later change must wait behind", async () => {
  const { crowd } = await crowdOf(LARGE, { web: {} });
  crowd.writes.length = 0;
  await crowd.push({}, harmless);
  await crowd.story.until(() => crowd.writes.length > 0);
  crowd.story.kill(crowd.story.machines("web")[0]);
  crowd.world.etcd.nodes.patch(crowd.story.machines("web")[0], { health: "notReady" });
  await crowd.story.until(() => crowd.writes.includes("web") && new Set(crowd.writes).size > LARGE);
  expect(crowd.writes.indexOf("web")).toBeLessThan(3 * BATCH_SIZE);
});

test("a long queue goes on as soon as there is room for its writes, though they change no record", async () => {
  const { crowd } = await crowdOf(LARGE, {});
  crowd.loseCopies();
  await crowd.restart();
  await crowd.story.until(() => crowd.copiedAt.length === LARGE);
  // On the simulated clock. To gather before each batch would take five times `GATHER_MS`.
  expect(crowd.copiedAt.at(-1) - crowd.copiedAt[0]).toBeLessThan(3 * GATHER_MS);
});

test("a commit that suspends every pool first reaches the one that is about to destroy machines", async () => {
  const { crowd } = await crowdOf(LARGE, { web: {} });
  await crowd.push({ web: { tag: "v2" } });
  await crowd.story.until(() => crowd.record("web").operation?.task.kind === "destroy");
  await crowd.story.wait(2 * GATHER_MS);
  crowd.writes.length = 0;
  await crowd.push({ web: { suspend: true } }, withSpec({ suspend: true }));
  await crowd.story.until(() => crowd.record("web").accepted.spec.suspend);
  expect(crowd.record("web").operation?.task.kind).toBe("destroy");
  expect(crowd.writes.length).toBeLessThan(2 * BATCH_SIZE);
});

test.each([
  ["its Cluster", {}, { suspend: true }],
  ["it and every pool", { suspend: true }, {}],
])("a commit that suspends %s first reaches a stack that is being updated", async (_, own, cluster) => {
  // Pools are resolved five batches at a time, and a remainder of one batch or less would count as urgent.
  const { crowd } = await crowdOf(LARGE + 2 * BATCH_SIZE, {});
  // No pool uses it, so none takes it along.
  await crowd.push({ "stack.vpn": { unit: "stack", inputs: { range: 0, rules: 0 } } });
  await crowd.rest();
  await crowd.push({ "stack.vpn": { inputs: { rules: 1 } } });
  await crowd.story.until(() => crowd.record("stack.vpn").operation);
  crowd.writeMs = 40;
  await crowd.push({}, harmless);
  Object.assign(crowd.story.cluster, cluster);
  crowd.writes.length = 0;
  await crowd.push({ "stack.vpn": own }, withSpec(own));
  await crowd.story.until(() => isSuspended(crowd.record("stack.vpn")));
  expect(crowd.writes.length).toBeLessThan(3 * BATCH_SIZE);
  expect(crowd.record("stack.vpn").operation?.task.kind).toBe("update");
});

test("writes that keep failing hold up no other pool's, and succeed in the end", async () => {
  const { crowd, workOf } = await crowdOf(SMALL, { web: {} });
  const isChanged = (pool) => crowd.record(pool).accepted.spec.maxNodeAge === "9000h";
  // A round of tries then takes longer than the longest wait between two tries.
  Object.assign(crowd, { writeMs: 1000, isRefusing: true });
  await crowd.push({}, harmless);
  await crowd.story.until(() => crowd.refusals >= 2 * SMALL);
  const limit = crowd.refusals + SMALL;
  const { decided } = await workOf(async () => {
    // This queues it as a commit that changes many pools would.
    crowd.session.notePublished("web", 0);
    await crowd.story.until(() => crowd.refusals > limit);
  });
  expect(decided).toContain("web");

  Object.assign(crowd, { writeMs: 5, isRefusing: false });
  await crowd.story.until(() => [...crowd.extras.keys()].every(isChanged));
});

test("a pool waits for the stack that the same commit changes, though many pools lie between them", async () => {
  const { crowd } = await crowdOf(SMALL, { api: {} });
  await crowd.push({ api: { tag: "v2" }, "stack.net": { inputs: { rules: 1 } } }, harmless);
  await crowd.story.until(() => crowd.record("api").rollout);
  const [, next] = crowd.record("api").generations;
  expect(Object.keys(next.stackOutputs.net.plain)).toContain("rule-0");
});

test("a pool is not deleted before one that the same commit changes is Ready, though many lie between them", async () => {
  const { crowd } = await crowdOf(SMALL, { api: { deletionPolicy: "Delete" }, web: {} });
  await crowd.push({ api: null, web: { tag: "v2" } }, harmless);
  await crowd.story.until(() => crowd.record("api").lifecycle === "Deleting");
  expect(crowd.story.runs("web")).toEqual(["v2/undefined", "v2/undefined"]);
});

test("a batch takes along a control plane that is queued, whether its record or only git says that it is one", () => {
  const [queue, all] = [new WorkQueue(), ["web", "old", "new", "settled", "other"]];
  const byName = new Map(all.map((name) => [name, { record: record({ name }) }]));
  for (const name of ["web", "old", "new", "other"]) queue.add(name);
  const entries = { get: (name) => byName.get(name), controlPlanesInGit: new Set(["new", "settled"]) };
  const writing = { tagged: (tag) => (tag === "runs the control plane" ? ["old"] : []) };
  const batch = withCompanions([byName.get("web")], { queue, entries, writing });
  expect([...batch].map(({ record }) => record.name)).toEqual(["web", "old", "new"]);
});

test.each([
  ["alone, fill it", 0, 0, BATCH_SIZE],
  ["beside others, get a tenth of it", 3, 0, BATCH_SIZE / 10],
  ["while many writes are under way, wait", 3, BATCH_SIZE, 0],
])("in a batch, pools that were at rest, %s", (_, urgent, writesUnderWay, taken) => {
  const queue = new WorkQueue();
  for (let at = 0; at < SMALL; at++) queue.add(`resting-${at}`, "low");
  for (let at = 0; at < urgent; at++) queue.add(`urgent-${at}`);
  const [entries, writing] = [{ get: (name) => ({ record: record({ name }) }) }, { tagged: () => [] }];
  const never = () => false;
  const { due, isWhole } = nextBatch({ queue, entries, writing, isBusy: never, keepsFailing: never, writesUnderWay });
  const kinds = due.map(({ record }) => record.name.split("-")[0]);
  expect([kinds, isWhole]).toEqual([[...Array(urgent).fill("urgent"), ...Array(taken).fill("resting")], false]);
});
