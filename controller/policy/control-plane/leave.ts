import type { Labels } from "../../api/cluster/views.ts";
import { STOP_API_SERVER_ANNOTATION } from "../../api/names.ts";
import { type Condition, waiting } from "../../api/record/conditions.ts";
import type { Departure } from "../../api/record/control-plane.ts";
import { canServeAgain, type Generation, withConditions } from "../../api/record/generation.ts";
import { isRolledBack, targetOf } from "../../api/record/queries.ts";
import type { PoolRecord } from "../../api/record/record.ts";
import { hasReached, isOutgoing, type Unit, withPhase } from "../../api/record/unit.ts";
import { dataOfUnits, describeData, holdsData } from "../data/local-data.ts";
import { expectedDowntime } from "../pool/expected-downtime.ts";
import { afterChecks, rejectTarget } from "../pool/reject.ts";
import { statsAfterDraining } from "../pool/start-draining.ts";
import { after, changeGeneration, merge, type PoolResult, type Rule, sequence } from "../rules/result.ts";
import { type Pool, timingMs } from "../rules/scope.ts";
import { whyNotRemove } from "../safety/quorum.ts";
import { needsMember } from "./join.ts";
import {
  awaitsReplacement,
  changeDeparture,
  changeUnit,
  isOutdated,
  isVoting,
  problemOfSeat,
  type Roster,
  rosterOf,
  type Seat,
} from "./roster.ts";
import { hasSnapshot } from "./snapshot.ts";

// Rules 3 and 5 for a control plane: drain the one member that is surplus, and then take it out step by step.

/** An API server that is asked to stop has closed its port by then. One that is killed has left the Service. */
const STOP_MS = 60_000;
/** How long the endpoint may fail once a member has left it. Every kubelet is cut off meanwhile. */
const ENDPOINT_MS = 15_000;

/** The members of which one is to go, if there are more than git asks for. */
function candidates(pool: Pool, roster: Roster): Seat[] {
  const { staying, size } = roster;
  if (!pool.record.target || staying.length <= size || needsMember(pool, roster)) return [];
  const outdated = staying.filter((seat) => isOutdated(pool, seat));
  return outdated.length > 0 ? outdated : staying;
}

/** The one that goes next. A choice that has been acted on stands. */
export function surplusSeat(pool: Pool, roster: Roster): Seat | undefined {
  const ordinalOf = ({ unit }: Seat): number => unit.machines[0]?.ordinal ?? 0;
  const taken = roster.staying.filter((seat) => !isOutdated(pool, seat)).map(ordinalOf);
  const rank = (seat: Seat): number => {
    // Workloads may be failing on it.
    if (seat.generation && isRolledBack(pool.record, seat.generation)) return isOutgoing(seat.unit) ? -2 : -1;
    if (isOutgoing(seat.unit)) return 0;
    if (seat.unit.disruption) return 1;
    // An ordinal stands for a zone, so a new member takes over from the old one that has its own.
    if (isOutdated(pool, seat)) return seat.generation && taken.includes(ordinalOf(seat)) ? 2 : 3;
    return 100 - ordinalOf(seat);
  };
  const free = candidates(pool, roster).filter(({ unit }) => isOutgoing(unit) || !holdsData(pool, unit));
  return free.sort((a, b) => rank(a) - rank(b))[0];
}

/** The target's members have failed to keep the endpoint up, and the pool could not go back. A retry clears it. */
function endpointFailure({ record }: Pool): string | undefined {
  const blocked = targetOf(record)?.conditions.ScaleUpBlocked;
  return blocked?.reason === "EndpointUnavailable" ? blocked.message : undefined;
}

/** Whether every member that stays works and is in the endpoint, so that one that works may go. */
export function isSound(pool: Pool, { staying, view, membership }: Roster): boolean {
  const isListed = ({ unit, generation }: Seat): boolean =>
    !generation || (generation.endpoint ?? []).includes(unit.name);
  const areUp = staying.every((seat) => isListed(seat) && !problemOfSeat(pool, seat));
  return areUp && view.alarms.length === 0 && membership.unknown.length === 0 && !endpointFailure(pool);
}

/** The surplus member, if nothing else is under way. */
export function nextToLeave(pool: Pool, roster: Roster): Seat | undefined {
  const isIdle = roster.joining.length + roster.departing.length === 0;
  return isIdle && isSound(pool, roster) ? surplusSeat(pool, roster) : undefined;
}

/** A drained member that is no longer the surplus one serves again. So does one that is down, for healing to judge. */
export function restoreMembers(pool: Pool, roster: Roster): PoolResult {
  const surplus = surplusSeat(pool, roster);
  const back = roster.staying.filter(
    (seat) => isOutgoing(seat.unit) && (seat !== surplus || problemOfSeat(pool, seat)),
  );
  const restore =
    ({ unit }: Seat): Rule<PoolRecord> =>
    (latest): PoolResult =>
      changeUnit(latest, unit, withPhase(unit, "Running", pool.context.now));
  return sequence(pool, back.map(restore));
}

