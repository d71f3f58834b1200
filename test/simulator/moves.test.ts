import { beforeAll, expect, test } from "vitest";
import { load } from "./bundle.ts";
import type { Scenario } from "./scenario.ts";
import type { Step } from "./steps.ts";

let simulator: Awaited<ReturnType<typeof load>>;
beforeAll(async () => {
  simulator = await load();
});

const RENAMED_AT = 100;
const TOUCHES = /is created|is destroyed|: (apply|evict|editNode|restart|scale|deletePod|deleteNode) /;

/** What happened from the first rename on, and the names of the records that are left. */
async function play(more: Partial<Scenario>, ...steps: Step[]) {
  const scenario: Scenario = {
    seed: 1,
    inventory: true,
    pools: [{ name: "web", unit: "machine", count: 1, deletable: true }],
    apps: [{ name: "plain", kind: "Deployment", replicas: 2 }],
    ...more,
    steps,
  };
  const world = await simulator.simulate(scenario);
  if (world.failure) expect.fail(await simulator.explain(scenario));
  const texts = world.trace.map(({ text }) => text);
  const after = texts.slice(texts.findIndex((text) => text.includes('"do":"rename"')));
  const names = [...world.etcd.records.keys()].map((name) => name.replace(/\d+$/, "")).sort();
  const isStruck = after.some((text) => text.startsWith("FAULT"));
  return { touches: after.filter((text) => TOUCHES.test(text)), names, isStruck, after };
}

test.each([
  ["crashBefore", "web", ["stack.net", "web-r"]],
  ["crashAfter", "web", ["stack.net", "web-r"]],
  ["loseReply", "web", ["stack.net", "web-r"]],
  ["crashAfter", "stack.net", ["stack.net-r", "web"]],
] as const)("with %s at every effect, renaming %s touches no machine", async (mishap, pool, expected) => {
  let struck = 0;
  for (let skip = 0; struck === skip; skip++) {
    const { touches, names, isStruck } = await play(
      { stack: "Block" },
      { at: RENAMED_AT - 1, do: "trap", mishap, on: "effect", skip, seconds: 2 },
      { at: RENAMED_AT, do: "rename", pool },
    );
    expect({ skip, touches, names }).toEqual({ skip, touches: [], names: expected });
    if (isStruck) struck++;
  }
  expect(struck).toBeGreaterThan(10);
});

test("a revert at any step of the move touches no machine", async () => {
  for (let skip = 0; skip < 6; skip++) {
    const { touches, names, isStruck } = await play(
      {},
      { at: RENAMED_AT - 1, do: "trap", mishap: "crashAfter", on: "writeRecord", skip, seconds: 10 },
      { at: RENAMED_AT, do: "rename", pool: "web" },
      { at: RENAMED_AT + 5, do: "unrename", pool: "web" },
    );
    expect({ skip, touches, names, isStruck }).toEqual({ skip, touches: [], names: ["web"], isStruck: true });
  }
});

test.each([46, 52, 58, 64, 70])("a rollout that is renamed after %d s builds its machine once", async (at) => {
  const { after, names } = await play({}, { at: 45, do: "roll", pool: "web" }, { at, do: "rename", pool: "web" });
  expect(names).toEqual(["web-r"]);
  expect(after.filter((text) => /RollingBack|web-r\S+ is created/.test(text))).toEqual([]);
});

test("an etcd snapshot from before a rename is restored to the new name", async () => {
  const { touches, names } = await play(
    { stack: "Block" },
    { at: RENAMED_AT - 10, do: "restoreEtcd", seconds: 60 },
    { at: RENAMED_AT, do: "rename", pool: "web" },
    { at: RENAMED_AT, do: "rename", pool: "stack.net" },
    { at: RENAMED_AT + 20, do: "dropMovedFrom", pool: "web" },
  );
  expect({ touches, names }).toEqual({ touches: [], names: ["stack.net-r", "web-r"] });
});

test("a control plane keeps its members under a new name, and then replaces them", async () => {
  const { after, names } = await play(
    { join: true, pools: [{ name: "web", unit: "machine", count: 3, controlPlane: true, adopts: true }] },
    { at: 600, do: "rename", pool: "web" },
    { at: 700, do: "roll", pool: "web" },
  );
  const rolledAt = after.findIndex((text) => text.includes('"do":"roll"'));
  // As at a restart, the request that the adopted node stop its API server lapses until etcd has been read.
  expect(after.slice(0, rolledAt).filter((text) => TOUCHES.test(text) && !text.endsWith("editNode handmade"))).toEqual(
    [],
  );
  expect(after.slice(rolledAt).filter((text) => text.includes("is created"))).toHaveLength(3);
  expect(names).toEqual(["web-r"]);
});
