import type { ConfigSource, ReviewHold } from "../../api/config/desired.ts";
import type { CommitId } from "../../api/config/template.ts";
import type { Refs, Repository } from "../../api/ports/git.ts";
import { Failure, isFailure } from "../../base/failure.ts";
import type { Clock, Instant } from "../../base/time.ts";
import { named } from "../../base/words.ts";
import { differingPaths, mergeTrees } from "../../config/template/merge.ts";
import { type Branch, newestMissing, treeAt } from "./review-branch.ts";
import { type BranchUpdate, type ReviewRules, readChange } from "./review-changes.ts";
import { clustersAt, loadTrust, type ReviewStore, type Trust } from "./review-trust.ts";

export type ReviewOptions = ReviewRules & {
  /** The operator vouches for this commit's files. */
  trustCommit?: CommitId;
  takeOver?: boolean;
  memory: ReviewStore;
  clock: Clock;
};

/** `commit` is the last that is trusted, if any is: without a hold, the tip. `updates` have just been let through. */
export type ReviewResult = { commit: CommitId | undefined; hold?: ReviewHold; updates?: BranchUpdate[] };
export type Review = (config: Repository, refs: Refs, tip: ConfigSource) => Promise<ReviewResult>;

const MAX_CHANGES = 200;
/** A forge moves the branch a moment before it says that the request is merged. */
const SETTLE_MS = 2000;
const MAX_RECHECK_MS = 60_000;

function refuse(message: string): never {
  throw new Failure("NotApproved", message);
}

