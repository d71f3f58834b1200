import { setImmediate as settle } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { EMPTY_VIEW } from "../../controller/api/cluster/cluster-view.ts";
import { LeaderSession } from "../../controller/controllers/cluster/leader-session.ts";

/** A session on an empty cluster, whose clock stands still. `set` changes the sync of its watches. */
async function start(isSynced: boolean, readHeartbeats = vi.fn()) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const sleep = (ms, signal) => ms > 0 && new Promise((resolve) => signal.addEventListener("abort", resolve));
  const cluster = {
    ...{ readHeartbeats, readUid: vi.fn(async () => "uid"), watch: async () => {}, store: { records: () => [] } },
    isSynced: () => isSynced,
    view: () => (isSynced ? EMPTY_VIEW : undefined),
  };
  const session = new LeaderSession({
    ...{ name: "prod", cluster, signal: stop.signal, desired() {}, async identify() {}, onPass() {} },
    deps: { clock: { now: () => 0, elapsed: () => 0, sleep }, random: () => 0.5 },
    leader: { heldSince: () => 0 },
  });
  void session.run();
  await settle();
  function set(synced: boolean) {
    isSynced = synced;
    session.wake();
    return settle();
  }
  return { session, cluster, set };
}

test("watches that come back one by one cost no request, and the last is acted on at once", async () => {
  const { cluster, set } = await start(
    false,
    vi.fn(() => new Promise(() => {})),
  );
  for (let watch = 0; watch < 14; watch++) await set(false);
  expect(cluster.readUid).toHaveBeenCalledTimes(1);
  await set(true);
  expect(cluster.readHeartbeats).toHaveBeenCalledTimes(1);
});

test("heartbeats that were asked for before a break are read again after it", async () => {
  const answers = [];
  const { session, set } = await start(
    true,
    vi.fn(() => new Promise((resolve) => answers.push(resolve))),
  );
  await set(false);
  await set(true);
  answers[0]([]);
  await settle();
  expect([session.records(), answers.length]).toEqual([undefined, 2]);
});

test("a pass that must begin again does so at once, though the clock was set back meanwhile", async () => {
  const [stop, sleeps] = [new AbortController(), []];
  onTestFinished(() => stop.abort());
  const sleep = (ms) => sleeps.push(ms) > 1 && new Promise(() => {});
  const clock = { at: 3_600_000, now: () => clock.at, elapsed: () => 0, sleep };
  // A session's first pass lists the generations, and then begins again.
  const listGenerations = vi.fn(async () => {
    clock.at = 0;
    return [];
  });
  const store = {
    records: () => [],
    clusterRequests() {},
    readClusterRecord: async () => ({ uid: "uid" }),
    listGenerations,
  };
  const cluster = { store, isSynced: () => true, view: () => EMPTY_VIEW, async watch() {}, readUid: async () => "uid" };
  void new LeaderSession({
    ...{ name: "prod", signal: stop.signal, desired() {}, async identify() {}, onPass() {} },
    cluster: { ...cluster, readHeartbeats: async () => [] },
    deps: { clock, random: () => 0.5 },
    leader: { heldSince: () => 0 },
  }).run();
  await settle();
  expect([listGenerations.mock.calls.length, sleeps]).toEqual([1, [0, 0]]);
});
