import type { CommitId } from "../config/template.ts";

export type User = { id: number; name: string };

/** A pull request, or GitLab's merge request. */
export type PullRequest = {
  number: number;
  /** As the forge writes it: `#12` or `!12`. */
  label: string;
  author: User;
  head: CommitId;
  /** A ref of this repository that holds the head. */
  headRef: string;
  /** Whether someone with no write access could have made its commits. */
  fromFork: boolean;
};

/** One person's current approval. */
export type Approval = {
  by: User;
  /** Whether it was given when the request had its final head. */
  atHead: boolean;
  /** Whether it was given when the request had its final target. Against another, it showed another diff. */
  atTarget: boolean;
  mayWrite: boolean;
};

export type Comment = { id: number; body: string };

/** A commit status. A commit has one for each name, or on GitLab one in each of its pipelines. */
export type CommitStatus = {
  name: string;
  state: "pending" | "success" | "failure";
  description: string;
  pipeline?: number;
};

/** Where the forge looks for the checks of the open request with this number. */
export type CheckTarget = {
  number: number;
  commit: CommitId;
  /** A ref that holds the commit. */
  ref: string;
  pipeline?: number;
  /** The commit is what a merge queue or train would move the branch to, with the requests that are ahead of this one. */
  queued?: boolean;
};

/** One repository on GitHub, GitLab, Gitea or Forgejo. Methods throw a `ForgeUnavailable` failure. */
export interface Forge {
  readonly maxCommentChars: number;
  openRequests(branch: string): Promise<PullRequest[]>;
  /** A request has none while it waits for its pipeline. `listBranches` asks git, and is called only if that is needed. */
  checkTargets(
    branch: string,
    requests: readonly PullRequest[],
    listBranches: () => Promise<ReadonlyMap<string, CommitId>>,
  ): Promise<CheckTarget[]>;
  /** The requests whose merge moved the branch to this very commit, or to a later one if GitLab rebased them. */
  mergedAs(commit: CommitId, branch: string): Promise<PullRequest[]>;
  /** The commits that the request's reviewers were shown. */
  commitsOf(request: PullRequest): Promise<CommitId[]>;
  /** Without any that was dismissed, withdrawn, or followed by a request for changes. By default, the request is merged. */
  approvalsOf(request: PullRequest, state?: "open"): Promise<Approval[]>;
  /** False too if the forge will not say. */
  mayWrite(user: User): Promise<boolean>;
  /** Those that this token's account wrote, oldest first. */
  ownComments(request: PullRequest): Promise<Comment[]>;
  /** Edits the comment, or without one adds another. */
  writeComment(request: PullRequest, body: string, comment?: Comment): Promise<void>;
  deleteComment(request: PullRequest, comment: Comment): Promise<void>;
  /** The latest of each name. One that is in several pipelines is listed for each, newest first. */
  checksOf(commit: CommitId): Promise<CommitStatus[]>;
  /** The ref is one that holds the commit. */
  setCheck(commit: CommitId, ref: string, check: CommitStatus): Promise<void>;
}
