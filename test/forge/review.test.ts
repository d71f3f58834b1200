import { describe, expect, test } from "vitest";
import { emptyRecord } from "../../controller/api/record/record.ts";
import { Failure } from "../../controller/base/failure.ts";
import { blankRecords, resolveRecord } from "../../controller/controllers/source/resolutions.ts";
import { createReview } from "../../controller/controllers/source/review.ts";
import { createSync } from "../../controller/controllers/source/sync.ts";
import { takeIn } from "../../controller/policy/lifecycle/intake.ts";
import { testRepositories } from "../git/server.ts";
import { CLUSTER } from "../manifest/samples.ts";
import { stored } from "../policy/records.ts";
import { createScene, memoryOf, poolFile, TEMPLATES } from "./scene.ts";

/** A controller's view of git under the rules, with records that take in each poll. Unless `fresh`, the pools run already. */
async function start({ least = 1, fresh = false } = {}) {
  const scene = await createScene();
  const { host, repo } = scene;
  let [records, sync] = [[], undefined];
  function restart({ rules = true, readRecords = async () => records, ...options } = {}) {
    const approvals = { least, forge: host.client() };
    const review = rules
      ? createReview({ approvals, clock: host.clock, memory: memoryOf(readRecords), ...options })
      : undefined;
    sync = createSync({
      ...TEMPLATES,
      repositories: testRepositories(),
      repo: repo.path,
      path: ".",
      review,
      reviewed: rules,
    });
  }
  async function poll() {
    const desired = await sync.poll();
    const all = [...records, ...blankRecords("prod", new Set(records.map(({ name }) => name)), desired)];
    records = all.map((record) => stored(takeIn(resolveRecord(stored(record), desired), 0)));
    return desired;
  }
  const record = (name) => records.find((each) => each.name === name) ?? emptyRecord("prod", name);
  /** The images that the pools have accepted after a poll, and why the branch is held, if it is. */
  async function state() {
    const { hold } = await poll();
    return [...["web", "db"].map((name) => record(name).accepted?.spec.inputs.image), hold?.message];
  }
  restart({ rules: false });
  if (!fresh) await poll();
  restart();
  return { ...scene, restart, poll, record, state };
}

const refusing = (commit, words = "") =>
  expect.stringMatching(new RegExp(`the commit ${commit} is refused: .*${words}`));

describe.each(["merge", "squash", "rebase"])("by %s", (style) => {
  test("approved requests are followed, even when the branch has moved and they share a file", async () => {
    const { approved, merge, state, restart } = await start();
    const list = (a, b) => ({ "notes.txt": `${a}\n1\n2\n3\n4\n5\n${b}\n` });
    merge(approved(list("a", "b")));
    const [one, other] = [
      approved(poolFile("web", "x"), poolFile("web", "two"), list("A", "b")),
      approved(list("a", "B"), poolFile("db", "two")),
    ];
    merge(one, style);
    merge(other, style);
    expect(await state()).toEqual(["two", "two", undefined]);
    restart();
    expect(await state()).toEqual(["two", "two", undefined]);
  });

  test("a push does not ride in under an approved request, restart or not, and reverting it is the way out", async () => {
    const { repo, approved, merge, state, restart, record } = await start();
    const request = approved(poolFile("web", "x"), poolFile("web", "two"));
    const pushed = repo.commit(poolFile("db", "pushed"));
    merge(request, style);
    expect(await state()).toEqual(["one", "one", refusing(pushed, "no merged request.*Revert it")]);
    expect(record("web").specProblem).toMatchObject({ reason: "NotApproved", refused: false });
    restart();
    expect(await state()).toEqual(["one", "one", refusing(pushed)]);
    merge(approved(poolFile("db", "one")), style);
    expect(await state()).toEqual(["two", "one", undefined]);
    expect(record("db").specProblem).toBeNull();
  });
});

test("a fast-forward is followed, but not the push that it was built on", async () => {
  const { repo, approved, merge, state } = await start();
  merge(approved(poolFile("web", "x"), poolFile("web", "two")), "fast-forward");
  expect(await state()).toEqual(["two", "one", undefined]);
  const pushed = repo.commit(poolFile("db", "pushed"));
  merge(approved(poolFile("web", "three")), "fast-forward");
  expect(await state()).toEqual(["two", "one", refusing(pushed)]);
});

test("only approvals of the final head, by other people who may write, count", async () => {
  const { host, approved, amend, merge, state } = await start({ least: 2 });
  const request = approved(poolFile("web", "x"));
  amend(request, poolFile("web", "two"));
  for (const name of ["author", "reader", "maintainer", "maintainer"]) request.review(name);
  const why =
    "1 approval of the 2 required .author is its author, reader has no write access, writer approved an earlier";
  const merged = merge(request);
  expect(await state()).toEqual(["one", "one", refusing(merged, why)]);
  request.review("writer");
  host.clock.at += 60_000;
  expect(await state()).toEqual(["two", "one", undefined]);
});

test("an approval for another branch does not carry that branch's commits in", async () => {
  const { approved, merge, state } = await start();
  const request = approved(poolFile("db", "on the other branch"), poolFile("web", "two"));
  request.retarget();
  const merged = merge(request);
  expect(await state()).toEqual(["one", "one", refusing(merged, "writer approved it for another branch")]);
});

