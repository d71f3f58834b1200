import type { NodeView } from "../../api/cluster/views.ts";
import { isDraining } from "../../api/record/queries.ts";
import { inPhase } from "../../api/record/unit.ts";
import { groupBy } from "../../base/collections.ts";
import { volumesMarkedByPods } from "../data/local-data.ts";
import type { Domains } from "../placement/domains.ts";
import { SchedulingSimulator } from "../placement/scheduling-simulator.ts";
import { nodesOf } from "../rules/pool-nodes.ts";
import type { Context, Pool } from "../rules/scope.ts";
import { finishDrain } from "./finish.ts";
import { EvictionPlanner, type Guard } from "./planner.ts";
import { type AwaitCapacity, type DrainResult, type LeavingNode, PoolDrain } from "./pool-drain.ts";
import { isAskedToGo, isKeptByBudget } from "./workload.ts";

/** A `busy` pool's nodes and moved pods count, but none of its pods moves. `guard` keeps its faults from the others. */
export type DrainMember = { pool: Pool; busy: boolean; awaitCapacity?: AwaitCapacity; guard(work: () => void): void };

export function notDraining({ record }: Pool, labelsToRemove: DrainResult["labelsToRemove"] = new Map()): DrainResult {
  return { changes: { drain: { ...record.drain, baselines: [], stalledSince: null } }, emptyUnits: [], labelsToRemove };
}

/** Notes what must be stored, or be off the nodes, before their pods go. */
function prepare(drain: PoolDrain, domains: Domains): void {
  const { index } = drain.pool.context;
  for (const [unit, nodes] of groupBy(drain.nodes, (leaving) => leaving.unit)) {
    const volumes = nodes.flatMap(({ node }) => volumesMarkedByPods(index, node, unit));
    drain.updateUnit(unit, { disposableVolumes: volumes.map(({ name }) => name).sort() });
  }
  for (const { node } of drain.nodes) drain.labelsToRemove.set(node.name, domains.labelsToRemove(node));
  const isLabelled = ({ node }: LeavingNode): boolean =>
    domains.labelsToRemove(node).some((key) => Object.hasOwn(node.labels, key));
  if (drain.nodes.some(isLabelled)) drain.close();
}

/** Rule 4: empty the nodes of the units that are draining, by workload and across all pools. The result is by pool. */
export function planDrain(members: readonly DrainMember[], context: Context): Map<string, DrainResult> {
  const guards = new Map<PoolDrain, DrainMember["guard"]>();
  for (const { pool, busy, awaitCapacity, guard } of members.filter(({ pool }) => isDraining(pool.record))) {
    guard(() => {
      const drain = new PoolDrain(pool, awaitCapacity);
      if (busy) drain.close();
      guards.set(drain, guard);
    });
  }
  const drains = [...guards.keys()];
  const results = new Map<string, DrainResult>();
  if (drains.length === 0) return results;

  const adoptedOf = (pool: Pool): NodeView[] => nodesOf(pool, inPhase(pool.record.adoptedNodes, "Drained"));
  const leaving = [
    ...drains.flatMap(({ nodes }) => nodes.map(({ node }) => node)),
    ...members.flatMap(({ pool }) => adoptedOf(pool)),
  ];
  const scheduler = new SchedulingSimulator(
    context.index,
    new Set(leaving.map(({ name }) => name)),
    (pod) => isAskedToGo(context, pod) && !isKeptByBudget(context, pod),
  );
  const guard: Guard = (drain, work) => guards.get(drain)?.(work);
  for (const drain of drains) guard(drain, () => prepare(drain, scheduler.domains));
  new EvictionPlanner(context, drains, scheduler, guard).plan();
  for (const drain of drains) guard(drain, () => results.set(drain.pool.record.name, finishDrain(drain)));

  for (const { pool } of members) {
    const result = results.get(pool.record.name) ?? notDraining(pool);
    const labels = adoptedOf(pool).map((node) => [node.name, scheduler.domains.labelsToRemove(node)] as const);
    results.set(pool.record.name, { ...result, labelsToRemove: new Map([...labels, ...result.labelsToRemove]) });
  }
  return results;
}
