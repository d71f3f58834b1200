import type { GateName } from "../../api/record/conditions.ts";
import {
  canServeAgain,
  type Generation,
  isDesired,
  withConditions,
  withUnitsChanged,
} from "../../api/record/generation.ts";
import {
  generationNamed,
  isRollingForward,
  outgoingOf,
  replaceGeneration,
  targetOf,
} from "../../api/record/queries.ts";
import { inPhase } from "../../api/record/unit.ts";
import { isDowngrade } from "../../api/record/versions.ts";
import type { Reason, ReasonAndMessage } from "../../api/status.ts";
import { inWaves } from "../capacity/limits.ts";
import { hasGivenUp } from "../capacity/size.ts";
import { runChecks, withGatePassed } from "../checks/checks.ts";
import { runSoak } from "../checks/soak.ts";
import { findHarmedWorkload, findStuckWorkload } from "../drain/workload-health.ts";
import { TRIES } from "../lifecycle/operation-result.ts";
import { tooManyRecoveries } from "../lifecycle/recovery.ts";
import { isAbortable } from "../lifecycle/requests.ts";
import { readyNodesOf } from "../rules/pool-nodes.ts";
import { after, changeGeneration, type PoolResult } from "../rules/result.ts";
import type { Pool } from "../rules/scope.ts";
import { isReplacingNewMachines, needsBuilding } from "./next-task.ts";

export type RejectResult = PoolResult<"generations" | "target" | "rejection">;

/** A first build that was replaced before it was whole never will be, unless waves rebuild it. */
export function isIncompleteFirstBuild(pool: Pool, first: Generation, successor: Generation): boolean {
  const fewer =
    readyNodesOf(pool, first.units).length < Math.min(first.size, readyNodesOf(pool, successor.units).length);
  return fewer && !first.served && successor.served && !inWaves(pool);
}

function fallbackFrom(pool: Pool, target: Generation, reason: Reason): Generation | undefined {
  const other = outgoingOf(pool.record);
  if (other && isDowngrade(pool.record, other)) return target;
  const isAlive = readyNodesOf(pool, target.units).length > 0;
  // Too few nodes are still better than ones on which workloads fail.
  const isWorse = other && isIncompleteFirstBuild(pool, other, target) && reason !== "WorkloadUnhealthy";
  if (other && !isWorse && canServeAgain(other) && (isRollingForward(pool.record) || !target.served)) {
    // Silent nodes may be cut off rather than dead, so a generation that has served is never given up for nothing.
    if (readyNodesOf(pool, other.units).length > 0 || (other.served && !isAlive)) return other;
  }
  return target.served || isAlive ? target : undefined;
}

/** Gives up on the target: nothing more is built, and whatever still serves becomes the target. */
export function rejectTarget(pool: Pool, { reason, message }: ReasonAndMessage): RejectResult {
  const { record, accepted } = pool;
  const target = targetOf(record);
  if (!target || (record.rejection?.generation === target.name && hasGivenUp(target))) return {};
  const fallback = record.rejection ? target : fallbackFrom(pool, target, reason);
  const stays = fallback === target;
  // A failure of what git no longer asks for must not hold back what it does ask for. A new generation of what
  // already runs does count, or it would be built and given up for ever.
  const asked = record.rollout ? accepted : (record.accepted ?? accepted);
  const counts = !record.rejection && (isDesired(target, asked) || (reason === "Aborted" && !record.rollout));
  if (!counts && stays && target.conditions.ScaleUpBlocked) return {};
  const rejected = withConditions(target, {
    Failed: stays ? undefined : {},
    ...(stays && { ScaleUpBlocked: target.conditions.ScaleUpBlocked ?? { reason, message } }),
  });
  return {
    changes: {
      generations: replaceGeneration(record, { ...rejected, lastFailure: null }),
      target: fallback?.name ?? null,
      rejection: counts ? { attempt: accepted.attempt, generation: target.name, reason, message } : record.rejection,
    },
  };
}