test.each([
  ["another file", poolFile("db", "slipped")],
  ["the same file", poolFile("web", "slipped")],
])("a merge that changes more than was approved, in %s, is refused", async (_, extra) => {
  const { approved, merge, state } = await start();
  const merged = merge(approved(poolFile("web", "two")), "merge", extra);
  expect(await state()).toEqual(["one", "one", refusing(merged, "not what merging #1 gives")]);
});

test("a merge that moves a submodule to a commit that was not approved is refused", async () => {
  const { repo, approved, merge, state } = await start();
  const request = approved(poolFile("web", "two"));
  function pin(digit) {
    repo.git("update-index", "--add", "--cacheinfo", `160000,${digit.repeat(40)},modules`);
    repo.git("commit", "--amend", "--no-edit");
    return repo.git("rev-parse", "HEAD");
  }
  repo.git("checkout", "--detach", request.head);
  request.forcePush(pin("1"));
  repo.git("update-ref", "refs/pull/1/head", request.head);
  request.review("writer");
  repo.git("checkout", "main");
  merge(request);
  request.mergedAs = pin("2");
  expect(await state()).toEqual(["one", "one", refusing(request.mergedAs, "not what merging #1 gives")]);
});

test.each([
  ["none", 0],
  ["only the first", 1],
])("a request of whose commits the forge lists %s is refused for that, and can be vouched for", async (_, listed) => {
  const { approved, merge, state, restart } = await start();
  const request = approved(poolFile("web", "x"), poolFile("web", "two"));
  const merged = merge(request);
  request.commits.length = listed;
  expect(await state()).toEqual(["one", "one", refusing(merged, "does not list all the commits of #1")]);
  restart({ trustCommit: merged });
  expect(await state()).toEqual(["two", "one", undefined]);
});

test("a merge made on an older parent does not hide the push that its request was built on", async () => {
  const { repo, first, approved, merge, state } = await start();
  repo.commit(poolFile("db", "pushed"));
  const request = approved(poolFile("web", "two"));
  repo.git("reset", "--hard", first);
  const merged = merge(request);
  expect(await state()).toEqual(["one", "one", refusing(merged)]);
});

test("a refused removal orphans nothing, and a refused pool is not made", async () => {
  const { repo, first, poll, record, restart } = await start();
  repo.commit({ "web.yaml": null, ...poolFile("new", "one") });
  expect(await poll()).toMatchObject({
    source: { commit: first },
    clusters: [{ name: "prod" }],
    hold: { clusters: [{ name: "prod" }] },
  });
  expect([record("web").lifecycle, record("new").accepted]).toEqual(["Listed", null]);
  expect(await poll()).toBe(await poll());
  restart({ trustCommit: repo.git("rev-parse", "main") });
  await poll();
  expect([record("web").lifecycle, record("new").accepted?.file]).toEqual(["Orphaned", "new.yaml"]);
});

test("after a restart, a hold takes no pool back to the older commit that it falls back on", async () => {
  const { repo, first, approved, merge, poll, record, restart } = await start();
  merge(approved({ "web.yaml": null }));
  await poll();
  repo.commit(poolFile("db", "pushed"));
  restart();
  expect((await poll()).source.commit).toBe(first);
  expect(record("web").lifecycle).toBe("Orphaned");
});

test("a force push is refused, even back to a trusted commit, short of a take-over", async () => {
  const { repo, first, approved, merge, state, restart } = await start();
  merge(approved(poolFile("web", "two")));
  await state();
  repo.git("reset", "--hard", first);
  const held = ["two", "one", expect.stringContaining("main was rewritten")];
  expect(await state()).toEqual(held);
  restart({ trustCommit: first });
  expect(await state()).toEqual(held);
  restart({ trustCommit: first, takeOver: true });
  expect(await state()).toEqual(["one", "one", undefined]);
});

test.each([
  ["--trust-commit", true],
  ["the record of another pool", false],
])("a merge that goes around the last trusted commit, back to %s, takes no pool back", async (_, vouched) => {
  const { repo, first, approved, merge, state, restart } = await start();
  if (vouched) restart({ trustCommit: first });
  const last = merge(approved(poolFile("web", "two")));
  await state();
  // No force is needed: it descends from the tip, by its second parent.
  const around = repo.git("commit-tree", "-p", first, "-p", last, "-m", "Back", `${first}^{tree}`);
  repo.git("merge", "--ff-only", around);
  if (!vouched) restart();
  expect(await state()).toEqual(["two", "one", refusing(around, `as it is in ${last}`)]);
  repo.commit(poolFile("web", "two"));
  expect(await state()).toEqual(["two", "one", undefined]);
});

test("the pools of another config repo in the same cluster are no sign of a rewrite", async () => {
  const { restart, record, state } = await start();
  const web = record("web");
  const source = { ...web.accepted.source, repository: "/other", commit: "c".repeat(40), root: "d".repeat(40) };
  const beside = (cluster) => async () => [web, { ...web, cluster, accepted: { ...web.accepted, source } }];
  restart({ readRecords: beside("theirs") });
  expect(await state()).toEqual(["one", "one", undefined]);
  restart({ readRecords: beside("prod") });
  expect(await state()).toEqual(["one", "one", expect.stringContaining("main was rewritten")]);
});

