import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { emptyRecord } from "../../controller/api/record/record.ts";
import { Promotion } from "../../controller/controllers/cluster/promotion.ts";
import { UpstreamWatch } from "../../controller/controllers/replicas/upstream-watch.ts";
import { historyOf } from "../../controller/policy/promotion/history.ts";
import { restoredRecord } from "../../controller/policy/restore/restored-record.ts";
import { HOUR, MINUTE, Story } from "../policy/story.ts";

const ADDRESS = { connection: { context: "any" } };
const poolIn = (cluster, name, after = []) => ({
  ...{ kind: "valid", cluster, name, at: { file: "pool.yaml" }, template: { kind: "failed" } },
  spec: { cluster, inputs: {}, secretInputs: [], env: [], uses: [], taints: [], engine: {}, rollout: { after } },
});

/** `prod/web` comes after `staging/web`. Counts how often each record's history is worked out. */
function start() {
  const pools = [
    ...["web", "db", "stack.net"].map((name) => poolIn("staging", name)),
    poolIn("prod", "web", [{ cluster: "staging", pool: "web" }]),
    poolIn("other", "web"),
  ];
  const clusters = ["staging", "prod", "other"].map((name) => ({ kind: "valid", name, spec: ADDRESS }));
  const [held, woken, watches, counts] = [new Map(), [], [], { histories: 0, reads: 0 }];
  const promotion = new Promotion({
    deps: { clock: { sleep: () => new Promise(() => {}) }, log: { debug() {} }, random: () => 0 },
    connect: async (cluster) => ({
      store: {
        async watchRecords(pools, onChange, signal) {
          const give = (records) => onChange(records?.map((record) => ({ kind: "readable", record })));
          watches.push({ cluster, pools, give, signal });
        },
      },
    }),
    held: (cluster) => ++counts.reads && held.get(cluster),
    onChange: (cluster) => woken.push(cluster),
    onRest() {},
    signal: new AbortController().signal,
  });
  const push = () => promotion.follow({ clusters, pools, unattributed: [], source: {}, history: new Set() });
  const record = (readyMs, name = "web") => ({
    ...emptyRecord("staging", name),
    get promotion() {
      counts.histories++;
      return { pastBuilds: [{ build: {}, readyMs }] };
    },
  });
  const proven = () => promotion.stateOf("prod").upstreams.get("staging/web")?.past[0].readyMs;
  push();
  return { promotion, push, record, proven, held, woken, watches, counts };
}

test("only a holder of the later pool watches, and only the upstream pool and its cluster's stacks", async () => {
  const { promotion, push, record, proven, watches } = start();
  promotion.lead("other", true);
  await settle();
  expect(watches).toEqual([]);
  promotion.lead("prod", true);
  await settle();
  expect([watches, promotion.busy]).toMatchObject([[{ cluster: "staging", pools: ["web", "stack.net"] }], true]);
  watches[0].give([record(1)]);
  push();
  await settle();
  expect([proven(), promotion.busy, watches.length]).toEqual([1, false, 1]);
  watches[0].give(undefined);
  expect(proven()).toBeUndefined();
  promotion.lead("prod", false);
  expect(watches[0].signal.aborted).toBe(true);
});

test("news wakes only the clusters that it concerns, and a push works out no history that nobody reads", () => {
  const { promotion, push, record, proven, held, woken, counts } = start();
  const [web, db] = [record(1), record(1, "db")];
  held.set("staging", [web, db]);
  for (const cluster of ["staging", "prod", "other"]) promotion.lead(cluster, true);
  push();
  const other = promotion.stateOf("other");
  promotion.stateOf("prod");
  counts.reads = 0;
  promotion.update("other");
  expect(counts).toEqual({ histories: 0, reads: 0 });

  for (const records of [
    [web, record(2, "db")],
    [record(1), db],
  ]) {
    held.set("staging", records);
    promotion.update("staging");
  }
  expect(woken).toEqual([]);
  held.set("staging", [record(2), db]);
  promotion.update("staging");
  expect([woken, proven()]).toEqual([["prod"], 2]);
  expect(promotion.stateOf("other")).toBe(other);
});

