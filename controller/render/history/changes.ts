import type { Accepted, ReviewedUpdate } from "../../api/config/desired.ts";
import type { Hash } from "../../api/config/template.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import type { AcceptedChange, CommitReview } from "../../api/status.ts";
import { oneLine, shortened } from "../../base/text.ts";
import { formatInstant } from "../../base/time.ts";
import { changedFields } from "../plan/fields.ts";
import type { Occasion } from "../status/status.ts";

// What a status says of the last change that the pool accepted, so that `repool history` can tell who approved it.

const MOST_FIELDS = 20;
const MOST_REVIEWS = 10;
const MOST_APPROVERS = 10;
const NAME_CHARS = 100;

/** Enough of it to tell one pool's builds apart. */
export function shortFingerprint(fingerprint: Hash): string {
  return fingerprint.slice(0, 14);
}

/** The reviewed updates of the branch that changed this pool since it last accepted a change, or since it was added. */
function reviewsOf(pool: string, before: Accepted | null, updates: readonly ReviewedUpdate[]): CommitReview[] {
  const first = before
    ? updates.findLastIndex(({ review }) => review.commit === before.source.commit) + 1
    : updates.findLastIndex(({ pools }) => pools.get(pool) === "added");
  return updates.slice(Math.max(first, 0)).flatMap(({ review, pools }) => (pools.has(pool) ? review : []));
}

/** It names fields and gives no values, since the status branch may have other readers than the config repo. */
export function acceptedChange(
  { cluster, name, accepted }: AnyRecord,
  before: Accepted | null,
  { reviews: updates = [], now, redact }: Pick<Occasion, "reviews" | "now" | "redact">,
): AcceptedChange | undefined {
  if (!accepted || accepted === before) return undefined;
  const changed = before ? changedFields(before.spec, accepted.spec) : [];
  // A move fills in both parts of `movedFrom`, so those that differ need not be those that were edited.
  const fields = [...new Set(changed.map(({ field }) => field.replace(/^movedFrom\..*/, "movedFrom")))];
  if (before && before.template.content !== accepted.template.content) fields.unshift("the template's files");
  if (before && fields.length === 0) return undefined;

  const shown = (text: string): string => shortened(oneLine(redact(text)), NAME_CHARS);
  const shownReview = ({ commit, request, approvers, signer }: CommitReview): CommitReview => ({
    commit,
    ...(request && { request: shown(request) }),
    ...(approvers && { approvers: approvers.slice(0, MOST_APPROVERS).map(shown) }),
    ...(signer && { signer: shown(signer) }),
  });
  const reviews = reviewsOf(`${cluster}/${name}`, before, updates).slice(-MOST_REVIEWS).map(shownReview);
  const gates = (["beforeDrain", "beforeDestroy"] as const).flatMap((gate) => {
    const { approved } = accepted.spec.rollout.gates[gate] ?? {};
    const isNew = approved && approved !== before?.spec.rollout.gates[gate]?.approved;
    return isNew ? { gate, generation: shown(approved) } : [];
  });
  const [fingerprint] = accepted.fingerprints;
  const more = fields.length - MOST_FIELDS;
  return {
    time: formatInstant(now),
    commit: accepted.source.commit,
    fields: [...fields.slice(0, MOST_FIELDS).map(shown), ...(more > 0 ? [`${more} more`] : [])],
    ...(!before?.fingerprints.includes(fingerprint) && { fingerprint: shortFingerprint(fingerprint) }),
    ...(gates.length > 0 && { gates }),
    ...(reviews.length > 0 && { reviews }),
  };
}
