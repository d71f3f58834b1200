import { beforeAll, expect, test } from "vitest";
import { load } from "./bundle.ts";
import type { Scenario } from "./scenario.ts";
import type { Step } from "./steps.ts";

let simulator: Awaited<ReturnType<typeof load>>;
beforeAll(async () => {
  simulator = await load();
});

const pause = (at: number): Step => ({ at, do: "askCluster", request: "pause" });
const resume = (at: number): Step => ({ at, do: "askCluster", request: "resume" });
const roll = (at: number): Step => ({ at, do: "roll", pool: "web" });

const scenario = (...steps: Step[]): Scenario => ({
  seed: 1,
  pools: [{ name: "web", unit: "machine", count: 1, soak: "30s" }],
  apps: [{ name: "plain", kind: "Deployment", replicas: 2 }],
  steps,
});

/** What happened after the first build. */
async function storyOf(played: Scenario, words = /is created|is destroyed|runs repool \w+/) {
  const { failure, trace } = await simulator.simulate(played);
  if (failure) expect.fail(await simulator.explain(played));
  return trace.flatMap(({ text }) => words.exec(text) ?? []).slice(1);
}

test("the last check before a destroy sees a pause that the watch has not shown", async () => {
  // The new machine has taken the pods, and the soak ends while the watch is stalled.
  const unseen = scenario(
    roll(45),
    { at: 75, do: "stallWatch", table: "requests", seconds: 30 },
    pause(76),
    resume(300),
  );
  expect(await storyOf(unseen)).toEqual(["is created", "runs repool pause", "runs repool resume", "is destroyed"]);

  const mutant = await load({
    name: "the last check reads the cluster's pause",
    file: "controllers/operation/pre-destroy-check.ts",
    find: "cluster.store.readClusterRequests()",
    replace: "undefined",
  });
  expect((await mutant.simulate(unseen)).failure).toMatchObject({ check: "cluster pause" });
});

test("a pause outlasts a crash while git is down, and holds up a later push", async () => {
  const steps: Step[] = [{ at: 40, do: "gitOutage", seconds: 30 }, pause(45), { at: 50, do: "loseHost", seconds: 10 }];
  expect(await storyOf(scenario(...steps, roll(100), resume(300)))).toEqual([
    "runs repool pause",
    "runs repool resume",
    "is created",
    "is destroyed",
  ]);
});

test("a pause comes back from the backup when etcd is restored to before it", async () => {
  const steps: Step[] = [{ at: 40, do: "restoreEtcd", seconds: 60 }, pause(45), roll(200), resume(400)];
  expect(await storyOf(scenario(...steps))).toEqual([
    "runs repool pause",
    "runs repool resume",
    "is created",
    "is destroyed",
  ]);
});

test("a pause that was over does not come back when etcd is restored to the middle of it", async () => {
  const steps: Step[] = [pause(40), { at: 45, do: "restoreEtcd", seconds: 60 }, resume(50), roll(200)];
  expect(await storyOf(scenario(...steps))).toEqual([
    "runs repool pause",
    "runs repool resume",
    "is created",
    "is destroyed",
  ]);
});

test("an abort goes back in a paused cluster, and the pool then stops again", async () => {
  const abort: Step = { at: 80, do: "ask", request: "abort", pool: "web" };
  const story = await storyOf(scenario(roll(45), pause(76), abort, roll(200), resume(400)));
  expect(story).toEqual([
    ...["is created", "runs repool pause", "runs repool abort", "is destroyed"],
    ...["runs repool resume", "is created", "is destroyed"],
  ]);
});
