import type { AnyRecord } from "../../api/record/record.ts";
import { MOST_REASON_CHARS, unseenRequests } from "../../api/requests.ts";
import type { Asker, ClusterRequest } from "../../api/status.ts";
import { oneLine, shortened } from "../../base/text.ts";
import type { Instant } from "../../base/time.ts";
import { withStatusChange } from "../status/status.ts";

// How the requests of whoever is on call come into the status history.

/** Each part is one line of bounded text with no secret in it, or is left out. */
export function cleanAsker({ by, reason }: Asker, redact: (text: string) => string): Asker {
  // Masked before it is cut, since half a secret would not be found.
  const clean = (text = ""): string => shortened(oneLine(redact(text)), MOST_REASON_CHARS);
  const [name, why] = [clean(by), clean(reason)];
  return { ...(name && { by: name }), ...(why && { reason: why }) };
}

/** A pause is quoted for as long as it lasts, perhaps by a later controller that has yet to meet the secret in it. */
export function withCleanPauses(record: AnyRecord, redact: (text: string) => string): AnyRecord {
  const { pause, cluster } = record.requests;
  if (!pause?.reason && !cluster?.reason) return record;
  const requests = {
    ...record.requests,
    ...(pause && { pause: { ...pause, ...cleanAsker(pause, redact) } }),
    ...(cluster && { cluster: { ...cluster, ...cleanAsker(cluster, redact) } }),
  };
  return { ...record, requests };
}

/** With a status commit that tells of a request. */
export function withRequestTold(record: AnyRecord, summary: string, at: Instant, { by, reason }: Asker): AnyRecord {
  const asker = by || reason ? { ...(by && { by }), ...(reason && { reason }) } : undefined;
  return record.status ? withStatusChange(record, record.status, summary, at, asker) : record;
}

/** With a status commit for each of the Cluster's requests that `stored` had not seen, even one that was undone. */
export function withClusterRequestsTold(
  record: AnyRecord,
  stored: AnyRecord,
  list: readonly ClusterRequest[],
): AnyRecord {
  const taken = record.requests.cluster?.sequence ?? 0;
  return unseenRequests(stored, list)
    .filter(({ sequence }) => sequence <= taken)
    .reduce((told, request) => withRequestTold(told, `cluster ${request.kind} requested`, request.at, request), record);
}
