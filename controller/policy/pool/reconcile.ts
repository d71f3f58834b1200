import type { Labels } from "../../api/cluster/views.ts";
import type { ResolvedRecord } from "../../api/decision.ts";
import type { Generation } from "../../api/record/generation.ts";
import { isSuspended } from "../../api/record/queries.ts";
import type { PoolRecord } from "../../api/record/record.ts";
import type { Unit } from "../../api/record/unit.ts";
import { awaitCapacity } from "../capacity/capacity.ts";
import { fitRolloutToQuota, reportQuota } from "../capacity/quota.ts";
import { deleteGateJobs } from "../checks/checks.ts";
import { reportCanary } from "../checks/soak.ts";
import { noteStableWorkloads } from "../checks/workloads.ts";
import { noteHostPaths } from "../data/host-paths.ts";
import type { AwaitCapacity, DrainResult } from "../drain/pool-drain.ts";
import { endSurgeReplicas } from "../drain/surge-replica.ts";
import { updateBaselines } from "../drain/workload-health.ts";
import { reportFailedMachines } from "../health/failed-machines.ts";
import { healFailedGroup, isDegraded, markUnhealthy, noteNodesDown } from "../health/healing.ts";
import { markInterrupted } from "../health/interruptions.ts";
import { markExpired } from "../health/max-age.ts";
import { reportReplacements, startDeletingAlone, startDrainingAlone } from "../health/replace-alone.ts";
import { awaitSlot } from "../lifecycle/admission.ts";
import { awaitDeletion } from "../lifecycle/deletion.ts";
import { withFailuresReset } from "../lifecycle/intake.ts";
import { type NextTask, startOperation } from "../lifecycle/operations.ts";
import { publishOutputs } from "../outputs/publish.ts";
import { updatedPromotion } from "../promotion/history.ts";
import { awaitDivergence, awaitRestoredNodes } from "../restore/await-nodes.ts";
import { type Effects, eachGeneration, type PoolResult, type Rule, sequence } from "../rules/result.ts";
import type { Pool } from "../rules/scope.ts";
import { awaitKnownNodes } from "../safety/guards.ts";
import { adoptNodes, giveBackNodes } from "./adoption.ts";
import { renewJoinToken } from "./join-tokens.ts";
import { nextTask } from "./next-task.ts";
import { labelUnlabelledNodes, syncNodes } from "./node-metadata.ts";
import {
  abortIfAsked,
  rejectFailingBuild,
  rejectHarmfulTarget,
  rejectInterruptedBuild,
  soakOrReject,
} from "./reject.ts";
import { followAutoscaler, reportBlockedScaleUp, scaleUp } from "./scale-up.ts";
import { forgetDeletedUnits, startDeleting, startDeletingDeadUnits } from "./start-deleting.ts";
import { startDraining } from "./start-draining.ts";
import { selectTarget } from "./target.ts";

// A pool's rules, in order. The drain comes between the two halves, and is planned for all pools together.

type GenerationRule = (pool: Pool, generation: Generation) => PoolResult;

export function forGenerations(rule: GenerationRule): Rule<PoolRecord> {
  return (pool) => eachGeneration(pool, rule);
}

/** How a pool's units come and go. `empty` names the units whose nodes have no pod left to move. */
export type Strategy = {
  /** Rules 1 to 3, with healing and the checks. */
  beforeDrain: Rule<PoolRecord>[];
  /** For rule 4. */
  awaitCapacity: AwaitCapacity;
  /** Rule 5. */
  startDeleting(pool: Pool, empty: ReadonlySet<string>): PoolResult;
  nextTask(pool: Pool, generation: Generation, empty: ReadonlySet<string>): NextTask;
  /** What the unit's nodes get beyond the usual. */
  annotationsOf(pool: Pool, unit: Unit): Labels | undefined;
};

/** What is kept up even while a pool is stopped. */
const ALWAYS: Rule<PoolRecord>[] = [forGenerations(noteHostPaths), endSurgeReplicas];

/** An autoscaler goes on adding nodes to a pool that is stopped, but nobody looks at their health. */
const WHILE_STOPPED: Rule<PoolRecord>[] = [
  ({ record }): PoolResult<"promotion"> => ({ changes: { promotion: { ...record.promotion, ready: null } } }),
  forGenerations(renewJoinToken),
];

