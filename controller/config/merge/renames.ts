import posix from "node:path/posix";
import type { Tree, TreeEntry } from "../../api/config/files.ts";
import { groupBy } from "../../base/collections.ts";
import { identityOf } from "../template/merge.ts";

// Git stores no renames. A merge pairs deleted files with added ones by their content, and this pairs them by the same
// rules and in the same order. Manifests are much alike, so a rule of our own would often choose another file.

/** From the old path to the new one. */
export type Renames = Map<string, string>;

/** How many bytes a file has in each distinct line, or piece of a long one. */
type Profile = { size: number; pieces: Map<string, number> };
type Unpaired = { deleted: Map<string, TreeEntry>; added: Map<string, TreeEntry> };

const LEAST_SIMILARITY = { sameName: 0.75, any: 0.5 };
/** Each file that is compared must be read. Past this, only files that kept their content or their name are paired. */
const MAX_COMPARED = 1000;
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

function onlyIn(tree: Tree, other: Tree): Map<string, TreeEntry> {
  const entries = [...tree].filter(([path, { kind }]) => kind !== "submodule" && !other.has(path));
  return new Map(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Undefined for an empty file, which git pairs with none. */
async function contentOf(entry: TreeEntry): Promise<string | undefined> {
  const identity = await identityOf(entry.kind === "file" ? { ...entry, executable: false } : entry);
  return identity?.endsWith(EMPTY_BLOB) ? undefined : identity;
}

async function profileOf(entry: TreeEntry | undefined): Promise<Profile | undefined> {
  if (entry?.kind !== "file" || (await entry.isLarge?.())) return undefined;
  const bytes = Buffer.from(await entry.read());
  const isText = !bytes.subarray(0, 8000).includes(0);
  const text = isText ? bytes.toString("latin1").replaceAll("\r\n", "\n") : bytes.toString("latin1");
  const pieces = new Map<string, number>();
  for (const [piece] of text.matchAll(/[^\n]{0,63}\n|[^\n]{1,64}/g))
    pieces.set(piece, (pieces.get(piece) ?? 0) + piece.length);
  return { size: bytes.length, pieces };
}

/** The share of the larger file that both have, or 0 if their sizes alone rule out a rename. */
function similarity(one: Profile | undefined, other: Profile | undefined): number {
  if (!one?.size || !other?.size) return 0;
  const larger = Math.max(one.size, other.size);
  if (Math.min(one.size, other.size) < larger * LEAST_SIMILARITY.any) return 0;
  let shared = 0;
  for (const [piece, bytes] of one.pieces) shared += Math.min(bytes, other.pieces.get(piece) ?? 0);
  return shared / larger;
}

const hasSameName = (one: string, other: string): boolean => posix.basename(one) === posix.basename(other);

async function* identical({ deleted, added }: Unpaired): AsyncIterable<[string, string]> {
  const contents = new Map<string, string | undefined>();
  for (const [path, entry] of deleted) contents.set(path, await contentOf(entry));
  const byContent = groupBy(deleted.keys(), (path) => contents.get(path));
  for (const [to, entry] of added) {
    const copies = byContent.get((await contentOf(entry)) ?? "")?.filter((path) => deleted.has(path)) ?? [];
    const from = copies.find((path) => hasSameName(path, to)) ?? copies[0];
    if (from !== undefined) yield [from, to];
  }
}

/** Where most of the files of a directory that is gone have moved, unchanged. */
function newDirectory(directory: string, after: Tree, known: Renames): string | undefined {
  const moves = [...known].filter(([from]) => posix.dirname(from) === directory);
  if (moves.length === 0 || directory === ".") return undefined;
  for (const path of after.keys()) if (path.startsWith(`${directory}/`)) return undefined;
  return [...groupBy(moves, ([, to]) => posix.dirname(to))].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}

/** A file that only moved to another directory wins even over one that is more alike. */
async function* moved(
  left: Unpaired,
  wanted: readonly string[],
  after: Tree,
  known: Renames,
): AsyncIterable<[string, string]> {
  const [deleted, added] = [left.deleted, left.added].map((files) =>
    groupBy(files.keys(), (path) => posix.basename(path)),
  );
  for (const from of wanted) {
    const name = posix.basename(from);
    const [sources = [], targets = []] = [deleted?.get(name), added?.get(name)];
    const isUnique = sources.length === 1 && targets.length === 1;
    const directory = isUnique || targets.length === 0 ? undefined : newDirectory(posix.dirname(from), after, known);
    const to = isUnique ? targets[0] : directory && posix.join(directory, name);
    if (!to || !left.added.has(to)) continue;
    const score = similarity(await profileOf(left.deleted.get(from)), await profileOf(left.added.get(to)));
    if (score >= LEAST_SIMILARITY.sameName) yield [from, to];
  }
}

async function* alike({ deleted, added }: Unpaired, wanted: readonly string[]): AsyncIterable<[string, string]> {
  if (wanted.length === 0 || added.size === 0 || Math.max(wanted.length, added.size) > MAX_COMPARED) return;
  const sources = new Map<string, Profile | undefined>();
  for (const from of wanted) sources.set(from, await profileOf(deleted.get(from)));
  type Candidate = { from: string; to: string; score: number };
  const bestFirst = (a: Candidate, b: Candidate): number =>
    b.score - a.score || Number(hasSameName(b.from, b.to)) - Number(hasSameName(a.from, a.to));
  const candidates: Candidate[] = [];
  for (const [to, entry] of added) {
    const profile = await profileOf(entry);
    const scored = [...sources].map(([from, source]) => ({ from, to, score: similarity(source, profile) }));
    // Git keeps four for each added file.
    candidates.push(
      ...scored
        .filter(({ score }) => score >= LEAST_SIMILARITY.any)
        .sort(bestFirst)
        .slice(0, 4),
    );
  }
  for (const { from, to } of candidates.sort(bestFirst)) if (deleted.has(from) && added.has(to)) yield [from, to];
}

/** Where the `wanted` files of `before` are in `after`. As in git, no other file competes for one that has changed. */
export async function findRenames(before: Tree, after: Tree, wanted: readonly string[]): Promise<Renames> {
  const found: Renames = new Map();
  if (wanted.length === 0) return found;
  const left = { deleted: onlyIn(before, after), added: onlyIn(after, before) };
  const unpaired = (): string[] => wanted.filter((path) => left.deleted.has(path));
  async function take(pairs: AsyncIterable<[string, string]>): Promise<void> {
    for await (const [from, to] of pairs) {
      found.set(from, to);
      left.deleted.delete(from);
      left.added.delete(to);
    }
  }
  await take(identical(left));
  await take(moved(left, unpaired(), after, new Map(found)));
  await take(alike(left, unpaired()));
  const isWanted = new Set(wanted);
  return new Map([...found].filter(([from]) => isWanted.has(from)));
}
