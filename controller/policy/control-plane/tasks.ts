import { isDeepStrictEqual } from "node:util";
import { waiting } from "../../api/record/conditions.ts";
import { endpointMachines } from "../../api/record/control-plane.ts";
import { engineMachines, type Generation } from "../../api/record/generation.ts";
import type { Resize, Task } from "../../api/record/operation.ts";
import { hasReached, inPhase, isOutgoing, type Unit } from "../../api/record/unit.ts";
import { formatInstant } from "../../base/time.ts";
import { boundsFor } from "../capacity/size.ts";
import type { NextTask } from "../lifecycle/operations.ts";
import { orCleanUp } from "../pool/next-task.ts";
import { type Pool, timingMs } from "../rules/scope.ts";
import { whyNotAdd, whyNotPromote } from "../safety/quorum.ts";
import { awaitRoomForMember } from "./join.ts";
import { leavingSeat, leavingStep, nextToLeave } from "./leave.ts";
import { isOutdated, type Roster, rosterOf } from "./roster.ts";
import { hasSnapshot } from "./snapshot.ts";
import { settleVersionTask } from "./version.ts";

/** kubeadm tries each request to etcd for two minutes. */
const FENCE_MS = 120_000;

function snapshotTask(pool: Pool, roster: Roster): Task | undefined {
  const { staying, departing, size } = roster;
  const isRepair = departing.some(({ member }) => member);
  const adds = awaitRoomForMember(pool, roster) === undefined;
  if (!isRepair && !adds && !nextToLeave(pool, roster)) return undefined;
  if (hasSnapshot(pool, roster, isRepair || (adds && staying.length < size))) return undefined;
  return { kind: "snapshotEtcd", optional: departing.length > 0 };
}

/** kubeadm promotes its learner within seconds, and some releases fail the join if someone else has done so first. */
function kubeadmTurnMs(pool: Pool): number {
  return Math.min(30_000, timingMs(pool, "joinTimeout") / 10);
}

function memberTask(pool: Pool, roster: Roster): Task | undefined {
  const { view, state, joining, staying, membership } = roster;
  if (view.at < (state.changedAt ?? 0) || membership.unknown.length > 0) return undefined;
  const seat = leavingSeat(roster);
  if (seat?.member && leavingStep(pool, roster, seat).remove) {
    // A leader that is to be replaced would have to hand over again.
    const heirs = staying.toSorted((a, b) => Number(isOutdated(pool, a)) - Number(isOutdated(pool, b)));
    return {
      kind: "removeMember",
      member: seat.member.id,
      successors: heirs.flatMap(({ member }) => member?.id ?? []),
    };
  }
  const learner = joining.find(({ member }) => member?.isLearner)?.member;
  const isLeftToUs = state.caughtUpSince !== undefined && pool.timer.reached(state.caughtUpSince + kubeadmTurnMs(pool));
  return learner && isLeftToUs && !whyNotPromote(view, learner)
    ? { kind: "promoteMember", member: learner.id }
    : undefined;
}

/** A control plane is never rolled for a plan that would do too much. The plan is cut down instead. */
function resizeWithout({ state }: Roster, generation: Generation, going: readonly Unit[]): Resize {
  const kept = generation.units.filter((unit) => !hasReached(unit, "Deleting") && !going.includes(unit));
  const keep = engineMachines(generation, kept);
  return {
    keep,
    remove: going.map(({ name }) => name),
    bounds: boundsFor(generation, keep.length),
    targeted: true,
    endpoint: endpointMachines(state, kept),
  };
}

/**
 * A machine that never served may have fetched the certificates, and could make itself a voter just as it is destroyed.
 * So it gets the time to show up in etcd, where it is removed first. Undefined once that is over.
 */
function awaitFence(pool: Pool, { state }: Roster, unit: Unit): NextTask | undefined {
  if (unit.served) return undefined;
  const fencedAt = state.departures[unit.name]?.fencedAt;
  if (fencedAt === undefined) return {};
  const until = fencedAt + Math.min(FENCE_MS, timingMs(pool, "joinTimeout"));
  if (pool.timer.reached(until)) return undefined;
  const message = `The machine ${unit.name} is destroyed at ${formatInstant(until)}, when it can no longer be joining etcd.`;
  return { conditions: [waiting("MemberLeaving", message, "time")] };
}

function resizeTask(pool: Pool, roster: Roster, generation: Generation, empty: ReadonlySet<string>): NextTask {
  const { view, membership } = roster;
  const [pending, deleting] = [inPhase(generation.units, "Pending"), inPhase(generation.units, "Deleting")];
  if (membership.unknown.length > 0) return {};
  if (deleting.some(({ name }) => membership.members.has(name) || !empty.has(name))) return {};
  const fence = deleting.map((unit) => awaitFence(pool, roster, unit)).find(Boolean);
  if (fence) return fence;
  // An apply would make a machine that was given up before it was made. It soon reaches `Deleting`.
  if (generation.units.some((unit) => isOutgoing(unit) && !unit.served && !hasReached(unit, "Deleting"))) return {};
  if (pending.length > 0 && (!generation.join?.issued || whyNotAdd(view, membership, pending))) return {};
  const resize = resizeWithout(roster, generation, deleting);
  if (pending.length + deleting.length > 0 || !isDeepStrictEqual(resize.endpoint, generation.endpoint ?? []))
    return { task: { kind: "apply", requiredNodes: 0, ...resize } };
  const unit = generation.units.find((each) => each === nextToLeave(pool, roster)?.unit);
  if (!unit || isOutgoing(unit) || generation.removable.includes(unit.name)) return {};
  return { task: { kind: "check", ...resizeWithout(roster, generation, [unit]) } };
}

/** Tasks in etcd are noted under the target, and come before the engine's. */
export function nextControlPlaneTask(pool: Pool, generation: Generation, empty: ReadonlySet<string>): NextTask {
  const roster = rosterOf(pool);
  // Until etcd has been seen again, a task that has failed keeps its count.
  if (!roster) return { isUndecided: true };
  const isFirst = generation.name === (pool.record.target ?? pool.record.generations[0]?.name);
  const task = isFirst ? (snapshotTask(pool, roster) ?? memberTask(pool, roster)) : undefined;
  if (task) return { task };
  const settle = isFirst ? settleVersionTask(pool, roster) : undefined;
  // A task needs a generation, and a first build that has failed leaves none.
  if (settle && !pool.record.target) return { task: settle };
  if (generation.phase === "Deleting")
    return roster.membership.unknown.length > 0 ? {} : { task: { kind: "destroy", requiredNodes: 0 } };
  const resize = generation.phase === "Deleted" ? {} : resizeTask(pool, roster, generation, empty);
  const next = orCleanUp(pool, generation, resize);
  // It comes last, so that its failure holds up no repair.
  return { ...next, task: next.task ?? settle };
}
