import posix from "node:path/posix";
import { structuredPatch } from "diff";
import type { FileContent } from "../../api/config/files.ts";
import type { Module } from "../../api/config/template.ts";
import type { FileChange, FileDiff, TemplateDiff } from "../../api/plan.ts";
import { groupBy, obtain } from "../../base/collections.ts";
import { sha256 } from "../../base/hash.ts";
import { counted } from "../../base/words.ts";

export type FilePair = FileChange & { before: FileContent | undefined; after: FileContent | undefined };

type Patch = Pick<FileDiff, "patch" | "note">;

/** Anyone can open a request, and a diff can take time by its lines times its edits, in which no Lease is renewed. */
const MAX_EDITS = 1000;
const PLAN_LINES = 50_000;
const MAX_FILE_BYTES = 256 * 1024;
/** With its fence and heading, a file's diff still fits in a comment beside the rest of the plan. */
const FILE_CHARS = 12_000;
const PLAN_CHARS = 300_000;

/** Paths count from the module, as they do in its hash. */
export function changedFiles(old: Module, fresh: Module): FilePair[] {
  const byPath = ({ root, files }: Module): Map<string, FileContent> =>
    new Map(files.map((file) => [posix.relative(`/${root}`, `/${file.path}`), file]));
  const [was, is] = [byPath(old), byPath(fresh)];
  return [...new Set([...was.keys(), ...is.keys()])].sort().flatMap((path): FilePair[] => {
    const [before, after] = [was.get(path), is.get(path)];
    if (!before || !after) return [{ path, change: before ? "removed" : "added", before, after }];
    const isSame = before.executable === after.executable && Buffer.compare(before.content, after.content) === 0;
    return isSame ? [] : [{ path, change: "changed", before, after }];
  });
}

/** Undefined if it is binary. */
function decoded(bytes: Uint8Array): string | undefined {
  try {
    return bytes.includes(0) ? undefined : new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** It is cut between lines, since half a secret would not be recognised and masked. */
function patchOf(old: string, fresh: string): Patch {
  const found = structuredPatch("", "", old, fresh, "", "", { context: 3, maxEditLength: MAX_EDITS });
  if (!found) return { note: `over ${MAX_EDITS} lines differ` };
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  const lines = found.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
  let used = 0;
  const shown = lines.filter((line) => {
    used += line.length + 1;
    return used <= FILE_CHARS;
  });
  return {
    ...(shown.length > 0 && { patch: shown.join("\n") }),
    ...(shown.length < lines.length && { note: `${counted(lines.length - shown.length, "more line")} left out` }),
  };
}

/** Makes the diffs of one plan, which share a limit. A file that many templates include is compared once. */
export function createDiffer(): (pairs: readonly FilePair[]) => FileDiff[] {
  const known = new Map<string, Patch>();
  const left = { chars: PLAN_CHARS, lines: PLAN_LINES };

  function compare(before: Uint8Array, after: Uint8Array): Patch {
    const [old, fresh] = [decoded(before), decoded(after)];
    if (old === undefined || fresh === undefined) return { note: `binary, ${before.length} → ${after.length} bytes` };
    if (Math.max(before.length, after.length) > MAX_FILE_BYTES) return { note: `over ${MAX_FILE_BYTES / 1024} KiB` };
    const lines = old.split("\n").length + fresh.split("\n").length;
    if (left.chars <= 0 || lines > left.lines) return { note: "left out, since the plan's diffs are too long" };
    const result = patchOf(old, fresh);
    left.chars -= result.note ? FILE_CHARS : (result.patch?.length ?? 0);
    left.lines -= lines;
    return result;
  }

  return (pairs) =>
    pairs.map(({ path, change, before, after }) => {
      const [old, fresh] = [before?.content ?? new Uint8Array(), after?.content ?? new Uint8Array()];
      const { patch, note } = obtain(known, sha256(old) + sha256(fresh), () => compare(old, fresh));
      const isModeChanged = after && after.executable !== (before?.executable ?? false);
      const notes = [isModeChanged && (after.executable ? "now executable" : "no longer executable"), note];
      const said = notes.filter(Boolean).join("; ");
      return { path, change, ...(patch && { patch }), ...(said && { note: said }) };
    });
}

/** From each pool's diff to each diff's pools. */
export function sharedDiffs(byPool: ReadonlyMap<string, readonly FileDiff[]>): TemplateDiff[] {
  const files = new Map<string, { file: FileDiff; of: string[] }>();
  // Pools that make the same move have the very same list.
  for (const [diff, pools] of groupBy(byPool, ([, diff]) => diff)) {
    for (const file of diff) {
      const shared = obtain(files, JSON.stringify(file), () => ({ file, of: [] as string[] }));
      shared.of = shared.of.concat(pools.map(([pool]) => pool));
    }
  }
  return [...groupBy(files.values(), ({ of }) => of.sort().join(" "))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([pools, group]) => ({ of: pools.split(" "), files: group.map(({ file }) => file) }));
}
