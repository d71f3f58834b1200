import git from "isomorphic-git";
import type { CommitId } from "../../api/config/template.ts";
import { Failure } from "../../base/failure.ts";
import type { Instant } from "../../base/time.ts";
import type { ObjectCache, Work } from "./cache.ts";
import { commitOf, listCommit, packsOnly, readBlob } from "./objects.ts";
import { type GitObject, gitObject, packOf } from "./packs.ts";
import type { Remote } from "./remote.ts";
import { type Committer, commitText } from "./status-branch.ts";

/** Commits with no parent, on refs that are not branches. Methods throw `GitUnavailable`. */
export interface LooseCommits {
  readonly url: string;
  tip(ref: string): Promise<CommitId | undefined>;
  read(commit: CommitId): Promise<{ tree: string; message: string }>;
  list(commit: CommitId): Promise<{ path: string; oid: string }[]>;
  /** Once it has read a blob, it holds all of the commit's in memory. */
  blobReader(commit: CommitId): (oid: string) => Promise<Uint8Array>;
  make(tree: string, message: string, at: Instant): Promise<GitObject>;
  /** `objects` are those that `from` lacks. Throws `Conflict` unless the ref is at `from`. */
  swap(ref: string, from: CommitId | undefined, to: CommitId, objects: readonly GitObject[]): Promise<void>;
  /** A ref that does not exist is no error. */
  remove(ref: string): Promise<void>;
}

export function createLooseCommits(remote: Remote, cache: ObjectCache, committer: Committer): LooseCommits {
  /** `memory` stands in for isomorphic-git's own cache, which would keep a whole pack for good. */
  async function withCommit<T>(commit: CommitId, work: Work<T>, memory: object = {}): Promise<T> {
    const result = await cache.use(
      async (objects) => {
        await remote.fetch({ ...objects, cache: {} }, commit);
        return true;
      },
      (objects) => work(packsOnly({ ...objects, cache: memory })),
    );
    return result as T;
  }

  return {
    url: remote.url,
    tip: remote.readRef,
    read: (commit) =>
      withCommit(commit, async (objects) => {
        const { tree } = await commitOf(objects, commit);
        return { tree, message: (await git.readCommit({ ...objects, oid: commit })).commit.message };
      }),
    list: (commit) => withCommit(commit, (objects) => listCommit(objects, commit)),
    blobReader(commit): (oid: string) => Promise<Uint8Array> {
      const memory = {};
      return (oid) => withCommit(commit, (objects) => readBlob(objects, oid), memory);
    },
    make: async (tree, message, at) =>
      gitObject("commit", await commitText(tree, undefined, { message, at }, committer)),
    async remove(ref): Promise<void> {
      const tip = await remote.readRef(ref);
      if (tip) await remote.deleteRef(ref, tip);
    },
    async swap(ref, from, to, objects): Promise<void> {
      try {
        await remote.swapRef(ref, from, to, await packOf(objects));
      } catch (error) {
        // A lost race, a refusal and a lost reply all look alike. Where the ref is now tells them apart.
        const now = await remote.readRef(ref).catch(() => from);
        if (now === from) throw error;
        if (now !== to) throw new Failure("Conflict", `${ref} of ${remote.url} has moved`);
      }
    },
  };
}
