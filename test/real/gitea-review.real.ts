import { setTimeout as sleep } from "node:timers/promises";
import { getGlobalDispatcher } from "undici";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { gitea as connect } from "../../controller/adapters/forge/gitea.ts";
import { createSignatures } from "../../controller/adapters/git/signatures.ts";
import { systemClock as clock } from "../../controller/adapters/os/clock.ts";
import { createRedactor } from "../../controller/adapters/os/redaction.ts";
import { RequestPlans } from "../../controller/controllers/forge/plans.ts";
import { ForgeWriter } from "../../controller/controllers/forge/writer.ts";
import { createReview } from "../../controller/controllers/source/review.ts";
import { createSync } from "../../controller/controllers/source/sync.ts";
import { memoryOf, poolFile, TEMPLATES } from "../forge/scene.ts";
import { fileWith, testRepositories } from "../git/server.ts";
import { CLUSTER } from "../manifest/samples.ts";
import { createRepo, GIT_ENV } from "../support/git.ts";
import { startGitea, WAIT } from "./gitea-server.ts";

let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea({ signs: true });
});
afterAll(() => gitea?.stop());

function forgeOf(project, who) {
  const access = { api: new URL("/api/v1", gitea.url(project)).href, dispatcher: async () => getGlobalDispatcher() };
  const rest = { ...access, token: async () => gitea.tokens[who], explain: String, redactor: createRedactor(), clock };
  return connect(rest, project);
}

test("every kind of merge is followed, but no stale, dismissed, retargeted or outsider's approval", async () => {
  const [repo, project] = [createRepo(), "owner/styles"];
  const { api, openRequest, mergeRequest: merge } = await gitea.createProject("styles");
  await api("owner", "PATCH", "", { has_pull_requests: true, allow_fast_forward_only_merge: true });
  const push = (branch, url = gitea.url(project, "author")) => repo.git("push", url, `HEAD:refs/heads/${branch}`);
  const trustCommit = repo.commit({ "README.md": "Hello" });
  push("main");

  const forgeAs = (who) => forgeOf(project, who);
  const config = testRepositories().open(gitea.url(project));
  async function hold(who) {
    const review = createReview({
      approvals: { least: 1, forge: forgeAs(who) },
      trustCommit,
      clock,
      memory: memoryOf(),
    });
    const refs = await config.listRefs();
    return (
      await review(config, refs, {
        repository: config.url,
        branch: "main",
        path: ".",
        commit: refs.branches.get("main"),
      })
    ).hold?.message;
  }

  function open(branch, start, base = "main") {
    repo.git("checkout", "--detach", start);
    for (const text of ["one", "two", "three"]) repo.commit({ [`${branch}.md`]: text });
    push(branch);
    return openRequest(branch, base);
  }
  const approve = (number, who) => api(who, "POST", `/pulls/${number}/reviews`, { event: "APPROVED", body: "Fine" });

  // All but the first are merged into a branch that has moved.
  for (const style of ["fast-forward-only", "squash", "rebase", "rebase-merge", "merge"]) {
    const number = await open(style, trustCommit);
    await approve(number, "writer");
    await merge(number, style);
  }
  // A merged branch that is used again. Gitea then reports its new tip as the request's head.
  const reused = repo.commit({ "merge.md": "later" });
  push("merge");
  await vi.waitUntil(async () => (await api("owner", "GET", "/branches/merge")).commit.id === reused, WAIT);
  expect([await hold("bot"), await hold("owner")]).toEqual([undefined, undefined]);

  const number = await open("doubtful", trustCommit);
  await approve(number, "writer");
  const head = repo.commit({ "doubtful.md": "four" });
  push("doubtful");
  await vi.waitUntil(async () => (await api("owner", "GET", `/pulls/${number}`)).head.sha === head, WAIT);
  await approve(number, "stranger");
  const { id } = await approve(number, "owner");
  await api("owner", "POST", `/pulls/${number}/reviews/${id}/dismissals`, { message: "No" });
  await merge(number, "merge");
  const why = "0 approvals of the 1 required (stranger has no write access, writer approved an earlier head)";
  expect([await hold("bot"), await hold("owner")]).toEqual([
    expect.stringContaining(why),
    expect.stringContaining(why),
  ]);

  const stacked = await open("stacked", reused, "merge");
  await approve(stacked, "writer");
  await api("author", "PATCH", `/pulls/${stacked}`, { base: "main" });
  // Gitea's dates are in whole seconds.
  await sleep(1100);
  await approve(stacked, "owner");
  await merge(stacked, "merge");
  const [request] = await forgeAs("bot").mergedAs((await config.listRefs()).branches.get("main"), "main");
  expect(await forgeAs("bot").approvalsOf(request)).toMatchObject([
    { by: { name: "writer" }, atHead: true, atTarget: false },
    { by: { name: "owner" }, atHead: true, atTarget: true },
  ]);
  expect(request.fromFork).toBe(false);

  await gitea.call("stranger", "POST", `/repos/${project}/forks`, {});
  repo.commit({ "offer.md": "Hello" });
  push("offer", gitea.url("stranger/styles", "stranger"));
  await vi.waitFor(
    () => api("stranger", "POST", "/pulls", { base: "main", head: "stranger:offer", title: "Offer" }),
    WAIT,
  );
  repo.commit({ "offer.md": "With no fork" });
  repo.git("push", gitea.url(project, "stranger"), "HEAD:refs/for/main/unforked");
  const offers = await forgeAs("bot").openRequests("main");
  expect(offers).toMatchObject(Array(2).fill({ fromFork: true, author: { name: "stranger" } }));
  expect(await forgeAs("owner").mayWrite(offers[0].author)).toBe(false);
});