/** Only the tip is ever acted on, never an older commit: another replica may be ahead, and it would take the pools back. */
export function createReview(options: ReviewOptions): Review {
  const { clock, memory, trustCommit, takeOver } = options;
  let passed: CommitId | undefined;
  let kept: CommitId | undefined;
  const known = new Map<CommitId, { change: BranchUpdate; first: Instant; until: Instant }>();

  async function trustAt(branch: Branch, tip: ConfigSource): Promise<Trust> {
    if (passed) return { commits: new Set([passed]), running: [passed], clusters: [], unsearched: [] };
    return loadTrust(branch, tip, memory, trustCommit !== undefined);
  }

  async function keep(branch: Branch, tip: ConfigSource): Promise<void> {
    const { root } = await branch.config.readHistory(tip.commit, branch.refs);
    const connections = (await clustersAt(branch, tip)).flatMap(({ connection }) => connection ?? []);
    if (await memory.keep({ source: { ...tip, ...(root && { root }) }, at: clock.now() }, connections))
      kept = tip.commit;
  }

  /** A refused commit is checked again at growing intervals, since an approval or a signer's key may still be added. */
  async function changeAt(
    branch: Branch,
    commit: CommitId,
    trusted: ReadonlySet<CommitId>,
    isTip: boolean,
  ): Promise<BranchUpdate> {
    const before = known.get(commit);
    if (before && (!before.change.fault || clock.now() < before.until)) return before.change;
    let change = await readChange(branch, commit, options, trusted);
    if (change.fault && options.approvals && isTip && !before) {
      await clock.sleep(SETTLE_MS);
      change = await readChange(branch, commit, options, trusted);
    }
    const [now, first = now] = [clock.now(), before?.first];
    known.set(commit, { change, first, until: now + Math.min(now - first, MAX_RECHECK_MS) });
    return change;
  }

  /** Oldest first, from the newest trusted commit or else from the root. The tip descends from every trusted one. */
  async function changesUpTo(branch: Branch, tip: CommitId, trusted: ReadonlySet<CommitId>): Promise<BranchUpdate[]> {
    const changes: BranchUpdate[] = [];
    for (let at: CommitId | undefined = tip; at !== undefined && !trusted.has(at); at = changes[0]?.base) {
      if (changes.length === MAX_CHANGES) {
        refuse(
          `${tip} is over ${MAX_CHANGES} changes from any trusted commit. Check it, and start repool with --trust-commit ${tip}`,
        );
      }
      const change = await changeAt(branch, at, trusted, at === tip);
      // Otherwise a merge could lead around it to an older trusted commit, and undo all that was approved since.
      const skipped = await newestMissing(branch, change.base, trusted);
      const fault = `it has the trusted commit ${skipped} only on the side of a merge, as after "git pull" with no --rebase`;
      changes.unshift(skipped ? { commit: at, base: skipped, fault } : change);
    }
    return changes;
  }

  /**
   * The first refused change that has not been undone, and the last good commit. It tracks the files that the branch
   * would have without the refused changes: a commit with exactly those files is good again.
   */
  async function firstFault(
    branch: Branch,
    start: CommitId,
    changes: readonly BranchUpdate[],
  ): Promise<{ fault: BranchUpdate; lastGood: CommitId } | undefined> {
    let [lastGood, fault]: [CommitId, BranchUpdate | undefined] = [start, undefined];
    let expected = await treeAt(branch, start);
    for (const change of changes) {
      if (fault || change.fault) {
        const actual = await treeAt(branch, change.commit);
        if (!fault) expected = await treeAt(branch, lastGood);
        if (!change.fault && change.base) {
          // The reviewed diff, not its merge: a refused commit can make the merge move an edit to another file or line.
          const { fork, head } = change.request ?? { fork: change.base, head: change.commit };
          const merge = await mergeTrees(expected, await treeAt(branch, fork), await treeAt(branch, head));
          if (merge.kind === "merged") expected = merge.tree;
        }
        const differences = [
          await differingPaths(actual, expected),
          await differingPaths(actual, await treeAt(branch, lastGood)),
        ];
        fault = differences.some(({ length }) => length === 0) ? undefined : (fault ?? change);
      }
      if (!fault) lastGood = change.commit;
    }
    return fault && { fault, lastGood };
  }

  async function checkBranch(
    branch: Branch,
    tip: CommitId,
    trust: Trust,
    history: ReadonlySet<CommitId>,
  ): Promise<void> {
    const vouch = `start repool with --trust-commit ${tip}`;
    const lost = trust.running.find((commit) => !history.has(commit));
    // Not by --trust-commit alone: that flag stays set, and the branch could be forced back to it.
    if (lost && !(takeOver && !passed && trustCommit)) {
      const remedy = `Put that commit back, or check the new history and ${vouch} --take-over`;
      refuse(`${branch.name} was rewritten: ${tip} does not descend from ${lost}, which is trusted. ${remedy}`);
    }
    if (trust.unsearched.length > 0) {
      const doubt = `no accepted commit was found, but one may be stored where repool has not looked: ${named(trust.unsearched)}`;
      refuse(`${doubt}. If this is a first run, check the branch, and ${vouch}`);
    }
    const trusted = new Set([...trust.commits, ...(trustCommit ? [trustCommit] : [])]);
    const changes = await changesUpTo(branch, tip, new Set([...trusted].filter((commit) => history.has(commit))));
    if (changes.length === 0) return;
    // With nothing to start from, trust begins at the oldest change that keeps the rules.
    const firstRun = trusted.size === 0;
    const first = firstRun ? changes.findIndex(({ fault }) => !fault) : -1;
    const start = changes[first]?.commit ?? changes[0]?.base;
    if (start === undefined) {
      const step = options.approvals ? "Merge an approved request" : "Push a signed commit";
      if (!firstRun) refuse(`${tip} descends from no trusted commit. Check it, and ${vouch}`);
      refuse(
        `the commit ${tip} is refused: ${changes.at(-1)?.fault}. Nothing is trusted yet. ${step}, which vouches for all before it, or ${vouch}`,
      );
    }
    const found = await firstFault(branch, start, changes.slice(first + 1));
    if (!found) return;
    const remedy = `Revert it, or put every file back as it is in ${found.lastGood}. Or check the branch, and ${vouch}`;
    refuse(
      `the commit ${found.fault.commit} is refused: ${found.fault.fault}. Nothing from there on is acted on. ${remedy}`,
    );
  }

  return async (config: Repository, refs: Refs, tip: ConfigSource): Promise<ReviewResult> => {
    const branch = { config, refs, name: tip.branch };
    if (tip.commit === passed) {
      if (kept !== passed) await keep(branch, tip);
      return { commit: passed };
    }
    await treeAt(branch, tip.commit);
    const trust = await trustAt(branch, tip);
    const { commits: history } = await config.readHistory(tip.commit, refs);
    try {
      await checkBranch(branch, tip.commit, trust, history);
    } catch (error) {
      if (!isFailure(error, "NotApproved") && !isFailure(error, "ForgeUnavailable")) throw error;
      for (const commit of known.keys()) if (!history.has(commit)) known.delete(commit);
      const reason = error.code === "NotApproved" ? error.code : "ForgeUnavailable";
      const hold = { reason, message: error.message, tip: tip.commit, clusters: trust.clusters } as const;
      return { commit: passed ?? [...history].find((commit) => trust.commits.has(commit)), hold };
    }
    await keep(branch, tip);
    passed = tip.commit;
    const updates = [...known.values()].map(({ change }) => change);
    known.clear();
    return { commit: passed, updates };
  };
}
