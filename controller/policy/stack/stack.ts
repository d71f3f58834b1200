import type { ResolvedRecord } from "../../api/decision.ts";
import { type Condition, type Wait, waiting } from "../../api/record/conditions.ts";
import { canServeAgain, isDesired, type StackGeneration, withConditions } from "../../api/record/generation.ts";
import {
  generationNamed,
  isRollingForward,
  isSuspended,
  outgoingOf,
  replaceGeneration,
  targetOf,
} from "../../api/record/queries.ts";
import type { StackRecord } from "../../api/record/record.ts";
import { named } from "../../base/words.ts";
import { awaitClusterManifest, awaitWindow } from "../lifecycle/admission.ts";
import { awaitDeletion } from "../lifecycle/deletion.ts";
import { addingTarget, newStackGeneration, withAcceptedSpec } from "../lifecycle/generation.ts";
import { TRIES, withUpdateEnded } from "../lifecycle/operation-result.ts";
import { lastTask, type NextTask, startOperation } from "../lifecycle/operations.ts";
import { strayTask, tooManyRecoveries } from "../lifecycle/recovery.ts";
import { publishOutputs } from "../outputs/publish.ts";
import { awaitDivergence } from "../restore/await-nodes.ts";
import { TAGS } from "../rules/record-index.ts";
import { merge, type StackResult, sequence } from "../rules/result.ts";
import type { Stack } from "../rules/scope.ts";
import { awaitVersion } from "../versions/order.ts";

// A stack has no nodes, so of a pool's five rules it needs only the first and the last.

/** A first build that has not succeeded holds only what repool has just made, unless it imports. */
function isDisposable({ phase, mayHaveImported }: StackGeneration): boolean {
  return phase === "Pending" && !mayHaveImported;
}

function addTarget(stack: Stack): StackResult<"generations" | "target" | "rollout"> {
  const wait = awaitClusterManifest(stack);
  return wait ? { conditions: [wait] } : { changes: addingTarget(stack.record.generations, newStackGeneration(stack)) };
}

function rejectFailingUpdate({ record, accepted }: Stack): StackResult<"generations" | "target" | "rejection"> {
  const [target, outgoing] = [targetOf(record), outgoingOf(record)];
  const hasFailed = target?.lastFailure?.task === "update" && target.lastFailure.count >= TRIES;
  const cause = hasFailed ? target.lastFailure : !record.rejection && tooManyRecoveries(record);
  if (!target || !cause) return {};
  const { reason, message } = cause;
  if (reason !== "EngineFailed" && reason !== "PossibleLeak") return {};
  const rejection = { attempt: accepted.attempt, generation: target.name, reason, message };
  const ended = { ...withUpdateEnded(target), lastFailure: null };
  // A failed update is left as far as it got.
  if (!isDisposable(target)) return { changes: { rejection, generations: replaceGeneration(record, ended) } };
  const generations = replaceGeneration(record, withConditions(ended, { Failed: {} }));
  const fallback = isRollingForward(record) && outgoing?.phase === "Provisioned" ? outgoing.name : null;
  return { changes: { rejection, generations, target: fallback } };
}

function desiredGeneration({ record, accepted }: Stack): StackGeneration | undefined {
  return record.generations.find((each) => isDesired(each, accepted) && canServeAgain(each) && !each.conditions.Failed);
}

function selectTarget(stack: Stack): StackResult<"generations" | "target"> {
  const { record, accepted } = stack;
  if (record.lifecycle === "Deleting") return { changes: { target: null } };
  const usable = record.generations.find((each) => each.phase === "Provisioned" && !each.conditions.Failed);
  const target = (desiredGeneration(stack) ?? targetOf(record) ?? usable)?.name ?? null;
  return { changes: { target, generations: withAcceptedSpec(record.generations, accepted) } };
}

/** A change is tried in place first. Only a first build, or a change whose plan is destructive, adds a generation. */
function addGeneration(stack: Stack): StackResult<"generations" | "target" | "rollout" | "destructiveChanges"> {
  const { record, accepted, context } = stack;
  const [target, outgoing] = [targetOf(record), outgoingOf(record)];
  if (record.lifecycle === "Deleting" || record.rejection || record.operation) return {};
  if (!target) return record.rollout ? {} : addTarget(stack);
  const found = record.destructiveChanges;
  // A plan says nothing about another generation, which may be nearer to what is asked.
  if (found && !generationNamed(record, found.generation)) return { changes: { destructiveChanges: null } };
  const policy = accepted.spec.destructiveChanges;
  if (found?.attempt !== accepted.attempt || isDisposable(target) || policy === "InPlace") return {};
  const isRevert = desiredGeneration(stack) !== undefined;
  if (policy !== "BlueGreen" || isRevert) {
    const remedy = `set destructiveChanges to ${isRevert ? "InPlace" : "InPlace or BlueGreen"}, or revert the change`;
    return {
      conditions: [waiting("DestructiveChange", `Its plan would ${found.description}. To go on, ${remedy}.`, "person")],
    };
  }
  if (!outgoing)
    return merge<StackRecord, keyof StackRecord>({ changes: { destructiveChanges: null } }, addTarget(stack));
  // As for a pool: to make room for a third generation, go back to the first. Its users have shown that it works.
  const isInUse = outgoing.phase === "Provisioned" && context.records.tagged(TAGS.mayServeOn(outgoing.name)).length > 0;
  return isRollingForward(record) && isInUse ? { changes: { target: outgoing.name } } : {};
}

