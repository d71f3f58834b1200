import type { CommitId } from "../../api/config/template.ts";
import type { History } from "../../api/ports/git.ts";
import type { ObjectStore } from "./partial/store.ts";

/** Each commit's parents, from the tip on. They never change, so an earlier walk saves reading them again. */
export type Ancestry = ReadonlyMap<CommitId, readonly CommitId[]>;

const PARENT = "parent ";

/** Stops at the boundary, where a shallow remote's history ends. Any other missing commit throws. */
export async function walkAncestry(
  store: ObjectStore,
  tip: CommitId,
  boundary: ReadonlySet<CommitId>,
  known: Ancestry,
): Promise<Ancestry> {
  const ancestry = new Map<CommitId, readonly CommitId[]>();
  const pending = [tip];
  for (let commit = pending.pop(); commit !== undefined; commit = pending.pop()) {
    if (ancestry.has(commit)) continue;
    const parents = known.get(commit) ?? parentsOf(commit, await store.read("commit", commit));
    ancestry.set(commit, parents);
    if (!boundary.has(commit)) pending.push(...parents);
  }
  return ancestry;
}

function parentsOf(commit: CommitId, content: Buffer): CommitId[] {
  const parents: CommitId[] = [];
  // Copied out one by one: a slice of a string would keep the whole commit's text in memory.
  for (let at = content.indexOf("\n") + 1; content.toString("latin1", at, at + PARENT.length) === PARENT; ) {
    const end = content.indexOf("\n", at);
    if (end < 0) throw new Error(`the commit ${commit} is malformed`);
    parents.push(content.toString("latin1", at + PARENT.length, end));
    at = end + 1;
  }
  return parents;
}

/** Whether it has all that the remote has of its tip's history. It has not once a shallow remote has been deepened. */
export function isClosed(ancestry: Ancestry, boundary: ReadonlySet<CommitId>): boolean {
  return [...ancestry].every(([commit, parents]) => boundary.has(commit) || parents.every((one) => ancestry.has(one)));
}

export function toHistory(tip: CommitId, ancestry: Ancestry): History {
  const commits = new Set(ancestry.keys());
  let commit = tip;
  for (let parents = ancestry.get(commit); parents !== undefined; parents = ancestry.get(commit)) {
    if (parents[0] === undefined) return { commits, root: commit };
    commit = parents[0];
  }
  return { commits, root: undefined };
}
