import { LARGE_FILE_MIB } from "../../../api/config/files.ts";
import type { CommitId } from "../../../api/config/template.ts";
import { STATUS_BRANCH } from "../../../api/names.ts";
import type { Refs } from "../../../api/ports/git.ts";
import { Failure } from "../../../base/failure.ts";
import type { Remote } from "../remote.ts";
import type { PackContent, PackRequest } from "../transport/upload-pack.ts";
import type { ObjectStore, PackIndex } from "./store.ts";

/** A pack that has been kept, and the request that it answers, with the filter that the server took. */
export type ReceivedPack = { request: PackRequest; holds: PackIndex };

/** Brings packs into a store. What the remote does wrong is thrown as `GitUnavailable`. */
export interface PackFetcher {
  /** Whether the server can send trees alone, and later any file. */
  isLazy(): Promise<boolean>;
  /** Asks for exactly this. */
  fetch(store: ObjectStore, request: PackRequest): Promise<ReceivedPack>;
  /** Asks for a commit in whichever way the server allows. Success does not prove that it came: look afterwards. */
  fetchCommit(
    store: ObjectStore,
    commit: CommitId,
    request: Omit<PackRequest, "wants">,
    refs?: Refs,
  ): Promise<ReceivedPack | undefined>;
}

/** The heads of pull requests are left out, since a busy repository has thousands. */
export function tipsOf({ branches, tags }: Refs): CommitId[] {
  return [...[...branches].flatMap(([name, tip]) => (name === STATUS_BRANCH ? [] : tip)), ...tags.values()];
}

export function isTip(commit: CommitId, refs: Refs): boolean {
  return [...tipsOf(refs), ...(refs.pulls?.values() ?? [])].includes(commit);
}

/** `walked` names commits whose whole history may be in the store. */
export function createPackFetcher(remote: Remote, walked: () => readonly CommitId[]): PackFetcher {
  /** The tips as of the last search through every branch and tag. */
  let searched: readonly CommitId[] = [];

  async function isLazy(): Promise<boolean> {
    const { filters, anyObject } = await remote.offers();
    return filters && anyObject;
  }

  async function fetch(store: ObjectStore, request: PackRequest): Promise<ReceivedPack> {
    const { written, holds, smallestLost } = await store.addPack((file) => remote.download(request, file));
    if (smallestLost === Number.POSITIVE_INFINITY) return { request: { ...request, content: written }, holds };
    // A pack that has lost only large files says as much as a filtered one. `all` lets nothing be told from a gap.
    const keepsSmallFiles = ["smallFiles", "all"].includes(written) && smallestLost > LARGE_FILE_MIB * 2 ** 20;
    return { request: { ...request, content: keepsSmallFiles ? "smallFiles" : "all" }, holds };
  }

  /** A server leaves out what these descend from, so one whose history is not here would hide the commit. */
  async function searchedBefore(store: ObjectStore): Promise<CommitId[]> {
    const commits: CommitId[] = [];
    for (const some of [searched, walked()]) {
      if (some.length > 0 && (await store.hasHistory(some))) commits.push(...some);
    }
    return commits;
  }

  async function fetchCommit(
    store: ObjectStore,
    commit: CommitId,
    request: Omit<PackRequest, "wants">,
    refs?: Refs,
  ): Promise<ReceivedPack | undefined> {
    try {
      return await fetch(store, { ...request, wants: [commit] });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      // Some servers, such as git over ssh, send only the current tips of their refs. They refuse any other commit with
      // the same error that other servers use for a commit that does not exist.
      const listAgain = (): Promise<Refs> => remote.listRefs({ pulls: true }).catch(() => Promise.reject(error));
      const now = refs === undefined || isTip(commit, refs) ? await listAgain() : refs;
      if (isTip(commit, now)) throw error;
      const wants = tipsOf(now);
      if (wants.length === 0) return undefined;
      // A lazy server would have sent a commit that it has, so all that is left to learn is whether it has it.
      const content: PackContent = (await isLazy()) ? "commits" : request.content;
      const isHere = async (): Promise<boolean> => (await store.info(commit)) !== undefined;
      const haveCommits = (await isHere()) ? [] : await searchedBefore(store);
      const received = await fetch(store, { wants, content, haveCommits, haveTrees: request.haveTrees });
      searched = wants;
      if (content !== request.content && (await isHere())) throw error;
      return received;
    }
  }

  return { isLazy, fetch, fetchCommit };
}
