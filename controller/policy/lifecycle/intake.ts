import { isDeepStrictEqual } from "node:util";
import type { Accepted, AcceptedSpec, Resolution } from "../../api/config/desired.ts";
import type { ReconcileInput } from "../../api/decision.ts";
import { withConditions } from "../../api/record/generation.ts";
import {
  generationNamed,
  isSuspended,
  needsSlot,
  rejectionOf,
  replaceGeneration,
  targetOf,
} from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import type { Unit } from "../../api/record/unit.ts";
import { withClusterRequests } from "../../api/requests.ts";
import type { Reason } from "../../api/status.ts";
import type { Instant } from "../../base/time.ts";
import { withReadinessCancelled } from "../promotion/history.ts";
import { withOperationEnded } from "./operation-result.ts";
import { withStrays } from "./recovery.ts";

// What a record takes in before any rule sees it: the result of an operation, and what git now asks.

/** These blame the new machines themselves. Other failures, such as a quota's, may be fixed by another size. */
const BAD_CHANGE: readonly Reason[] = ["WorkloadUnhealthy", "GateFailed"];

/** Lets it try again, with its time limits started afresh. */
export function withFailuresReset<R extends AnyRecord>(record: R, now: Instant): R {
  const retries = (record.rollout?.retries ?? 0) + Number(rejectionOf(record) !== null);
  const rollout = record.rollout && { ...record.rollout, retries };
  const shared = { ...record, rejection: null, recoveries: undefined, rollout };
  if (record.kind === "SharedStack") {
    const generations = record.generations.map((each) => ({ ...each, lastFailure: null }));
    return { ...shared, generations, destructiveChanges: null };
  }
  const restarted = (unit: Unit): Unit =>
    record.rejection && unit.phase === "Provisioned" ? { ...unit, since: now, outages: undefined } : unit;
  const generations = record.generations.map((each) => ({
    ...(each.interruptedApplyId === null ? withConditions(each, { ScaleUpBlocked: undefined }) : each),
    lastFailure: null,
    newMachines: undefined,
    earlyProblems: undefined,
    units: each.units.map(restarted),
  }));
  return { ...shared, generations, rejectedChange: null };
}

/** A person who asks for another try has also seen what may have leaked. */
export function retried<R extends AnyRecord>(record: R, now: Instant): R {
  return { ...withFailuresReset(record, now), leaks: [], strays: undefined };
}

/** Whether the new manifest still asks for the very change that was given up, and fixes nothing of it. */
function keepsRejection(reason: Reason, before: Accepted, after: Accepted): boolean {
  const same = (part: (spec: AcceptedSpec) => unknown): boolean =>
    isDeepStrictEqual(part(before.spec), part(after.spec));
  if (!after.fingerprints.includes(before.fingerprints[0]) || !same(({ uses }) => uses)) return false;
  if (reason === "Aborted") return true;
  return BAD_CHANGE.includes(reason) && same((spec) => ({ ...spec, count: null, autoscaling: null }));
}

function withNewAttempt(record: AnyRecord, accepted: Accepted, now: Instant): AnyRecord {
  const rejection = rejectionOf(record);
  const isKept = rejection && record.accepted && keepsRejection(rejection.reason, record.accepted, accepted);
  if (!isKept || record.kind !== "NodePool") return withFailuresReset(record, now);
  const target = targetOf(record);
  if (target?.served && target.name !== rejection.generation)
    return { ...withFailuresReset(record, now), rejectedChange: rejection };
  // With nothing to go back to, there is nothing to scale either.
  return rejection.reason === "Aborted" ? record : withFailuresReset(record, now);
}

function withResolution(stored: AnyRecord, resolution: Resolution | undefined, now: Instant): AnyRecord {
  switch (resolution?.kind) {
    case undefined:
      return stored;
    case "accepted": {
      const { accepted, notice } = resolution;
      const record = accepted.attempt === stored.accepted?.attempt ? stored : withNewAttempt(stored, accepted, now);
      const slot = record.kind === "NodePool" && record.lifecycle === "Orphaned" && { lostSlot: needsSlot(record) };
      const specProblem = notice ? { ...notice, refused: false } : null;
      // A manifest that is back in time cancels `repool forget`.
      const requests = record.requests.forget ? { ...record.requests, forget: undefined } : record.requests;
      return { ...record, ...slot, accepted, specProblem, requests, lifecycle: "Listed", movedTo: undefined };
    }
    case "invalid":
      // An orphan stays one: a broken file is no sign that its manifest is back.
      return { ...stored, specProblem: { ...resolution.notice, refused: true } };
    case "absent":
      return { ...stored, specProblem: null, lifecycle: stored.lifecycle === "Listed" ? "Orphaned" : stored.lifecycle };
  }
}

function withDrift<R extends AnyRecord>(record: R, drift: ReconcileInput["drift"]): R {
  const checked = generationNamed(record, drift?.generation);
  if (!checked || !drift) return record;
  const generations = replaceGeneration(record, withConditions(checked, { Drifted: drift.finding }));
  return withStrays({ ...record, generations }, drift.strays);
}

function withCluster(record: AnyRecord, { clusterSuspended, clusterRequests = [] }: ReconcileInput): AnyRecord {
  const asked = withClusterRequests(record, clusterRequests);
  if (clusterSuspended === undefined || clusterSuspended === (record.clusterSuspended ?? false)) return asked;
  return { ...asked, clusterSuspended: clusterSuspended || undefined };
}

export function takeIn(input: ReconcileInput, now: Instant): AnyRecord {
  const { record: stored, resolution, operation, drift } = input;
  const ended = operation === "running" ? stored : withOperationEnded(stored, operation, now);
  const record = withCluster(withDrift(withResolution(ended, resolution, now), drift), input);
  if (!isSuspended(record) && record.lifecycle !== "Orphaned") return { ...record, resumedAt: record.resumedAt ?? now };
  if (record.kind === "SharedStack") return { ...record, resumedAt: null };
  // Nobody checks the health of a pool that is stopped, and a bad change may be why it was. So it promotes no other.
  return { ...record, resumedAt: null, promotion: withReadinessCancelled(record.promotion, targetOf(record)) };
}
