import type { Accepted, Desired, Resolution } from "../../api/config/desired.ts";
import type { Unread } from "../../api/config/unread.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { digestOf } from "../../base/hash.ts";
import { isSameJson } from "../../base/json.ts";
import { listSome } from "../../base/suggest.ts";
import { escapeInvisible } from "./problem.ts";

// What cannot be read stops nothing, but a manifest that became unreadable must not pass for a removed pool. So a pool
// remembers what was unread when its manifest was last seen. If it goes missing, anything else may be hiding it.

/** `version` tells its content apart, where that is known without reading much. */
export type Skipped = Pick<Unread, "path" | "why"> & { version?: string };

/** Past this many, all share one mark, so that a record stays small. Any change among them then counts. */
const MOST_MARKS = 100;
const MARK_LENGTH = 12;

export function listUnread(skipped: readonly Skipped[], nameOf: (path: string) => string): Unread[] {
  const sorted = [...new Map(skipped.map((each) => [each.path, each])).values()].sort((a, b) =>
    a.path < b.path ? -1 : 1,
  );
  const shared = sorted.length > MOST_MARKS ? marksOf(sorted) : undefined;
  return sorted.map((each) => ({ path: nameOf(each.path), why: each.why, marks: shared ?? marksOf([each]) }));
}

function marksOf(group: readonly Skipped[]): Unread["marks"] {
  return {
    path: digestOf(group.map(({ path }) => path)).slice(0, MARK_LENGTH),
    content: digestOf(group.map(({ path, version }) => [path, version])).slice(0, MARK_LENGTH),
  };
}

/**
 * A manifest may also move into a submodule that was there before. Only a pool whose removal would destroy it
 * remembers contents, so that updating a submodule does not rewrite every record.
 */
function markFor({ spec }: Accepted, { marks }: Unread): string {
  return spec.deletionPolicy === "Delete" ? marks.content : marks.path;
}

/** For a pool whose manifest was just seen. It is the very same object if there is nothing new to remember. */
export function rememberingUnread(accepted: Accepted, { unread = [] }: Desired): Accepted {
  const { unread: before = [], ...rest } = accepted;
  const marks = [...new Set(unread.map((each) => markFor(accepted, each)))];
  if (isSameJson(before, marks)) return accepted;
  return marks.length > 0 ? { ...rest, unread: marks } : rest;
}

/** For a pool whose manifest is missing. Undefined if nothing that is unread could be hiding it. */
export function holdForUnread(
  { accepted, lifecycle }: AnyRecord,
  { unread = [] }: Desired,
): (Resolution & { kind: "invalid" }) | undefined {
  // An orphan that is retained has nothing left to hold.
  if (!accepted || (lifecycle !== "Listed" && accepted.spec.deletionPolicy !== "Delete")) return undefined;
  const known = new Set(accepted.unread);
  const hasItsFile = ({ path }: Unread): boolean => accepted.file === path || accepted.file.startsWith(`${path}/`);
  // One that has been seen to leave git is not brought back by what is added later.
  const isNew = (each: Unread): boolean => lifecycle === "Listed" && !known.has(markFor(accepted, each));
  const suspects = [...unread.filter(hasItsFile), ...unread.filter((each) => !hasItsFile(each) && isNew(each))];
  if (suspects.length === 0) return undefined;
  const message = [
    `this pool's manifest is no longer found in ${escapeInvisible(accepted.file)}, but these may be hiding it:`,
    listSome(suspects.map(formatUnread), "\n"),
    "Put the manifest back. If the pool is to go, then remove the manifest in a commit of its own",
  ].join("\n");
  return { kind: "invalid", notice: { reason: "ManifestInvalid", message } };
}

/** What is unread in the first view of git, and is gone or different in the second. */
export function unreadOnlyIn({ unread = [] }: Desired, other: Desired): Unread[] {
  const same = new Set(other.unread?.map(({ marks }) => marks.content));
  return unread.filter(({ marks }) => !same.has(marks.content));
}

export function formatUnread({ path, why }: Unread): string {
  return escapeInvisible(`${path} is not read, because ${why}`);
}
