import { type Condition, waiting } from "../../api/record/conditions.ts";
import { canServeAgain, type Generation, withUnitsChanged } from "../../api/record/generation.ts";
import { outgoingOf, targetOf } from "../../api/record/queries.ts";
import { isOutgoing, isToBeReplaced, withPhase } from "../../api/record/unit.ts";
import { isDowngrade } from "../../api/record/versions.ts";
import { sentence } from "../../base/text.ts";
import { hasGivenUp, mayBuild, withMachinesAdded } from "../capacity/size.ts";
import { isMoreThanLuck, withCounted } from "../health/failed-machines.ts";
import { awaitWindow } from "../lifecycle/admission.ts";
import { whyNotInitialized } from "../pool/readiness.ts";
import { rejectTarget } from "../pool/reject.ts";
import { nodesOf } from "../rules/pool-nodes.ts";
import { after, changeGeneration, merge, type PoolResult } from "../rules/result.ts";
import { type Pool, timingMs } from "../rules/scope.ts";
import { whyNotAdd } from "../safety/quorum.ts";
import {
  awaitsReplacement,
  isOutdated,
  isVoting,
  memberProblemOf,
  problemOfSeat,
  type Roster,
  type Seat,
} from "./roster.ts";
import { hasSnapshot } from "./snapshot.ts";
import { versionProblemOf } from "./version.ts";

// Rule 2 for a control plane: add one machine, and let it serve once it votes and its API server is ready.

/** One failure is bad luck, and the machine is replaced. More are the change's fault. */
export function failMachine(pool: Pool, target: Generation, seat: Seat, problem: string): PoolResult {
  const marked = withUnitsChanged(target, [seat.unit], (unit) => ({ ...unit, unhealthy: true }));
  const counted = withCounted(marked, { failed: 1, working: -Number(seat.unit.served), lastProblem: problem });
  const noted = changeGeneration(pool, counted);
  if (!isMoreThanLuck(counted)) return noted;
  const message = `${counted.newMachines?.failed} new machines of ${target.name} failed. What was wrong with the last one: ${problem}.`;
  const reason = seat.unit.served ? "NodesNotReady" : "JoinTimedOut";
  return merge<Pool["record"], keyof Pool["record"]>(noted, rejectTarget(after(pool, noted), { reason, message }));
}

/** kubeadm labels and taints the Node last. A join that failed before that has left a member on which any pod may land. */
function whyUnmarked(pool: Pool, { unit, name }: Seat): string | undefined {
  const marked = pool.context.index.controlPlaneNodes();
  const isMarked = nodesOf(pool, [unit]).every(({ uid }) => marked.some((node) => node.uid === uid));
  return isMarked ? undefined : `kubeadm has not labelled ${name} as part of the control plane`;
}

export function admitMember(pool: Pool, { joining: [seat] }: Roster): PoolResult {
  const { record, context, timer } = pool;
  const target = targetOf(record);
  if (!seat || !target || seat.generation !== target || hasGivenUp(target) || isToBeReplaced(seat.unit)) return {};
  const { unit } = seat;
  // An apply left it half made, and it may have joined, so the engine may not simply make it again.
  if (unit.phase === "Pending" && target.lastFailure?.reason === "UnsafePlan" && !record.operation)
    return failMachine(pool, { ...target, lastFailure: null }, seat, `${seat.name} was left half made`);
  if (unit.phase !== "Provisioned") return {};
  const changed = (next: Seat["unit"]): Generation => withUnitsChanged(target, [unit], () => next);
  const version = versionProblemOf(seat);
  if (version?.isFinal) return failMachine(pool, target, seat, version.text);
  const problem =
    memberProblemOf(seat) ?? version?.text ?? whyNotInitialized(pool, target, unit)?.problem ?? whyUnmarked(pool, seat);
  if (problem) {
    if (timer.timedOut(unit.since, timingMs(pool, "joinTimeout"))) return failMachine(pool, target, seat, problem);
    return {
      ...changeGeneration(pool, changed({ ...unit, initializedSince: null })),
      conditions: [waiting("NodesJoining", `Waiting for the new member: ${problem}.`, "time")],
    };
  }
  const initializedSince = unit.initializedSince ?? context.now;
  if (!timer.reached(initializedSince + timingMs(pool, "minReady")))
    return changeGeneration(pool, changed({ ...unit, initializedSince }));
  const admitted = { ...changed(withPhase(unit, "Running", context.now)), memberServed: true };
  return changeGeneration(pool, withCounted(admitted, { working: 1 }));
}

