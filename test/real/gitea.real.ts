import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { createRepo } from "../support/git.ts";
import { startWorld, type World } from "../support/world.ts";
import { startGitea } from "./gitea-server.ts";

const HOOK_SECRET = "webhook-secret-0123456789";

let world: World;
let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea();
  world = await startWorld({ bootMs: 2000, podStartMs: 200, podStopMs: 100 });
});
afterAll(() => Promise.all([world?.stop(), gitea?.stop()]));

/** A config repo on Gitea with one pool, named like its Cluster, and what people do with it. */
async function startProject(name) {
  const [fleet, repo, project] = [await world.fleet(name), createRepo(), `owner/${name}`];
  const { api, openRequest, mergeRequest } = await gitea.createProject(name);
  repo.git("remote", "add", "origin", gitea.url(project, "author"));

  // No request may read a local path, so the templates are on Gitea too.
  await gitea.call("owner", "POST", "/user/repos", { name: `${name}-templates`, default_branch: "main" });
  await world.sandbox.git(
    world.sandbox.templatesRepo,
    "push",
    "--tags",
    gitea.url(`${project}-templates`, "owner"),
    "main",
  );
  const repository = gitea.url(`${project}-templates`);
  const pool = (tag, more) => ({
    "pool.yaml": fleet.pool(name, { template: { repository, path: "pool", tag }, ...more }),
  });

  function push(branch, files) {
    const commit = repo.commit(files);
    repo.git("push", "origin", `HEAD:refs/heads/${branch}`);
    return commit;
  }
  function fromMain() {
    repo.git("fetch", "origin");
    repo.git("checkout", "--detach", "origin/main");
    return repo.git("rev-parse", "HEAD");
  }
  const first = push("main", { "cluster.yaml": fleet.cluster(), ...pool("v1.0.0") });
  // Until Gitea has worked through the first push, it takes the repo for empty, and answers 404 for its requests.
  await gitea.settle();

  function open(branch, ...steps) {
    fromMain();
    for (const files of steps) push(branch, files);
    return openRequest(branch, "main");
  }
  const approve = (number) =>
    api("writer", "POST", `/pulls/${number}/reviews`, {
      event: "APPROVED",
      body: "Fine",
      commit_id: repo.git("ls-remote", "origin", `refs/pull/${number}/head`).slice(0, 40),
    });
  async function merge(number, style) {
    await mergeRequest(number, style);
    return fromMain();
  }

  const controllers = [];
  function start(...flags) {
    const where = ["--repo", gitea.url(project), "--work-dir", join(world.scratch, `${name}-${controllers.length}`)];
    const rules = ["--forge", "gitea", "--require-approvals", "1", "--allow-templates", gitea.url("owner")];
    const env = { REPOOL_GIT_TOKEN: gitea.tokens.bot, REPOOL_WEBHOOK_SECRET: HOOK_SECRET, REPOOL_LOG_FORMAT: "text" };
    controllers.push(world.command(["run", ...where, ...rules, "--lease-duration", "5s", ...flags], env));
    return controllers.at(-1);
  }
  const log = () => controllers.map(({ output }) => output.stderr).join("");
  const until = (ask) =>
    vi
      .waitUntil(ask, { timeout: 90_000, interval: 200 })
      .catch((cause) => Promise.reject(new Error(`${ask}\n${log()}`, { cause })));
  const comments = (number) => api("owner", "GET", `/issues/${number}/comments`);
  const comment = (number, words) => until(async () => (await comments(number)).find(({ body }) => words.test(body)));
  const check = (commit, context, state) =>
    until(async () =>
      (await api("owner", "GET", `/commits/${commit}/statuses?state=${state}`)).some(
        (each) => each.context === context,
      ),
    );
  const record = () => fleet.record(name);
  const status = (wanted) =>
    until(async () => {
      const now = (await record())?.status;
      return now && Object.entries(wanted).every(([key, value]) => now[key] === value) && now;
    });

  return {
    api,
    repo,
    first,
    pool,
    push,
    open,
    approve,
    merge,
    start,
    log,
    until,
    comments,
    comment,
    check,
    record,
    status,
  };
}

