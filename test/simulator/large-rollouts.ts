import { rejectionOf } from "../../controller/api/record/queries.ts";
import type { AnyRecord } from "../../controller/api/record/record.ts";
import { shortcomingOf } from "./checks/outcome.ts";
import { LATE_FLAWS } from "./fakes/cloud.ts";
import { type App, isServing } from "./fakes/workloads.ts";
import { Random } from "./random.ts";
import type { PoolPlan, Scenario } from "./scenario.ts";
import { comeToRest, prepare } from "./simulate.ts";
import type { Step } from "./steps.ts";
import { START } from "./timeline.ts";
import type { World } from "./world.ts";

// Rollouts of fifty nodes with the default settings and nobody on call. docs/benchmarks.md has the method.

const NODES = 50;
const DUDS = 0.02;
const PUSH_AT = 120;
/** Nodes die at random for this long after the push, two on average. */
const DEATHS = { forS: 3600, everyS: 1800 };
const PATIENCE_HOURS = 12;
const HELD_MS = 1_800_000;

const APPS: App[] = [
  { name: "wide", kind: "Deployment", replicas: 8 },
  { name: "guarded", kind: "Deployment", replicas: 3, budget: 2 },
  { name: "single", kind: "Deployment", replicas: 1 },
  { name: "quorum", kind: "StatefulSet", replicas: 3 },
];

export type Image = "good" | "bad";
export type Outcome = {
  seed: number;
  /** `Ready`, `went back`, or what went wrong. */
  end: string;
  wasRejected: boolean;
  duds: number;
  deaths: number;
  refusedApplies: number;
};

function scenarioOf(seed: number, image: Image, random: Random): Scenario {
  const way = random.pick(["whole", "whole", "whole", "whole", "whole", "whole", "whole", "canary", "waves", "quota"]);
  const pool: PoolPlan = { name: "web", unit: "machine", count: NODES, defaultTimes: true, canary: way === "canary" };
  const steps: Step[] = [
    image === "good"
      ? { at: PUSH_AT, do: "roll", pool: "web" }
      : { at: PUSH_AT, do: "spoil", pool: "web", flaw: random.pick(LATE_FLAWS) },
  ];
  if (way === "quota") steps.push({ at: PUSH_AT - 1, do: "quota", more: random.between(15, 40), seconds: 3600 });
  if (random.chance(0.5)) {
    const error = random.pick(["InsufficientCapacity", "Throttled", "NetworkError"]);
    const [chance, seconds] = [random.pick([0.05, 0.3, 1]), random.between(60, 3600)];
    steps.push({ at: PUSH_AT + random.pick([-1, -1, 600]), do: "shortage", error, chance, seconds });
  }
  const gap = () => Math.ceil(-Math.log(1 - random.next()) * DEATHS.everyS);
  for (let after = gap(); after < DEATHS.forS; after += gap()) {
    const how = random.pick(["hangs", "dies", "vanishes"]);
    steps.push({
      at: PUSH_AT + after,
      do: "killNode",
      how,
      which: random.between(0, 999),
      seconds: random.between(30, 900),
    });
  }
  // Workloads that fail by themselves must not be held against the machines.
  const innocent: App = { name: "innocent", kind: "Deployment", replicas: 1, broken: random.chance(0.1) };
  return {
    seed,
    inventory: true,
    pools: [way === "waves" ? { ...pool, maxSurge: 17 } : pool],
    apps: [...APPS, innocent],
    steps,
  };
}

/** Why the pool is not whole on its old image, with every workload running. */
function whyNotBack({ etcd, cloud, kubernetes }: World): string | undefined {
  const { status } = etcd.records.get("web").record;
  if (status.phase !== "Failed" || status.reason !== "WorkloadUnhealthy")
    return `it is ${status.phase} (${status.reason})`;
  const machines = cloud.of("web");
  const sound = machines.filter(
    ({ flaw, isDud, silentSince }) => flaw === "none" && !isDud && silentSince === undefined,
  );
  if (machines.length !== NODES || sound.length !== NODES)
    return `${sound.length} of its ${machines.length} machines are sound`;
  const short = APPS.find(
    ({ name, replicas }) => kubernetes.workloads.podsOf(name).filter(isServing).length < replicas,
  );
  return short && `${short.name} lacks Ready pods`;
}

export async function largeRollout(seed: number, image: Image): Promise<Outcome & { world: World }> {
  const random = new Random(seed);
  const { world, ledger, config } = prepare(scenarioOf(seed, image, random));
  const { timeline, cloud, events, kubernetes } = world;
  const outcome = { seed, wasRejected: false, duds: 0, deaths: 0, refusedApplies: 0 };
  world.shortestSleepMs = 1000;
  cloud.breaksAfterS = random.between(15, 280);
  timeline.at(START + (PUSH_AT - 1) * 1000, () => Object.assign(cloud.duds, { chance: DUDS }));
  let redeploys = random.chance(0.1);
  events.on("writeRecord", (record: AnyRecord) => {
    outcome.wasRejected ||= rejectionOf(record) !== null && record.rollout !== null;
    if (!redeploys || record.status?.phase !== "Soaking") return;
    redeploys = false;
    timeline.after(random.between(0, 60_000), () => kubernetes.workloads.releaseBroken("innocent"));
  });
  events.on("dud", () => outcome.duds++);
  events.on("casualty", () => outcome.deaths++);
  events.on("apply", (apply) => apply.ended.then(() => apply.refusal && outcome.refusedApplies++));
  // A pool that has waited an hour for the cloud says that it is stalled, and goes on trying.
  const isRetrying = () =>
    world.etcd.records.all().some(({ record }) => record.generations.some(({ lastFailure }) => lastFailure));
  for (let tries = 0; tries === 0 || (tries < 20 && isRetrying() && !world.failure); tries++) {
    world.disturbUntil(timeline.now);
    await comeToRest(world, PATIENCE_HOURS);
  }
  // A blocked drain counts as stalled, though pods that go on failing will send the pool back.
  if (world.etcd.records.get("web").record.rollout) {
    world.disturbUntil(timeline.now + HELD_MS);
    await comeToRest(world, PATIENCE_HOURS);
  }
  const broken = world.failure && `"${world.failure.check}" is broken: ${world.failure.message}`;
  const end = image === "good" ? (shortcomingOf(world, ledger, config) ?? "Ready") : (whyNotBack(world) ?? "went back");
  return { ...outcome, end: broken ?? end, world };
}
