import type { NodeView } from "../../../controller/api/cluster/views.ts";
import { GENERATION_LABEL, POOL_LABEL } from "../../../controller/api/names.ts";
import { isRollingForward } from "../../../controller/api/record/queries.ts";
import type { AnyRecord } from "../../../controller/api/record/record.ts";
import { durationMs, type Instant } from "../../../controller/base/time.ts";
import type { Blueprint, Machine } from "../fakes/cloud.ts";
import { STACK } from "../fakes/stack.ts";
import type { World } from "../world.ts";
import type { Ledger } from "./ledger.ts";

/** Promise 11: a change is given up only for a fault of its own, or for more failures than luck explains. */
export function checkBlame(world: World, ledger: Ledger): void {
  world.events.on("writeRecord", ({ name, accepted, rejection }: AnyRecord) => {
    if (!rejection || name === STACK || ledger.spoiled || ledger.restoredBlind) return;
    // A restore can bind a claim to a disk again, on a node that is being drained.
    if (ledger.restored && rejection.reason === "WorkloadUnhealthy" && world.etcd.volumes.size > 0) return;
    if (ledger.restoredUnseen && rejection.reason === "JoinTimedOut") return;
    if (world.etcd.owner(name)?.record.rejection) return;
    // An autoscaled group at its maximum cannot grow past a dead machine, which then counts at each try.
    const isStuck = accepted.spec.autoscaling && ledger.nodesWereKilled;
    const wasUnlucky = ledger.lostMachines > 2 || ledger.engineFaults > 0 || isStuck;
    const isUnfair = {
      WorkloadUnhealthy: true,
      GateFailed: true,
      JoinTimedOut: !wasUnlucky,
      NodesNotReady: !wasUnlucky,
      EngineFailed: ledger.engineFaults === 0,
    }[rejection.reason];
    if (isUnfair) world.fail("promise 11", `a good change is given up with ${rejection.reason}: ${rejection.message}`);
  });
}

/** No second machine is built until the first has had an old node drained for it. */
export function checkCanary(world: World, ledger: Ledger): void {
  const { events, etcd, cloud } = world;
  const drained = new Set<string>();
  events.on("cordon", ({ labels }: NodeView) => drained.add(labels[GENERATION_LABEL]));
  // A first build that has yet to serve is nothing to go back to.
  events.on(
    "writeRecord",
    ({ rollout, generations: [old] }: AnyRecord) => rollout && !old.served && drained.add(old.name),
  );
  events.on("create", ({ pool, generation, name }: Blueprint) => {
    const record = etcd.owner(pool)?.record;
    if (!record?.accepted.spec.rollout.canary || record.rollout?.to !== generation || !record.generations[0].served)
      return;
    const hasOld = cloud.of(pool).some((each) => each.generation === record.rollout.from && etcd.nodes.has(each.node));
    const isFirst = cloud
      .of(pool)
      .every((each) => each.generation !== generation || each.release < 0 || each.flaw === "never-joins");
    const isDisturbed =
      ledger.lostMachines > 0 || ledger.restoredBlind || ledger.engineFaults > 0 || record.generations[1].served;
    if (hasOld && !isFirst && !drained.has(record.rollout.from) && !isDisturbed)
      world.fail("canary", `${name} is built before the canary has had any pod`);
  });
}

/** Old machines outlast the soak, and none goes in favour of machines that a metric gate has not found good. */
export function checkSoak(world: World, ledger: Ledger): void {
  const { events, etcd, timeline } = world;
  const cordonedAt = new Map<string, Instant>();
  const measured = new Set<string>();
  events.on("cordon", ({ name, labels }: NodeView) => {
    const record = etcd.owner(labels[POOL_LABEL])?.record;
    const isWave = record?.rollout && record.target !== labels[GENERATION_LABEL];
    if (isWave && !cordonedAt.has(name)) cordonedAt.set(name, timeline.now);
  });
  events.on("measured", (machines: Machine[]) => {
    for (const { generation, flaw } of machines) if (flaw !== "slow") measured.add(generation);
  });
  events.on("destroy", ({ pool, generation, node }: Machine) => {
    const record = etcd.owner(pool)?.record;
    if (pool === STACK || !record || !isRollingForward(record) || record.rollout.from !== generation) return;
    const [old, target] = record.generations;
    const isListed = ledger.accounts.get(pool).wishes.every(({ listed }) => listed);
    const unit = old.units.find(({ name }) => name === node) ?? old.units[0];
    if (!isListed || ledger.restoredBlind || ledger.lostMachines > 0 || record.rejection || unit?.drain?.alone) return;
    if (!old.served || old.conditions.Failed || old.partlyRemoved || target.size === 0) return;
    const { soak, gates } = record.accepted.spec.rollout;
    if (timeline.now < cordonedAt.get(node) + durationMs(soak))
      world.fail("soak", `${node} is destroyed before its soak is over`);
    const hasNodes = target.units.some(({ served }) => served);
    if (gates.metrics.length > 0 && cordonedAt.has(node) && hasNodes && !measured.has(target.name))
      world.fail("metric gate", `${node} is destroyed, and ${target.name} has never passed its gate`);
  });
}