test("it waits for a forge that cannot be asked, and needs none for what the pools run", async () => {
  const { host, approved, merge, poll, state, record } = await start();
  await poll();
  expect(host.calls).toEqual([]);
  merge(approved(poolFile("web", "two")));
  host.mishaps.push({ status: 502, text: "Bad Gateway" });
  expect((await poll()).hold).toMatchObject({ reason: "ForgeUnavailable" });
  expect(record("web")).toMatchObject({ specProblem: null, accepted: { spec: { inputs: { image: "one" } } } });
  expect(await state()).toEqual(["two", "one", undefined]);
});

describe("with no records", () => {
  test("trust begins at the first approved request", async () => {
    const { first, approved, merge, state } = await start({ fresh: true });
    expect(await state()).toEqual([undefined, undefined, refusing(first, "Nothing is trusted yet")]);
    merge(approved(poolFile("web", "two")));
    expect(await state()).toEqual(["two", "one", undefined]);
  });

  test("a push after that one is still found", async () => {
    const { repo, approved, merge, state } = await start({ fresh: true });
    merge(approved(poolFile("web", "two")));
    const pushed = repo.commit(poolFile("db", "pushed"));
    merge(approved(poolFile("web", "three")));
    expect(await state()).toEqual([undefined, undefined, refusing(pushed)]);
  });

  test("a cluster that cannot be read is not taken for an empty one", async () => {
    const { approved, merge, poll, restart } = await start();
    merge(approved(poolFile("web", "two")));
    restart({ readRecords: () => Promise.reject(new Failure("ClusterUnavailable", "away")) });
    await expect(poll()).rejects.toMatchObject({ code: "ClusterUnavailable" });
  });
});

test("a template in the config repo comes from the guarded branch, or from a commit that was named in review", async () => {
  const { repo, approved, merge, poll, record } = await start();
  const module = (image) => ({ "pool/main.tf": `variable "image" { default = "${image}" }` });
  const from = (name, ref) => poolFile(name, "one", { repository: repo.path, ...ref });
  const commit = merge(approved(module("one")));
  repo.git("branch", "side");
  repo.tag("v1");
  merge(
    approved({
      ...from("web", { branch: "main" }),
      ...from("db", { tag: "v1", commit }),
      ...from("a", { branch: "side" }),
      ...from("b", { tag: "v1" }),
    }),
  );
  await poll();
  expect(["web", "db", "a", "b"].map((name) => record(name).specProblem?.reason)).toEqual([
    undefined,
    undefined,
    "TemplateNotAllowed",
    "TemplateNotAllowed",
  ]);
  const { template } = record("web").accepted;
  repo.commit(module("pushed"));
  await poll();
  expect(record("web").accepted.template).toEqual(template);
});

test("a push that is undone afterwards does not steer an approved edit into another file", async () => {
  const { repo, approved, merge, state } = await start();
  const notes = (name, image) => `name: ${name}\n${"the same in both\n".repeat(9)}image: ${image}\n`;
  merge(approved({ "staging.txt": notes("staging", "one") }));
  const request = approved({ "staging.txt": notes("staging", "two") });
  merge(approved({ "prod.txt": notes("prod", "one") }));
  expect(await state()).toEqual(["one", "one", undefined]);
  // Seen from where the request forked, staging.txt is now renamed to prod.txt.
  const pushed = repo.commit({ "staging.txt": null });
  merge(request);
  expect(repo.git("show", "main:prod.txt")).toContain("image: two");
  repo.commit({ "staging.txt": notes("staging", "one") });
  expect(await state()).toEqual(["one", "one", refusing(pushed)]);
  repo.commit({ "staging.txt": notes("staging", "two"), "prod.txt": notes("prod", "one") });
  expect(await state()).toEqual(["one", "one", undefined]);
});

test("a push to a base outside the path is refused like any other", async () => {
  const { host, repo, approved, merge } = await createScene();
  const web = (image) => ({ "base/web.yaml": poolFile("web", image)["web.yaml"] });
  const trustCommit = repo.commit({
    "base/kustomization.yaml": "resources: [cluster.yaml, web.yaml]",
    "base/cluster.yaml": CLUSTER,
    ...web("one"),
    "prod/kustomization.yaml": "resources: [../base]",
  });
  const approvals = { least: 1, forge: host.client() };
  const review = createReview({ approvals, clock: host.clock, memory: memoryOf(), trustCommit });
  const sync = createSync({ ...TEMPLATES, repositories: testRepositories(), repo: repo.path, path: "prod", review });
  merge(approved(web("two")));
  expect((await sync.poll()).pools[0].spec.inputs.image).toBe("two");
  const pushed = repo.commit(web("pushed"));
  const { pools, hold } = await sync.poll();
  expect([pools[0].spec.inputs.image, hold.message]).toEqual(["two", refusing(pushed)]);
});
