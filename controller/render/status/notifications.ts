import { awaitedGate } from "../../api/record/conditions.ts";
import { generationsOf } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import type { Reason } from "../../api/status.ts";
import { oneLine, shortened } from "../../base/text.ts";

/** Time ends these, or another pool that speaks for itself; or a person asked for them, and knows. */
const NO_NEWS: readonly Reason[] = [
  "Aborted",
  "AwaitingControlPlane",
  "AwaitingPromotion",
  "AwaitingSlot",
  "AwaitingStack",
  "AwaitingWindow",
  "Paused",
  "StackInUse",
  "Suspended",
];
const MOST_POOLS = 10;
const MESSAGE_CHARS = 600;

/** Names what a person is needed for, if one is. */
export function needOf({ kstatus, status, conditions, leaks }: AnyRecord): string | undefined {
  if (kstatus !== "Stalled" || !status || (NO_NEWS.includes(status.reason) && leaks.length === 0)) return undefined;
  return `${status.reason} ${awaitedGate(conditions) ?? ""}`.trim();
}

/** Remembers the need that was `told`, until it is over. A failing task that is tried again has not ended it. */
export function withNotified(record: AnyRecord, told: string | undefined): AnyRecord {
  const notified = told ?? record.notified;
  if (notified === undefined) return record;
  const lasts =
    notified.split(" ")[0] === record.status?.reason ||
    (record.kstatus === "Reconciling" && generationsOf(record).some(({ lastFailure }) => lastFailure));
  return { ...record, notified: lasts ? notified : undefined };
}

/** Chat services make links even of bare host names. The brackets show, so that a copied command fails visibly. */
function inert(text: string): string {
  return text
    .replace(/@|:(?=\/\/)|[.。](?=\p{L})|(?<=www)\.|(?<=\b(?:mailto|tel)):/giu, "[$&]")
    .replace(/(?<=^|\s)[#~](?=\S)/g, "[$&]")
    .replaceAll("](", "] (")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

/** One message for all the pools, so that a commit that breaks a thousand floods no channel. */
export function notificationFor(records: readonly AnyRecord[]): string {
  const lines = records.slice(0, MOST_POOLS).map(({ cluster, name, status }) => {
    const message = shortened(oneLine(status?.message ?? ""), MESSAGE_CHARS);
    return `${cluster}/${name} needs a person: ${status?.phase} (${status?.reason}). ${message}`;
  });
  const rest = records.length - MOST_POOLS;
  return inert([...lines, ...(rest > 0 ? [`And ${rest} more: see "repool status".`] : [])].join("\n"));
}
