import type { ControlPlaneView, Member } from "../../api/ports/control-plane.ts";
import type { ControlPlaneState, Departure } from "../../api/record/control-plane.ts";
import { type Generation, withUnitsChanged } from "../../api/record/generation.ts";
import { allUnits } from "../../api/record/queries.ts";
import { isToBeReplaced, type Unit } from "../../api/record/unit.ts";
import { generationOf, lacksReadyNodes, nodesOf } from "../rules/pool-nodes.ts";
import type { PoolResult } from "../rules/result.ts";
import type { Pool } from "../rules/scope.ts";
import { type Membership, matchMembers } from "../safety/quorum.ts";

/** One machine of the control plane: what the record says of it, and what etcd does. */
export type Seat = {
  unit: Unit;
  /** For messages. An adopted node's unit is named by its UID. */
  name: string;
  /** Undefined for an adopted node. */
  generation: Generation | undefined;
  member: Member | undefined;
  departure: Departure | undefined;
};

/** The control plane across both generations and the adopted nodes. Each seat is in one of the three lists. */
export type Roster = {
  state: ControlPlaneState;
  view: ControlPlaneView;
  membership: Membership;
  /** How many members git asks for. */
  size: number;
  /** On their way in. There is at most one. */
  joining: Seat[];
  /** They have served, and can go on serving, even if they are drained. */
  staying: Seat[];
  /** Past the point of no return, and still a member, or a machine or Node that is repool's to remove. */
  departing: Seat[];
};

export function observationKey({ record }: Pool): string {
  return `observe the control plane ${record.name}`;
}

export function viewOf(pool: Pool): ControlPlaneView | undefined {
  const state = pool.context.actionStates.get(observationKey(pool));
  const view = state?.kind === "refused" ? undefined : state?.view;
  return view && view.at >= pool.context.syncedSince ? view : undefined;
}

/** Undefined while etcd has not been seen. Nothing about its members is decided then. */
export function rosterOf(pool: Pool): Roster | undefined {
  const { record, accepted } = pool;
  const [state, view] = [record.controlPlane, viewOf(pool)];
  if (!state || !view) return undefined;
  const units = allUnits(record);
  const membership = matchMembers(record, view, nodesOf(pool, units));
  const seats = units.map(
    (unit): Seat => ({
      unit,
      name: unit.machines[0]?.name ?? unit.name,
      generation: generationOf(record, unit),
      member: membership.members.get(unit.name),
      departure: state.departures[unit.name],
    }),
  );
  return {
    state,
    view,
    membership,
    size: accepted.spec.count ?? 1,
    joining: seats.filter(({ unit, departure }) => !departure && !unit.served),
    staying: seats.filter(({ unit, departure }) => !departure && unit.served),
    departing: seats.filter(({ departure, member, generation }) => departure && (member || generation)),
  };
}

/** Why its etcd or its API server cannot be relied on; undefined if both can. */
export function memberProblemOf({ name, member }: Seat): string | undefined {
  if (!member) return `${name} is not a member of etcd`;
  if (member.name === "") return `etcd has not started on ${name}`;
  if (member.isLearner)
    return `${name} is ${member.isHealthy ? "still a learner" : "a learner, and has not caught up"}`;
  if (!member.isHealthy) return `etcd is not healthy on ${name}`;
  return member.apiServer === "ready" ? undefined : `the API server on ${name} is not ready`;
}

export function problemOfSeat(pool: Pool, seat: Seat): string | undefined {
  return memberProblemOf(seat) ?? (lacksReadyNodes(pool, [seat.unit]) ? `${seat.name} is not Ready` : undefined);
}

/** Whether it is a voter that works, so that etcd would miss it. */
export function isVoting({ member }: Seat): boolean {
  return member?.isHealthy === true && !member.isLearner;
}

export function isOutdated({ record }: Pool, { unit, generation }: Seat): boolean {
  return generation?.name !== record.target || isToBeReplaced(unit);
}

/** Whether it has served and still votes, and so is kept until the others are as many as git asks. */
export function awaitsReplacement({ staying, size }: Roster, seat: Seat): boolean {
  return seat.unit.served && isVoting(seat) && staying.length < size;
}

export function changeUnit({ record }: Pool, unit: Unit, changed: Unit): PoolResult<"generations" | "adoptedNodes"> {
  return {
    changes: {
      generations: record.generations.map((generation) => withUnitsChanged(generation, [unit], () => changed)),
      adoptedNodes: record.adoptedNodes.map((each) => (each.name === unit.name ? changed : each)),
    },
  };
}

export function changeDeparture({ record }: Pool, unit: Unit, departure: Departure): PoolResult<"controlPlane"> {
  const state = record.controlPlane;
  return {
    changes: { controlPlane: state && { ...state, departures: { ...state.departures, [unit.name]: departure } } },
  };
}
