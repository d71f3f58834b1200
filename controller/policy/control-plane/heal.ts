import { type Condition, type Needs, waiting } from "../../api/record/conditions.ts";
import { withConditions } from "../../api/record/generation.ts";
import { isOnTrial, targetOf } from "../../api/record/queries.ts";
import type { PoolRecord } from "../../api/record/record.ts";
import { isOutgoing, isToBeReplaced, leavingAlone } from "../../api/record/unit.ts";
import type { Reason } from "../../api/status.ts";
import { durationMs, type Instant } from "../../base/time.ts";
import { hasGivenUp } from "../capacity/size.ts";
import { dataOfUnits, describeData, holdsData } from "../data/local-data.ts";
import { mostUnhealthy } from "../health/healing.ts";
import { nodesOf } from "../rules/pool-nodes.ts";
import { changeGeneration, type PoolResult, type Rule, sequence } from "../rules/result.ts";
import type { Pool } from "../rules/scope.ts";
import { whyNotRemove } from "../safety/quorum.ts";
import { failMachine } from "./join.ts";
import { changeDeparture, changeUnit, isOutdated, isVoting, problemOfSeat, type Roster, type Seat } from "./roster.ts";

// The members that go because they do not work, ahead of any that git has made surplus.

/** A member that restarts is not worth a status commit. */
const BLIP_MS = 30_000;

function downSince({ unit }: Seat): Instant | null {
  return unit.phase === "Running" ? unit.notReadySince : null;
}

function hasLasted({ accepted, timer }: Pool, seat: Seat): boolean {
  const since = downSince(seat);
  return since !== null && timer.timedOut(since, Math.min(BLIP_MS, durationMs(accepted.spec.healing.after)));
}

export function noteMembersDown(pool: Pool, { staying }: Roster): PoolResult {
  const note = (seat: Seat): Rule<PoolRecord>[] => {
    const { unit } = seat;
    if (unit.phase !== "Running") return [];
    const notReadySince = problemOfSeat(pool, seat) ? (unit.notReadySince ?? pool.context.now) : null;
    if (notReadySince === unit.notReadySince) return [];
    return [(latest): PoolResult => changeUnit(latest, unit, { ...unit, notReadySince })];
  };
  return sequence(pool, staying.flatMap(note));
}

/** Why so much is down that the controller's own view is the likelier cause. */
function whyHealingHalts(pool: Pool, { view, staying }: Roster, down: readonly Seat[]): string | undefined {
  if (!view.members.some(({ apiServer }) => apiServer === "ready")) return "no member's API server can be reached";
  // An API server is ready only while the etcd beside it is.
  const hidden = down.find(({ member }) => member?.apiServer === "ready" && !member.isHealthy);
  if (hidden)
    return `the API server on ${hidden.name} is ready, so only the controller may lack a way to its port 2379`;
  const [only, ...others] = staying;
  const isFirst = only && others.length === 0 && only.name === only.generation?.firstMachine;
  if (isFirst && isVoting(only) && nodesOf(pool, [only.unit]).some(({ health }) => health === "notReady"))
    return "it is the cluster's first machine, which may only lack a network plugin";
  // One that etcd no longer lists is gone for certain.
  const listed = down.filter(({ member }) => member).length;
  const target = targetOf(pool.record);
  if (!target || listed <= mostUnhealthy(pool, { ...target, size: staying.length })) return undefined;
  return `${listed} are down, which is more than healing.maxUnhealthy (${pool.accepted.spec.healing.maxUnhealthy})`;
}

