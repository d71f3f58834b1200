import type { CommitId } from "../../api/config/template.ts";
import type { Approval, CheckTarget, Comment, CommitStatus, Forge, PullRequest, User } from "../../api/ports/forge.ts";
import { isAfter } from "./dates.ts";
import {
  type Account,
  hasWriteAccess,
  headsOf,
  type IssueComment,
  latestReviews,
  mergedAs,
  type Pull,
  type PullReview,
  requestOf,
  toCommitStatus,
  userOf,
  writers,
} from "./pulls.ts";
import { ignoreStatus, Rest, type RestOptions } from "./rest.ts";

type GiteaReview = PullReview & { dismissed: boolean; official: boolean };
type Event = { type: string; created_at: string };
type Ref = { object: { sha: string } };
type Status = { id: number; context: string; status: string; description: string };

const PAGE = "limit=50";
/** Nothing marks the end of an open request's timeline, and a page of hidden events is empty too. */
const EMPTY_PAGES = 10;
const DECIDING_STATES = ["APPROVED", "REQUEST_CHANGES"];

/** Forgejo too. The project is `OWNER/NAME`. */
export function gitea(options: RestOptions, project: string): Forge {
  const rest = new Rest(options);
  const repo = `/repos/${project}`;
  /** Undefined unless the token belongs to an administrator of the repository, since Gitea answers nobody else. */
  const mayWrite = (user: User): Promise<boolean | undefined> =>
    hasWriteAccess(rest, repo, user).catch(ignoreStatus(403));

  /** The head that it reports is the tip of the request's branch, which may have moved on since the merge. */
  async function asMerged(request: PullRequest): Promise<PullRequest> {
    const [ref] = [await rest.get<Ref | Ref[]>(`${repo}/git/${request.headRef}`).catch(ignoreStatus(404))].flat();
    return { ...request, head: ref?.object.sha ?? request.head };
  }

  /** The timeline's pages do not say whether more follow, but a request's target cannot change after its merge. */
  async function retargetsOf(number: number, isOpen: boolean): Promise<Event[]> {
    const path = `${repo}/issues/${number}/timeline?${PAGE}`;
    const events = await rest.list<Event>(path, ({ type }) => type === "merge_pull", isOpen ? EMPTY_PAGES : undefined);
    return events.filter(({ type }) => type === "change_target_branch");
  }

  return {
    ...writers(rest, repo),
    // Gitea has no limit on most databases. GitHub's keeps a comment readable.
    maxCommentChars: 65_536,
    openRequests: async (branch): Promise<PullRequest[]> =>
      (await rest.list<Pull>(`${repo}/pulls?state=open&${PAGE}`))
        .filter(({ base }) => base.ref === branch)
        .map(requestOf),
    checkTargets: async (_, requests): Promise<CheckTarget[]> => headsOf(requests),
    async mergedAs(commit, branch): Promise<PullRequest[]> {
      const pull = await rest.get<Pull>(`${repo}/commits/${commit}/pull`).catch(ignoreStatus(404));
      // A repository that the token cannot see gives the same 404.
      if (!pull) await rest.get(repo);
      return Promise.all(mergedAs(pull ? [pull] : [], commit, branch).map(asMerged));
    },
    async commitsOf({ number }): Promise<CommitId[]> {
      const path = `${repo}/pulls/${number}/commits?verification=false&files=false&${PAGE}`;
      return (await rest.list<{ sha: string }>(path)).map(({ sha }) => sha);
    },
    async approvalsOf({ number, head }, state): Promise<Approval[]> {
      const reviews = await rest.list<GiteaReview>(`${repo}/pulls/${number}/reviews?${PAGE}`);
      const approved = latestReviews(reviews, DECIDING_STATES).filter(
        (each) => each.state === "APPROVED" && !each.dismissed,
      );
      const retargets = approved.length > 0 ? await retargetsOf(number, state === "open") : [];
      const approvals: Approval[] = [];
      for (const { user, commit_id, submitted_at, official } of approved) {
        const by = userOf(user);
        const [atHead, atTarget] = [commit_id === head, isAfter(submitted_at, retargets)];
        // A review is official if its writer could write then, or was on the branch's list of approvers.
        approvals.push({ by, atHead, atTarget, mayWrite: (await mayWrite(by)) ?? official });
      }
      return approvals;
    },
    mayWrite: async (user): Promise<boolean> => (await mayWrite(user)) ?? false,
    async ownComments({ number }): Promise<Comment[]> {
      const self = await rest.get<Account>("/user");
      // This list has no pages.
      const notes = await rest.get<IssueComment[]>(`${repo}/issues/${number}/comments`);
      return notes.filter(({ user }) => user?.id === self?.id).map(({ id, body }) => ({ id, body }));
    },
    async checksOf(commit): Promise<CommitStatus[]> {
      const statuses = await rest.list<Status>(`${repo}/commits/${commit}/statuses?sort=highestindex&${PAGE}`);
      const latest = new Map(statuses.sort((a, b) => a.id - b.id).map((status) => [status.context, status]));
      return [...latest.values()].map(({ context, status, description }) =>
        toCommitStatus(context, status, description),
      );
    },
  };
}
