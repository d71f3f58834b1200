import type { ApplyProgress, OperationResult } from "../../api/decision.ts";
import type { ControlPlaneState } from "../../api/record/control-plane.ts";
import {
  type AnyGeneration,
  type Generation,
  type StackGeneration,
  type TaskFailure,
  withConditions,
  withUnitsChanged,
  withUnitsIn,
} from "../../api/record/generation.ts";
import type { Resize, Task } from "../../api/record/operation.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { inPhase, leavingAlone, type Unit, type UnitPhase } from "../../api/record/unit.ts";
import { isTransient } from "../../base/failure.ts";
import type { Instant } from "../../base/time.ts";
import { withDoubtNoted, withHalfMadeLeaving, withRecoveryNoted } from "./recovery.ts";

/** After this many failures in a row, a build is given up and anything else is a matter for a person. */
export const TRIES = 3;

type Failed = Extract<OperationResult, { kind: "failed" }>;

function failureAfter(
  { lastFailure: last }: AnyGeneration,
  task: Task,
  { reason, message }: Failed,
  at: Instant,
): TaskFailure {
  const isSame = last?.reason === reason;
  const count = last && (isSame || (isTransient(last.reason) && isTransient(reason))) ? last.count + 1 : 1;
  // The first wording stands: request ids and times in later ones would each be a status commit.
  const keepsWording = last && isSame && (reason === "EngineFailed" || isTransient(reason));
  return { task: task.kind, count, at, reason, message: keepsWording ? last.message : message };
}

function unitsAmong({ units }: Generation, phase: UnitPhase, machines: readonly string[]): Unit[] {
  const names = new Set(machines);
  return inPhase(units, phase).filter((unit) => unit.machines.every(({ name }) => names.has(name)));
}

function withMachinesDone(generation: Generation, { keep, remove }: Resize, now: Instant, only?: string[]): Generation {
  const isDone = (name: string): boolean => only?.includes(name) ?? true;
  const made = unitsAmong(generation, "Pending", keep.map(({ name }) => name).filter(isDone));
  const removed = unitsAmong(generation, "Deleting", remove.filter(isDone));
  const resized = withUnitsIn(withUnitsIn(generation, made, "Provisioned", now), removed, "Deleted", now);
  return only && made.length === 0 ? resized : { ...resized, phase: "Provisioned" };
}

/** A tainted machine that has joined is drained and removed, and then another is built. */
function withProgress(
  generation: Generation,
  task: Resize,
  { done, tainted }: ApplyProgress,
  now: Instant,
): Generation {
  const resized = withMachinesDone(generation, task, now, done);
  return withUnitsChanged(resized, unitsAmong(resized, "Pending", tainted), (unit) =>
    leavingAlone(unit, "Deleting", now),
  );
}

function poolGenerationAfterSuccess(generation: Generation, task: Task, now: Instant): Generation {
  switch (task.kind) {
    case "apply": {
      const resized = {
        ...withMachinesDone(generation, task, now),
        bounds: task.bounds,
        ...(task.endpoint && { endpoint: task.endpoint }),
      };
      return task.targeted ? resized : withConditions(resized, { Drifted: undefined });
    }
    case "check":
      return task.early
        ? { ...generation, earlyRemoval: { machines: task.remove, safe: true } }
        : { ...generation, removable: task.remove };
    case "destroy":
      return { ...withUnitsIn(generation, generation.units, "Deleted", now), phase: "Deleted" };
    default:
      // After `deleteNodes`, the units go when their Nodes are seen to have gone.
      return generation;
  }
}

function poolGenerationAfterFailure(generation: Generation, task: Task, result: Failed, now: Instant): Generation {
  if (result.reason === "UnsafePlan" && (task.kind === "check" || task.kind === "apply")) {
    if (task.kind === "check" && task.early)
      return { ...generation, lastFailure: null, earlyRemoval: { machines: task.remove, safe: false } };
    if (!task.targeted)
      return { ...withConditions(generation, { NeedsReplacement: { message: result.message } }), lastFailure: null };
  }
  const left =
    result.progress && task.kind === "apply" ? withProgress(generation, task, result.progress, now) : generation;
  return { ...left, lastFailure: failureAfter(generation, task, result, now) };
}

/** What a result means for either kind of generation. */
function noted<G extends AnyGeneration>(generation: G, result: Exclude<OperationResult, Failed>): G {
  if (result.kind === "abandoned") return generation;
  const { engineVersion = generation.engineVersion, outputs = generation.outputs } =
    result.kind === "done" ? result : {};
  const interruptedApplyId = result.kind === "lost" ? result.apply.id : generation.interruptedApplyId;
  // A recovery applies nothing, and the next plan must still know that a transient error may have tainted a machine.
  const isOpen = result.kind === "recovering" && isTransient(generation.lastFailure?.reason);
  const lastFailure = isOpen ? generation.lastFailure : null;
  return { ...generation, lastFailure, engineVersion, outputs, interruptedApplyId };
}