/** As for a pool, a first build waits for no window, nor does an update that has begun, nor reverting one that failed. */
function awaitUpdate(stack: Stack, generation: StackGeneration): Wait | undefined {
  const { accepted } = stack;
  const hasBegun = accepted.fingerprints.includes(generation.conditions.PartiallyApplied?.updatingTo ?? "");
  if (generation.phase === "Pending" || isDesired(generation, accepted) || hasBegun) return undefined;
  return awaitClusterManifest(stack) ?? awaitWindow(stack);
}

/** Even the revert of an update that failed is checked, since that update may have upgraded some API servers. */
function awaitVersionOfStack(stack: Stack): Wait | undefined {
  const wait = stack.record.operation ? undefined : awaitVersion(stack);
  // A stack has nothing to scale or heal meanwhile, so this is its status even before its first build.
  return wait?.type === "Queued" ? { ...wait, type: "Waiting" } : wait;
}

function nextTask(stack: Stack, generation: StackGeneration): NextTask {
  const { record } = stack;
  if (generation.phase === "Deleting") return { task: { kind: "destroy", requiredNodes: 0 } };
  if (generation.phase === "Deleted") return lastTask(generation);
  const strays = generation.name === record.target ? strayTask(record) : undefined;
  // What an update left half made is in the way of the next. What a finished generation left must not hold that up.
  const isInTheWay = record.strays?.some(
    ({ mayDelete, madeFor }) => mayDelete && !record.finishedGenerations?.includes(madeFor),
  );
  const update = strays && isInTheWay ? {} : nextUpdate(stack, generation);
  return { ...update, task: update.task ?? strays };
}

function nextUpdate(stack: Stack, generation: StackGeneration): NextTask {
  const { record, accepted } = stack;
  const isApplied = generation.phase === "Provisioned" && !generation.conditions.PartiallyApplied;
  if (generation.name !== record.target || (isApplied && isDesired(generation, accepted)) || record.rejection)
    return {};
  const { fingerprints, spec, template, attempt } = accepted;
  const destructive = (isDisposable(generation) && !template.contract.imports) || spec.destructiveChanges === "InPlace";
  if (record.destructiveChanges?.attempt === attempt && !destructive) return {};
  const wait = awaitVersionOfStack(stack) ?? awaitUpdate(stack, generation);
  // The API servers are asked again after each try. That must not start the count of failures afresh.
  return wait
    ? { conditions: [wait], isUndecided: wait.type === "Transient" }
    : { task: { kind: "update", fingerprint: fingerprints[0], spec, template, destructive } };
}

/** Promise 1 for stacks: a generation that a pool uses, even an orphan, is never destroyed. */
function startDeletingUnused({ record, context }: Stack): StackResult<"generations"> {
  const conditions: Condition[] = [];
  const generations = record.generations.map((generation): StackGeneration => {
    const { name, served } = generation;
    if (name === record.target || name === record.operation?.generation || !canServeAgain(generation))
      return generation;
    const users =
      context.hasUnreadableRecords && served
        ? ["a pool whose record cannot be read"]
        : context.records.tagged(TAGS.uses(name));
    if (users.length === 0 && targetOf(record)?.served !== false)
      return { ...generation, phase: "Deleting", lastFailure: null };
    if (users.length > 0 && !record.operation)
      conditions.push(
        waiting("StackInUse", `${name} is destroyed once it is no longer used by ${named(users)}.`, "person"),
      );
    return generation;
  });
  return { changes: { generations }, conditions };
}

export function reconcileStack(stack: Stack, input: ResolvedRecord): StackResult {
  const isListed = stack.record.lifecycle === "Listed";
  const stop = isListed ? (isSuspended(stack.record) ? {} : undefined) : awaitDeletion(stack, input);
  const wait = stop ?? awaitDivergence(stack.record);
  if (wait) return wait;
  return sequence(stack, [
    ({ record }): StackResult =>
      record.lifecycle === "Orphaned" ? { changes: { lifecycle: "Deleting", rejection: null } } : {},
    rejectFailingUpdate,
    selectTarget,
    addGeneration,
    (latest): StackResult => startOperation(latest, (generation) => nextTask(latest, generation)),
    startDeletingUnused,
    publishOutputs,
  ]);
}
