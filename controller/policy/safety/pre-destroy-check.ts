import type { Heartbeat, NodeView, PodView } from "../../api/cluster/views.ts";
import type { Generation } from "../../api/record/generation.ts";
import type { Task } from "../../api/record/operation.ts";
import type { PoolRecord } from "../../api/record/record.ts";
import { hasReached, isOutgoing, type Unit } from "../../api/record/unit.ts";
import { durationMs, type Instant } from "../../base/time.ts";
import { named } from "../../base/words.ts";
import type { ClusterIndex } from "../cluster/cluster-index.ts";
import { isControlPlane, machineOf, unmatchedNodes } from "../cluster/nodes.ts";
import { fullName, keepsNode } from "../cluster/pods.ts";
import { dataOnMachine, dataOnNode } from "../data/local-data.ts";

// The questions asked of the API server itself, never of a watch, just before and after something is destroyed.

export type DestructiveTask = Extract<Task, { kind: "apply" | "destroy" }>;

/** The generation's nodes that the task may take with it. A node that matches no machine could be any of them. */
export function nodesAtRisk(generation: Generation, task: DestructiveTask, nodes: readonly NodeView[]): NodeView[] {
  if (task.kind === "destroy") return [...nodes];
  const known = nodes.filter((node) => task.remove.includes(machineOf(node)));
  const accounted = task.remove.every((machine) => known.some((node) => machineOf(node) === machine));
  return accounted ? known : [...known, ...unmatchedNodes(generation, nodes)];
}

/** Promise 1. Says why these nodes must not be destroyed; undefined if they may. */
export function whyNotDrained(
  record: PoolRecord,
  generation: Generation,
  nodes: readonly { node: NodeView; pods: readonly PodView[] }[],
  now: Instant,
): string | undefined {
  const started = generation.units.flatMap((unit) =>
    isOutgoing(unit) && hasReached(unit, "Deleting") ? unit.drain.startedAt : [],
  );
  const forceAfter = record.accepted?.spec.rollout.forceAfter;
  const forced = forceAfter !== undefined && started.length > 0 && now >= Math.max(...started) + durationMs(forceAfter);
  for (const { node, pods } of nodes) {
    if (isControlPlane(node) && !record.controlPlane) return `Node ${node.name} is part of the control plane`;
    if (!node.cordoned) return `Node ${node.name} is not cordoned`;
    const remaining = pods.filter((pod) => keepsNode(pod, node, forced, now));
    if (remaining.length > 0) return `Node ${node.name} still runs ${named(remaining.map(fullName))}`;
  }
  return undefined;
}

/** Promise 10. `nodes` are those that the task may take with it. */
export function dataAtRisk(
  index: ClusterIndex,
  generation: Generation,
  task: DestructiveTask,
  nodes: readonly NodeView[],
): string | undefined {
  const going = generation.units.filter(
    ({ phase, name }) => phase !== "Deleted" && (task.kind === "destroy" || task.remove.includes(name)),
  );
  const unitOf = (node: NodeView): Unit | undefined => going.find(({ name }) => name === machineOf(node)) ?? going[0];
  const unregistered = going.filter(({ name }) => !nodes.some((node) => machineOf(node) === name));
  const [data] = [
    ...nodes.flatMap((node) => dataOnNode(index, node, unitOf(node))),
    ...unregistered.flatMap((unit) => dataOnMachine(index, unit.name, unit)),
  ];
  return data && `${data.node} holds data of ${data.holder}`;
}

/** The nodes whose lease is recent. An etcd restore brings back Ready nodes whose machines are long gone. */
export function recentlyHeard(nodes: readonly NodeView[], heartbeats: readonly Heartbeat[], now: Instant): NodeView[] {
  const stale = new Set(heartbeats.filter((beat) => now - beat.renewedAt > beat.durationMs).map((beat) => beat.node));
  return nodes.filter((node) => !stale.has(node.name));
}

/** The nodes that renewed their lease between two readings. This needs no agreement between clocks. */
export function heardBetween(before: readonly Heartbeat[], after: readonly Heartbeat[]): Set<string> {
  const earlier = new Map(before.map((beat) => [beat.node, beat.renewedAt]));
  return new Set(after.filter((beat) => beat.renewedAt !== earlier.get(beat.node)).map((beat) => beat.node));
}
