import { readFileSync } from "node:fs";
import { execa } from "execa";
import { describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { RequestPlans } from "../../controller/controllers/forge/plans.ts";
import { ForgeWriter } from "../../controller/controllers/forge/writer.ts";
import { createReview } from "../../controller/controllers/source/review.ts";
import { createSync } from "../../controller/controllers/source/sync.ts";
import { testRepositories } from "../git/server.ts";
import { GIT_ENV, scratchDirectory, writeFiles } from "../support/git.ts";
import { MAIN } from "../support/repool.ts";
import { GITHUB, GITLAB } from "./dialects.ts";
import { createScene, memoryOf, poolFile, TEMPLATES } from "./scene.ts";

const BROKEN = { "db.yaml": poolFile("db", "two")["db.yaml"].replace("count", "cuont") };

async function start(dialect, path = ".") {
  const scene = await createScene(undefined, dialect);
  const { host, repo, first } = scene;
  const source = { ...TEMPLATES, repo: repo.path, path, repositories: testRepositories() };
  const sync = createSync(source);

  /** Returns a function that polls, and reports all that is due. */
  function controller(observe = () => undefined) {
    const [forge, log] = [host.client(), { debug: vi.fn(), warn: vi.fn() }];
    const options = { ...source, forge, clock: host.clock, redactor: host.redactor, log, reviewed: false };
    const plans = new RequestPlans(options, new ForgeWriter(forge, host.redactor, path));
    return async () => {
      const desired = await sync.poll();
      for (await plans.list(desired); plans.busy; ) await plans.reportNext(desired, new Map([["prod", observe]]));
      expect([...log.debug.mock.calls, ...log.warn.mock.calls]).toEqual([]);
    };
  }

  async function hold() {
    const approvals = { least: 1, forge: host.client() };
    const review = createReview({ approvals, trustCommit: first, clock: host.clock, memory: memoryOf() });
    return (await createSync({ ...source, review }).poll()).hold?.message;
  }

  /** The commit that a queue makes of the request, on top of `base`. `extra` are files that are slipped in. */
  function enqueue(request, base, style = "merge", extra = {}) {
    repo.git("checkout", "--quiet", "--detach", base);
    if (style === "rebase") repo.git("cherry-pick", "-x", ...request.commits);
    else {
      repo.git("merge", ...(style === "squash" ? ["--squash"] : ["--no-ff", "--no-commit"]), request.head);
      repo.commit({}, `Merge #${request.number}`);
    }
    writeFiles(repo.path, extra);
    repo.git("commit", "--all", "--amend", "--no-edit");
    repo.git("branch", `gh-readonly-queue/main/pr-${request.number}-${base}`);
    const commit = repo.git("rev-parse", "HEAD");
    repo.git("checkout", "--quiet", "main");
    return commit;
  }

  const states = (commit) => host.statuses.filter(({ sha }) => sha === commit).map((each) => each.state ?? each.status);
  return { ...scene, controller, poll: controller(), hold, enqueue, states };
}

describe.each([GITHUB, GITLAB])("$name", (dialect) => {
  test.each(["merge", "squash", "rebase"])(
    "the commits of a queue that merges by %s pass, unless one holds more",
    async (style) => {
      const { repo, tip, approved, enqueue, hold } = await start(dialect);
      const requests = ["web", "db", "cache"].map((name) => approved(poolFile(name, "x"), poolFile(name, "two")));
      const commits = [];
      for (const [n, request] of requests.entries())
        commits.push(enqueue(request, commits.at(-1) ?? tip(), style, n === 2 ? poolFile("web", "slipped") : {}));
      const land = (n) =>
        Object.assign(requests[n], { mergedAs: commits[n], squashed: style === "squash", rebased: style === "rebase" });
      // A queue moves the branch past several requests at once.
      for (const n of [0, 1]) land(n);
      repo.git("merge", "--ff-only", commits[1]);
      expect(await hold()).toBeUndefined();
      land(2);
      repo.git("merge", "--ff-only", commits[2]);
      expect(await hold()).toMatch(new RegExp(`is refused: .* as it is in ${commits[1]}`));
    },
  );
});

test("GitHub: the check is set on each commit of the branch's merge queue, and judges all that would be merged", async () => {
  const { host, repo, tip, propose, enqueue, poll, states } = await start(GITHUB);
  const one = propose(poolFile("cache", "one"));
  // It is fine by itself, but not beside the first.
  const other = propose({ "again.yaml": poolFile("cache", "two")["cache.yaml"] });
  await poll();
  const comments = structuredClone([one.comments, other.comments]);
  const ahead = enqueue(one, tip());
  const behind = enqueue(other, ahead);
  const elsewhere = repo.git("commit-tree", "-p", "main", "-m", "Elsewhere", "main^{tree}");
  repo.git("branch", `gh-readonly-queue/main/side/pr-1-${tip()}`, elsewhere);
  await poll();
  expect([one.head, other.head, ahead, behind, elsewhere].map(states)).toEqual([
    ["success"],
    ["success"],
    ["success"],
    ["failure"],
    [],
  ]);
  expect([one.comments, other.comments]).toEqual(comments);
  host.writes();
  await poll();
  expect(host.writes()).toEqual([]);
});

test("GitHub: in a merge queue, the example for CI plans all of the request's commits, and none ahead of it", async () => {
  const { repo, tip, propose, enqueue } = await start(GITHUB);
  const clusterFile = (name) => ({ [`${name}.yaml`]: repo.show("main", "cluster.yaml").replace("prod", name) });
  repo.commit({ "web.yaml": null, "db.yaml": null });
  const [ahead, request] = [propose(clusterFile("ahead")), propose(clusterFile("one"), clusterFile("two"))];
  const QUEUE_BASE = enqueue(ahead, tip(), "rebase");
  repo.git("checkout", "--quiet", "--detach", enqueue(request, QUEUE_BASE, "rebase"));
  const bin = scratchDirectory();
  writeFiles(bin, { repool: { executable: `#!/bin/sh\nexec '${process.execPath}' '${MAIN}' "$@"` } });
  const workflow = parse(readFileSync(new URL("../../examples/ci/github.yaml", import.meta.url), "utf8"));
  expect(workflow.on).toContain("merge_group");
  const variables = { QUEUE_BASE, TARGET: "refs/heads/main", GITHUB_STEP_SUMMARY: `${bin}/summary` };
  const env = { ...GIT_ENV, ...variables, PATH: `${bin}:${GIT_ENV.PATH}` };
  await execa({ cwd: repo.path, env, extendEnv: false })`sh -ec ${workflow.jobs.plan.steps.at(-1).run}`;
  const summary = readFileSync(variables.GITHUB_STEP_SUMMARY, "utf8");
  expect(["ahead", "one", "two"].map((name) => new RegExp(`\\b${name}\\b`).test(summary))).toEqual([false, true, true]);
});

describe("GitLab", () => {
  const checksIn = (host, { id }) =>
    host.statuses.filter((each) => each.pipeline_id === id).map(({ status }) => status);

  test("the check waits for the request's pipeline, joins it, and follows to each new one", async () => {
    const { host, first, tip, propose, amend, enqueue, poll } = await start(GITLAB);
    host.runPipeline({ sha: first, ref: "main", source: "push" });
    const request = propose(BROKEN);
    await poll();
    expect([host.statuses, request.comments.length]).toEqual([[], 1]);
    const ref = (kind) => `refs/merge-requests/1/${kind}`;
    const pipelines = [];
    async function run(sha, ref, source) {
      pipelines.push(host.runPipeline({ sha, ref, source }, request));
      await poll();
    }
    await run(request.head, "topic-1", "push");
    await run(request.head, ref("head"));
    await run(request.head, ref("head"));
    amend(request, poolFile("db", "two"));
    await poll();
    await run(enqueue(request, tip()), ref("merge"));
    expect(pipelines.map((each) => checksIn(host, each))).toEqual([["failed"], ["failed"], ["failed"], ["success"]]);
    expect([request.pipeline, host.pipelines.length]).toEqual([pipelines.at(-1), 5]);
  });

  test("a merge train's pipeline gets the check of what the train would merge", async () => {
    const { host, tip, propose, enqueue, poll } = await start(GITLAB);
    const requests = [
      propose(poolFile("cache", "one")),
      propose({ "again.yaml": poolFile("cache", "two")["cache.yaml"] }),
    ];
    let sha = tip();
    const cars = requests.map((request) => {
      sha = enqueue(request, sha, "rebase");
      return host.runPipeline({ sha, ref: `refs/merge-requests/${request.number}/train` }, request);
    });
    await poll();
    expect(cars.map((each) => checksIn(host, each))).toEqual([["success"], ["failed"]]);
    expect(host.pipelines).toEqual(cars);
  });

  test("a request that gets no pipeline has its check in the end, and at once in a project with no CI", async () => {
    const { host, first, propose, poll, states } = await start(GITLAB);
    const early = propose(BROKEN);
    await poll();
    host.runPipeline({ sha: first, ref: "main", source: "push" });
    const late = propose(poolFile("web", "two"));
    await poll();
    expect([early.head, late.head].map(states)).toEqual([["failed"], []]);
    host.clock.at += 60_000;
    for (let polls = 0; polls < 2; polls++) await poll();
    expect([early.head, late.head].map(states)).toEqual([["failed"], ["success"]]);
  });

  test("requests with no new pipeline are not read again", async () => {
    const { host, first, propose, poll } = await start(GITLAB);
    const request = propose(BROKEN);
    host.runPipeline({ sha: request.head, ref: "refs/merge-requests/1/head" }, request);
    for (let count = 0; count < 10; count++) host.runPipeline({ sha: first, ref: "main", source: "push" });
    for (let polls = 0; polls < 2; polls++) await poll();
    host.calls.length = 0;
    await poll();
    expect(host.calls.map(({ path }) => path.split("/").at(-1))).toEqual(["merge_requests", "pipelines"]);
  });

  test("a rebase and then a merge commit pass, but not the first part of a rebase", async () => {
    const { repo, tip, approved, merge, enqueue, hold } = await start(GITLAB);
    const [semiLinear, partial] = ["web", "db"].map((name) => approved(poolFile(name, "x"), poolFile(name, "two")));
    merge(approved({ "README.md": "Hello" }));
    semiLinear.mergedAs = merge({ head: enqueue(semiLinear, tip(), "rebase") });
    expect(await hold()).toBeUndefined();
    repo.git("merge", "--ff-only", `${enqueue(partial, tip(), "rebase")}^`);
    Object.assign(partial, { mergedAs: tip(), rebased: true });
    expect(await hold()).toContain("not what merging !2 gives");
  });
});

test("a push to the branch rewrites no comment and no check whose plan is the same, whichever controller looks", async () => {
  const { host, repo, propose, controller, poll } = await start(GITHUB);
  const module = (image) => ({ "pool/main.tf": `variable "image" { default = "${image}" }` });
  repo.commit({ ...module("one"), ...poolFile("web", "one", { repository: repo.path, branch: "main" }) });
  const [template, input] = [propose(module("two")), propose(poolFile("db", "two"))];
  // This one adds a warning to each plan, since it holds a cluster and finds no records there.
  const other = controller(() => ({ records: [] }));
  const pollBoth = async () => {
    for (const each of [poll, other, poll, other]) await each();
  };
  await pollBoth();
  expect(template.comments[0].body).toContain("Template commits");
  host.writes();
  for (const text of ["one", "two"]) {
    repo.commit({ "README.md": text });
    await pollBoth();
  }
  expect(host.writes()).toEqual([]);
  await controller()();
  expect(template.comments[0].body).not.toContain("goes back");
  repo.commit({ "db.yaml": `# Moved on\n${poolFile("db", "two")["db.yaml"]}` });
  await pollBoth();
  expect(input.comments[0].body).toContain("no longer touches");
});

test("a request that edits a file from before it was moved among the manifests is planned, and its merge passes", async () => {
  const { repo, approved, merge, poll, hold, states } = await start(GITHUB, "fleet");
  const [edit, mistake] = [approved(poolFile("web", "two")), approved(BROKEN)];
  const moves = ["cluster.yaml", "web.yaml", "db.yaml"].flatMap((name) => [
    [name, null],
    [`fleet/${name}`, repo.show("main", name)],
  ]);
  merge(approved(Object.fromEntries(moves)));
  await poll();
  expect(edit.comments[0].body).toMatch(/1 to replace.*prod\/web/s);
  expect(edit.comments[0].body).not.toContain("conflicts");
  expect([edit.head, mistake.head].map(states)).toEqual([["success"], ["failure"]]);
  merge(edit);
  expect(await hold()).toBeUndefined();
  merge(mistake, "merge", { "fleet/db.yaml": poolFile("db", "slipped")["db.yaml"] });
  expect(await hold()).toContain("not what merging #2 gives");
});
