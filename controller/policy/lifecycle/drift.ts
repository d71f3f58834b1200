import type { ClusterSpec } from "../../api/config/spec.generated.ts";
import type { PlannedChange } from "../../api/ports/engine.ts";
import { type AnyGeneration, unitsOf } from "../../api/record/generation.ts";
import { isSuspended, targetOf } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import type { ReasonAndMessage } from "../../api/status.ts";
import { sha256 } from "../../base/hash.ts";
import { nextStart } from "../../base/schedule.ts";
import type { Instant } from "../../base/time.ts";
import { describeChanges } from "../safety/plan-check.ts";

const SPREAD_MS = 3_600_000;

/** When the first check after that time is due, for any pool. Each keeps its own place in the spread. */
export function driftTimes({ schedule, timeZone }: ClusterSpec["drift"], after: Instant): (pool: string) => Instant {
  const next = (at: Instant): Instant => nextStart({ cron: schedule, timeZone }, at) ?? Number.POSITIVE_INFINITY;
  const coming = next(after);
  const spreadMs = Math.min(SPREAD_MS, next(coming) - coming);
  const latest = next(after - spreadMs);
  return (pool: string): Instant => {
    const offset = Math.floor((spreadMs * Number.parseInt(sha256(pool).slice(0, 8), 16)) / 2 ** 32);
    return (latest + offset > after ? latest : coming) + offset;
  };
}

/** The generation that a drift check would say something about: one that is alone, and at rest. */
export function generationToCheck(record: AnyRecord): AnyGeneration | undefined {
  const target = targetOf(record);
  if (
    !target ||
    record.operation ||
    record.move ||
    record.rollout ||
    record.lifecycle !== "Listed" ||
    isSuspended(record)
  )
    return undefined;
  const isPartial = record.kind === "SharedStack" && targetOf(record)?.conditions.PartiallyApplied;
  const isAtRest =
    target.phase === "Provisioned" && !isPartial && unitsOf(target).every(({ phase }) => phase === "Running");
  return isAtRest ? target : undefined;
}

export function driftIn(changes: readonly PlannedChange[], { spec }: AnyGeneration): ReasonAndMessage | undefined {
  const isSize = ({ path, after }: PlannedChange["attributes"][number]): boolean =>
    after !== undefined && !/m(in|ax)/i.test(path);
  const isAutoscaling = ({ action, attributes }: PlannedChange): boolean =>
    spec.autoscaling !== undefined && action === "update" && attributes.length === 1 && attributes.every(isSize);
  const drift = changes.filter((change) => !isAutoscaling(change));
  if (drift.length === 0) return undefined;
  const remedy = "repool never applies that: undo the change, or set restartedAt";
  return {
    reason: "Drifted",
    message: `Something has changed outside git, and a plan would ${describeChanges(drift, 20)}. ${remedy}.`,
  };
}
