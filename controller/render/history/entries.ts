import { isDeepStrictEqual } from "node:util";
import type { HistoryEntry, LogCommit } from "../../api/history.ts";
import type { AcceptedChange, Asker, CommitReview, GenerationStatus, PoolStatus } from "../../api/status.ts";
import { formatInstant, type Instant } from "../../base/time.ts";
import { ASKER_TRAILERS, ownerTrailer, RESTORE_SUBJECT } from "../status/commits.ts";
import { poolPath, readPoolFile } from "../status/files.ts";

// From the commits of the status branch to one pool's history. Anyone may have edited that branch, so each value is
// taken only if it has the type that repool writes.

type Owner = Pick<PoolStatus, "cluster" | "pool">;

const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
const items = <Item>(list: Item[] | undefined): Item[] => (Array.isArray(list) ? list.filter(Boolean) : []);
const texts = (list: string[] | undefined): string[] => items(list).flatMap((each) => text(each) ?? []);

/** The commits that write a pool's file have a line that matches one of these. Names need no escape. */
export function linesAbout(owner: Owner): string[] {
  return [`^${ownerTrailer(owner).join(": ")}$`, `^${RESTORE_SUBJECT} `];
}

/** Those up to a time. A request is dated by its author's clock, so one that seems earlier than its parent is not. */
export function commitsUntil(commits: readonly LogCommit[], at: Instant): LogCommit[] {
  const later = commits.findIndex((commit) => commit.at > at);
  return commits.slice(0, later < 0 ? undefined : later);
}

function askerIn(message: string): Asker | undefined {
  const trailers = message.slice(message.trimEnd().lastIndexOf("\n\n") + 1).split("\n");
  const trailer = (key: string): string | undefined =>
    trailers.find((line) => line.startsWith(`${key}: `))?.slice(key.length + 2);
  const [by, reason] = [trailer(ASKER_TRAILERS.by), trailer(ASKER_TRAILERS.reason)];
  return by || reason ? { by, reason } : undefined;
}

function reviewIn({ commit, request, approvers, signer }: CommitReview): CommitReview {
  return { commit: text(commit) ?? "", request: text(request), approvers: texts(approvers), signer: text(signer) };
}

function changeIn({ lastChange }: PoolStatus): AcceptedChange | undefined {
  if (typeof lastChange?.commit !== "string") return undefined;
  const { time, commit, fields, fingerprint, gates, reviews } = lastChange;
  return {
    time: text(time) ?? "",
    commit,
    fields: texts(fields),
    fingerprint: text(fingerprint),
    gates: items(gates).map(({ gate, generation }) => ({ gate: text(gate) ?? "", generation: text(generation) ?? "" })),
    reviews: items(reviews).map(reviewIn),
  };
}

function generationIn({ name, role, size, engine, template, fingerprint }: GenerationStatus): GenerationStatus {
  return {
    name,
    role: role === "goal" ? role : "outgoing",
    size,
    engine: { name: text(engine?.name) ?? "", version: text(engine?.version) },
    template: {
      repository: text(template?.repository),
      path: text(template?.path) ?? "",
      ref: text(template?.ref) ?? "",
      commit: text(template?.commit),
    },
    fingerprint: text(fingerprint),
  };
}

/** `files` are the pool's file in each commit. One that cannot be read leaves a gap. */
export function entriesFrom(
  owner: Owner,
  commits: readonly LogCommit[],
  files: readonly (string | undefined)[],
): HistoryEntry[] {
  const name = `${owner.cluster}/${owner.pool}`;
  const entries: HistoryEntry[] = [];
  let known: { change?: AcceptedChange; formerName?: string } = {};
  for (const [index, { id, at, message }] of commits.entries()) {
    const status = readPoolFile(poolPath(owner), files[index] ?? "");
    if (typeof status?.sequence !== "number") continue;
    const { phase, reason, sequence } = status;
    const [subject = ""] = message.split("\n", 1);
    const [isRestore, before] = [subject.startsWith(RESTORE_SUBJECT), entries.at(-1)?.sequence ?? 0];
    if (isRestore && sequence === before) continue;
    const change = changeIn(status);
    const formerName = text(status.movedFrom);
    const afterGap = sequence > before + 1 || undefined;
    const movedFrom = formerName === known.formerName || afterGap ? undefined : formerName;
    entries.push({
      name,
      time: formatInstant(at),
      commit: id,
      summary: isRestore ? "its status was restored" : subject.slice(subject.indexOf(": ") + 2),
      phase,
      reason,
      sequence,
      configCommit: text(status.configCommit) ?? "",
      generations: status.generations.map(generationIn),
      request: askerIn(message),
      change: isDeepStrictEqual(change, known.change) ? undefined : change,
      movedFrom,
      afterGap,
    });
    known = { change, formerName };
  }
  return entries;
}