/** The target has served once it alone could be the whole control plane. */
export function noteSize(pool: Pool, { size, staying }: Roster): PoolResult<"generations"> {
  const target = targetOf(pool.record);
  if (!target) return {};
  const isWhole = staying.filter((seat) => !isOutdated(pool, seat)).length >= size;
  const counts = isWhole && !pool.record.rollout && { newMachines: undefined };
  return changeGeneration(pool, { ...target, size, served: target.served || isWhole, ...counts });
}

/** Even a control plane that is to shrink first gets one new member, which shows that the target works. */
export function needsMember(pool: Pool, { size, staying }: Roster): boolean {
  if (staying.length === size) return staying.some((seat) => isOutdated(pool, seat));
  return staying.length < size || !staying.some(({ generation }) => generation?.name === pool.record.target);
}

/** Whether it is the turn of a new machine. A dead member is removed first, and a surplus one destroyed. */
export function isTurnToAdd(pool: Pool, roster: Roster): boolean {
  const { joining, staying, departing, size } = roster;
  const isOutOfTheWay = (seat: Seat): boolean =>
    awaitsReplacement(roster, seat) || (seat.unit.served && !seat.member && staying.length < size);
  const isIdle = joining.length === 0 && !staying.some(({ unit }) => isOutgoing(unit));
  return isIdle && departing.every(isOutOfTheWay) && needsMember(pool, roster);
}

function reportStuck({ record }: Pool, target: Generation): Condition[] {
  // A failed pool says so itself.
  if (record.rejection && !record.rollout) return [];
  const { reason, message } = target.conditions.ScaleUpBlocked ?? {
    reason: "NodesNotReady",
    message: `No machine can be added to ${target.name}`,
  };
  const [retry, other] = [`run "repool retry ${record.cluster}/${record.name}"`, outgoingOf(record)];
  const remedy =
    other && isDowngrade(record, other)
      ? `It can neither go back nor take another change until this upgrade ends, so fix the cause outside its manifest, and ${retry}.`
      : `Change its manifest, or ${retry}.`;
  return [waiting(reason, `${sentence(message)} ${remedy}`, "person")];
}

/** Undefined if a machine may be added now, as far as the control plane's state goes. */
export function awaitRoomForMember(pool: Pool, roster: Roster): Condition[] | undefined {
  const { view, membership, staying, departing } = roster;
  const target = targetOf(pool.record);
  if (!target || !canServeAgain(target) || !isTurnToAdd(pool, roster)) return [];
  if (!mayBuild(pool, target)) return reportStuck(pool, target);
  // Healing tells of members that are down.
  if (staying.some((seat) => problemOfSeat(pool, seat))) return [];
  const risk = whyNotAdd(view, membership, []);
  if (risk) return [waiting("QuorumAtRisk", `No member is added while ${risk}.`, "person")];
  const beginsAdoption = staying.every(({ generation }) => !generation) && staying.length >= roster.size;
  const window = beginsAdoption && !departing.some(isVoting) ? awaitWindow(pool) : undefined;
  return window && [window];
}

export function addMember(pool: Pool, roster: Roster): PoolResult<"generations"> {
  const [target, conditions] = [targetOf(pool.record), awaitRoomForMember(pool, roster)];
  if (!target || conditions) return { conditions };
  const isRepair = roster.staying.length < roster.size;
  return hasSnapshot(pool, roster, isRepair) ? changeGeneration(pool, withMachinesAdded(pool, target, 1)) : {};
}