const BEFORE_DRAIN: Rule<PoolRecord>[] = [
  forGenerations(followAutoscaler),
  abortIfAsked,
  healFailedGroup,
  (pool): PoolResult => selectTarget(pool),
  forGenerations(noteNodesDown),
  forGenerations(markInterrupted),
  forGenerations(markUnhealthy),
  markExpired,
  forGenerations(rejectInterruptedBuild),
  forGenerations(rejectFailingBuild),
  fitRolloutToQuota,
  updateBaselines,
  rejectHarmfulTarget,
  soakOrReject,
  scaleUp,
  forGenerations(startDrainingAlone),
  forGenerations(startDraining),
  noteStableWorkloads,
  reportBlockedScaleUp,
  reportQuota,
  reportCanary,
  forGenerations(reportReplacements),
  forGenerations(reportFailedMachines),
  giveBackNodes,
  adoptNodes,
];

/** Workers are replaced blue/green, or in waves. */
export const WORKERS: Strategy = {
  beforeDrain: BEFORE_DRAIN,
  awaitCapacity,
  startDeleting: (pool, empty) =>
    sequence(pool, [
      forGenerations((latest, generation) => startDeletingAlone(latest, generation, empty)),
      forGenerations((latest, generation) => startDeletingDeadUnits(latest, generation, empty)),
      forGenerations((latest, generation) => startDeleting(latest, generation, empty)),
    ]),
  nextTask,
  annotationsOf: () => undefined,
};

/** Undefined if the pool may go on, in git or out of it. */
function awaitPermission(pool: Pool, input: ResolvedRecord): Effects | undefined {
  const { record } = pool;
  if (record.lifecycle !== "Listed") return awaitDeletion(pool, input);
  if (isSuspended(record)) return {};
  // A pool that is back in git goes on with its rollout once a slot is free. It has begun, so it needs no window.
  const wait = record.lostSlot ? awaitSlot(pool) : undefined;
  return wait && { conditions: [wait] };
}

function resume({ record, context }: Pool): PoolResult {
  if (record.lifecycle !== "Orphaned") return record.lostSlot ? { changes: { lostSlot: false } } : {};
  const { generations } = record.rejection ? withFailuresReset(record, context.now) : record;
  const afresh = { generations, rejection: null, rejectedChange: null, lostSlot: false };
  return { changes: { ...afresh, lifecycle: "Deleting", resumedAt: context.now } };
}

/** A pool that is `stopped` takes no part in the drain, and no later rule is applied to it. */
export function reconcileBeforeDrain(
  pool: Pool,
  input: ResolvedRecord,
  strategy: Strategy,
): { result: PoolResult; stopped: boolean } {
  const wait = awaitPermission(pool, input);
  const stop = wait ?? awaitDivergence(pool.record) ?? awaitKnownNodes(pool) ?? awaitRestoredNodes(pool);
  const rules = stop ? [(): PoolResult => stop, ...WHILE_STOPPED] : strategy.beforeDrain;
  return { result: sequence(pool, [...ALWAYS, ...(wait ? [] : [resume]), ...rules]), stopped: stop !== undefined };
}

export function reconcileAfterDrain(pool: Pool, drained: DrainResult, strategy: Strategy): PoolResult {
  const unlabelled = labelUnlabelledNodes(pool);
  const empty = new Set(drained.emptyUnits.filter((name) => !unlabelled.units.includes(name)));
  return sequence(pool, [
    (): PoolResult => drained,
    (): Effects => unlabelled,
    forGenerations(forgetDeletedUnits),
    (latest): PoolResult => strategy.startDeleting(latest, empty),
    forGenerations(renewJoinToken),
    (latest): PoolResult => startOperation(latest, (generation) => strategy.nextTask(latest, generation, empty)),
    (latest): Effects => syncNodes(latest, drained.labelsToRemove, strategy.annotationsOf),
    deleteGateJobs,
    publishOutputs,
    (latest): PoolResult => ({
      changes: { promotion: updatedPromotion(latest.record, isDegraded(latest), latest.context.now) },
    }),
  ]);
}
