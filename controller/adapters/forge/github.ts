import type { CommitId } from "../../api/config/template.ts";
import type { Approval, CheckTarget, Comment, CommitStatus, Forge, PullRequest } from "../../api/ports/forge.ts";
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

type AppNote = IssueComment & {
  user: { type: string } | null;
  performed_via_github_app?: { id: number; client_id?: string } | null;
};
type Event = { event: string; created_at: string };
type Status = { context: string; state: string; description: string | null };

const HEADERS = { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" };
const PAGE = "per_page=100";
const DECIDING_STATES = ["APPROVED", "CHANGES_REQUESTED", "DISMISSED"];
const RETARGETS = ["base_ref_changed", "automatic_base_change_succeeded"];

/** The REST API does not show a merge queue. But the queue makes a branch for each request that it checks. */
function mergeGroups(branch: string, branches: ReadonlyMap<string, CommitId>): CheckTarget[] {
  return [...branches].flatMap(([ref, commit]) => {
    const [, target, number] = /^gh-readonly-queue\/(.+)\/pr-(\d+)-[\da-f]+$/.exec(ref) ?? [];
    return target === branch ? { number: Number(number), commit, ref, queued: true } : [];
  });
}

/** The project is `OWNER/NAME`. Give the app's ID if the token may be an installation's, which has no `/user`. */
export function gitHub(options: RestOptions, project: string, appId?: string): Forge {
  const rest = new Rest(options, HEADERS);
  const repo = `/repos/${project}`;

  let isInstallation = false;

  async function ownership(): Promise<(note: AppNote) => boolean> {
    const noAccount = appId === undefined ? ignoreStatus() : ignoreStatus(403);
    const self = isInstallation ? undefined : await rest.get<Account>("/user").catch(noAccount);
    if (self) return ({ user }) => user?.id === self.id;
    isInstallation = true;
    return ({ user, performed_via_github_app: app }) =>
      user?.type === "Bot" && [String(app?.id), app?.client_id].includes(appId ?? "");
  }

  return {
    ...writers(rest, repo),
    maxCommentChars: 65_536,
    openRequests: async (branch): Promise<PullRequest[]> =>
      (await rest.list<Pull>(`${repo}/pulls?state=open&base=${encodeURIComponent(branch)}&${PAGE}`)).map(requestOf),
    async checkTargets(branch, requests, listBranches): Promise<CheckTarget[]> {
      const groups = requests.length > 0 ? mergeGroups(branch, await listBranches()) : [];
      return [...headsOf(requests), ...groups.filter(({ number }) => requests.some((each) => each.number === number))];
    },
    mergedAs: async (commit, branch): Promise<PullRequest[]> =>
      mergedAs(await rest.list<Pull>(`${repo}/commits/${commit}/pulls?${PAGE}`), commit, branch),
    commitsOf: async ({ number }): Promise<CommitId[]> =>
      (await rest.list<{ sha: string }>(`${repo}/pulls/${number}/commits?${PAGE}`)).map(({ sha }) => sha),
    async approvalsOf({ number, head }): Promise<Approval[]> {
      const reviews = await rest.list<PullReview>(`${repo}/pulls/${number}/reviews?${PAGE}`);
      const events = await rest.list<Event>(`${repo}/issues/${number}/events?${PAGE}`);
      const retargets = events.filter(({ event }) => RETARGETS.includes(event));
      // After a force push, GitHub may report an earlier review with the new head as its commit.
      const rewrites = events.filter(({ event }) => event === "head_ref_force_pushed");
      const approvals: Approval[] = [];
      for (const { user, state, commit_id, submitted_at } of latestReviews(reviews, DECIDING_STATES)) {
        if (state !== "APPROVED") continue;
        const by = userOf(user);
        const atHead = commit_id === head && isAfter(submitted_at, rewrites);
        const atTarget = isAfter(submitted_at, retargets);
        approvals.push({ by, atHead, atTarget, mayWrite: await hasWriteAccess(rest, repo, by) });
      }
      return approvals;
    },
    mayWrite: async (user): Promise<boolean> =>
      (await hasWriteAccess(rest, repo, user).catch(ignoreStatus(403))) ?? false,
    async ownComments({ number }): Promise<Comment[]> {
      const isOwn = await ownership();
      const notes = await rest.list<AppNote>(`${repo}/issues/${number}/comments?${PAGE}`);
      return notes.filter(isOwn).map(({ id, body }) => ({ id, body }));
    },
    async checksOf(commit): Promise<CommitStatus[]> {
      const newestFirst = await rest.list<Status>(`${repo}/commits/${commit}/statuses?${PAGE}`);
      const latest = new Map(newestFirst.reverse().map((status) => [status.context, status]));
      return [...latest.values()].map(({ context, state, description }) => toCommitStatus(context, state, description));
    },
  };
}