function whyKept(pool: Pool, roster: Roster): Condition[] {
  const kept = candidates(pool, roster);
  if (kept.length === 0) return [];
  const [failure, { cluster, name }] = [endpointFailure(pool), pool.record];
  if (failure)
    return [waiting("EndpointUnavailable", `${failure} Then run "repool retry ${cluster}/${name}".`, "person")];
  if (roster.view.alarms.length > 0)
    return [
      waiting(
        "QuorumAtRisk",
        `No member is removed while etcd has the alarm ${roster.view.alarms.join(", ")}.`,
        "person",
      ),
    ];
  if (surplusSeat(pool, roster)) return [];
  const data = describeData(
    dataOfUnits(
      pool,
      kept.map(({ unit }) => unit),
    ),
  );
  return [waiting("LocalData", `No member is drained, because those that are to go hold data:\n${data}`, "person")];
}

export function drainSurplusMember(pool: Pool, roster: Roster): PoolResult {
  const seat = nextToLeave(pool, roster);
  if (!seat) return { conditions: whyKept(pool, roster) };
  const { unit, generation } = seat;
  // Nothing is drained that the engine could not then remove by itself.
  const isRemovable = !generation || generation.removable.includes(unit.name);
  if (isOutgoing(unit) || !isRemovable || !hasSnapshot(pool, roster, false)) return {};
  const { changes } = changeUnit(pool, unit, withPhase(unit, "Draining", pool.context.now));
  const step = { changes: { ...changes, stats: statsAfterDraining(pool, [unit]) } };
  const result = generation ? afterChecks(pool, "beforeDrain", generation, step) : step;
  return merge<PoolRecord, keyof PoolRecord>({ conditions: expectedDowntime(pool, [unit]) }, result);
}

/** The point of no return, after the soak and the gate. */
export function decideDeparture(pool: Pool, roster: Roster, empty: ReadonlySet<string>): PoolResult {
  const seat = nextToLeave(pool, roster);
  if (seat?.unit.phase !== "Drained" || !hasSnapshot(pool, roster, false)) return {};
  const { unit, generation } = seat;
  if (generation && !empty.has(unit.name)) return {};
  const step = changeDeparture(pool, unit, { stage: "Decided", since: pool.context.now });
  return generation ? afterChecks(pool, "beforeDestroy", generation, step) : step;
}

/** The member whose turn it is to leave etcd. One that does not vote goes first. */
export function leavingSeat(roster: Roster): Seat | undefined {
  const members = roster.departing.filter(({ member }) => member);
  return members.find((seat) => !isVoting(seat)) ?? members.find((seat) => !awaitsReplacement(roster, seat));
}

/** `remove` if nothing is left but to ask etcd. */
type LeavingStep = { remove?: true; next?: Departure["stage"]; takeBack?: true; conditions?: Condition[] };

function awaitEndpoint(pool: Pool, { state }: Roster, name: string, since: number): LeavingStep {
  const message = `The member ${name} stays, because ${state.access.endpoint ?? "the cluster's endpoint"} leads to no ready API server.`;
  const needs = pool.timer.timedOut(since, timingMs(pool, "healthTimeout")) ? "person" : "time";
  return { conditions: [waiting("EndpointUnavailable", message, needs)] };
}

function awaitApiServer(pool: Pool, { name, generation, member }: Seat, since: number): LeavingStep | undefined {
  if (member?.apiServer === "down" && !member.isInService) return undefined;
  // Nothing else takes an adopted node out of the endpoint, and a person can still undo this if that breaks it.
  if (!generation && member?.apiServer !== "down") {
    const message =
      `The node ${name} is drained, and leaves etcd once its API server has stopped. Take it out of your load balancer, then ` +
      'run this on it: "mv /etc/kubernetes/manifests/kube-apiserver.yaml /etc/kubernetes/".';
    return { conditions: [waiting("ApiServerRunning", message, "person")] };
  }
  // A machine need not heed the request, and then its API server fails once its etcd has gone.
  if (pool.timer.reached(since + Math.min(STOP_MS, timingMs(pool, "healthTimeout")))) return undefined;
  return { conditions: [waiting("MemberLeaving", `Waiting for the API server on ${name} to stop.`, "time")] };
}

