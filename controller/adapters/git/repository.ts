import type { TreeEntry as GitTreeEntry } from "isomorphic-git";
import type { Tree, TreeEntry } from "../../api/config/files.ts";
import type { CommitId } from "../../api/config/template.ts";
import { STATUS_BRANCH } from "../../api/names.ts";
import type { Commit, History, Refs, Repository } from "../../api/ports/git.ts";
import { Failure } from "../../base/failure.ts";
import type { FetchObjects, ObjectCache } from "./cache.ts";
import { type Ancestry, toHistory, walkAncestry } from "./history.ts";
import {
  commitOf,
  EXECUTABLE_MODE,
  listCommit,
  type Objects,
  packsOnly,
  readBlob,
  SYMLINK_MODE,
  typeOf,
} from "./objects.ts";
import type { Depth, Remote } from "./remote.ts";

const COMMIT_ID = /^[\da-f]{40}$/;

/** The heads of pull requests are left out, since a busy repository has thousands. */
function tipsOf({ branches, tags }: Refs): CommitId[] {
  return [...[...branches].flatMap(([name, tip]) => (name === STATUS_BRANCH ? [] : tip)), ...tags.values()];
}

function isTip(commit: CommitId, refs: Refs): boolean {
  return [...tipsOf(refs), ...(refs.pulls?.values() ?? [])].includes(commit);
}

export function createRepository(remote: Remote, cache: ObjectCache): Repository {
  /** Where each branch was when it was last read. */
  const followed = new Map<string, CommitId>();
  /** Of the commit whose history was last read. It outlives the cache on disk. */
  let known: Ancestry = new Map();
  const packs = new WeakMap<Objects, Objects>();

  /** Nothing is written here but by a fetch, and the cache hands out new objects for each. */
  function packsOf(objects: Objects): Objects {
    const packed = packs.get(objects) ?? packsOnly(objects);
    packs.set(objects, packed);
    return packed;
  }

  /** A branch seen before is fetched as git does it: the new commits, and only the files that they change. */
  async function depthFor(objects: Objects, commit: CommitId, refs: Refs): Promise<Depth> {
    for (const [branch, before] of followed) {
      if (refs.branches.get(branch) === commit && (await typeOf(objects, before)) === "commit") return "incremental";
    }
    return "tip";
  }

  async function fetchCommit(objects: Objects, commit: CommitId, depth: Depth, refs?: Refs): Promise<void> {
    try {
      await remote.fetch(objects, [commit], depth);
      if ((await typeOf(objects, commit)) === undefined) throw new Error(`the server did not send ${commit}`);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      // Some servers, such as git over ssh, send only the current tips of their refs. They refuse any other commit with
      // the same error that other servers use for a commit that does not exist.
      const listAgain = (): Promise<Refs> => remote.listRefs({ pulls: true }).catch(() => Promise.reject(error));
      const now = refs === undefined || isTip(commit, refs) ? await listAgain() : refs;
      if (isTip(commit, now)) throw error;
      if (tipsOf(now).length > 0) await remote.fetch(objects, tipsOf(now), "all");
    }
  }

  async function readTree(commit: CommitId, refs: Refs): Promise<Tree | undefined> {
    if (!COMMIT_ID.test(commit)) return undefined;
    const fetchObjects: FetchObjects = async (objects) => {
      if ((await typeOf(objects, commit)) === undefined && (tipsOf(refs).length > 0 || isTip(commit, refs))) {
        await fetchCommit(objects, commit, await depthFor(objects, commit, refs), refs);
      }
      return (await typeOf(objects, commit)) === "commit";
    };
    const tree = await cache.use(fetchObjects, async (objects) => {
      const entries = new Map<string, TreeEntry>();
      for (const leaf of await listCommit(objects, commit))
        entries.set(leaf.path, await describe(objects, leaf, fetchObjects));
      return entries;
    });
    for (const branch of followed.keys()) if (!refs.branches.has(branch)) followed.delete(branch);
    for (const [branch, tip] of refs.branches) if (tip === commit) followed.set(branch, commit);
    return tree;
  }

  async function readHistory(commit: CommitId, refs: Refs): Promise<History> {
    const boundary = await remote.boundary();
    const fetchObjects: FetchObjects = async (objects) => {
      await fetchCommit(objects, commit, "all", refs);
      return true;
    };
    known = (await cache.use(fetchObjects, (objects) => walkAncestry(objects, commit, boundary, known))) ?? known;
    return toHistory(commit, known);
  }

  async function readCommit(commit: CommitId): Promise<Commit> {
    // The cache may have been cleared. One fetch of the tip brings back a whole history, even from a strict server.
    const fetchObjects: FetchObjects = async (objects) => {
      const [tip = commit] = known.has(commit) ? known.keys() : [];
      await fetchCommit(objects, tip, "all");
      return (await typeOf(objects, commit)) === "commit";
    };
    const found = COMMIT_ID.test(commit)
      ? await cache.use(fetchObjects, (objects) => commitOf(objects, commit))
      : undefined;
    if (found === undefined) throw new Failure("GitUnavailable", `${remote.url} has no commit ${commit}`);
    return found;
  }

  async function describe(
    objects: Objects,
    { type, mode, path, oid }: GitTreeEntry,
    fetchObjects: FetchObjects,
  ): Promise<TreeEntry> {
    if (type === "commit") return { kind: "submodule", path, commit: oid };
    if (mode === SYMLINK_MODE)
      return { kind: "symlink", path, target: new TextDecoder().decode(await readBlob(objects, oid)) };
    return { kind: "file", path, executable: mode === EXECUTABLE_MODE, id: oid, read: reader(path, oid, fetchObjects) };
  }

  /** The cache may have been cleared since the tree was listed. */
  function reader(path: string, oid: string, fetchObjects: FetchObjects): () => Promise<Uint8Array> {
    return async (): Promise<Uint8Array> => {
      const content = await cache.use(fetchObjects, (objects) => readBlob(packsOf(objects), oid));
      if (content === undefined)
        throw new Failure("GitUnavailable", `${remote.url} no longer has the commit of ${path}`);
      return content;
    };
  }

  return { url: remote.url, listRefs: remote.listRefs, readTree, readHistory, readCommit };
}
