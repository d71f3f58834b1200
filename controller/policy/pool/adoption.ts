import type { NodeView, PodView } from "../../api/cluster/views.ts";
import { GENERATION_LABEL, MARKS_ANNOTATION } from "../../api/names.ts";
import { info, waiting } from "../../api/record/conditions.ts";
import { type Generation, isDesired } from "../../api/record/generation.ts";
import { targetOf } from "../../api/record/queries.ts";
import { isOutgoing, machinesOf, newUnit, type Unit, withPhase } from "../../api/record/unit.ts";
import type { Instant } from "../../base/time.ts";
import { named } from "../../base/words.ts";
import { adoptedSource, awaitCapacity } from "../capacity/capacity.ts";
import { isJoining } from "../capacity/size.ts";
import { isControlPlane, takesPods, withRemovedLabels } from "../cluster/nodes.ts";
import { isLive, keepsNode } from "../cluster/pods.ts";
import { dataOfUnits, describeData } from "../data/local-data.ts";
import { awaitClusterManifest, awaitSlot, awaitWindow } from "../lifecycle/admission.ts";
import { nodesOf } from "../rules/pool-nodes.ts";
import { merge, type PoolResult } from "../rules/result.ts";
import type { Pool } from "../rules/scope.ts";
import { statsAfterDraining } from "./start-draining.ts";

export function isSelectedForAdoption({ record, accepted }: Pool, node: NodeView): boolean {
  const { labels } = withRemovedLabels(node);
  const wanted = accepted.spec.replaces?.matchLabels;
  if (!wanted || record.lifecycle !== "Listed" || GENERATION_LABEL in labels) return false;
  return Object.entries(wanted).every(([key, value]) => labels[key] === value);
}

export function adoptedUnit({ uid, name }: NodeView, now: Instant): Unit {
  return newUnit(uid, [{ name, slot: 0, ordinal: 0 }], "Running", now);
}

/** Pods may land on a drained node while someone has it uncordoned. Its machine is then not yet free to remove. */
function drainAgainIfUsed({ context: { index, now } }: Pool, unit: Unit, node: NodeView): Unit {
  const isUsed = (pod: PodView): boolean => isLive(pod) && keepsNode(pod, node, true, now);
  if (unit.phase !== "Drained" || !index.podsOn(node.name).some(isUsed)) return unit;
  return withPhase(withPhase(unit, "Running", now), "Draining", now);
}

/** A node that is no longer selected is given back, and forgotten once repool's cordon and labels are off it. */
export function giveBackNodes(pool: Pool): PoolResult<"adoptedNodes"> {
  const { record, context } = pool;
  const adoptedNodes = record.adoptedNodes.flatMap((unit): Unit[] => {
    const node = context.index.nodeWithUid(unit.name);
    if (node && isSelectedForAdoption(pool, node) && !isControlPlane(node)) return [drainAgainIfUsed(pool, unit, node)];
    if (!node || !(MARKS_ANNOTATION in node.annotations)) return [];
    return [unit.phase === "Running" ? unit : withPhase(unit, "Running", context.now)];
  });
  return { changes: { adoptedNodes } };
}

function drainSelected(
  pool: Pool,
  target: Generation,
  selected: readonly NodeView[],
): PoolResult<"adoptedNodes" | "stats"> {
  const { record, accepted, context } = pool;
  const taken = new Set(record.adoptedNodes.filter(isOutgoing).map(({ name }) => name));
  const units = selected.filter(({ uid }) => !taken.has(uid)).map((node) => adoptedUnit(node, context.now));
  const isReady =
    target.served && !isJoining(target) && !record.rollout && !record.rejection && isDesired(target, accepted);
  if (units.length === 0 || !isReady) return {};
  if (!nodesOf(pool, target.units).some(takesPods)) {
    // What holds up its own drain matters more.
    if (target.units.some(isOutgoing)) return {};
    const message = "It has no Ready node to replace others with. Raise count, or autoscaling.min.";
    return { conditions: [waiting("NodesNotReady", message, "person")] };
  }
  const data = dataOfUnits(pool, units);
  const why = "The nodes that it replaces are not drained, because they hold data";
  if (data.length > 0) return { conditions: [waiting("LocalData", `${why}:\n${describeData(data)}`, "person")] };
  const others = record.adoptedNodes.filter((unit) => !units.some(({ name }) => name === unit.name));
  const all = [...others, ...units];
  const shortfall = awaitCapacity(pool, adoptedSource(all), all);
  if (shortfall) return shortfall;
  const wait = awaitClusterManifest(pool) ?? awaitWindow(pool) ?? awaitSlot(pool);
  if (wait) return { conditions: [wait] };
  const draining = units.map((unit) => withPhase(unit, "Draining", context.now));
  return { changes: { adoptedNodes: [...others, ...draining], stats: statsAfterDraining(pool, units) } };
}

/** Begins to drain the nodes that `replaces` selects, once the pool is Ready. They are never destroyed. */
export function adoptNodes(pool: Pool): PoolResult<"adoptedNodes" | "stats"> {
  const { record, accepted, context } = pool;
  const target = targetOf(record);
  if (!accepted.spec.replaces || !target) return {};
  const selected = context.index.all("nodes").filter((node) => isSelectedForAdoption(pool, node));
  const controlPlane = selected.filter(isControlPlane).map(({ name }) => name);
  if (controlPlane.length > 0) {
    const why = "A pool of workers never drains those, because it does not manage etcd membership. Narrow the labels";
    return {
      conditions: [
        waiting(
          "ControlPlaneNodes",
          `spec.replaces selects control-plane nodes: ${named(controlPlane)}. ${why}.`,
          "person",
        ),
      ],
    };
  }
  const isDone = record.adoptedNodes.length > 0 && record.adoptedNodes.every((unit) => unit.phase === "Drained");
  const names = machinesOf(record.adoptedNodes).map(({ name }) => name);
  const done = isDone
    ? [info(`These nodes are drained, and their machines are yours to remove: ${named(names, 20)}.`)]
    : [];
  return merge({ conditions: done }, drainSelected(pool, target, selected));
}