test("a proof outlasts a hand-over of its cluster, but not an outage", async () => {
  const { promotion, record, proven, held, watches } = start();
  held.set("staging", [record(1)]);
  for (const cluster of ["staging", "prod"]) promotion.lead(cluster, true);
  held.clear();
  promotion.lead("staging", false);
  await settle();
  expect(proven()).toBe(1);
  watches[0].give([record(2)]);
  promotion.lead("staging", true);
  expect(proven()).toBe(2);

  held.set("staging", [record(3)]);
  promotion.update("staging");
  expect([proven(), watches[0].signal.aborted]).toEqual([3, true]);
  held.clear();
  promotion.update("staging");
  expect(proven()).toBeUndefined();
});

test("a restart changes no status of a pool that waits for another of its own cluster", async () => {
  const story = new Story();
  const rollout = { after: [{ pool: "staging", for: "2h" }] };
  await story.push({ staging: { count: 1 }, prod: { count: 1 } });
  await story.push({ staging: { inputs: { image: "b" } }, prod: { inputs: { image: "b" }, rollout } });
  expect(story.status("prod").reason).toBe("AwaitingPromotion");
  const { message } = story.status("prod");
  story.statuses.length = 0;
  story.crash(1);
  await story.pass(5 * MINUTE);
  expect(story.statuses.filter((each) => each.pool === "prod" && each.message !== message)).toEqual([]);
  expect(await story.pass(2 * HOUR)).toEqual(["prod begins", "prod is Ready"]);
});

test("a record from the backup counts no time as Ready before its pool has been looked at", async () => {
  const story = new Story();
  await story.push({ staging: { count: 1 } });
  const [saved, takenAt] = [story.record("staging"), story.world.timeline.now];
  const restored = restoredRecord(saved, { present: undefined, takenAt, now: takenAt + 3 * HOUR });
  const isCounting = (record) => historyOf(record, undefined, new Map()).current !== undefined;
  expect([isCounting(saved), isCounting(restored)]).toEqual([true, false]);
});

test("a record that comes back from its copy does not get back the time that its pool had forfeited", async () => {
  const story = new Story();
  const rollout = { after: [{ pool: "staging", for: "2h" }] };
  await story.push({ staging: { count: 1 }, prod: { count: 1 } });
  await story.push({ staging: { inputs: { image: "b" } }, prod: { inputs: { image: "b" }, rollout } });
  // Nothing that a copy is kept for changes here.
  story.cluster = { ...story.cluster, suspend: true };
  await story.push({});
  await story.pass(3 * HOUR);
  story.cluster = { ...story.cluster, suspend: false };
  await story.push({});
  story.world.etcd.records.remove("staging");
  expect(await story.pass(10 * MINUTE)).not.toContain("prod begins");
  expect(await story.pass(2 * HOUR)).toEqual(["prod begins", "prod is Ready"]);
});

test("a watch that stays broken connects anew, and a cluster with no route is warned of once", async () => {
  const [sleepers, warnings, watches] = [[], [], []];
  let hasRoute = true;
  const watch = new UpstreamWatch({
    ...{ name: "staging", address: ADDRESS, pools: new Set(["web"]), signal: new AbortController().signal },
    deps: {
      clock: { sleep: () => new Promise((wake) => sleepers.push(wake)) },
      log: { debug() {}, warn: (_, fields) => warnings.push(fields) },
      random: () => 0,
    },
    async connect() {
      if (!hasRoute) throw new Error("no route to host");
      return { store: { watchRecords: async (_, give, signal) => void watches.push({ give, signal }) } };
    },
    onChange() {},
  });
  async function wakeTimes(count: number) {
    for (let left = count; left > 0; left--) {
      await settle();
      sleepers.shift()();
    }
    await settle();
  }
  await wakeTimes(2);
  expect(watches).toHaveLength(1);

  hasRoute = false;
  watches[0].give(undefined);
  await wakeTimes(3);
  expect([watches[0].signal.aborted, warnings]).toEqual([true, [{ cluster: "staging", error: "no route to host" }]]);

  hasRoute = true;
  await wakeTimes(1);
  const record = emptyRecord("staging", "web");
  watches[1].give([{ kind: "readable", record }]);
  expect(watch.records).toEqual([record]);
});
