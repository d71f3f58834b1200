import { gitHub } from "../../controller/adapters/forge/github.ts";
import { gitLab } from "../../controller/adapters/forge/gitlab.ts";
import { PEOPLE } from "./server.ts";

// The parts of GitHub's REST API and of GitLab's that repool uses, as their documentation and GitLab's source describe them.

const NOT_FOUND = { status: 404, message: "Not Found" };

function commentsOf({ requests }, mostChars, tooLong) {
  const holder = (id) => requests.find(({ comments }) => comments.some((each) => each.id === Number(id)));
  return {
    add(number, { body }) {
      if (requests[number - 1].locked) return { status: 403, message: "Locked" };
      return body.length > mostChars ? tooLong : requests[number - 1].comment("bot", body);
    },
    edit(id, { body }) {
      const comment = holder(id)?.comments.find((each) => each.id === Number(id));
      return !comment ? NOT_FOUND : body.length > mostChars ? tooLong : Object.assign(comment, { body });
    },
    remove(id) {
      const request = holder(id);
      if (!request) return NOT_FOUND;
      request.comments = request.comments.filter((each) => each.id !== Number(id));
    },
  };
}

export const GITHUB = {
  name: "GitHub",
  root: "/api/v3",
  pageSize: 30,
  limitPrefix: "x-",
  limited: { status: 403, message: "API rate limit exceeded" },
  client: (options, appId) => gitHub(options, "infra/fleet", appId),
  routes(ledger) {
    const { requests, statuses, tick } = ledger;
    const repo = "/api/v3/repos/infra/fleet";
    const user = (login) => ({ id: PEOPLE[login], login, type: login.endsWith("[bot]") ? "Bot" : "User" });
    const pull = ({ number, author, head, base, fork, mergedAs, trial }) => ({
      number,
      user: user(author),
      head: { label: `infra:topic-${number}`, ref: `topic-${number}`, sha: head, repo: { id: fork ? 2 : 1 } },
      base: { ref: base, repo: { id: 1 } },
      merged_at: mergedAs && "2026-01-01T00:00:00Z",
      merge_commit_sha: mergedAs ?? trial ?? null,
    });
    const states = { approve: "APPROVED", object: "CHANGES_REQUESTED", comment: "COMMENTED" };
    const access = { author: "write", writer: "write", maintainer: "admin", reader: "read" };
    const comments = commentsOf(ledger, 65_536, { status: 422, message: "Validation Failed" });
    return {
      "GET /api/v3/user": () => user("bot"),
      [`GET ${repo}/pulls`]: ({ query }) =>
        requests.filter(({ mergedAs, base }) => !mergedAs && base === query.get("base")).map(pull),
      [`GET ${repo}/commits/*/pulls`]: (sha) =>
        requests.filter((each) => [each.mergedAs, ...each.commits].includes(sha)).map(pull),
      [`GET ${repo}/pulls/*/commits`]: (number) => requests[number - 1].commits.map((sha) => ({ sha })),
      [`GET ${repo}/pulls/*/reviews`]: (number) =>
        requests[number - 1].reviews.map(({ id, at, by, verdict, head, dismissed }) => {
          const state = dismissed ? "DISMISSED" : states[verdict];
          // As it has been seen to after a rebase, though its documentation does not say so.
          const rebased = requests[number - 1].pushes.findLast((push) => push.forced && push.id > id);
          return { id, user: user(by), state, commit_id: rebased?.head ?? head, submitted_at: at };
        }),
      [`GET ${repo}/issues/*/events`]: (number) => [
        ...requests[number - 1].retargets.map(({ at, automatic }) => ({
          event: automatic ? "automatic_base_change_succeeded" : "base_ref_changed",
          created_at: at,
        })),
        ...requests[number - 1].pushes.flatMap(({ at, forced }) =>
          forced ? { event: "head_ref_force_pushed", created_at: at } : [],
        ),
      ],
      [`GET ${repo}/collaborators/*/permission`]: (login) =>
        access[login] ? { permission: access[login] } : NOT_FOUND,
      [`GET ${repo}/issues/*/comments`]: (number) =>
        requests[number - 1].comments.map(({ id, by, body, app }) => ({
          id,
          body,
          user: user(by),
          performed_via_github_app: app ?? null,
        })),
      [`POST ${repo}/issues/*/comments`]: (number, { body }) => comments.add(number, body),
      [`PATCH ${repo}/issues/comments/*`]: (id, { body }) => comments.edit(id, body),
      [`DELETE ${repo}/issues/comments/*`]: comments.remove,
      [`GET ${repo}/commits/*/statuses`]: (sha) => statuses.filter((each) => each.sha === sha).reverse(),
      [`POST ${repo}/statuses/*`]: (sha, { body }) =>
        body.description.length > 140
          ? { status: 422, message: "Validation Failed" }
          : void statuses.push({ ...tick(), sha, ...body }),
    };
  },
};

