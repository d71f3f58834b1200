import { expect, onTestFinished, test } from "vitest";
import { allUnits } from "../../controller/api/record/queries.ts";
import type { PoolRecord } from "../../controller/api/record/record.ts";
import { eventually } from "../support/fleet.ts";
import { startClients } from "./control-plane/clients.ts";
import { POOL, type Scene, startScene } from "./control-plane/scene.ts";

const FLAGS = ["--lease-duration", "6s"];

async function threeMembers() {
  const scene = await startScene();
  onTestFinished(scene.stop);
  const controller = scene.fleet.start(FLAGS);
  await scene.adopt({ count: 3 });
  return { scene, controller, old: await scene.voters(), clients: startClients(scene.cluster) };
}

async function expectWhole({ cluster, fleet, voters }: Scene, count: number) {
  const { generations } = await fleet.record(POOL);
  const machines = generations.flatMap(({ units }) => units.map(({ name }) => name)).sort();
  const running = [...cluster.machines.values()].flatMap(({ name, isOn }) => (isOn ? name : []));
  expect(generations).toHaveLength(1);
  expect(machines).toHaveLength(count);
  expect(await voters()).toEqual(machines);
  expect(await cluster.members()).toHaveLength(count);
  expect(running.sort()).toEqual(machines);
  expect(cluster.problems).toEqual([]);
  return machines;
}

async function expectNoWriteLost(clients: ReturnType<typeof startClients>) {
  const { lost, writes, outside, inside } = await clients.stop();
  console.log(JSON.stringify({ writes, outside, inside }));
  expect(writes).toBeGreaterThan(0);
  expect(lost).toEqual([]);
}

/** What the pool is about to do, without the names of its machines. */
function stepOf(record: PoolRecord): string {
  const units = allUnits(record).filter(({ phase }) => phase !== "Running");
  const stages = Object.values(record.controlPlane.departures).map(({ stage }) => stage);
  return [record.operation?.task.kind, ...units.map(({ phase }) => phase), ...stages].filter(Boolean).join(" ");
}

test("three members are replaced while the controller is killed at each step, and loses its disk", async () => {
  const { scene, old, clients, controller: first } = await threeMembers();
  const { fleet, cluster } = scene;
  // Each member is promoted by repool, so that it is killed at that step too.
  cluster.faults.push("lazy", "lazy", "lazy");
  const killedAt: string[] = [];
  let [controller, isOver] = [first, false];
  const killing = (async () => {
    while (!isOver) {
      const record = await fleet.record(POOL).catch(() => undefined);
      const step = record?.rollout && stepOf(record);
      if (!step || killedAt.includes(step)) {
        await new Promise((resolve) => setTimeout(resolve, 50));
        continue;
      }
      killedAt.push(step);
      await controller.stop("SIGKILL");
      controller = fleet.start(FLAGS);
    }
  })();
  await scene.ready(await scene.push({ image: "second" })).finally(() => {
    isOver = true;
  });
  await killing;
  console.log(`Killed ${killedAt.length} times:\n${killedAt.join("\n")}`);
  for (const step of ["Pending", "Provisioned", "Draining", "LeavingEndpoint", "StoppingApiServer", "Deleting"])
    expect(killedAt.join()).toContain(step);
  expect((await expectWhole(scene, 3)).filter((name) => old.includes(name))).toEqual([]);
  await expectNoWriteLost(clients);
});

test("a learner that never starts is removed, an old member dies midway, and the rollout ends", async () => {
  const { scene, old, clients } = await threeMembers();
  const { cluster, fleet } = scene;
  cluster.faults.push("learner");
  const commit = await scene.push({ image: "second", rollout: { joinTimeout: "75s" }, healing: { after: "20s" } });
  await eventually(async () => (await cluster.members()).some(({ isLearner }) => isLearner));
  const { target } = await fleet.record(POOL);
  await eventually(() => !cluster.machines.get(`${target}-0`).isOn);

  // Once one old member has gone, another dies.
  await eventually(async () => (await scene.voters()).filter((name) => old.includes(name)).length === 2);
  const victim = (await scene.voters()).findLast((name) => old.includes(name));
  await cluster.machines.get(victim).powerOff();
  await scene.ready(commit);
  expect(await expectWhole(scene, 3)).toEqual([1, 2, 3].map((number) => `${target}-${number}`));
  await expectNoWriteLost(clients);
});

test("a control plane scales from one to three to five, and back", async () => {
  const scene = await startScene();
  onTestFinished(scene.stop);
  scene.fleet.start(FLAGS);
  await scene.adopt({ count: 1 });
  const clients = startClients(scene.cluster);
  for (const count of [3, 5, 3, 1]) {
    await scene.ready(await scene.push({ count }));
    await expectWhole(scene, count);
  }
  await expectNoWriteLost(clients);
});
