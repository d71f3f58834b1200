import { Failure } from "../base/failure.ts";
import { NAMESPACE } from "./names.ts";
import type { AnyRecord } from "./record/record.ts";
import type { ClusterRequest } from "./status.ts";

// `repool pause CLUSTER` and `repool resume CLUSTER` each add to one list in the cluster, and every record takes in the
// latest entry. So the pause is in the records' copies and in their backup, and outlasts the loss of the list.

export const MOST_REASON_CHARS = 500;

/** Oldest first. It is `damaged` if it cannot be told whether the cluster is paused. */
export type ClusterRequestList = { requests: readonly ClusterRequest[]; damaged?: boolean };

export function damagedRequests(cluster: string): Failure {
  const remedy = `Run "repool pause ${cluster}" or "repool resume ${cluster}"`;
  const message = `the Secret ${NAMESPACE}/repool-cluster.${cluster} does not say whether the cluster is paused. ${remedy}`;
  return new Failure("StoreUnreadable", message);
}

/** The requests of two Clusters have no order, so one that a pool brings along from another does not count. */
function latestIn({ cluster, requests }: AnyRecord): ClusterRequest | undefined {
  const { of, ...request } = requests.cluster ?? {};
  return of === cluster ? (request as ClusterRequest) : undefined;
}

/** The list, and after it any later request that only the records know of, as after a restore. */
export function knownRequests(
  list: readonly ClusterRequest[],
  records: readonly AnyRecord[],
): readonly ClusterRequest[] {
  let latest = list.at(-1);
  for (const record of records)
    if ((record.requests.cluster?.sequence ?? 0) > (latest?.sequence ?? 0)) latest = latestIn(record) ?? latest;
  return latest && latest !== list.at(-1) ? [...list, latest] : list;
}

/** Those that the record has yet to take in. A list that lags behind it, or was rewound, has none. */
export function unseenRequests(record: AnyRecord, list: readonly ClusterRequest[]): ClusterRequest[] {
  const seen = latestIn(record)?.sequence ?? 0;
  return list.filter(({ sequence }) => sequence > seen);
}

/** A pool that comes from a paused Cluster stays paused, now on its own. */
export function withClusterRequests(record: AnyRecord, list: readonly ClusterRequest[]): AnyRecord {
  const { cluster: known, abortedInPause: _, ...own } = record.requests;
  const latest = unseenRequests(record, list).at(-1);
  const foreign = known?.of === record.cluster ? undefined : known;
  if (!latest && !foreign) return record;
  const brought = foreign?.kind === "pause" && { pause: { at: foreign.at, by: foreign.by, reason: foreign.reason } };
  return { ...record, requests: { ...brought, ...own, ...(latest && { cluster: { ...latest, of: record.cluster } }) } };
}