export const GITLAB = {
  name: "GitLab",
  root: "/api/v4",
  pageSize: 20,
  limitPrefix: "",
  limited: { status: 429, text: "Retry later\n", headers: { "retry-after": "600" } },
  client: (options) => gitLab(options, "infra/teams/fleet"),
  routes(ledger) {
    const { requests, pipelines, statuses, tick } = ledger;
    const project = "/api/v4/projects/infra%2Fteams%2Ffleet";
    const at = `${project}/merge_requests/*`;
    const user = (username) => ({ id: PEOPLE[username], username });
    const mergeRequest = ({ number, author, head, base, fork, mergedAs, squashed, rebased }) => ({
      iid: number,
      state: mergedAs ? "merged" : "opened",
      author: user(author),
      sha: head,
      source_branch: `topic-${number}`,
      target_branch: base,
      source_project_id: fork ? 2 : 1,
      target_project_id: 1,
      merge_commit_sha: squashed || rebased || mergedAs === head ? null : mergedAs,
      squash_commit_sha: squashed ? mergedAs : null,
    });
    const levels = { [PEOPLE.author]: 30, [PEOPLE.writer]: 30, [PEOPLE.maintainer]: 40, [PEOPLE.reader]: 20 };
    const approvals = ({ reviews }) =>
      [
        ...new Map(reviews.filter(({ verdict }) => verdict !== "comment").map((each) => [each.by, each])).values(),
      ].filter(({ verdict, dismissed }) => verdict === "approve" && !dismissed);
    const comments = commentsOf(ledger, 1_000_000, { status: 400, message: "Note is too long" });
    return {
      "GET /api/v4/user": () => user("bot"),
      [`GET ${project}/merge_requests`]: ({ query }) =>
        requests.filter(({ mergedAs, base }) => !mergedAs && base === query.get("target_branch")).map(mergeRequest),
      [`GET ${project}/repository/commits/*/merge_requests`]: (sha) =>
        requests.filter((each) => [each.mergedAs, ...each.commits].includes(sha)).map(mergeRequest),
      [`GET ${at}`]: (iid) => ({
        ...mergeRequest(requests[iid - 1]),
        head_pipeline: requests[iid - 1].pipeline ?? null,
      }),
      [`GET ${project}/pipelines`]: () => pipelines.toReversed(),
      [`GET ${at}/commits`]: (iid) => requests[iid - 1].commits.map((id) => ({ id })).reverse(),
      [`GET ${at}/approvals`]: (iid) => ({
        approved_by: approvals(requests[iid - 1]).map(({ by, at }) => ({
          user: user(by),
          approved_at: requests[iid - 1].undated ? undefined : at,
        })),
      }),
      [`GET ${at}/versions`]: (iid) =>
        requests[iid - 1].pushes.map(({ id, at, head }) => ({ id, created_at: at, head_commit_sha: head })).reverse(),
      [`GET ${project}/members/all/*`]: (id) => (levels[id] ? { access_level: levels[id] } : NOT_FOUND),
      [`GET ${at}/notes`](iid, { query }) {
        const { reviews, comments, retargets } = requests[iid - 1];
        const system = reviews
          .filter(({ verdict }) => verdict === "approve")
          .map((each) => ({ ...each, system: true, body: "approved this merge request" }));
        const moves = retargets.map((each) => ({
          ...each,
          by: "author",
          system: true,
          body: each.automatic
            ? "deleted the `side` branch. This merge request now targets the `main` branch"
            : "changed target branch from `side` to `main`",
        }));
        const notes = [...system, ...moves, ...comments].sort((a, b) =>
          query.get("sort") === "asc" ? a.id - b.id : b.id - a.id,
        );
        return notes.map(({ id, by, at, body, system = false }) => ({
          id,
          body,
          system,
          author: user(by),
          created_at: at,
        }));
      },
      [`POST ${at}/notes`]: (iid, { body }) => comments.add(iid, body),
      [`PUT ${at}/notes/*`]: (_, id, { body }) => comments.edit(id, body),
      [`DELETE ${at}/notes/*`]: (_, id) => comments.remove(id),
      [`GET ${project}/repository/commits/*/statuses`]: (sha) => statuses.filter((each) => each.sha === sha),
      [`POST ${project}/statuses/*`](sha, { body: { name, state, description, ref, pipeline_id } }) {
        if (!["pending", "running", "success", "failed", "canceled"].includes(state))
          return { status: 400, message: "state does not have a valid value" };
        const pipeline =
          pipelines.findLast((each) => each.sha === sha && each.ref === ref && each.id === (pipeline_id ?? each.id)) ??
          ledger.runPipeline(
            { sha, ref, source: "external" },
            requests.find(({ number }) => ref === `topic-${number}`),
          );
        const last = statuses.findLast((each) => each.pipeline_id === pipeline.id && each.name === name);
        if (last?.status === "running" && state === "running")
          return { status: 400, message: "Cannot transition status via :run from :running" };
        statuses.push({ ...tick(), sha, name, status: state, description, ref, pipeline_id: pipeline.id });
      },
    };
  },
};
