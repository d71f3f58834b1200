import { endpointOf } from "../../api/config/endpoint.ts";
import { MARKS_ANNOTATION, POOL_LABEL } from "../../api/names.ts";
import type { Member } from "../../api/ports/control-plane.ts";
import { type Condition, info, waiting, waitsIn } from "../../api/record/conditions.ts";
import { allUnits } from "../../api/record/queries.ts";
import { type Unit, withPhase } from "../../api/record/unit.ts";
import type { Reason } from "../../api/status.ts";
import { named } from "../../base/words.ts";
import { adoptedUnit, isSelectedForAdoption } from "../pool/adoption.ts";
import { lastingRefusal } from "../rules/actions.ts";
import { nodesOf } from "../rules/pool-nodes.ts";
import type { Effects, PoolResult } from "../rules/result.ts";
import type { Pool } from "../rules/scope.ts";
import { matchMembers, namesOfMembers } from "../safety/quorum.ts";
import { observationKey, type Roster, viewOf } from "./roster.ts";

// Keeps the record in step with what the Cluster's manifest says and with what etcd shows.

/** etcd has no watch on its members' health. */
const POLL_MS = { changing: 2000, atRest: 20_000 };

/** What only a view of etcd can tell. */
const OBSERVED: readonly Reason[] = [
  "ApiServerRunning",
  "EndpointUnavailable",
  "EtcdUnavailable",
  "HealingHalted",
  "MemberLeaving",
  "NodesJoining",
  "NodesNotReady",
  "QuorumAtRisk",
  "UnknownMembers",
];

export function noteAccess({ record, context }: Pool): PoolResult<"controlPlane"> {
  const [endpoint, certificatesSecret] = [
    endpointOf(context.cluster),
    context.cluster?.join?.kubeadm.certificatesSecret,
  ];
  if (!certificatesSecret) return {};
  const access = { ...(endpoint && { endpoint }), certificatesSecret };
  return { changes: { controlPlane: { memberNames: {}, departures: {}, ...record.controlPlane, access } } };
}

function whileUnseen(pool: Pool): Condition[] {
  const refusal = lastingRefusal(pool, observationKey(pool), true);
  if (refusal)
    return [waiting(refusal.by === "denied" ? "CredentialUnavailable" : "EtcdUnavailable", refusal.message, "person")];
  // What was last seen stands for a moment, so that a restart is no status commit.
  const earlier = waitsIn(pool.record.conditions).filter(({ reason }) => OBSERVED.includes(reason));
  return [
    ...earlier,
    { type: "Transient", reason: "EtcdUnavailable", message: "Reading etcd's members.", needs: "time" },
  ];
}

export function observeMembers(pool: Pool): Effects {
  const { record, timer } = pool;
  const [state, view] = [record.controlPlane, viewOf(pool)];
  if (!state) return {};
  const isCalm = (unit: Unit): boolean =>
    unit.phase === "Running"
      ? unit.notReadySince === null
      : record.adoptedNodes.includes(unit) && !view?.members.some(({ name }) => name === state.memberNames[unit.name]);
  const pollMs = allUnits(record).every(isCalm) ? POLL_MS.atRest : POLL_MS.changing;
  const isDue = !view || view.at < (state.changedAt ?? 0) || timer.reached(view.at + pollMs);
  return {
    actions: isDue ? [{ key: observationKey(pool), kind: "observeControlPlane", access: state.access }] : [],
    conditions: view ? [] : whileUnseen(pool),
  };
}

/**
 * Takes in the members that `replaces` selects. One that is no longer selected is given back, unless it has begun to
 * leave. One that has left is forgotten with its Node.
 */
export function adoptMembers(pool: Pool): PoolResult<"adoptedNodes"> {
  const { record, accepted, context } = pool;
  const view = viewOf(pool);
  if (!view || !record.controlPlane) return {};
  const { departures } = record.controlPlane;
  const isMember = (name: string | undefined): boolean => view.members.some((member) => member.name === name);
  const kept = record.adoptedNodes.flatMap((unit): Unit[] => {
    const node = context.index.nodeWithUid(unit.name);
    if (!node) return isMember(unit.machines[0]?.name) ? [unit] : [];
    if (departures[unit.name] || isSelectedForAdoption(pool, node)) return [unit];
    if (!(MARKS_ANNOTATION in node.annotations)) return [];
    return [unit.phase === "Running" ? unit : withPhase(unit, "Running", context.now)];
  });
  const isNew = (name: string): boolean => isMember(name) && !kept.some(({ machines }) => machines[0]?.name === name);
  const nodes = accepted.spec.replaces ? context.index.all("nodes") : [];
  const added = nodes.filter((node) => isNew(node.name) && isSelectedForAdoption(pool, node));
  return { changes: { adoptedNodes: [...kept, ...added.map((node) => adoptedUnit(node, context.now))] } };
}

/** Notes the names of members, and forgets the units that have gone. */
export function noteMembers(pool: Pool): PoolResult<"controlPlane"> {
  const { record } = pool;
  const [state, view, units] = [record.controlPlane, viewOf(pool), allUnits(record)];
  if (!state || !view) return {};
  const { members } = matchMembers(record, view, nodesOf(pool, units));
  const byUnit = <T>(read: (unit: string) => T | undefined): Record<string, T> =>
    Object.fromEntries(units.flatMap(({ name }) => (read(name) ? [[name, read(name) as T]] : [])));
  const memberNames = byUnit((unit) => state.memberNames[unit] || members.get(unit)?.name);
  const departures = byUnit((unit) => state.departures[unit]);
  const { caughtUpSince = pool.context.now, ...rest } = state;
  const hasCaughtUp = view.members.some(({ isLearner, isHealthy }) => isLearner && isHealthy);
  return { changes: { controlPlane: { ...rest, memberNames, departures, ...(hasCaughtUp && { caughtUpSince }) } } };
}

function remedyFor({ context }: Pool, unknown: readonly Member[]): string {
  const nodes = context.index.controlPlaneNodes().filter((node) => unknown.some(({ name }) => name === node.name));
  const other = nodes.map(({ labels }) => labels[POOL_LABEL]).find(Boolean);
  if (other) return `The pool "${other}" built them, so bring back its manifest and its record under that name.`;
  const removal =
    unknown.some(({ isHealthy }) => !isHealthy) && ' Remove one that is gone with "etcdctl member remove".';
  return `Select their Nodes with spec.replaces.${removal || ""}`;
}

/** Undefined if every member is the pool's. */
export function awaitKnownMembers(pool: Pool, { membership: { unknown }, joining }: Roster): Effects | undefined {
  if (unknown.length === 0) return undefined;
  // A member may start before its Node says which machine it is on.
  if (unknown.length === 1 && joining.some(({ member }) => !member)) return {};
  const message = `No member is added or removed, because etcd has members that are not this pool's: ${namesOfMembers(unknown)}.`;
  return { conditions: [waiting("UnknownMembers", `${message} ${remedyFor(pool, unknown)}`, "person")] };
}

export function reportAdopted(pool: Pool): Effects {
  const { adoptedNodes, controlPlane } = pool.record;
  const members = viewOf(pool)?.members ?? [];
  const names = adoptedNodes
    .flatMap(({ name, machines }) => (controlPlane?.departures[name] ? machines : []))
    .filter(({ name }) => !members.some((member) => member.name === name));
  const message = `These nodes have left etcd, and their machines are yours to remove: ${named(
    names.map(({ name }) => name),
    20,
  )}.`;
  return { conditions: names.length > 0 ? [info(message)] : [] };
}
