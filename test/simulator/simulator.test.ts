import { beforeAll, expect, test } from "vitest";
import { DIVERGING, restoringWith, restoringWithGitAway } from "./backup-mutants.ts";
import { load, patched } from "./bundle.ts";
import { MUTANTS } from "./mutants.ts";
import { REGRESSIONS } from "./regressions.ts";
import type { Scenario } from "./scenario.ts";

let simulator: Awaited<ReturnType<typeof load>>;
beforeAll(async () => {
  simulator = await load();
});

async function play(scenario: Scenario) {
  const world = await simulator.simulate(scenario);
  if (world.failure) expect.fail(await simulator.explain(scenario));
  return world;
}

const storyOf = (trace: { text: string }[], words: RegExp) => trace.flatMap(({ text }) => words.exec(text) ?? []);
const times = (count: number, what: string) => Array(count).fill(what);

test("the promises hold on fixed seeds", async () => {
  for (let seed = 0; seed < 100; seed++) await play(simulator.generate(seed));
});

test("the promises and the version skew policy hold on fixed seeds with upgrades", async () => {
  for (let seed = 0; seed < 30; seed++) await play(simulator.generateUpgrade(seed));
});

test.each(["crashBefore", "crashAfter", "loseReply"] as const)(
  "a rollout survives %s at every effect",
  async (mishap) => {
    let struck = 0;
    for (let skip = 0; struck === skip; skip++) {
      const { trace } = await play({
        seed: 1,
        pools: [{ name: "web", unit: "machine", count: 1 }],
        apps: [{ name: "plain", kind: "Deployment", replicas: 2 }],
        steps: [
          { at: 44, do: "trap", mishap, on: "effect", skip, seconds: 2 },
          { at: 45, do: "roll", pool: "web" },
        ],
      });
      if (trace.some(({ text }) => text.startsWith("FAULT"))) struck++;
    }
    expect(struck).toBeGreaterThan(30);
  },
);

test.each(["crashAfter", "loseReply"] as const)("a restore survives %s at every effect", async (mishap) => {
  for (let skip = 0; skip < 12; skip++) {
    const { trace } = await play(restoringWith({ at: 245, do: "trap", mishap, on: "effect", skip, seconds: 2 }));
    expect(storyOf(trace, new RegExp(`is created|ON CALL.*|FAULT ${mishap}`))).toEqual([
      ...times(4, "is created"),
      `FAULT ${mishap}`,
      "ON CALL: restarts the kubelets",
    ]);
  }
});

test.each([77, 84, 87, 95, 97])("a restore comes before the commit, when git is back after %d s", async (seconds) => {
  const { trace } = await play(restoringWithGitAway(seconds));
  expect(storyOf(trace, /is created|BackupDiverged/)).toEqual(times(4, "is created"));
});

test.each(Object.entries(REGRESSIONS))("%s", async (_, scenario) => {
  await play(JSON.parse(scenario));
});

test.each(MUTANTS.filter(({ scenario }) => scenario))("the check holds without which $name", async ({ scenario }) => {
  await play(scenario);
});

test("drained machines go while a Job runs on, and going back builds them again", async () => {
  const { trace } = await play({
    seed: 1,
    pools: [{ name: "web", unit: "machine", count: 3 }],
    apps: [{ name: "job", kind: "Job", replicas: 1, seconds: 400 }],
    steps: [
      { at: 45, do: "roll", pool: "web" },
      { at: 200, do: "revert", pool: "web" },
    ],
  });
  expect(storyOf(trace, /is created|is destroyed|revert|finishes/)).toEqual([
    ...times(6, "is created"),
    ...times(2, "is destroyed"),
    "revert",
    ...times(2, "is created"),
    ...times(3, "is destroyed"),
    "finishes",
  ]);
});

