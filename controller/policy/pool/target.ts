import { boundsOf } from "../../api/config/amount.ts";
import type { Accepted } from "../../api/config/desired.ts";
import { canServeAgain, type Generation, isDesired, isGroup, withConditions } from "../../api/record/generation.ts";
import {
  generationNamed,
  isRollingForward,
  rejectionOf,
  replaceGeneration,
  servedOf,
  targetOf,
} from "../../api/record/queries.ts";
import type { PoolRecord } from "../../api/record/record.ts";
import { hasReached, inPhase, isToBeReplaced, machinesOf, type Unit, withPhase } from "../../api/record/unit.ts";
import { isDowngrade } from "../../api/record/versions.ts";
import { withAcceptedSpec } from "../lifecycle/generation.ts";
import { withFailuresReset } from "../lifecycle/intake.ts";
import { noteStackChanges, stacksHashOf } from "../outputs/stack-outputs.ts";
import { awaitPromotion } from "../promotion/promotion.ts";
import { lacksReadyNodes, readyNodesOf } from "../rules/pool-nodes.ts";
import { type Effects, type PoolResult, sequence } from "../rules/result.ts";
import type { Pool } from "../rules/scope.ts";
import { awaitVersion } from "../versions/order.ts";
import { isIncompleteFirstBuild } from "./reject.ts";
import { awaitAdmission, startRollout } from "./start-rollout.ts";

type TargetResult = PoolResult<"generations" | "target" | "rollout" | "drain">;

/** The cloud picks which machines a shrinking group loses, so a group shrinks by being replaced. */
function withShrinkNoted(generation: Generation, accepted: Accepted): Generation {
  const size = machinesOf(generation.units).length;
  const shrinks = isGroup(generation) && size > boundsOf(generation.spec).max;
  if (!shrinks || !accepted.fingerprints.includes(generation.fingerprint) || generation.conditions.NeedsReplacement)
    return generation;
  const message = `a group cannot choose which machines it loses, so it shrinks from ${size} by being replaced`;
  return withConditions(generation, { NeedsReplacement: { message } });
}

function refreshSpecs({ record, accepted }: Pool): PoolResult<"generations"> {
  const generations = withAcceptedSpec(record.generations, accepted).map((each) => withShrinkNoted(each, accepted));
  return { changes: { generations } };
}

/** A pool that comes back from being deleted takes back what served, even if it is to be replaced. */
function restoreTarget({ record }: Pool): PoolResult<"target"> {
  const served = record.generations.find((each) => each.served && !each.conditions.Failed && canServeAgain(each));
  return { changes: { target: record.target ?? served?.name ?? null } };
}

/** A changed stack is a new attempt for a pool that failed on it, but not for a change of its own that was aborted. */
function retryOnNewStacks(
  pool: Pool,
): PoolResult<"stacksHash" | "generations" | "rollout" | "rejection" | "rejectedChange"> {
  const { record, accepted } = pool;
  const stacksHash = stacksHashOf(pool);
  if (stacksHash === record.stacksHash) return {};
  const isOwnChange = !accepted.fingerprints.includes(targetOf(record)?.fingerprint ?? "");
  if (rejectionOf(record)?.reason === "Aborted" && isOwnChange) return { changes: { stacksHash } };
  const { generations, rollout, rejection, rejectedChange } = withFailuresReset(record, pool.context.now);
  return { changes: { stacksHash, generations, rollout, rejection, rejectedChange } };
}

function desiredGeneration({ record, accepted }: Pool): Generation | undefined {
  return record.generations.find(
    (generation) => isDesired(generation, accepted) && canServeAgain(generation) && !isDowngrade(record, generation),
  );
}

/** Whether it still has every node that served and has not been given up. A group that began to grow must have grown. */
function isWhole(pool: Pool, generation: Generation): boolean {
  const served = (unit: Unit): boolean => unit.served || (isGroup(generation) && generation.served);
  return !lacksReadyNodes(
    pool,
    generation.units.filter((unit) => served(unit) && !hasReached(unit, "Deleting")),
  );
}

function targeting({ record }: Pool, generation: Generation): TargetResult {
  const usable = generation.conditions.Failed ? withConditions(generation, { Failed: undefined }) : generation;
  return { changes: { target: generation.name, generations: replaceGeneration(record, usable) } };
}

function cannotFinish(generation: Generation): boolean {
  const { conditions, units } = generation;
  return isGroup(generation) && conditions.NeedsReplacement !== undefined && inPhase(units, "Pending").length > 0;
}

/** A half-built group whose nodes are all that the pool has left serves as it is, until it can be replaced. */
function withNodesItHas({ context }: Pool, group: Generation, nodes: number): Generation {
  const units = group.units.map((unit) =>
    withPhase({ ...unit, machines: unit.machines.slice(0, nodes) }, "Provisioned", context.now),
  );
  return { ...group, phase: "Provisioned", size: machinesOf(units).length, units };
}

/**
 * With two generations and a third wanted, one must go first: the newer, unless it has all but taken over. Neither is
 * given up for one that could not take its pods, since then neither could ever go.
 */