export function leavingStep(pool: Pool, roster: Roster, seat: Seat): LeavingStep {
  const { unit, name, generation, member, departure } = seat;
  if (!member || !departure) return {};
  const doing = (message: string): LeavingStep => ({ conditions: [waiting("MemberLeaving", message, "time")] });
  const remove = { ...doing(`Removing ${name} from etcd.`), remove: true } as const;
  const risk = whyNotRemove(roster.view, member);
  if (risk)
    return {
      conditions: [waiting("QuorumAtRisk", `The member ${name} is not removed from etcd while ${risk}.`, "time")],
    };
  if (!isVoting(seat)) return remove;
  const [{ stage, since }, { at, isEndpointReady }] = [departure, roster.view];
  const drainedAt = since + timingMs(pool, "loadBalancerDelay");
  // This comes first, since the other members' Nodes go silent without the endpoint.
  const wasNeeded = stage === "LeftEndpoint" && !isEndpointReady && at >= drainedAt && generation && unit.served;
  if (wasNeeded && pool.timer.timedOut(drainedAt, ENDPOINT_MS)) return { takeBack: true };
  // Its kubelet may need its own API server, so its pods go first.
  if (!hasReached(unit, "Drained") || (unit.served && !isSound(pool, roster))) return {};
  const unlisting = doing(`Taking ${name} out of the cluster's endpoint.`);
  switch (stage) {
    case "Decided":
      // It must work beforehand, or its failure afterwards would say nothing about the other members.
      return isEndpointReady ? { ...unlisting, next: "LeavingEndpoint" } : awaitEndpoint(pool, roster, name, since);
    case "LeavingEndpoint":
      return generation?.endpoint?.includes(unit.name) ? unlisting : { ...unlisting, next: "LeftEndpoint" };
    case "LeftEndpoint":
      if (!pool.timer.reached(drainedAt) || at < drainedAt) return unlisting;
      if (isEndpointReady) return { ...unlisting, next: "StoppingApiServer" };
      return awaitEndpoint(pool, roster, name, since);
    case "StoppingApiServer":
      return awaitApiServer(pool, seat, since) ?? (isEndpointReady ? remove : awaitEndpoint(pool, roster, name, since));
  }
}

/** It is made only while others can take over. After a restore of etcd, this may be the only API server there is. */
export function stopRequest(pool: Pool, { name }: Unit): Labels | undefined {
  const roster = pool.record.controlPlane?.departures[name]?.stage === "StoppingApiServer" && rosterOf(pool);
  if (!roster) return undefined;
  const member = roster.membership.members.get(name);
  return member && whyNotRemove(roster.view, member) ? undefined : { [STOP_API_SERVER_ANNOTATION]: "true" };
}

/** The others are not behind the endpoint, so the member is listed again, and the change that built them is given up. */
function takeBack(pool: Pool, { state }: Roster, { unit, name }: Seat): PoolResult {
  const { [unit.name]: _, ...departures } = state.departures;
  const message = `Without ${name}, the cluster's endpoint led to no ready API server. Check how the other members are attached to it.`;
  // This reason must replace any other, or the member would leave again.
  const target = targetOf(pool.record);
  const cleared = target ? changeGeneration(pool, withConditions(target, { ScaleUpBlocked: undefined })) : {};
  const { changes } = rejectTarget(after(pool, cleared), { reason: "EndpointUnavailable", message });
  return { changes: { ...changes, controlPlane: { ...state, departures } } };
}

export function advanceDeparture(pool: Pool, roster: Roster): PoolResult {
  const seat = leavingSeat(roster);
  if (!seat?.departure) return {};
  const { next, conditions, ...step } = leavingStep(pool, roster, seat);
  if (step.takeBack) return takeBack(pool, roster, seat);
  const departure = next && { ...seat.departure, stage: next, since: pool.context.now };
  return { ...(departure && changeDeparture(pool, seat.unit, departure)), conditions };
}

/** A machine is destroyed only once it is drained and no member. One that never served is first kept from joining. */
export function deleteDeparted(pool: Pool, { departing }: Roster, empty: ReadonlySet<string>): PoolResult {
  const { record, context } = pool;
  const step =
    ({ unit, generation, member, departure }: Seat): Rule<PoolRecord> =>
    (latest): PoolResult => {
      // An apply that is under way may yet bring its node.
      if (!generation || !departure || record.operation?.generation === generation.name) return {};
      if (!unit.served && departure.fencedAt === undefined && generation.join?.expiresAt === null)
        return changeDeparture(latest, unit, { ...departure, fencedAt: context.now });
      const isFree = unit.phase === "Drained" && empty.has(unit.name) && !member;
      return isFree ? changeUnit(latest, unit, withPhase(unit, "Deleting", context.now)) : {};
    };
  return sequence(pool, departing.map(step));
}

export function deleteEmptyGeneration(pool: Pool, generation: Generation): PoolResult<"generations"> {
  const { record } = pool;
  const isEmpty = generation.units.every(({ phase }) => phase === "Deleted");
  const isIdle = record.operation?.generation !== generation.name;
  if (generation === targetOf(record) || !canServeAgain(generation) || !isEmpty || !isIdle) return {};
  return changeGeneration(pool, { ...generation, phase: "Deleting", lastFailure: null });
}
