import { isDeepStrictEqual } from "node:util";
import type { ReviewedUpdate } from "../../api/config/desired.ts";
import type { CommitId, TemplatePin } from "../../api/config/template.ts";
import { type Condition, mainWait, type Wait } from "../../api/record/conditions.ts";
import type { AnyGeneration } from "../../api/record/generation.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import type {
  Asker,
  ClusterRequest,
  GenerationStatus,
  PoolStatus,
  StatusChange,
  TemplateStatus,
} from "../../api/status.ts";
import { groupBy } from "../../base/collections.ts";
import { printable, shortened } from "../../base/text.ts";
import { formatDuration, formatInstant, type Instant } from "../../base/time.ts";
import { counted } from "../../base/words.ts";
import { otherNamesOf } from "./move.ts";
import { ENDINGS, type Headline, headlineOf } from "./phase.ts";

const MESSAGE_CHARS = 8000;
/** The outbox shares a Secret's 1 MiB with the rest of the record. */
const OUTBOX_BYTES = 256 * 1024;

export type Occasion = {
  /** The record before this reconcile. */
  stored: AnyRecord;
  /** The tip of the config branch, if it is known. */
  commit: CommitId | undefined;
  reviews?: readonly ReviewedUpdate[];
  clusterRequests?: readonly ClusterRequest[];
  now: Instant;
  redact(text: string): string;
};

function templateStatus({ repository, path, ref, commit }: TemplatePin): TemplateStatus {
  return { ...(repository !== undefined && { repository }), path, ref, ...(commit !== undefined && { commit }) };
}

function generationStatus(record: AnyRecord, generation: AnyGeneration): GenerationStatus {
  const { name, spec, engineVersion, template } = generation;
  return {
    name,
    role: name === record.target ? "goal" : "outgoing",
    size: spec.autoscaling
      ? `${spec.autoscaling.min}-${spec.autoscaling.max}`
      : "size" in generation
        ? generation.size
        : 0,
    engine: { name: spec.engine.name, ...(engineVersion !== null && { version: engineVersion }) },
    template: templateStatus(template),
  };
}

/** The commit that last changed what git says of the pool, so that other pools' changes leave its status alone. */
function configCommitOf(record: AnyRecord, { stored, commit }: Occasion): CommitId {
  const said = ({ accepted, specProblem, lifecycle }: AnyRecord): unknown =>
    lifecycle === "Listed"
      ? [accepted?.source.commit, accepted?.template.commit, specProblem?.reason === "NotApproved" ? null : specProblem]
      : "absent";
  const before = stored.unreportedCommit ?? stored.status?.configCommit;
  return (isDeepStrictEqual(said(record), said(stored)) ? (before ?? commit) : (commit ?? before)) ?? "";
}

/** Adds a status commit to the outbox. If git is away for so long that it overflows, the oldest are dropped. */
export function withStatusChange(
  record: AnyRecord,
  status: PoolStatus,
  summary: string,
  at: Instant,
  asker?: Asker,
): AnyRecord {
  const sequence = (record.status?.sequence ?? 0) + 1;
  const change: StatusChange = { at, summary, status: { ...status, sequence }, ...(asker && { asker }) };
  let bytes = 0;
  const fits = (each: StatusChange): boolean => {
    bytes += Buffer.byteLength(JSON.stringify(each));
    return each === change || bytes <= OUTBOX_BYTES;
  };
  return { ...record, status: change.status, outbox: [...record.outbox, change].reverse().filter(fits).reverse() };
}

function closingWords({ stats }: AnyRecord, { phase }: Headline, now: Instant): string {
  if (stats.since === null || (phase !== "Ready" && phase !== "Deleted")) return "";
  return `${stats.pods > 0 ? `, ${counted(stats.pods, "pod")} moved` : ""} in ${formatDuration(now - stats.since)}`;
}

/** One of each kind is enough to store, and a transient one is not worth a write. */
function storable(conditions: readonly Condition[], shown: (text: string) => string): Condition[] {
  const kindOf = (each: Condition): string =>
    each.type === "Info" ? each.message : `${each.type} ${each.reason} ${each.needs}`;
  const lasting = groupBy(conditions, (each) => (each.type === "Transient" ? undefined : kindOf(each)));
  return [...lasting.values()].flatMap(([first]) => (first ? { ...first, message: shown(first.message) } : []));
}

/** What the status adds to its headline. Rolling may be the only cure for a louder trouble, so data that prevents it is told. */
function notesOf({ conditions }: AnyRecord): string[] {
  const isHiddenData = (each: Wait): boolean =>
    each.type === "Queued" && each.reason === "LocalData" && each !== mainWait(conditions);
  return conditions.filter((each) => each.type === "Info" || isHiddenData(each)).map(({ message }) => message);
}

/** The decided record with its status brought up to date, and a status commit if that changed it. */
export function report(decided: AnyRecord, occasion: Occasion): AnyRecord {
  const { now, redact } = occasion;
  const shown = (text: string): string => shortened(printable(redact(text)), MESSAGE_CHARS);
  const headline = headlineOf(decided);
  const { status: before, stats } = decided;
  const conditions = storable(decided.conditions, shown);
  const configCommit = configCommitOf(decided, occasion);
  if (!headline) {
    const isNews = before !== null && configCommit !== before.configCommit;
    return { ...decided, conditions, kstatus: "Reconciling", ...(isNews && { unreportedCommit: configCommit }) };
  }

  const { phase, reason, kstatus } = headline;
  const over = ENDINGS.includes(phase) || kstatus === "Ready";
  const { unreportedCommit: _, ...reported } = decided;
  const record: AnyRecord = {
    ...reported,
    conditions,
    kstatus,
    stats: over
      ? { since: null, pods: 0 }
      : { ...stats, since: stats.since ?? (kstatus === "Reconciling" ? now : null) },
  };
  const status: PoolStatus = {
    cluster: record.cluster,
    pool: record.name,
    phase,
    reason,
    message: shown([headline.message, ...notesOf(decided)].join("\n")),
    since: before?.phase === phase && before.reason === reason ? before.since : formatInstant(now),
    sequence: before?.sequence ?? 0,
    configCommit,
    template: record.accepted && templateStatus(record.accepted.template),
    generations: record.generations.map((generation) => generationStatus(record, generation)),
    ...otherNamesOf(record),
  };
  if (isDeepStrictEqual(status, before)) return record;
  return withStatusChange(record, status, redact(headline.summary) + closingWords(decided, headline, now), now);
}