test("edits of files that the other side renamed are planned and accepted as git merges them", async () => {
  const [repo, project] = [createRepo(), "owner/renames"];
  const { api, openRequest, mergeRequest } = await gitea.createProject("renames");
  await api("owner", "PATCH", "", { has_pull_requests: true, allow_manual_merge: true, autodetect_manual_merge: true });
  const push = (branch) => repo.git("push", gitea.url(project, "author"), `HEAD:refs/heads/${branch}`);
  const text = (name, image) => poolFile(name, image)[`${name}.yaml`];
  const names = ["web", "db", "cache"];
  const trustCommit = repo.commit(
    Object.assign({ "cluster.yaml": CLUSTER }, ...names.map((name) => poolFile(name, "one"))),
  );
  push("main");
  async function approved(branch, files) {
    repo.git("checkout", "--detach", trustCommit);
    repo.commit(files);
    push(branch);
    const number = await openRequest(branch, "main");
    await api("writer", "POST", `/pulls/${number}/reviews`, { event: "APPROVED", body: "Fine" });
    return number;
  }
  const moved = (name) => ({ [`${name}.yaml`]: null, [`pools/${name}-pool.yaml`]: `# Moved\n${text(name, "one")}` });
  // The branch renames two files that requests edit, and edits one that a request renames.
  await mergeRequest(await approved("tidy", { ...moved("web"), ...moved("cache"), ...poolFile("db", "two") }), "merge");
  const requests = {
    web: await approved("web", poolFile("web", "two")),
    db: await approved("db", moved("db")),
    cache: await approved("cache", poolFile("cache", "two")),
  };

  const [forge, redactor, log] = [forgeOf(project, "bot"), createRedactor(), { debug: vi.fn(), warn: vi.fn() }];
  const source = { ...TEMPLATES, repo: gitea.url(project), path: ".", repositories: testRepositories() };
  const plans = new RequestPlans({ ...source, forge, clock, redactor, log }, new ForgeWriter(forge, redactor, "."));
  const desired = await createSync(source).poll();
  for (await plans.list(desired); plans.busy; ) await plans.reportNext(desired, new Map());
  const planOf = async (name) => (await api("owner", "GET", `/issues/${requests[name]}/comments`))[0].body;
  expect(await planOf("web")).toMatch(/1 to replace.*prod\/web/s);
  expect(await planOf("db")).toContain("No changes");
  for (const name of names) expect(await planOf(name)).not.toContain("conflicts");

  // Gitea 1.25's own check for conflicts follows no rename, so such a request is merged with git.
  repo.git("fetch", gitea.url(project), "main");
  repo.git("checkout", "--detach", "FETCH_HEAD");
  const merges = { web: ["merge", "--no-commit"], db: ["merge", "--squash"], cache: ["cherry-pick", "--no-commit"] };
  const commits = [];
  for (const name of names) {
    const pull = () => api("owner", "GET", `/pulls/${requests[name]}`);
    repo.git(...merges[name], (await pull()).head.sha);
    commits.push(repo.commit({}, `Merge ${name}`));
    push("main");
    // Gitea notices a merge commit by itself, and must be told of the others.
    const manually = { Do: "manually-merged", MergeCommitID: commits.at(-1) };
    if (name !== "web") await vi.waitFor(() => api("author", "POST", `/pulls/${requests[name]}/merge`, manually), WAIT);
    await vi.waitUntil(async () => (await pull()).merged, WAIT);
  }
  async function reviewed(rules) {
    const review = createReview({ ...rules, trustCommit, clock, memory: memoryOf() });
    return createSync({ ...source, review }).poll();
  }
  const approvals = { least: 1, forge };
  const { hold, pools } = await reviewed({ approvals });
  expect([hold, pools.map(({ spec }) => spec.inputs.image)]).toEqual([undefined, ["two", "two", "two"]]);

  // Gitea signed the one merge that it made, which passes by its key.
  const key = await (await fetch(new URL("/api/v1/signing-key.gpg", gitea.url(project)))).text();
  const refusal = async (allowed) =>
    (await reviewed({ approvals, signatures: createSignatures(fileWith(allowed), GIT_ENV) })).hold.message;
  expect(await refusal(key)).toContain(`the commit ${commits[0]} is refused: it is not signed`);
  expect(await refusal("")).toContain("not among the allowed signers");
});