function makeRoom(pool: Pool): TargetResult {
  const { record } = pool;
  const [older, newer] = record.generations;
  if (!older || !newer || !canServeAgain(older) || !canServeAgain(newer)) return {};
  const [oldNodes, newNodes] = [readyNodesOf(pool, older.units).length, readyNodesOf(pool, newer.units).length];
  if (oldNodes === 0 && newNodes > 0) {
    // Old machines wait for moved workloads to recover only to allow a rollback. None is Ready, so they need not wait.
    const baselines = record.drain.baselines.map((baseline) => ({ ...baseline, wasHealthy: false }));
    const kept = cannotFinish(newer) ? withNodesItHas(pool, newer, newNodes) : newer;
    return { changes: { ...targeting(pool, kept).changes, drain: { ...record.drain, baselines } } };
  }
  const isNewerBetter =
    isIncompleteFirstBuild(pool, older, newer) ||
    (!isWhole(pool, older) && (isWhole(pool, newer) || newNodes > oldNodes));
  if (newer.served && isNewerBetter && !newer.conditions.Failed) return targeting(pool, newer);
  const isDrained =
    older.partlyRemoved || (!cannotFinish(newer) && older.units.every((unit) => hasReached(unit, "Drained")));
  const goesBack = isRollingForward(record) && (!newer.served || (isWhole(pool, older) && !isDrained));
  return goesBack && !isDowngrade(record, older) ? { changes: { target: older.name } } : {};
}

/** One machine of a group cannot be removed by name. Until its successor may begin, it may yet recover. */
function isUnhealthyGroup(generation: Generation): boolean {
  return isGroup(generation) && generation.units.some(isToBeReplaced);
}

/** While the change in git is held back, a generation is added only to scale or heal the `running` one. */
function needsNewGeneration(pool: Pool, isHeldBack: boolean, running: string | undefined): boolean {
  const { record } = pool;
  const present = isHeldBack ? generationNamed(record, running) : desiredGeneration(pool);
  if (!isHeldBack) return !present || isUnhealthyGroup(present);
  // A new generation gets what the stacks give now, which may be the very change that was given up.
  if (!present || (record.rejectedChange && present.conditions.StackChanged)) return false;
  return present.conditions.NeedsReplacement !== undefined || isUnhealthyGroup(present);
}

function chooseTarget(pool: Pool, isHeldBack: boolean, running: string | undefined): TargetResult {
  if (pool.record.rejection) return {};
  const kept = desiredGeneration(pool);
  const isNeeded = !pool.record.rollout && needsNewGeneration(pool, isHeldBack, running);
  const wait = isNeeded ? awaitAdmission(pool) : undefined;
  if (isNeeded && !wait) return startRollout(pool, kept);
  return { ...(kept ? targeting(pool, kept) : makeRoom(pool)), conditions: wait && [wait] };
}

/** Has the later rules follow what the pool runs, at the size that git asks. So it still scales and heals. */
function followRunningSpec(
  { accepted }: Pool,
  { spec, template, fingerprint }: Generation,
): Pick<PoolResult, "accepted"> {
  const { count, autoscaling, rollout, healing, maxNodeAge, replaces, suspend, deletionPolicy } = accepted.spec;
  // Handing the size to an autoscaler, or taking it back, may need the new template.
  const size = Boolean(autoscaling) === Boolean(spec.autoscaling) && { count, autoscaling };
  const running = {
    ...spec,
    ...size,
    rollout,
    healing,
    maxNodeAge,
    replaces: spec.replaces && replaces,
    suspend,
    deletionPolicy,
  };
  return { accepted: { ...accepted, spec: running, template, fingerprints: [fingerprint] } };
}

/** The generation that has served and that the pool stays on, unless it is on its way to or from another build. */
function runningGeneration(record: PoolRecord): Generation | undefined {
  const served = servedOf(record);
  const isAlike = record.generations.every(({ fingerprint }) => fingerprint === served?.fingerprint);
  return isAlike || record.rejectedChange ? served : undefined;
}

type Changed =
  "generations" | "target" | "rollout" | "drain" | "promotion" | "stacksHash" | "rejection" | "rejectedChange";

/** What holds back the change in git: the pools that it comes after, or the version skew policy. */
function awaitRelease(pool: Pool): ReturnType<typeof awaitPromotion> {
  const { wait, pairings } = awaitPromotion(pool);
  return { wait: wait ?? awaitVersion(pool), pairings };
}

function targetIfPromoted(pool: Pool, promotionOf: typeof awaitPromotion): PoolResult<Changed> {
  const { record } = pool;
  // A change that has begun is not stopped by what happens upstream.
  const hasBegun = desiredGeneration(pool) !== undefined;
  const unasked = { wait: undefined, pairings: hasBegun ? [] : record.promotion.pairings };
  const { wait, pairings } = hasBegun || rejectionOf(record) ? unasked : promotionOf(pool);
  const isHeldBack = wait !== undefined || record.rejectedChange !== null;
  // A wait of a moment is no reason to begin a generation of the old spec.
  const running = isHeldBack && wait?.type !== "Transient" ? runningGeneration(record) : undefined;
  return sequence(pool, [
    (): PoolResult<"promotion"> => ({ changes: { promotion: { ...record.promotion, pairings } } }),
    ...(running
      ? [(): Effects & Pick<PoolResult, "accepted"> => followRunningSpec(pool, running), noteStackChanges]
      : []),
    refreshSpecs,
    (latest): TargetResult => chooseTarget(latest, isHeldBack, running?.name),
    (latest): Effects => ({ conditions: wait && !latest.record.rollout ? [wait] : undefined }),
  ]);
}

/** Rule 1: the target is the generation that git asks for. A forecast passes a `promotionOf` that waits for nothing. */
export function selectTarget(pool: Pool, promotionOf = awaitRelease): PoolResult<Changed> {
  if (pool.record.lifecycle === "Deleting") return { changes: { target: null } };
  return sequence(pool, [
    restoreTarget,
    noteStackChanges,
    retryOnNewStacks,
    (latest): PoolResult<Changed> => targetIfPromoted(latest, promotionOf),
  ]);
}
