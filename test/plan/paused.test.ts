import { expect, test } from "vitest";
import { askOfCluster } from "../simulator/cluster-pause.ts";
import { fleet, Stage } from "./stage.ts";

const waitsIn = ({ changes }) => Object.fromEntries(changes.map(({ name, waits }) => [name, waits[0]]));

test("a plan says that the cluster is paused, of a new pool too", async () => {
  const stage = new Stage();
  await stage.merge(fleet({ web: {} }));
  askOfCluster(stage.world, "pause");
  await stage.rest();
  const plan = await stage.plan(fleet({ web: { tag: "v2" }, db: {} }), { observe: stage.observe });
  const wait = '"repool resume prod", as the whole cluster is paused';
  expect(waitsIn(plan)).toEqual({ web: wait, db: wait });
  expect(plan.warnings).toEqual([expect.stringContaining("The cluster prod is paused")]);
});

test("a suspended Cluster holds a change back, and the plan that lifts that shows it", async () => {
  const [stage, held, lifted] = [
    new Stage(),
    fleet({ web: { tag: "v2" } }, { suspend: true }),
    fleet({ web: { tag: "v2" } }),
  ];
  await stage.merge(fleet({ web: {} }));
  const { target } = stage.record("web");
  expect(waitsIn(await stage.plan(held))).toEqual({ web: "the Cluster's spec.suspend to be lifted" });
  await stage.merge(held);
  expect(stage.record("web")).toMatchObject({ generations: [{ name: target }], status: { reason: "Suspended" } });
  expect((await stage.plan(lifted)).changes).toMatchObject([{ name: "web", action: "Replace" }]);
  await stage.merge(lifted);
  expect(stage.record("web").status).toMatchObject({ phase: "Ready", generations: [{ template: { ref: "v2" } }] });
});
