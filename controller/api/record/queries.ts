import { type AnyGeneration, activeUnits, canServeAgain, type Generation, isGroup } from "./generation.ts";
import type { AnyRecord, GenerationOf, PoolRecord, Rejection } from "./record.ts";
import { hasReached, isLeaving, type Unit } from "./unit.ts";

// Questions about a record that both the rules and the status ask.

/** Gives the type that TypeScript cannot work out for an array of either kind. */
export function generationsOf<R extends AnyRecord>(record: R): GenerationOf<R>[] {
  return record.generations;
}

export function generationNamed<R extends AnyRecord>(
  record: R,
  name: string | null | undefined,
): GenerationOf<R> | undefined {
  return generationsOf(record).find((generation) => generation.name === name);
}

/** The record's generations, with this one in place of its namesake. */
export function replaceGeneration<R extends AnyRecord>(record: R, generation: GenerationOf<R>): GenerationOf<R>[] {
  return generationsOf(record).map((each) => (each.name === generation.name ? generation : each));
}

export function targetOf<R extends AnyRecord>(record: R): GenerationOf<R> | undefined {
  return generationNamed(record, record.target);
}

/** The generation that the target replaces, or the one that is being rolled back in its favour. */
export function outgoingOf<R extends AnyRecord>(record: R): GenerationOf<R> | undefined {
  return generationsOf(record).find((generation) => generation.name !== record.target);
}

/** The target if it has served, and otherwise the generation that it is to replace, if that has. */
export function servedOf(record: PoolRecord): Generation | undefined {
  return [targetOf(record), ...record.generations].find((each) => each?.served && !each.conditions.Failed);
}

export function isRollingForward({ rollout, target }: AnyRecord): boolean {
  return rollout?.to === target;
}

/** Whether the generation is leaving because the pool went back, not because it was replaced or deleted. */
export function isRolledBack(record: AnyRecord, generation: AnyGeneration): boolean {
  if (generation.name === record.target) return false;
  return generation.conditions.Failed !== undefined || (record.lifecycle !== "Deleting" && !isRollingForward(record));
}

export function canRollBack(record: PoolRecord): boolean {
  const outgoing = outgoingOf(record);
  return isRollingForward(record) && outgoing !== undefined && canServeAgain(outgoing);
}

/** Whether the target has taken over, and all that is left of the old generation is a few machines that wait for Jobs. */
export function onlyJobsAreLeft(record: PoolRecord): boolean {
  return isRollingForward(record) && outgoingOf(record)?.onlyJobsAreLeft === true;
}

/** Whether the target is still on trial. A node that it loses then counts against it, and is not merely healed. */
export function isOnTrial(record: PoolRecord): boolean {
  return isRollingForward(record) && outgoingOf(record)?.phase === "Provisioned" && !onlyJobsAreLeft(record);
}

/** Whether it is the old generation of a rollout, still serves, and can have single machines replaced meanwhile. */
export function isHealedPredecessor(record: AnyRecord, generation: Generation): boolean {
  const { name, served, phase, conditions } = generation;
  if (!isRollingForward(record) || name === record.target || !served || phase !== "Provisioned") return false;
  return (
    !isGroup(generation) && !conditions.NeedsReplacement && !conditions.Failed && activeUnits(generation).length > 0
  );
}

/** The units of every generation, and the adopted nodes. */
export function allUnits({ generations, adoptedNodes }: PoolRecord): Unit[] {
  return [...generations.flatMap(({ units }) => units), ...adoptedNodes];
}

export function isDrainingAdoptedNodes({ adoptedNodes }: PoolRecord): boolean {
  return adoptedNodes.some(({ phase }) => phase === "Draining");
}

/** Whether it has nodes that must be emptied, or kept empty until they are destroyed. */
export function isDraining(record: PoolRecord): boolean {
  return record.generations.some(({ units }) => units.some(isLeaving)) || isDrainingAdoptedNodes(record);
}

/** From the start of a rollout, or of the replacement of expired machines, until its drain ends. */
export function needsSlot(record: PoolRecord): boolean {
  const outgoing = outgoingOf(record)?.units.filter((unit) => unit.served || record.target !== null) ?? [];
  const target = targetOf(record);
  const expired =
    target && !isGroup(target) && !record.rollout
      ? target.units.filter((unit) => unit.disruption?.reason === "Expired")
      : [];
  return [...outgoing, ...expired].some((unit) => !hasReached(unit, "Drained")) || isDrainingAdoptedNodes(record);
}

export function holdsSlot(record: AnyRecord): boolean {
  return record.kind === "NodePool" && record.lifecycle !== "Orphaned" && !record.lostSlot && needsSlot(record);
}

/** An abort ends a pool's own pause. It lifts its Cluster's only until the aborted generation has gone. */
export function isPausedWithCluster({ requests, generations, target }: AnyRecord): boolean {
  const { cluster, abort, abortedInPause } = requests;
  const isGoingBack = generations.some(({ name }) => name === abortedInPause && (abort || name !== target));
  return cluster?.kind === "pause" && !isGoingBack;
}

/** By its manifest or its Cluster's, or by `repool pause` of either. */
export function isSuspended(record: AnyRecord): boolean {
  const { requests, accepted, clusterSuspended = false } = record;
  return (
    requests.pause !== undefined || accepted?.spec.suspend === true || clusterSuspended || isPausedWithCluster(record)
  );
}

/** Why the change that git asks for was given up, if it was. */
export function rejectionOf(record: AnyRecord): Rejection | null {
  return (record.kind === "NodePool" && record.rejectedChange) || record.rejection;
}

/** The pools that have a generation on this one of a stack's. */
export function usersOfStack(generation: string, records: readonly AnyRecord[]): string[] {
  const uses = ({ stackOutputs, phase }: AnyGeneration): boolean =>
    phase !== "Deleted" && Object.values(stackOutputs).some((outputs) => outputs.generation === generation);
  return records.filter((record) => generationsOf(record).some(uses)).map(({ name }) => name);
}