/** For the old generation of a rollout this only ends its healing, and the machines that did not come are removed. */
export function giveUpBuilding(pool: Pool, generation: Generation, cause: ReasonAndMessage): RejectResult {
  if (generation.name === pool.record.target) return rejectTarget(pool, cause);
  const unserved = inPhase(generation.units, "Pending", "Provisioned");
  const marked = withUnitsChanged(generation, unserved, (unit) => ({ ...unit, unhealthy: true }));
  return changeGeneration(pool, { ...withConditions(marked, { ScaleUpBlocked: cause }), lastFailure: null });
}

/** Carries out `repool abort`. */
export function abortIfAsked(pool: Pool): PoolResult<"generations" | "target" | "rejection" | "requests"> {
  const { record } = pool;
  if (!record.requests.abort) return {};
  const message = `The rollout to ${record.target} was aborted.`;
  const { changes } = isAbortable(record) ? rejectTarget(pool, { reason: "Aborted", message }) : {};
  return { changes: { ...changes, requests: { ...record.requests, abort: undefined } } };
}

/** After an interrupted apply, another would make second machines of the same names. The generation can only be replaced. */
export function rejectInterruptedBuild(start: Pool, generation: Generation): RejectResult {
  const { name, interruptedApplyId, conditions } = generation;
  if (interruptedApplyId === null || conditions.ScaleUpBlocked?.reason === "PossibleLeak") return {};
  const cause = { reason: "PossibleLeak", message: `The engine died while it was building ${name}.` } as const;
  const rejected = name === start.record.target ? rejectTarget(start, cause) : {};
  const { record } = after(start, rejected);
  const blocked = withConditions(generationNamed(record, name) ?? generation, {
    NeedsReplacement: conditions.NeedsReplacement ?? { message: "its state may lack machines that exist" },
    ScaleUpBlocked: { reason: "PossibleLeak", message: "An engine died while building it." },
  });
  return { changes: { ...rejected.changes, generations: replaceGeneration(record, blocked) } };
}

/** A build that the engine keeps failing is rejected. A missing credential or program is not the template's fault. */
export function rejectFailingBuild(
  pool: Pool,
  generation: Generation,
): PoolResult<"generations" | "target" | "rejection" | "recoveries"> {
  const { name, lastFailure } = generation;
  const isBuilding = !hasGivenUp(generation) && needsBuilding(pool, generation);
  const cutShort = isBuilding && tooManyRecoveries(pool.record);
  // The count must not be held against the generation that the pool goes back to.
  if (cutShort) return { changes: { ...giveUpBuilding(pool, generation, cutShort).changes, recoveries: undefined } };
  if (!lastFailure || lastFailure.count < TRIES) return {};
  const { task, reason, message } = lastFailure;
  const cannotLoseOne =
    reason === "UnsafePlan" && name === pool.record.target && isReplacingNewMachines(pool, generation);
  const cannotBuild =
    task === "apply" && (reason === "EngineFailed" || reason === "UnsafePlan") && needsBuilding(pool, generation);
  if (!cannotBuild && !cannotLoseOne) return {};
  return giveUpBuilding(pool, generation, {
    reason,
    message: `${name} could not be built in ${TRIES} tries: ${message}`,
  });
}

/** Goes back when a workload that was healthy, and that nobody has changed, fails on the new nodes. */
export function rejectHarmfulTarget(pool: Pool): RejectResult {
  const message = findHarmedWorkload(pool) ?? findStuckWorkload(pool);
  return message === undefined ? {} : rejectTarget(pool, { reason: "WorkloadUnhealthy", message });
}

/** Goes back when the soak finds that the new nodes are to blame. */
export function soakOrReject(pool: Pool): PoolResult<"generations" | "target" | "rejection" | "rollout"> {
  const { failure, ...result } = runSoak(pool);
  return failure ? { changes: { ...result.changes, ...rejectTarget(pool, failure).changes } } : result;
}

/** Takes a step once the checks before it have passed. A check that fails rejects the target. */
export function afterChecks(
  pool: Pool,
  gate: GateName,
  generation: Generation,
  step: PoolResult<"generations" | "stats" | "controlPlane">,
): PoolResult<"generations" | "stats" | "controlPlane" | "target" | "rejection" | "rollout"> {
  const result = runChecks(pool, gate, generation);
  if (result.state === "passed")
    return { changes: { ...step.changes, rollout: withGatePassed(pool, gate, generation) } };
  return result.state === "failed" ? rejectTarget(pool, result) : result;
}
