import type { OperationResult } from "../../api/decision.ts";
import {
  type Generation,
  hasInventory,
  type TaskFailure,
  withConditions,
  withUnitsChanged,
} from "../../api/record/generation.ts";
import type { FoundStray, Task } from "../../api/record/operation.ts";
import { generationNamed } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { hasReached, inPhase, leavingAlone } from "../../api/record/unit.ts";
import type { ReasonAndMessage } from "../../api/status.ts";
import { isTransient } from "../../base/failure.ts";
import type { Instant } from "../../base/time.ts";

// What a record keeps so that an apply which was cut short is undone, and no stray is forgotten.

/** Something kills every apply, and building and destroying would go on for ever. */
const MOST_RECOVERIES = 5;
const FINISHED_GENERATIONS = 20;

type Recovering = Extract<OperationResult, { kind: "recovering" }>;

/** A half-made machine may have joined and taken pods, so it is drained like any other. */
export function withHalfMadeLeaving(generation: Generation, result: Recovering, now: Instant): Generation {
  const unserved = generation.units.filter((unit) => !unit.served && !hasReached(unit, "Deleting"));
  const halfMade = unserved.filter(({ name }) => result.machines.includes(name));
  const leaving = withUnitsChanged(generation, halfMade, (unit) => leavingAlone(unit, "Deleting", now));
  const NeedsReplacement = { message: "an apply was cut short, and left something half made that its machines share" };
  return result.needsReplacement ? withConditions(leaving, { NeedsReplacement }) : leaving;
}

/** With no result, the apply may have ended in any way. */
export function withDoubtNoted(generation: Generation, task: Task, result: OperationResult | undefined): Generation {
  if (task.kind !== "apply" || !hasInventory(generation)) return generation;
  return { ...generation, mayHaveStrays: result?.kind !== "done" || result.leavesStrays || undefined };
}

export function withStrays<R extends AnyRecord>(record: R, strays: FoundStray[] | undefined): R {
  return strays ? { ...record, strays: strays.length > 0 ? strays : undefined } : record;
}

/** Whether the run before this one did. Such errors pass, and their retries back off. */
function endedInTransientError({ engineRuns = [], operation }: AnyRecord, failure: TaskFailure | null): boolean {
  const before = engineRuns.findLast((startedAt) => startedAt < (operation?.startedAt ?? 0));
  return failure !== null && isTransient(failure.reason) && failure.at >= (before ?? 0);
}

/** `stored` still has the operation that has ended. */
export function withRecoveryNoted<R extends AnyRecord>(stored: R, result: OperationResult | undefined): R {
  const generation = generationNamed(stored, stored.operation?.generation);
  const task = stored.operation?.task;
  if (result?.kind === "recovering") {
    const isCutShort = !endedInTransientError(stored, generation?.lastFailure ?? null);
    return withStrays(isCutShort ? { ...stored, recoveries: (stored.recoveries ?? 0) + 1 } : stored, result.strays);
  }
  if (result?.kind !== "done" || !generation || !task) return stored;
  if (task.kind === "deleteState" && hasInventory(generation)) {
    const finishedGenerations = [...(stored.finishedGenerations ?? []), generation.name].slice(-FINISHED_GENERATIONS);
    return { ...stored, finishedGenerations };
  }
  const isKept = (name: string): boolean => task.kind === "apply" && task.keep.some((each) => each.name === name);
  const pending = "units" in generation ? inPhase(generation.units, "Pending") : [];
  const hasBuilt = task.kind === "update" || pending.some(({ machines }) => machines.some(({ name }) => isKept(name)));
  return withStrays(hasBuilt ? { ...stored, recoveries: undefined } : stored, result.strays);
}

/** Why building is to be given up; undefined if it may go on. */
export function tooManyRecoveries({ recoveries = 0 }: AnyRecord): ReasonAndMessage | undefined {
  if (recoveries < MOST_RECOVERIES) return undefined;
  const message = `${recoveries} applies in a row were cut short. See whether the engine runs out of memory or time.`;
  return { reason: "EngineFailed", message };
}

export function strayTask({ strays }: AnyRecord): Task | undefined {
  return strays?.some(({ mayDelete }) => mayDelete) ? { kind: "deleteStrays" } : undefined;
}
