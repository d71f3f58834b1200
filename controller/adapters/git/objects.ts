import { createHash } from "node:crypto";
import disk from "node:fs/promises";
import git, { type FsClient, type TreeEntry as GitTreeEntry } from "isomorphic-git";
import type { CommitId } from "../../api/config/template.ts";
import type { Commit } from "../../api/ports/git.ts";
import { obtain } from "../../base/collections.ts";
import { Failure } from "../../base/failure.ts";
import { parseCommit } from "./commit.ts";

/** A bare repository on disk, as isomorphic-git's functions take it. */
export type Objects = { fs: FsClient; gitdir: string; cache: object };

export const SYMLINK_MODE = "120000";
export const EXECUTABLE_MODE = "100755";

const MAX_ENTRIES = 500_000;

/**
 * The fetched objects, for a run of reads during which nothing is written. Otherwise isomorphic-git lists the packs and
 * looks for a loose file before every read, which takes longer than the read.
 */
export function packsOnly(objects: Objects): Objects {
  const missing = Object.assign(new Error("not in a pack"), { code: "ENOENT" });
  const remembered = <T>(look: (path: string) => Promise<T>): ((path: string) => Promise<T>) => {
    const seen = new Map<string, Promise<T>>();
    return (path: string): Promise<T> => obtain(seen, path, () => look(path));
  };
  const promises = {
    ...disk,
    stat: remembered((path) => disk.stat(path)),
    readdir: remembered((path) => disk.readdir(path)),
    readFile: (path = ""): Promise<Buffer> =>
      /\.(pack|idx)$/.test(path) ? disk.readFile(path) : Promise.reject(missing),
  };
  return { ...objects, fs: { promises } };
}

/** Undefined if the object is not here. */
export async function typeOf(objects: Objects, oid: string): Promise<string | undefined> {
  try {
    return (await readVerified(objects, oid)).type;
  } catch (error) {
    if (error instanceof git.Errors.NotFoundError) return undefined;
    throw error;
  }
}

export function readBlob(objects: Objects, oid: string): Promise<Uint8Array> {
  return readAs("blob", objects, oid);
}

export async function commitOf(objects: Objects, commit: CommitId): Promise<Commit> {
  return parseCommit(commit, await readAs("commit", objects, commit));
}

export async function rootTreeOf(objects: Objects, commit: CommitId): Promise<string> {
  return (await commitOf(objects, commit)).tree;
}

export async function readDirectory(objects: Objects, oid: string): Promise<GitTreeEntry[]> {
  await readAs("tree", objects, oid);
  return (await git.readTree({ ...objects, oid })).tree;
}

/** Everything in a commit but its directories, with whole paths. Any missing object throws. */
export async function listCommit(objects: Objects, commit: CommitId): Promise<GitTreeEntry[]> {
  const leaves: GitTreeEntry[] = [];
  let count = 0;
  async function walk(oid: string, prefix: string): Promise<void> {
    for (const entry of await readDirectory(objects, oid)) {
      if (++count > MAX_ENTRIES) throw new Failure("GitUnavailable", `a commit may hold at most ${MAX_ENTRIES} paths`);
      if (entry.type === "tree") await walk(entry.oid, `${prefix}${entry.path}/`);
      else leaves.push({ ...entry, path: prefix + entry.path });
    }
  }
  await walk(await rootTreeOf(objects, commit), "");
  return leaves;
}

async function readAs(expected: string, objects: Objects, oid: string): Promise<Uint8Array> {
  const { type, content } = await readVerified(objects, oid);
  if (type !== expected) throw new Error(`${oid} is a ${type}, not a ${expected}`);
  return content;
}

/** isomorphic-git trusts a pack's index, so a damaged one could give it the wrong object. */
async function readVerified(objects: Objects, oid: string): Promise<{ type: string; content: Uint8Array }> {
  const { type, object } = await git.readObject({ ...objects, oid, format: "content" });
  const content = object as Uint8Array;
  const hash = createHash("sha1").update(`${type} ${content.length}\0`).update(content).digest("hex");
  if (hash !== oid) throw new Error(`the object ${oid} is damaged`);
  return { type, content };
}