function poolGenerationAfter(
  before: Generation,
  task: Task,
  result: OperationResult | undefined,
  now: Instant,
): Generation {
  const generation = withDoubtNoted(before, task, result);
  if (!result) return generation;
  if (result.kind === "recovering") return withHalfMadeLeaving(noted(generation, result), result, now);
  if (result.kind === "failed") return poolGenerationAfterFailure(generation, task, result, now);
  return result.kind === "done"
    ? poolGenerationAfterSuccess(noted(generation, result), task, now)
    : noted(generation, result);
}

function stackGenerationAfter(
  stored: StackGeneration,
  task: Task,
  result: OperationResult | undefined,
  now: Instant,
): StackGeneration {
  const imports = task.kind === "update" && task.template.contract.imports;
  const before = imports ? { ...stored, mayHaveImported: true } : stored;
  if (result?.kind === "abandoned") return before;
  let generation = result && result.kind !== "failed" ? noted(before, result) : before;
  if (result?.kind === "failed") generation = { ...before, lastFailure: failureAfter(before, task, result, now) };
  if (task.kind !== "update")
    return task.kind === "destroy" && result?.kind === "done" ? { ...generation, phase: "Deleted" } : generation;

  const { fingerprint, spec, template } = task;
  if (result?.kind === "done") {
    const updated = withConditions(generation, { PartiallyApplied: undefined, Drifted: undefined });
    return { ...updated, fingerprint, spec, template, phase: "Provisioned", served: true };
  }
  if (result?.kind === "destructive") return withUpdateEnded(generation);
  const partial = withConditions(generation, { PartiallyApplied: { updatingTo: fingerprint } });
  if (result?.kind !== "lost") return partial;
  const message = `The engine died while it was applying ${generation.name}.`;
  return { ...partial, lastFailure: { task: task.kind, count: TRIES, at: now, reason: "PossibleLeak", message } };
}

/** Whatever an update has changed stays so, but another try is a new update, and waits for a window. */
export function withUpdateEnded(generation: StackGeneration): StackGeneration {
  return withConditions(generation, { PartiallyApplied: generation.conditions.PartiallyApplied && {} });
}

function controlPlaneAfter(
  state: ControlPlaneState,
  { kind }: Task,
  result: OperationResult | undefined,
  now: Instant,
): ControlPlaneState {
  if (kind === "promoteMember" || kind === "removeMember") return { ...state, changedAt: now };
  if (kind === "settleVersion" && result?.kind === "done") return { ...state, versionUnsettled: undefined };
  if (kind !== "snapshotEtcd" || result?.kind !== "done") return state;
  return { ...state, snapshot: { at: now, commit: result.commit } };
}

/** With no result, the operation died with an earlier process, and the rules will ask for it again. */
export function withOperationEnded(before: AnyRecord, result: OperationResult | undefined, now: Instant): AnyRecord {
  const stored = withRecoveryNoted(before, result);
  if (!stored.operation) return stored;
  const { generation: name, task } = stored.operation;
  const leaked = new Set([
    ...stored.leaks.map((leak) => leak.name),
    ...(result?.kind === "lost" ? result.apply.creating : []),
    ...((result?.kind === "done" && result.leaks) || []),
  ]);
  const isGone = task.kind === "deleteState" && result?.kind === "done";
  const shared = {
    operation: null,
    leaks: [...leaked].map((name) => ({ name })),
    rollout: isGone ? null : stored.rollout,
  };
  const updated = <G extends AnyGeneration>(
    all: G[],
    update: (each: G, ...rest: [Task, typeof result, Instant]) => G,
  ): G[] => all.flatMap((each) => (each.name !== name ? [each] : isGone ? [] : [update(each, task, result, now)]));
  if (stored.kind === "NodePool") {
    const members = stored.controlPlane && { controlPlane: controlPlaneAfter(stored.controlPlane, task, result, now) };
    return { ...stored, ...shared, ...members, generations: updated(stored.generations, poolGenerationAfter) };
  }

  const { accepted } = stored;
  const isCurrent =
    result?.kind === "destructive" && task.kind === "update" && accepted?.fingerprints.includes(task.fingerprint);
  const destructiveChanges =
    isCurrent && accepted
      ? { attempt: accepted.attempt, generation: name, description: result.changes }
      : stored.destructiveChanges;
  return { ...stored, ...shared, generations: updated(stored.generations, stackGenerationAfter), destructiveChanges };
}
