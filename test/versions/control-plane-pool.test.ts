import { beforeAll, expect, test } from "vitest";
import { load } from "../simulator/bundle.ts";
import { POOL_SKEW_MUTANTS, upgradingPool } from "../simulator/skew-mutants.ts";

let simulator: Awaited<ReturnType<typeof load>>;
beforeAll(async () => {
  simulator = await load();
});

async function play(scenario) {
  const world = await simulator.simulate(scenario);
  if (world.failure) expect.fail(await simulator.explain(scenario));
  return world.trace.map(({ text }) => text).join("\n");
}

test("one line rolls a control-plane pool, and then the workers", async () => {
  const [, story] = (await play(upgradingPool())).split("setVersion");
  expect(story.match(/\b(web|db)(?=-\S+ is created)/g)).toEqual(["web", "web", "web", "db"]);
});

test("a control-plane pool finishes an upgrade that is reverted half-way, and says why", async () => {
  expect(await play(POOL_SKEW_MUTANTS[0].scenario)).toMatch(/web: \d+ Waiting VersionSkew: .*cannot go down to 1.33.0/);
});

test("the promises and the version skew policy hold on fixed seeds with a control-plane pool", async () => {
  for (let seed = 0; seed < 6; seed++) await play(simulator.generateControlPlaneUpgrade(seed));
});

test("a control-plane pool that fails half-way stays there until it is retried", async () => {
  const story = await play(POOL_SKEW_MUTANTS[2].scenario);
  expect(story).toMatch(/web: \d+ Failed JoinTimedOut.*runs repool retry/s);
  expect(story).not.toContain("RollingBack");
});
