import { type Condition, waiting } from "../../api/record/conditions.ts";
import type { AnyGeneration, TaskFailure } from "../../api/record/generation.ts";
import type { Task } from "../../api/record/operation.ts";
import { generationsOf, replaceGeneration } from "../../api/record/queries.ts";
import type { AnyRecord, GenerationOf } from "../../api/record/record.ts";
import { backoffMs } from "../../base/backoff.ts";
import { isTransient, type TransientError } from "../../base/failure.ts";
import { digestOf } from "../../base/hash.ts";
import { formatInstant, type Instant } from "../../base/time.ts";
import type { Effects, Result } from "../rules/result.ts";
import type { Scope } from "../rules/scope.ts";
import { TRIES } from "./operation-result.ts";

const RETRY = { firstMs: 3000, factor: 3, maxMs: 300_000 };
const TRANSIENT_RETRY = { firstMs: 5000, factor: 2, maxMs: 600_000 };
/** About an hour's worth. The tries go on, but someone should know. */
const QUIET_TRIES = 13;
const OWNER_LENGTH = 20;
const RUNS_KEPT = 16;
const CHANGES_CLOUD: readonly Task["kind"][] = ["apply", "update", "destroy"];

const AWAITED: Record<TransientError, string> = {
  InsufficientCapacity: "the cloud to have capacity",
  QuotaExceeded: "room in a quota",
  Throttled: "the cloud to stop throttling",
  EngineUnavailable: "a pod in which the engine can run",
  NetworkError: "a service that cannot be reached",
};

function retryAt({ reason, count, at }: TaskFailure): Instant {
  return at + backoffMs(count, isTransient(reason) ? TRANSIENT_RETRY : RETRY);
}

/** The task that a generation needs next, or what it waits for first. `isUndecided` if that cannot be told now. */
export type NextTask = Effects & { task?: Task; isUndecided?: boolean };

function conditionsAfter({ context }: Scope, failure: TaskFailure): Condition[] {
  const { reason, message, count, at } = failure;
  if (isTransient(reason)) {
    const wait = `Waiting for ${AWAITED[reason]}. The next try is at ${formatInstant(retryAt(failure))}.\n${message}`;
    return [waiting(reason, wait, count >= QUIET_TRIES && at >= context.syncedSince ? "person" : "time")];
  }
  const persistent = count >= TRIES || reason === "CredentialUnavailable" || reason === "EngineMissing";
  // A pre-destroy check may catch a pod that is just leaving, and a request may fail once.
  if (!persistent && reason !== "EngineFailed" && reason !== "PossibleLeak") return [];
  // A new process has not tried for itself yet, and someone may have fixed the cause.
  return [waiting(reason, message, persistent && at >= context.syncedSince ? "person" : "time")];
}

function mayRetry({ context, timer }: Scope, failure: TaskFailure): boolean {
  return failure.at < context.syncedSince || timer.reached(retryAt(failure));
}

function withRunNoted({ operation, engineRuns }: AnyRecord): Instant[] | undefined {
  if (!operation || !CHANGES_CLOUD.includes(operation.task.kind)) return engineRuns;
  // They rise, even if this controller's clock is behind the last one's.
  return [...(engineRuns ?? []), Math.max(operation.startedAt, (engineRuns?.at(-1) ?? 0) + 1)].slice(-RUNS_KEPT);
}

type Started = "generations" | "operation" | "owner" | "engineRuns";

/** Starts the next operation, the target's first. A generation that keeps failing does not starve the other. */
export function startOperation<R extends AnyRecord>(
  scope: Scope<R>,
  nextTask: (generation: GenerationOf<R>) => NextTask,
): Result<R, Started> {
  let { record } = scope;
  const conditions: Condition[] = [];
  const isTarget = ({ name }: AnyGeneration): number => Number(name === record.target);
  for (const generation of generationsOf(record).toSorted((a, b) => isTarget(b) - isTarget(a))) {
    const { task, conditions: waits = [], isUndecided } = nextTask(generation);
    const failure = isUndecided || generation.lastFailure?.task === task?.kind ? generation.lastFailure : null;
    conditions.push(...waits, ...(failure ? conditionsAfter(scope, failure) : []));
    // The failure of a task that is no longer needed is forgotten.
    if (failure !== generation.lastFailure)
      record = { ...record, generations: replaceGeneration(record, { ...generation, lastFailure: null }) };
    if (task && !record.operation && (!failure || mayRetry(scope, failure)))
      record = { ...record, operation: { generation: generation.name, task, startedAt: scope.context.now } };
  }
  const { generations, operation } = record;
  // A generation's name is random, so no pool in another cluster or config repo gets the same.
  const owner = record.owner ?? (operation ? digestOf([record.cluster, operation]).slice(0, OWNER_LENGTH) : undefined);
  const engineRuns = operation === scope.record.operation ? record.engineRuns : withRunNoted(record);
  return { changes: { generations, operation, owner, engineRuns } as Pick<R, Started>, conditions };
}

/** For a destroyed generation that has no Node left. Its token must be known to have gone first. */
export function lastTask({ join }: AnyGeneration): NextTask {
  return join && join.expiresAt !== null ? {} : { task: { kind: "deleteState" } };
}
