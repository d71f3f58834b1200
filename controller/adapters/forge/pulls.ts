import type { CommitId } from "../../api/config/template.ts";
import type { CheckTarget, Comment, CommitStatus, Forge, PullRequest, User } from "../../api/ports/forge.ts";
import { ignoreStatus, type Rest } from "./rest.ts";

// Gitea's API follows GitHub's. This is where they agree.

export type Account = { id: number; login: string } | null;
type Side = { label: string; ref: string; sha: string; repo: { id: number } | null };
export type Pull = {
  number: number;
  user: Account;
  head: Side;
  base: Side;
  merged_at: string | null;
  merge_commit_sha: string | null;
};
export type PullReview = { id: number; user: Account; state: string; commit_id: string | null; submitted_at: string };
export type IssueComment = Comment & { user: Account };

/** A deleted account is null. */
export function userOf(account: Account): User {
  return { id: account?.id ?? -1, name: account?.login ?? "ghost" };
}

export function requestOf({ number, user, head, base }: Pull): PullRequest {
  // On Gitea, any reader can open a request with no fork, by a push to refs/for/BRANCH. Its head has no label.
  const fromFork = head.repo?.id !== base.repo?.id || !head.label;
  const headRef = `refs/pull/${number}/head`;
  return { number, label: `#${number}`, author: userOf(user), head: head.sha, headRef, fromFork };
}

export function headsOf(requests: readonly PullRequest[]): CheckTarget[] {
  return requests.map(({ number, head, headRef }) => ({ number, commit: head, ref: headRef }));
}

/** An open request has a `merge_commit_sha` too: that of a trial merge. */
export function mergedAs(pulls: readonly Pull[], commit: CommitId, branch: string): PullRequest[] {
  return pulls
    .filter((pull) => pull.merged_at && pull.merge_commit_sha === commit && pull.base.ref === branch)
    .map(requestOf);
}

/** Each person's last review among those with these states. A mere comment changes nobody's verdict. */
export function latestReviews<R extends PullReview>(reviews: readonly R[], states: readonly string[]): R[] {
  const deciding = reviews.filter(({ user, state }) => user && states.includes(state)).sort((a, b) => a.id - b.id);
  return [...new Map(deciding.map((review) => [review.user?.id, review])).values()];
}

export function toCommitStatus(name: string, state: string, description: string | null): CommitStatus {
  return {
    name,
    state: state === "pending" || state === "success" ? state : "failure",
    description: description ?? "",
  };
}

export async function hasWriteAccess(rest: Rest, repo: string, { name }: User): Promise<boolean> {
  const path = `${repo}/collaborators/${encodeURIComponent(name)}/permission`;
  const answer = await rest.get<{ permission: string }>(path).catch(ignoreStatus(404));
  return ["write", "admin", "owner"].includes(answer?.permission ?? "");
}

export function writers(rest: Rest, repo: string): Pick<Forge, "writeComment" | "deleteComment" | "setCheck"> {
  return {
    writeComment: ({ number }, body, comment): Promise<void> =>
      comment
        ? rest.send("PATCH", `${repo}/issues/comments/${comment.id}`, { body })
        : rest.send("POST", `${repo}/issues/${number}/comments`, { body }),
    deleteComment: (_, { id }): Promise<void> =>
      rest.send("DELETE", `${repo}/issues/comments/${id}`).catch(ignoreStatus(404)),
    setCheck: (commit, _, { name, state, description }): Promise<void> =>
      rest.send("POST", `${repo}/statuses/${commit}`, { context: name, state, description }),
  };
}
