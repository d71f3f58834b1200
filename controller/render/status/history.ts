import { generationNamed } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import type { Asker, PoolStatus, RolloutStatus } from "../../api/status.ts";
import type { Instant } from "../../base/time.ts";
import { acceptedChange, shortFingerprint } from "../history/changes.ts";
import { withCleanPauses, withClusterRequestsTold, withRequestTold } from "../history/requests.ts";
import { ENDINGS } from "./phase.ts";
import { type Occasion, report } from "./status.ts";

/** Waves go through the same phases again and again. Past this many, each step replaces the one before. */
export const MOST_STEPS = 10;

/** The latest rollout, once it has taken in a new status. It begins when a new generation is being provisioned. */
export function rolloutAfter(latest: RolloutStatus | undefined, status: PoolStatus): RolloutStatus | undefined {
  const { phase, reason, since, generations } = status;
  const target = generations.find(({ role }) => role === "goal")?.name;
  if (reason === "Building" && target && target !== latest?.generation)
    return { generation: target, steps: [{ phase, since }] };
  const last = latest?.steps.at(-1);
  if (!latest || !last || last.phase === phase || ENDINGS.includes(last.phase)) return latest;
  return { ...latest, steps: [...latest.steps.slice(0, MOST_STEPS - 1), { phase, since }] };
}

/** As `report` made it. */
function withoutHistory({ rollout, lastChange, generations, ...rest }: PoolStatus): PoolStatus {
  return { ...rest, generations: generations.map(({ fingerprint, ...generation }) => generation) };
}

function withHistory(status: PoolStatus, before: PoolStatus | null, record: AnyRecord): PoolStatus {
  const rollout = rolloutAfter(before?.rollout, status);
  const lastChange = record.unreportedChange ?? before?.lastChange;
  const generations = status.generations.map((each) => {
    const { fingerprint } = generationNamed(record, each.name) ?? {};
    return { ...each, ...(fingerprint && { fingerprint: shortFingerprint(fingerprint) }) };
  });
  return { ...status, generations, ...(rollout && { rollout }), ...(lastChange && { lastChange }) };
}

/**
 * `report`, with the latest rollout and change carried from status to status. Those ride on their commits, and cause
 * none.
 */
export function reportWithHistory(decided: AnyRecord, occasion: Occasion): AnyRecord {
  const { stored, clusterRequests = [], redact } = occasion;
  if (decided.requests.forget && decided.lifecycle === "Orphaned")
    return { ...decided, conditions: [], kstatus: "Ready" };

  const told = withClusterRequestsTold(withCleanPauses(decided, redact), stored, clusterRequests);
  // What a moved pool brings along was accepted under its old name.
  const change = told.move?.stage === "Arrived" ? undefined : acceptedChange(told, stored.accepted, occasion);
  const before = told.status;
  const bare = before && withoutHistory(before);
  const record = report({ ...told, status: bare, ...(change && { unreportedChange: change }) }, occasion);
  const event = record.outbox.at(-1);
  if (record.status === bare || !event) return { ...record, status: before };
  const status = withHistory(event.status, before, record);
  const { unreportedChange: _, ...reported } = record;
  return { ...reported, status, outbox: record.outbox.with(-1, { ...event, status }) };
}

/** The record to store after a person's request: with a status commit that tells of it, and work for the controller. */
export function withRequest(record: AnyRecord, summary: string, now: Instant, asker: Asker = {}): AnyRecord {
  return { ...withRequestTold(record, summary, now, asker), kstatus: "Reconciling", revision: record.revision + 1 };
}
