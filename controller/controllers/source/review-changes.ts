import type { CommitId } from "../../api/config/template.ts";
import type { Approval, Forge, PullRequest } from "../../api/ports/forge.ts";
import type { Signatures } from "../../api/ports/git.ts";
import type { CommitReview } from "../../api/status.ts";
import { counted, named } from "../../base/words.ts";
import { mergeWithRenames } from "../../config/merge/merge.ts";
import { differingPaths, mergeTrees } from "../../config/template/merge.ts";
import { ancestryOf, type Branch, forkOf, treeAt } from "./review-branch.ts";

export type ReviewRules = { approvals?: { least: number; forge: Forge }; signatures?: Signatures };

/** One move of the branch: a merge of any kind, or a pushed commit. */
export type BranchUpdate = {
  commit: CommitId;
  /** Where the branch was before. */
  base: CommitId | undefined;
  /** How the commit breaks the review rules, as a clause for a message. Undefined if it keeps them. */
  fault: string | undefined;
  /** Who vouched for it, for the status history. */
  approval?: Vouchers;
  /** The two ends of the diff that was reviewed, if the update is a request's merge. */
  request?: { fork: CommitId; head: CommitId };
};

type Vouchers = Omit<CommitReview, "commit">;

function shortfall(
  request: PullRequest,
  approvals: readonly Approval[],
  least: number,
  seen: Vouchers,
): string | undefined {
  const flawOf = ({ by, atHead, atTarget, mayWrite }: Approval): string | undefined => {
    if (by.id === request.author.id) return `${by.name} is its author`;
    if (!mayWrite) return `${by.name} has no write access`;
    if (!atHead) return `${by.name} approved an earlier head`;
    return atTarget ? undefined : `${by.name} approved it for another branch`;
  };
  const flaws = approvals.flatMap((approval) => flawOf(approval) ?? []);
  const count = approvals.length - flaws.length;
  seen.request = request.label;
  seen.approvers = approvals.flatMap((approval) => (flawOf(approval) ? [] : approval.by.name));
  if (count >= least) return undefined;
  const why = flaws.length > 0 ? ` (${named(flaws)})` : "";
  return `it came from ${request.label}, which has ${counted(count, "approval")} of the ${least} required${why}`;
}

/**
 * Where the branch was before the request's merge, and where the request forked; undefined if the commit is not that
 * merge. The forge's word is not enough: it calls a request merged when someone pushes a merge commit of their own, with
 * anything in it. Nor does it tell a squash from a rebase, which moves the branch by several commits. So the files decide.
 */
async function findMerge(
  branch: Branch,
  commit: CommitId,
  head: CommitId,
  shown: readonly CommitId[],
  trusted: ReadonlySet<CommitId>,
): Promise<{ base: CommitId; fork: CommitId } | undefined> {
  const headTree = await branch.config.readTree(head, branch.refs);
  if (!headTree) return undefined;
  // The history must be fetched before its commits can be read.
  await ancestryOf(branch, head);
  if (commit === head) {
    const base = await forkOf(branch, new Set(shown));
    return base === undefined ? undefined : { base, fork: base };
  }

  const { parents } = await branch.config.readCommit(commit);
  if (parents[0] === undefined) return undefined;
  const earlier = await ancestryOf(branch, parents[0]);
  const own = new Set(shown.filter((each) => !earlier.has(each)));
  const fork = await forkOf(branch, own);
  if (fork === undefined || !earlier.has(fork)) return undefined;

  // Farthest first, since the last commit of a rebase can pass for a squash.
  const candidates = [parents[0]];
  for (let last = parents[0]; parents.length === 1 && candidates.length < own.size; ) {
    const [next, second] = (await branch.config.readCommit(last)).parents;
    if (last === fork || trusted.has(last) || next === undefined || second !== undefined) break;
    candidates.unshift(next);
    last = next;
  }
  const [forkTree, actual] = [await treeAt(branch, fork), await treeAt(branch, commit)];
  for (const base of candidates) {
    // A rebase looks at one commit at a time, so it sees no rename where one deletes a file and the next adds its like.
    for (const repeat of [mergeTrees, mergeWithRenames]) {
      const merge = await repeat(await treeAt(branch, base), forkTree, headTree);
      if (merge.kind === "merged" && (await differingPaths(merge.tree, actual)).length === 0) return { base, fork };
    }
  }
  return undefined;
}

async function signatureFault(
  { config }: Branch,
  commit: CommitId,
  signatures: Signatures | undefined,
  seen: Vouchers,
): Promise<string | undefined> {
  if (!signatures) return undefined;
  const { signed } = await config.readCommit(commit);
  if (!signed) return "it is not signed";
  const result = await signatures.verify(signed.payload, signed.signature);
  if (result.kind === "signed") seen.signer = result.signer;
  return result.kind === "refused" ? result.why : undefined;
}

/** Throws if git or the forge cannot say. */
export async function readChange(
  branch: Branch,
  commit: CommitId,
  { approvals, signatures }: ReviewRules,
  trusted: ReadonlySet<CommitId>,
): Promise<BranchUpdate> {
  const [parent] = (await branch.config.readCommit(commit)).parents;
  const approval: Vouchers = {};
  const unsigned = await signatureFault(branch, commit, signatures, approval);
  if (!approvals) return { commit, base: parent, fault: unsigned, approval };

  const { forge, least } = approvals;
  let change: BranchUpdate = { commit, base: parent, fault: "it came from no merged request" };
  for (const request of await forge.mergedAs(commit, branch.name)) {
    const shown = await forge.commitsOf(request);
    // Git cannot stand in for this list: the request may be built on a push that its reviewers were not shown.
    if (!shown.includes(request.head)) {
      const fault = `the forge does not list all the commits of ${request.label}, so what was reviewed is unknown`;
      change = { commit, base: parent, fault };
      continue;
    }
    const merge = await findMerge(branch, commit, request.head, shown, trusted);
    const fault =
      merge === undefined
        ? `its files are not what merging ${request.label} gives`
        : (shortfall(request, await forge.approvalsOf(request), least, approval) ??
          // The forge made the merge, so the signature of what it merged will do.
          (unsigned && (await signatureFault(branch, request.head, signatures, approval)) && unsigned));
    const reviewed = merge && { fork: merge.fork, head: request.head };
    change = { commit, base: merge?.base ?? parent, fault, approval, request: reviewed };
    if (fault === undefined) break;
  }
  return change;
}
