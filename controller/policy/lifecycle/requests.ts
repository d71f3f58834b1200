import { awaitedGate, waitsIn } from "../../api/record/conditions.ts";
import type { AnyGeneration } from "../../api/record/generation.ts";
import {
  generationsOf,
  isPausedWithCluster,
  isRollingForward,
  outgoingOf,
  rejectionOf,
  targetOf,
} from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { isDowngrade } from "../../api/record/versions.ts";
import type { Asker, ClusterRequest } from "../../api/status.ts";
import type { Instant } from "../../base/time.ts";
import { named } from "../../base/words.ts";
import { retried } from "./intake.ts";

// What a person on call can ask of a pool without git. Each only edits the record; the rules do the rest.

/** `summary` is for the status history, and `why` for the person who asked. */
export type RequestResult = { kind: "granted"; record: AnyRecord; summary: string } | { kind: "refused"; why: string };

export type RequestHandler = (record: AnyRecord, now: Instant, asker?: Asker) => RequestResult;

/** A controller that misses more requests about its Cluster than this tells git only of the latest. */
const MOST_CLUSTER_REQUESTS = 32;

const granted = (record: AnyRecord, summary: string): RequestResult => ({ kind: "granted", record, summary });
const refused = (why: string): RequestResult => ({ kind: "refused", why });

function withRequests(record: AnyRecord, requests: AnyRecord["requests"]): AnyRecord {
  return { ...record, requests: { ...record.requests, ...requests } };
}

/** Opens the gate that the rollout stands at, and no later one. */
export function approve(record: AnyRecord): RequestResult {
  const [gate, { rollout }] = [awaitedGate(record.conditions), record];
  if (!gate || !rollout || rollout.gates[gate]?.approved) return refused("is not waiting at a manual gate");
  const gates = { ...rollout.gates, [gate]: { approved: true } };
  return granted({ ...record, rollout: { ...rollout, gates } }, `${gate} approved for ${rollout.to}`);
}

/** Undefined unless it waits for a person after a restore. */
function retryAfterRestore(record: AnyRecord): RequestResult | undefined {
  const { units = [], divergedRef } = record.restored ?? {};
  if (divergedRef)
    return granted({ ...record, restored: units.length > 0 ? { units } : undefined }, "divergence acknowledged");
  if (units.length === 0 || !waitsIn(record.conditions).some(({ reason }) => reason === "NodesUnregistered"))
    return undefined;
  return granted(
    { ...record, restored: { ...record.restored, units, replace: true } },
    "replacement of unregistered machines requested",
  );
}

export function retry(record: AnyRecord, now: Instant): RequestResult {
  const afterRestore = retryAfterRestore(record);
  if (afterRestore) return afterRestore;
  const isFailing = ({ lastFailure, conditions }: AnyGeneration): boolean =>
    lastFailure !== null || ("ScaleUpBlocked" in conditions && conditions.ScaleUpBlocked !== undefined);
  const failing = rejectionOf(record) !== null || generationsOf(record).some(isFailing);
  if (!failing && record.leaks.length === 0 && !record.strays) return refused("has nothing to retry");
  const summary = failing ? "retry requested" : "possible leak acknowledged";
  return granted(retried(record, now), summary);
}

/** It is granted in a paused cluster too, and then outlasts that pause. */
export function pause(record: AnyRecord, at: Instant, asker: Asker = {}): RequestResult {
  if (record.requests.pause) return refused("is paused already");
  return granted(withRequests(record, { pause: { at, ...asker } }), "pause requested");
}

function suspensionOf({ accepted, clusterSuspended }: AnyRecord): string | undefined {
  if (accepted?.spec.suspend) return "its manifest says suspend: true";
  return clusterSuspended && "its Cluster's manifest says suspend: true";
}

export function resume(record: AnyRecord): RequestResult {
  const isHeld = isPausedWithCluster(record);
  const holds = [isHeld && `the cluster ${record.cluster} is still paused`, suspensionOf(record)].filter(Boolean);
  const but = holds.length > 0 ? `, but ${holds.join(", and ")}` : "";
  if (!record.requests.pause) return refused(`is not paused${isHeld ? " on its own" : ""}${but}`);
  return granted(withRequests(record, { pause: undefined }), `resume requested${but}`);
}

/**
 * The Cluster's list with one more request. Its sequence starts from the clock, so that a request which is made after
 * a rewind comes later than any that the backup brings back.
 */
export function withClusterRequest(
  known: readonly ClusterRequest[],
  kind: ClusterRequest["kind"],
  at: Instant,
  asker: Asker = {},
): ClusterRequest[] {
  const sequence = Math.max((known.at(-1)?.sequence ?? 0) + 1, Math.ceil(at));
  return [...known, { kind, sequence, at, ...asker }].slice(-MOST_CLUSTER_REQUESTS);
}

/** Whether a new generation is on its way, and there is still a way back. */
export function isAbortable(record: AnyRecord): boolean {
  const [target, outgoing] = [targetOf(record), outgoingOf(record)];
  if (!target || record.rejection || record.lifecycle !== "Listed" || record.kind !== "NodePool") return false;
  if (record.generations.some((generation) => isDowngrade(record, generation))) return false;
  return outgoing ? isRollingForward(record) && outgoing.phase === "Provisioned" : !target.served;
}

/** It ends a pause too, since going back is work. */
export function abort(record: AnyRecord, at: Instant): RequestResult {
  if (!isAbortable(record)) return refused("has no rollout that can still go back");
  const suspension = suspensionOf(record);
  if (suspension) return refused(`cannot go back while ${suspension}`);
  const lifted = record.requests.cluster?.kind === "pause" && record.target && { abortedInPause: record.target };
  return granted(withRequests(record, { abort: { at }, pause: undefined, ...lifted }), "abort requested");
}

/** The controller deletes the record once git has this last status. One with no generations is no longer in the fleet. */
export function forget(record: AnyRecord, at: Instant): RequestResult {
  const { lifecycle, requests, operation, leaks, status } = record;
  if (lifecycle !== "Orphaned" || !status || record.generations.length === 0)
    return refused("is not an orphan. Only a pool that has left git, and is kept, can be forgotten");
  if (requests.forget) return refused("is being forgotten already");
  if (operation) return refused(`has a task under way on ${operation.generation}. Ask again once it has ended`);
  if (leaks.length > 0) return refused('may have leaked machines. Look, and run "repool retry" first');
  const names = named(record.generations.map(({ name }) => name));
  const message = `repool has forgotten it. The machines, Nodes, state and snapshot of ${names} are left as they are.`;
  const forgotten = { ...withRequests(record, { forget: { at } }), status: { ...status, message, generations: [] } };
  return granted(forgotten, `forgotten, ${names} left running`);
}
