import { isDeepStrictEqual } from "node:util";
import type { Desired, DesiredPool, Resolution, ReviewHold } from "../../api/config/desired.ts";
import type { ResolvedRecord } from "../../api/decision.ts";
import type { StoredRecord } from "../../api/ports/cluster.ts";
import { type AnyRecord, emptyRecord } from "../../api/record/record.ts";
import { withoutRenamesOfHeld } from "../../config/kustomize/hold.ts";
import { holdForUnread } from "../../config/manifest/unread.ts";
import { resolveSpec } from "../../config/template/accept.ts";
import { reasonToKeep } from "../../config/template/authority.ts";
import { withClusterVersion } from "../../config/template/cluster-version.ts";
import { listedPool } from "../../config/template/listed.ts";

/** The pool keeps what it has accepted. One with nothing else to tell says why git is not followed. */
function underHold(
  { accepted, lifecycle, specProblem }: AnyRecord,
  { reason, message }: ReviewHold,
): Resolution | undefined {
  const isFree = lifecycle === "Listed" && (specProblem === null || specProblem.reason === reason);
  return accepted && isFree && reason === "NotApproved"
    ? { kind: "accepted", accepted, notice: { reason, message } }
    : undefined;
}

function resolutionOf(record: AnyRecord, desired: Desired): Resolution | undefined {
  if (desired.hold) return underHold(record, desired.hold);
  const { name, cluster, accepted } = record;
  const resolution = resolveSpec(name, cluster, desired, accepted);
  if (resolution.kind === "absent") return holdForUnread(record, desired) ?? resolution;
  if (resolution.kind !== "invalid" || resolution.notice.reason !== "GitUnavailable" || !accepted) return resolution;
  // A template repo that is away is no news for a pool whose manifest has not changed. The log tells of it.
  const pool = listedPool(desired, cluster, name);
  const asked = pool?.kind === "valid" && withClusterVersion(pool.spec, accepted.template.contract, desired, accepted);
  return asked && isDeepStrictEqual(asked.spec, accepted.spec) ? { kind: "accepted", accepted } : resolution;
}

/** Undefined unless the Cluster has a valid manifest that may be followed. */
export function suspendOf(cluster: string, desired: Desired | undefined): boolean | undefined {
  const manifest = desired?.hold ? undefined : desired?.clusters.find(({ name }) => name === cluster);
  return manifest?.kind === "valid" ? manifest.spec.suspend : undefined;
}

/** A caller that has the manifests of the record's name at hand gives them as `namesakes`, to spare a search. */
export function resolveRecord(
  record: AnyRecord,
  desired: Desired | undefined,
  namesakes?: DesiredPool[],
): ResolvedRecord {
  const resolution = desired && resolutionOf(record, { ...desired, pools: namesakes ?? desired.pools });
  const gone = resolution?.kind === "absent" ? record.accepted : null;
  return {
    record,
    resolution,
    keepBecause: gone && desired ? reasonToKeep(record.cluster, gone.source, desired) : undefined,
    clusterSuspended: suspendOf(record.cluster, desired),
  };
}

/** For the pools that only git knows. */
export function blankRecords(
  cluster: string,
  known: ReadonlySet<string>,
  desired: Desired | undefined,
  stored: readonly StoredRecord[] = [],
): AnyRecord[] {
  if (desired?.hold) return [];
  const fresh = desired?.pools.filter((pool) => pool.cluster === cluster && !known.has(pool.name)) ?? [];
  return withoutRenamesOfHeld(fresh, stored).map(({ name }) => emptyRecord(cluster, name));
}