function giveUp(pool: Pool, seat: Seat): PoolResult {
  const target = targetOf(pool.record);
  const problem = problemOfSeat(pool, seat) ?? "";
  if (target && seat.generation === target && isOnTrial(pool.record)) return failMachine(pool, target, seat, problem);
  const marked = changeUnit(pool, seat.unit, { ...seat.unit, unhealthy: true });
  // A generation that could not grow gets one more try for each member that is lost.
  const resume = (latest: Pool): PoolResult => {
    const failed = targetOf(latest.record);
    if (!failed || !hasGivenUp(failed) || failed.interruptedApplyId !== null) return {};
    return changeGeneration(latest, {
      ...withConditions(failed, { ScaleUpBlocked: undefined }),
      newMachines: undefined,
    });
  };
  return sequence(pool, [(): PoolResult => marked, resume]);
}

/** Marks one member that has stayed down. One that has its replacement already is not waited for as long. */
export function markDeadMember(pool: Pool, roster: Roster): PoolResult {
  const { record, accepted, timer } = pool;
  const { healing } = accepted.spec;
  const down = roster.staying.filter((seat) => downSince(seat) !== null);
  if (down.length === 0) return {};
  const what = `Down: ${down.map((seat) => problemOfSeat(pool, seat)).join("; ")}.`;
  const report = (reason: Reason, message: string, needs: Needs): PoolResult => {
    const brief: Condition = { type: "Transient", reason, message, needs: "time" };
    return { conditions: [down.some((seat) => hasLasted(pool, seat)) ? waiting(reason, message, needs) : brief] };
  };
  if (!healing.enabled || !record.target)
    return report("NodesNotReady", `${what} Nothing is replaced by itself now, so fix that.`, "person");
  const halt = whyHealingHalts(pool, roster, down);
  if (halt)
    return report("HealingHalted", `${what} No member is replaced, because ${halt}. Check the network.`, "person");
  const isOverdue = (seat: Seat): boolean =>
    (roster.staying.length > roster.size && isOutdated(pool, seat) && hasLasted(pool, seat)) ||
    timer.timedOut(downSince(seat) ?? timer.now, durationMs(healing.after));
  const mayGo = (seat: Seat): boolean => !seat.member || isVoting(seat) || !whyNotRemove(roster.view, seat.member);
  const overdue = down.filter(isOverdue);
  const dead = overdue.find(mayGo);
  if (dead) return giveUp(pool, dead);
  const risk = overdue[0]?.member && whyNotRemove(roster.view, overdue[0].member);
  if (risk) return report("QuorumAtRisk", `${what} No member is removed while ${risk}.`, "person");
  return report(
    "NodesNotReady",
    `${what} Nothing else changes meanwhile. What stays down for ${healing.after} is replaced.`,
    "time",
  );
}

/** Decides that the dead leave etcd, and the machines that will never serve. Neither waits for a drain or a gate. */
export function dismissMembers(pool: Pool, { joining, staying }: Roster): PoolResult {
  const { record, context } = pool;
  const isUnwanted = ({ unit, generation }: Seat): boolean =>
    isOutgoing(unit) || isToBeReplaced(unit) || generation?.name !== record.target || hasGivenUp(generation);
  const dismissed = [...joining.filter(isUnwanted), ...staying.filter(({ unit }) => unit.unhealthy)];
  const departure = { stage: "Decided", since: context.now } as const;
  return sequence(
    pool,
    dismissed.map(
      ({ unit }) =>
        (latest: Pool): PoolResult =>
          changeDeparture(latest, unit, departure),
    ),
  );
}

/** A machine that holds data leaves etcd all the same, but is neither drained nor destroyed. */
export function drainDismissed(pool: Pool, { departing }: Roster): PoolResult {
  const undrained = departing.filter(({ unit }) => !isOutgoing(unit));
  const drain = ({ unit, name }: Seat): Rule<PoolRecord> =>
    holdsData(pool, unit)
      ? (): PoolResult => ({
          conditions: [
            waiting(
              "LocalData",
              `The node ${name} is kept while it holds data:\n${describeData(dataOfUnits(pool, [unit]))}`,
              "person",
            ),
          ],
        })
      : (latest): PoolResult => changeUnit(latest, unit, leavingAlone(unit, "Draining", pool.context.now));
  return sequence(pool, undrained.map(drain));
}