// Only in some seeds do just two nodes of the first build join, and all the pods start on them.
test("workloads go back from failing nodes to a first build that is short", async () => {
  let joined = 0;
  for (let seed = 0; joined !== 5 && seed < 300; seed++) {
    const { trace } = await play({
      seed,
      join: true,
      pools: [{ name: "db", unit: "machine", count: 3 }],
      apps: [{ name: "wide", kind: "Deployment", replicas: 4 }],
      steps: [{ at: 17, do: "spoil", pool: "db", flaw: "pods-fail" }],
    });
    joined = storyOf(trace, /(?<=db-\S+ )joins|RollingBack WorkloadUnhealthy/).indexOf("RollingBack WorkloadUnhealthy");
  }
  expect(joined).toBe(5);
});

test("waves go on past a Job", async () => {
  const { trace } = await play({
    seed: 1,
    pools: [{ name: "web", unit: "machine", count: 3, maxSurge: 1 }],
    apps: [{ name: "job", kind: "Job", replicas: 1, seconds: 400 }],
    steps: [{ at: 45, do: "roll", pool: "web" }],
  });
  expect(storyOf(trace, /is destroyed|finishes/)).toEqual([...times(2, "is destroyed"), "finishes", "is destroyed"]);
});

test("a dead machine with data is replaced, and kept until the data is given up", async () => {
  const { trace } = await play({
    seed: 1,
    pools: [{ name: "web", unit: "machine", count: 1 }],
    apps: [{ name: "store", kind: "StatefulSet", replicas: 1, data: "volume" }],
    steps: [{ at: 45, do: "killNode", how: "dies", which: 0, seconds: 0 }],
  });
  const story = storyOf(trace, /is created|as disposable|deleteClaim|is destroyed/);
  expect(story).toEqual([...times(2, "is created"), "as disposable", "deleteClaim", "is destroyed"]);
});

test("a pool that was healed before its backup could be read keeps both sides' states, and asks", async () => {
  const { trace, forge, etcd } = await play(DIVERGING);
  const [, healed] = storyOf(trace, /web-\w+-\d(?= is created)/).slice(1);
  const [, aside] = [...forge.refs].find(([ref]) => ref.includes("/diverged/"));
  const states = [...forge.backups.get(aside).files.values()].flatMap(({ content }) => content.state ?? []);
  expect(states.flatMap((state) => [...etcd.states.fromBytes(state).keys()])).toContain(healed);
  expect(storyOf(trace, /BackupDiverged|runs repool retry/).slice(-2)).toEqual(["BackupDiverged", "runs repool retry"]);
  expect(storyOf(trace, /is created/)).toHaveLength(3);
});

test("a seed always gives the same run", async () => {
  const [first, second] = [await play(simulator.generate(3)), await play(simulator.generate(3))];
  expect(first.trace.length).toBeGreaterThan(20);
  expect(second.trace).toEqual(first.trace);
});

test("every mutant's patch still fits, and one that does not is an error", async () => {
  for (const mutant of MUTANTS) await patched(mutant);
  await expect(patched({ ...MUTANTS[0], find: "no such code" })).rejects.toThrow("no longer applies");
});

test("with a check removed, a failure gives its seed and a shrunk trace", async () => {
  const mutant = await load(MUTANTS.find(({ name }) => name.startsWith("nodes are drained before")));
  const story = await mutant.explain({
    seed: 7,
    standby: true,
    pools: [{ name: "web", unit: "machine", count: 2 }],
    apps: [{ name: "agent", kind: "DaemonSet", replicas: 0 }],
    steps: [
      { at: 40, do: "gitOutage", seconds: 2 },
      { at: 45, do: "roll", pool: "web" },
    ],
  });
  expect(story).toMatch(/^Seed 7 breaks "promise 2": cordoning web-/);
  expect(story).toContain(
    '"pools":[{"name":"web","unit":"machine","count":1}],"apps":[],"steps":[{"at":45,"do":"roll"',
  );
  expect(story).toMatch(/45\.00 {2}STEP .*"roll"/);
});
