import { beforeAll, expect, test } from "vitest";
import { load } from "./bundle.ts";
import { BUILT_AT, MISATTACHED, rollingControlPlane } from "./control-plane.ts";
import type { Scenario } from "./scenario.ts";

let simulator: Awaited<ReturnType<typeof load>>;

beforeAll(async () => {
  simulator = await load();
});

/** What happened to etcd's members and their machines after the first build, without their names. */
async function play(scenario: Scenario): Promise<string[]> {
  const { failure, trace } = await simulator.simulate(scenario);
  if (failure) expect.fail(await simulator.explain(scenario));
  const later = trace.slice(trace.findIndex(({ text }) => text.startsWith("STEP")));
  return later.flatMap(({ text }) => /saveEtcd|(?<=^(etcd|cloud): \S+ is )\w+/.exec(text)?.[0] ?? []);
}

const JOIN = ["created", "added", "promoted"];
const LEAVE = ["removed", "destroyed"];

test("the promises hold for control planes on fixed seeds", async () => {
  for (let seed = 0; seed < 10; seed++) await play(simulator.generateControlPlane(seed));
});

test("members are replaced one at a time, after one snapshot", async () => {
  const member = [...JOIN, ...LEAVE];
  expect(await play(rollingControlPlane({}))).toEqual(["saveEtcd", ...member, ...member, ...member]);
});

test("a dead member is removed before its replacement is made, even while git is away", async () => {
  const steps: Scenario["steps"] = [
    { at: BUILT_AT, do: "gitOutage", seconds: 400 },
    { at: BUILT_AT, do: "killNode", how: "dies", which: 0, seconds: 0 },
  ];
  const story = await play({ ...rollingControlPlane({}), steps });
  expect(story[0]).toBe("removed");
  expect(story.filter((step) => step !== "destroyed")).toEqual(["removed", ...JOIN]);
});

test("a machine that was given up before it was made does not wait for a template whose tag has moved", async () => {
  const steps: Scenario["steps"] = [
    { at: 14, do: "roll", pool: "web" },
    { at: 84, do: "retag", pool: "web" },
    { at: 87, do: "trap", mishap: "pauseAfter", on: "effect", skip: 10, seconds: 70 },
    { at: 93, do: "resetWatches" },
  ];
  expect(await play({ ...rollingControlPlane({}), seed: 994, steps })).toContain("promoted");
});

test("a control plane scales from one to three to five, and back", async () => {
  const steps = [3, 5, 3, 1].map(
    (count, index) => ({ at: BUILT_AT * (1 + 2 * index), do: "scale", pool: "web", count }) as const,
  );
  const [up, down] = [JOIN, LEAVE].map((member) => ["saveEtcd", ...member, ...member]);
  expect(await play({ ...rollingControlPlane({ count: 1 }), steps })).toEqual([...up, ...up, ...down, ...down]);
});

async function told(scenario: Scenario): Promise<string> {
  const { failure, trace } = await simulator.simulate(scenario);
  if (failure) expect.fail(await simulator.explain(scenario));
  return trace.map(({ text }) => text).join("\n");
}

test("new members that the endpoint does not lead to send the pool back", async () => {
  expect(await told(MISATTACHED)).toMatch(
    /Failed EndpointUnavailable: .*Without \S+, the cluster's endpoint led to no/,
  );
});

test("a member whose etcd only the controller cannot reach is kept", async () => {
  const scenario = { ...rollingControlPlane({}), steps: [{ at: BUILT_AT, do: "hideEtcd", seconds: 200 } as const] };
  expect(await play(scenario)).toEqual([]);
  expect(await told(scenario)).toMatch(/HealingHalted: .*port 2379/);
});

test("a member whose Node kubeadm has not labelled is replaced, and no old one leaves for it", async () => {
  const story = await play(rollingControlPlane({ count: 1 }, { at: BUILT_AT, do: "unlabel" }));
  expect(story).toEqual(["saveEtcd", ...JOIN, ...LEAVE, ...JOIN, ...LEAVE]);
});
