import type { CommitId } from "../../api/config/template.ts";
import type { Approval, CheckTarget, Comment, CommitStatus, Forge, PullRequest, User } from "../../api/ports/forge.ts";
import { isAfter } from "./dates.ts";
import { pipelineTargets } from "./gitlab-pipelines.ts";
import { ForgeError, ignoreStatus, Rest, type RestOptions } from "./rest.ts";

type Account = { id: number; username: string };
type MergeRequest = {
  iid: number;
  state: string;
  author: Account;
  sha: string;
  source_branch: string;
  target_branch: string;
  source_project_id: number | null;
  target_project_id: number;
  merge_commit_sha: string | null;
  squash_commit_sha: string | null;
};
type Note = Comment & { author: Account; system: boolean; created_at: string };
type Version = { id: number; head_commit_sha: string; created_at: string };
type Status = { id: number; name: string; status: string; description: string | null; pipeline_id?: number };

const PAGE = "per_page=100";
const DEVELOPER = 30;
/** GitLab reports a change of target branch only in the text of a system note. */
const RETARGET = /^changed (automatically )?target branch |^deleted the .* now targets /;
const STATES = { pending: "running", success: "success", failure: "failed" } as const;

function userOf({ id, username }: Account): User {
  return { id, name: username };
}

function requestOf({
  iid,
  author,
  sha,
  source_branch,
  source_project_id,
  target_project_id,
}: MergeRequest): PullRequest {
  const fromFork = source_project_id !== target_project_id;
  // A check makes a pipeline for its ref. A fork's branch may be named like one of ours, which would seem to have failed.
  const headRef = fromFork ? `refs/merge-requests/${iid}/head` : source_branch;
  return { number: iid, label: `!${iid}`, author: userOf(author), head: sha, headRef, fromFork };
}

function stateOf(status: string): CommitStatus["state"] {
  return status === "success" ? "success" : ["running", "pending"].includes(status) ? "pending" : "failure";
}

/** When the request last came to have this head. A version is also made when only its target moves. */
function headSince(versions: readonly Version[], head: CommitId): number {
  const inOrder = versions.toSorted((a, b) => a.id - b.id);
  return Date.parse(inOrder[inOrder.findLastIndex((each) => each.head_commit_sha !== head) + 1]?.created_at ?? "");
}

/** The project is its whole path, as in `group/subgroup/name`. */
export function gitLab(options: RestOptions, project: string): Forge {
  const rest = new Rest(options);
  const repo = `/projects/${encodeURIComponent(project)}`;
  const at = ({ number }: PullRequest): string => `${repo}/merge_requests/${number}`;
  const notesOf = (request: PullRequest): Promise<Note[]> => rest.list(`${at(request)}/notes?sort=asc&${PAGE}`);
  const commitsOf = async (request: PullRequest): Promise<CommitId[]> =>
    (await rest.list<{ id: string }>(`${at(request)}/commits?${PAGE}`)).map(({ id }) => id);
  const targetsOf = pipelineTargets(rest, repo, options.clock);

  /** For a request that GitLab lists for the commit. */
  async function wasMergedAs(commit: CommitId, request: MergeRequest): Promise<boolean> {
    const made = request.merge_commit_sha ?? request.squash_commit_sha;
    if (made) return made === commit;
    // A fast-forward has no merge commit. If GitLab rebased first, as a merge train does, no field names the result.
    // But apart from the request's own commits, it lists the request only for those that the rebase made.
    return request.sha === commit || !(await commitsOf(requestOf(request))).includes(commit);
  }

  async function mayWrite({ id }: User): Promise<boolean> {
    const member = await rest.get<{ access_level: number }>(`${repo}/members/all/${id}`).catch(ignoreStatus(404));
    return (member?.access_level ?? 0) >= DEVELOPER;
  }

  return {
    maxCommentChars: 1_000_000,
    async openRequests(branch): Promise<PullRequest[]> {
      const path = `${repo}/merge_requests?state=opened&target_branch=${encodeURIComponent(branch)}&${PAGE}`;
      return (await rest.list<MergeRequest>(path)).map(requestOf);
    },
    checkTargets: (_, requests): Promise<CheckTarget[]> => targetsOf(requests),
    async mergedAs(commit, branch): Promise<PullRequest[]> {
      const requests: PullRequest[] = [];
      for (const each of await rest.list<MergeRequest>(`${repo}/repository/commits/${commit}/merge_requests?${PAGE}`)) {
        const isMerged = each.state === "merged" && each.target_branch === branch;
        if (isMerged && (await wasMergedAs(commit, each))) requests.push(requestOf(each));
      }
      return requests;
    },
    commitsOf,
    // An approval names no commit, and outlives a push unless the project says otherwise. So the times decide.
    async approvalsOf(request): Promise<Approval[]> {
      type Approvals = { approved_by: { user: Account; approved_at?: string }[] };
      const { approved_by } = await rest.get<Approvals>(`${at(request)}/approvals`);
      const since = headSince(await rest.list<Version>(`${at(request)}/versions?${PAGE}`), request.head);
      const events = (await notesOf(request)).filter(({ system }) => system);
      const retargets = events.filter(({ body }) => RETARGET.test(body));
      // Self-managed servers that are not up to date send no `approved_at`. The approval's system note has the time too.
      const noted = events.filter(({ body }) => body === "approved this merge request");
      const approvals: Approval[] = [];
      for (const { user, approved_at } of approved_by) {
        const given = approved_at ?? noted.findLast(({ author }) => author.id === user.id)?.created_at ?? "";
        const by = userOf(user);
        const [atHead, atTarget] = [Date.parse(given) > since, isAfter(given, retargets)];
        approvals.push({ by, atHead, atTarget, mayWrite: await mayWrite(by) });
      }
      return approvals;
    },
    mayWrite,
    async ownComments(request): Promise<Comment[]> {
      const self = await rest.get<Account>("/user");
      const own = (await notesOf(request)).filter(({ author, system }) => !system && author.id === self.id);
      return own.map(({ id, body }) => ({ id, body }));
    },
    writeComment: (request, body, comment): Promise<void> =>
      comment
        ? rest.send("PUT", `${at(request)}/notes/${comment.id}`, { body })
        : rest.send("POST", `${at(request)}/notes`, { body }),
    deleteComment: (request, { id }): Promise<void> =>
      rest.send("DELETE", `${at(request)}/notes/${id}`).catch(ignoreStatus(404)),
    async checksOf(commit): Promise<CommitStatus[]> {
      const statuses = await rest.list<Status>(`${repo}/repository/commits/${commit}/statuses?${PAGE}`);
      const latest = new Map(
        statuses.sort((a, b) => a.id - b.id).map((each) => [`${each.pipeline_id} ${each.name}`, each]),
      );
      return [...latest.values()]
        .sort((a, b) => b.id - a.id)
        .map(({ name, status, description, pipeline_id }) => ({
          name,
          state: stateOf(status),
          description: description ?? "",
          pipeline: pipeline_id,
        }));
    },
    setCheck: (commit, ref, { name, state, description, pipeline }): Promise<void> =>
      rest
        .send("POST", `${repo}/statuses/${commit}`, {
          name,
          state: STATES[state],
          description,
          ref,
          pipeline_id: pipeline,
        })
        .catch((error) => {
          // GitLab refuses to go from running to running, and only the message identifies that error.
          if (!(error instanceof ForgeError && error.message.includes("Cannot transition status"))) throw error;
        }),
  };
}