test("a request is planned, approved, merged and rolled out, and a push moves nothing", async () => {
  const { api, repo, first, pool, push, open, approve, merge, start, log, until, comments, comment, check, status } =
    await startProject("story");
  const hook = { url: "http://127.0.0.1:3078/hooks/git", content_type: "json", secret: HOOK_SECRET };
  await api("owner", "POST", "/hooks", { type: "gitea", active: true, events: ["push", "pull_request"], config: hook });
  // With so long an interval, only the webhook can bring news.
  const flags = ["--interval", "1h", "--listen", "127.0.0.1:3078"];
  const controller = start(...flags, "--trust-commit", first);
  await status({ phase: "Ready" });
  await world.deploy("story", { name: "shop", replicas: 2 });
  const old = await world.machines("story");

  const readme = await open("readme", { "README.md": "Hello" });
  await check(repo.git("rev-parse", "HEAD"), "repool/plan", "success");
  const number = await open("upgrade", pool("v1.1.0", { cuont: 2 }));
  const { id } = await comment(number, /cuont/);
  await check(repo.git("rev-parse", "HEAD"), "repool/plan", "failure");
  await check(push("upgrade", pool("v1.1.0")), "repool/plan", "success");
  expect(await comment(number, /Replace.*story.*v1\.1\.0.*2 pods/s)).toMatchObject({ id, user: { login: "bot" } });
  expect(await world.machines("story")).toEqual(old);

  await approve(number);
  const merged = await merge(number, "merge");
  await check(merged, "repool/rollout/story", "pending");
  await check(merged, "repool/rollout/story", "success");
  const result = await comment(number, /Replace.*\*\*Ready\*\* on the template v1\.1\.0/s);
  const machines = await world.machines("story");
  expect(machines.filter((machine) => !old.includes(machine))).toHaveLength(2);

  const pushed = push("main", pool("v1.0.0"));
  expect(await status({ reason: "NotApproved" })).toMatchObject({
    phase: "Ready",
    configCommit: merged,
    message: expect.stringContaining(pushed),
  });
  await check(pushed, "repool/review", "failure");
  await until(() => api("owner", "GET", "/contents/review.yaml?ref=repool/status").catch(() => undefined));
  await controller.stop();
  expect((await start("--once").ended).code).toBe(1);
  expect(await world.machines("story")).toEqual(machines);

  repo.git("revert", "--no-edit", pushed);
  repo.git("push", "origin", "HEAD:main");
  expect((await start("--once").ended).code).toBe(0);
  await expect(api("owner", "GET", "/contents/review.yaml?ref=repool/status")).rejects.toThrow("404");
  expect([await comments(number), await comments(readme)]).toEqual([[result], []]);
  expect(log()).not.toContain(gitea.tokens.bot);
  expect(log()).not.toContain("the forge is not up to date");
});

test("a rollout finishes under a refused commit, across a restart with no disk", async () => {
  const { first, pool, push, open, approve, merge, start, until, comment, record, status } = await startProject("held");
  const controller = start("--interval", "500ms", "--trust-commit", first);
  await status({ phase: "Ready" });
  const number = await open("upgrade", pool("v1.1.0", { deletionPolicy: "Delete", rollout: { minReady: "5s" } }));
  await approve(number);
  await merge(number, "squash");
  await status({ phase: "Joining" });
  await controller.stop("SIGKILL");
  push("main", { "pool.yaml": null, "cluster.yaml": null });
  const successor = start("--interval", "500ms");
  await status({ phase: "Ready", reason: "NotApproved" });
  await until(async () => (await world.machines("held")).length === 2);
  expect(await record()).toMatchObject({ lifecycle: "Listed", generations: [{ template: { ref: "v1.1.0" } }] });
  await comment(number, /\*\*Ready/);
  await successor.stop();
});
