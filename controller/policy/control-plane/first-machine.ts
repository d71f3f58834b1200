import { endpointOf } from "../../api/config/endpoint.ts";
import { waiting } from "../../api/record/conditions.ts";
import { canServeAgain, engineMachines, type Generation, isDesired } from "../../api/record/generation.ts";
import { sortedOutputs } from "../../api/record/outputs.ts";
import { targetOf } from "../../api/record/queries.ts";
import type { AnyRecord, PoolRecord } from "../../api/record/record.ts";
import { withPhase } from "../../api/record/unit.ts";
import type { Instant } from "../../base/time.ts";
import { boundsFor, withMachinesAdded } from "../capacity/size.ts";
import { addingTarget, newGeneration, withAcceptedSpec } from "../lifecycle/generation.ts";
import { retried } from "../lifecycle/intake.ts";
import type { NextTask } from "../lifecycle/operations.ts";
import { tooManyRecoveries } from "../lifecycle/recovery.ts";
import { currentOutputs, noteStackChanges } from "../outputs/stack-outputs.ts";
import { orCleanUp } from "../pool/next-task.ts";
import { forGenerations, type Strategy } from "../pool/reconcile.ts";
import { awaitAdmission } from "../pool/start-rollout.ts";
import { changeGeneration, type Effects, type PoolResult } from "../rules/result.ts";
import { type Context, type Pool, timingMs } from "../rules/scope.ts";

// Under `repool create`, a control-plane pool gets one machine, which runs `kubeadm init`. Nobody has been given that
// cluster yet, so nothing is drained or repaired: a generation that is in any doubt is destroyed, and another begun.

const ENDPOINT_OUTPUT = "api_endpoint";
const ENDPOINT = /^https:\/\/(\[[\da-f:]+\]|[a-z\d.-]+)(:\d{1,5})?$/i;

/** Whether its apply may not be tried again. */
function isHalfMade({ conditions, interruptedApplyId, units: [unit] }: Generation): boolean {
  const isOnItsWay = unit?.phase === "Pending" || unit?.phase === "Provisioned";
  return !isOnItsWay || conditions.NeedsReplacement !== undefined || interruptedApplyId !== null;
}

/** Only an earlier run's machine is given up, so that a broken template cannot build for ever. */
function isUnwanted(pool: Pool, generation: Generation): boolean {
  const { record, accepted, context } = pool;
  const [unit] = generation.units;
  if (record.lifecycle !== "Listed" || !unit) return true;
  if (unit.since >= context.syncedSince) return false;
  const endpoint = endpointOf(context.cluster) ?? generation.join?.endpoint;
  const isStale = !isDesired(generation, accepted) || endpoint !== generation.join?.endpoint;
  return isStale || unit.phase !== "Provisioned" || unit.since + timingMs(pool, "joinTimeout") <= context.syncedSince;
}

function destroyUnwanted(pool: Pool, generation: Generation): PoolResult<"generations" | "target"> {
  if (pool.record.operation || !canServeAgain(generation) || !isUnwanted(pool, generation)) return {};
  const { changes } = changeGeneration(pool, { ...generation, phase: "Deleting", lastFailure: null });
  return { changes: { ...changes, target: null } };
}

function endpointOfStacks({ stackOutputs }: Generation): string | undefined {
  const given = new Set(
    Object.values(stackOutputs).flatMap((each) => sortedOutputs(each).plain[ENDPOINT_OUTPUT] ?? []),
  );
  const [endpoint] = given;
  return given.size === 1 && typeof endpoint === "string" && ENDPOINT.test(endpoint) ? endpoint : undefined;
}

function addFirstMachine(pool: Pool): PoolResult<"generations" | "target" | "rollout"> {
  const { record, accepted, context } = pool;
  if (record.generations.length > 0 || record.lifecycle !== "Listed") return {};
  const wait = awaitAdmission(pool);
  if (wait) return { conditions: [wait] };
  const built = withMachinesAdded(
    pool,
    newGeneration(pool, currentOutputs(accepted.spec.uses, context.records).outputs),
    1,
  );
  const endpoint = built.join?.endpoint ?? endpointOfStacks(built);
  if (!built.join || !endpoint) {
    const message = `The cluster has no endpoint. Set join.kubeadm.endpoint in the Cluster, or have the pool use one stack whose output ${ENDPOINT_OUTPUT} is a URL such as https://10.0.0.2:6443.`;
    return { conditions: [waiting("TemplateInvalid", message, "person")] };
  }
  const firstMachine = built.units[0]?.name;
  return { changes: addingTarget([], { ...built, size: 1, firstMachine, join: { ...built.join, endpoint } }) };
}

/** The rules have done their part. The command waits for the machine. */
function reportBuilt({ record }: Pool): Effects {
  const target = targetOf(record);
  if (!target) return {};
  const failure =
    tooManyRecoveries(record)?.message ?? (isHalfMade(target) && `${target.firstMachine} was left half made.`);
  if (failure) return { conditions: [waiting("EngineFailed", failure, "person")] };
  const isBuilt = target.units[0]?.phase === "Provisioned";
  return isBuilt ? { conditions: [waiting("NodesJoining", `${target.firstMachine} is built.`, "person")] } : {};
}

function nextTask(pool: Pool, generation: Generation): NextTask {
  if (generation.phase === "Deleting") return { task: { kind: "destroy", requiredNodes: 0 } };
  if (generation.phase === "Deleted") return orCleanUp(pool, generation, {});
  if (generation.units[0]?.phase !== "Pending" || isHalfMade(generation) || tooManyRecoveries(pool.record)) return {};
  const keep = engineMachines(generation);
  const resize = { keep, remove: [], bounds: boundsFor(generation, 1), targeted: true };
  return { task: { kind: "apply", requiredNodes: 0, ...resize, endpoint: keep.map(({ name }) => name) } };
}

export const FIRST_MACHINE: Strategy = {
  beforeDrain: [
    ({ record, accepted }): PoolResult => ({
      changes: { generations: withAcceptedSpec(record.generations, accepted) },
    }),
    noteStackChanges,
    forGenerations(destroyUnwanted),
    addFirstMachine,
    reportBuilt,
  ],
  awaitCapacity: () => ({}),
  startDeleting: () => ({}),
  nextTask,
  annotationsOf: () => undefined,
};

/** Running the command again is its `repool retry`, which could not reach the local API server. */
export function retriedOncePerRun<R extends AnyRecord>(record: R, { creation, syncedSince, now }: Context): R {
  if (!creation || (record.resumedAt ?? 0) >= syncedSince) return record;
  return { ...retried(record, now), resumedAt: now };
}

/** As the new cluster is to have it. The token there is kubeadm's own, and is removed. */
export function withFirstMachineServing(record: PoolRecord, now: Instant): PoolRecord {
  const generations = record.generations.map((generation) => ({
    ...generation,
    units: generation.units.map((unit) => withPhase(unit, "Running", now)),
    join: generation.join && { ...generation.join, expiresAt: null, issued: false },
  }));
  return { ...record, generations };
}
