import type { NodeView, PodView } from "../../api/cluster/views.ts";
import { type Generation, isGroup } from "../../api/record/generation.ts";
import type { PoolRecord } from "../../api/record/record.ts";
import { isOutgoing, machinesOf, type Unit } from "../../api/record/unit.ts";
import { unmatchedNodes } from "../cluster/nodes.ts";
import type { Context, Pool } from "./scope.ts";

/** Undefined for an adopted node. */
export function generationOf({ generations }: PoolRecord, unit: Unit): Generation | undefined {
  return generations.find(({ name }) => unit.name.startsWith(name));
}

export function nodesOf(
  { record, context: { index } }: { record: PoolRecord; context: Pick<Context, "index"> },
  units: readonly Unit[],
): NodeView[] {
  // Every rule asks this of every unit, so it is a plain loop.
  const nodes: NodeView[] = [];
  for (const unit of units) {
    const generation = generationOf(record, unit);
    const adopted = generation ? undefined : index.nodeWithUid(unit.name);
    if (adopted) nodes.push(adopted);
    if (!generation) continue;
    nodes.push(
      ...(isGroup(generation)
        ? index.nodesOfGeneration(generation.name)
        : index.nodesOfMachine(unit.name, generation.name)),
    );
    // Unmatched Nodes never count as capacity, but they die with the generation, so its first unit drains them too.
    if (unit.name === generation.units[0]?.name && generation.units.every(isOutgoing))
      nodes.push(...unmatchedNodes(generation, index.nodesOfGeneration(generation.name)));
  }
  return nodes;
}

export function readyNodesOf(pool: Pool, units: readonly Unit[]): NodeView[] {
  return nodesOf(pool, units).filter((node) => node.health === "ready");
}

export function lacksReadyNodes(pool: Pool, units: readonly Unit[]): boolean {
  return readyNodesOf(pool, units).length < machinesOf(units).length;
}

export function podsOfUnits(pool: Pool, units: readonly Unit[]): PodView[] {
  // `flatMap` takes ten times as long.
  return ([] as PodView[]).concat(...nodesOf(pool, units).map((node) => pool.context.index.podsOn(node.name)));
}
