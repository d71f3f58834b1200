import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { emptyRecord } from "../../controller/api/record/record.ts";
import { ForgeLoop } from "../../controller/controllers/forge/loop.ts";
import { createSync } from "../../controller/controllers/source/sync.ts";
import { testRepositories } from "../git/server.ts";
import { CLUSTER } from "../manifest/samples.ts";
import { acceptedSpec, stored } from "../policy/records.ts";
import { status } from "../render/samples.ts";
import { createRepo } from "../support/git.ts";
import { createScene, poolFile, TEMPLATES } from "./scene.ts";
import { TOKEN } from "./server.ts";

/** Its short pauses take no time, and the long ones last until something happens. */
function restingClock(now) {
  let rest: AbortSignal | undefined;
  return {
    now,
    async sleep(ms, signal) {
      if (ms <= 1000) return setImmediate();
      rest = signal;
      await once(signal, "abort");
    },
    isResting: () => rest?.aborted === false,
  };
}

let sequence = 0;
function record(cluster, pool, configCommit, phase, more = {}) {
  const [reason, kstatus] = { Ready: ["AsDesired", "Ready"], Failed: ["JoinTimedOut", "Stalled"] }[phase] ?? [
    "MovingPods",
    "Reconciling",
  ];
  const said = { ...status(), cluster, pool, configCommit, phase, reason, sequence: ++sequence, ...more };
  return stored({
    ...emptyRecord(cluster, pool),
    accepted: { ...acceptedSpec(), file: `${pool}.yaml` },
    status: said,
    kstatus,
  });
}

async function start({ review, planFailOn, path = "." } = {}) {
  const scene = await createScene();
  const { host, repo } = scene;
  const source = { ...TEMPLATES, repo: repo.path, path };
  const sync = createSync({ ...source, repositories: testRepositories(), review });

  /** Returns a function that shows the controller a poll and these records, and waits until it has told all. */
  function controller(...clusters) {
    const [stop, observe, warn] = [new AbortController(), vi.fn(), vi.fn()];
    const log = { debug() {}, info() {}, warn };
    const clock = restingClock(host.clock.now);
    const loop = new ForgeLoop({
      ...source,
      forge: host.client(),
      reviewed: review !== undefined,
      planFailOn,
      repositories: testRepositories(),
      redactor: host.redactor,
      clock,
      log,
      random: () => 1,
    });
    const ended = loop.run(stop.signal, () => {});
    onTestFinished(() => {
      stop.abort();
      return ended;
    });
    async function see(...records) {
      loop.see({ desired: await sync.poll(), held: new Map(clusters.map((name) => [name, observe])), records }, true);
      await vi.waitUntil(clock.isResting, { timeout: 120_000, interval: 2 });
      expect(loop.busy).toBe(false);
    }
    return Object.assign(see, { observe, warn });
  }
  const check = (commit, name) => host.statuses.findLast(({ sha, context }) => sha === commit && context === name);
  const text = ({ comments }) => {
    expect(comments).toHaveLength(1);
    return comments[0].body;
  };
  return { ...scene, controller, check, text };
}

test("a request gets one plan, edited in place, and nothing more while nothing changes", async () => {
  const { host, repo, propose, amend, controller, check, text } = await start();
  const [request, readme] = [propose(poolFile("web", "two")), propose({ "README.md": "Hello" })];
  repo.commit(poolFile("db", "later"));
  await controller()();
  expect(host.calls).toEqual([]);

  const see = controller("prod");
  await see();
  expect(text(request)).toMatch(/Replace.*prod\/web/);
  expect(text(request)).not.toContain("prod/db");
  expect(check(request.head, "repool/plan")).toMatchObject({
    state: "success",
    description: expect.stringMatching(/^1 to replace/),
  });
  expect([readme.comments, check(readme.head, "repool/plan").state]).toEqual([[], "success"]);

  amend(request, { "web.yaml": poolFile("web", TOKEN)["web.yaml"].replace("count", "cuont") });
  await see();
  expect(text(request)).toContain("cuont");
  expect(check(request.head, "repool/plan").state).toBe("failure");
  amend(request, poolFile("web", TOKEN));
  await see();
  expect(text(request)).not.toContain("0123456789");
  host.writes();
  await see();
  await controller("prod")();
  expect(host.writes()).toEqual([]);

  amend(request, poolFile("web", "one"));
  await see();
  expect(text(request)).toContain("no longer touches");
});

test("a request that changes only a symlink gets a plan", async () => {
  const { repo, propose, controller, check, text } = await start();
  const manifest = poolFile("cache", "one")["cache.yaml"];
  repo.commit({ "cache.txt": manifest, "cache.yaml": { symlink: "cache.txt" } });
  const [removal, dangling] = [propose({ "cache.yaml": null }), propose({ elsewhere: { symlink: "/nowhere" } })];
  await controller("prod")();
  expect(text(removal)).toMatch(/Orphan.*prod\/cache/);
  expect([dangling.comments.length, check(dangling.head, "repool/plan").state]).toEqual([1, "success"]);
});

test("a change to any file of an overlay gets a plan, and the credit for its rollout", async () => {
  const { repo, propose, merge, controller, text } = await start({ path: "prod" });
  const image = (value) => `- { op: replace, path: /spec/inputs/image, value: ${value} }\n`;
  const overlay = "resources: [../base]\npatches: [{ path: image.patch, target: { name: web } }]\n";
  const db = (value) => ({ "base/db.yaml": poolFile("db", value)["db.yaml"] });
  repo.commit({
    "base/kustomization.yaml": "resources: [cluster.yaml, web.yaml, db.yaml]",
    "base/cluster.yaml": CLUSTER,
    "base/web.yaml": poolFile("web", "one")["web.yaml"],
    ...db("one"),
    "prod/Kustomization": overlay,
    "prod/image.patch": image("two"),
  });
  const [patch, base, own, broken, other] = [
    { "prod/image.patch": image("three") },
    db("two"),
    { "prod/Kustomization": overlay.replace("web", "db") },
    { "base/kustomization.yaml": null },
    poolFile("web", "elsewhere"),
  ].map((files) => propose(files));
  const see = controller("prod");
  await see();
  expect([patch, base, own, broken].map(text)).toEqual(
    [/Replace.*prod\/web/, /Replace.*prod\/db/, /Replace.*prod\/db/, /no kustomization/].map((each) =>
      expect.stringMatching(each),
    ),
  );
  expect(other.comments).toEqual([]);

  merge(patch);
  const web = record("prod", "web", merge(base), "Draining");
  await see({ ...web, accepted: { ...web.accepted, file: "base/web.yaml", kustomization: "prod/Kustomization" } });
  expect(text(patch)).toContain("**Draining**");
});

test("a drain's status fails while its cluster cannot be read, and the cluster is asked again", async () => {
  const { host, propose, controller, check } = await start({ planFailOn: ["blocked"] });
  const request = propose(poolFile("web", "two"));
  const see = controller("prod");
  await see();
  await see();
  expect(check(request.head, "repool/drain/prod").state).toBe("failure");
  see.observe.mockClear();
  host.clock.at += 120_000;
  await see();
  expect(see.observe).toHaveBeenCalled();
});

test("an outsider's fork is shown nothing of the cluster, and no request reads a local path", async () => {
  const { propose, merge, controller, text } = await start();
  const secret = createRepo();
  secret.commit({ "pool/main.tf": 'variable "hidden" {}' });
  const request = Object.assign(propose(poolFile("web", "two", { repository: secret.path, branch: "main" })), {
    fork: true,
    author: "stranger",
  });
  const see = controller("prod");
  await see();
  expect(text(request)).toContain("is a local path");
  await see(record("prod", "web", merge(request), "Failed", { message: "node-7 did not join" }));
  expect(text(request)).toContain("**Failed**");
  expect(text(request)).not.toMatch(/node-7|hidden/);
  expect(see.observe).not.toHaveBeenCalled();
  propose(poolFile("db", "two")).fork = true;
  await see();
  expect(see.observe).toHaveBeenCalled();
});

test("replicas with different clusters share the comment, and a result is final", async () => {
  const { host, propose, merge, controller, check, text } = await start();
  const request = propose(poolFile("web", "two"));
  const [prod, staging] = [controller("prod"), controller("staging")];
  await Promise.all([prod(), staging()]);
  const commit = merge(request);
  await Promise.all([
    prod(record("prod", "web", commit, "Draining")),
    staging(record("staging", "web", commit, "Draining")),
  ]);
  expect(check(commit, "repool/rollout/prod")).toMatchObject({ state: "pending", description: "web: Draining" });
  const [ready, failed] = [
    record("prod", "web", commit, "Ready"),
    record("staging", "web", commit, "Failed", { message: "@all node-7" }),
  ];
  await prod(ready);
  await staging(failed);
  // A forge finds a mention even in an entity, but not across a word joiner.
  expect(text(request)).toMatch(
    /Replace.*`staging\/web` is \*\*Failed.*&#64;\u2060all node-7.*`prod\/web` is \*\*Ready/s,
  );
  expect(["prod", "staging"].map((name) => check(commit, `repool/rollout/${name}`).state)).toEqual([
    "success",
    "failure",
  ]);

  host.writes();
  await prod(record("prod", "web", commit, "Scaling"));
  await controller("prod", "staging")(record("prod", "web", commit, "Scaling"), failed);
  expect(host.writes()).toEqual([]);
});

test("a rollout is told to the request that caused it, though a later merge was seen first, until another takes over", async () => {
  const { propose, merge, controller, text } = await start();
  const [request, readme] = [propose(poolFile("web", "two")), propose({ "README.md": "Hello" })];
  merge(request);
  const see = controller("prod");
  await see(record("prod", "web", merge(readme), "Draining"));
  expect([text(request), readme.comments]).toEqual([expect.stringContaining("**Draining**"), []]);
  const later = merge(propose(poolFile("web", "three")));
  await see(record("prod", "web", later, "Provisioning"));
  expect(text(request)).toContain(`when ${later} took over`);
});

test("a refused tip fails its check, which passes once a later process has accepted it", async () => {
  const review = vi.fn();
  const { host, repo, first, controller, check } = await start({ review });
  await controller("prod")();
  expect(host.writes()).toEqual([]);
  const tip = repo.commit(poolFile("web", "pushed"));
  review.mockResolvedValue({ commit: first, hold: { reason: "NotApproved", message: "No", tip, clusters: [] } });
  await controller("prod")();
  expect(check(tip, "repool/review").state).toBe("failure");
  review.mockResolvedValue({ commit: tip });
  await controller("prod")();
  expect(check(tip, "repool/review").state).toBe("success");
});

test("requests that take no comment keep no other from being told, and are not tried at every poll", async () => {
  const { host, propose, merge, controller, text } = await start();
  const [oldest, ...merged] = ["a", "b", "c", "d"].map((name) => propose(poolFile(name, "one")));
  const records = [oldest, ...merged].map((each, n) => record("prod", "abcd"[n], merge(each), "Ready"));
  const [locked, open] = [propose(poolFile("web", "two")), propose(poolFile("db", "two"))];
  for (const request of [...merged, locked]) request.locked = true;
  const see = controller("prod");
  for (let polls = 0; polls < 2; polls++) await see(...records);
  expect([text(oldest), text(open)]).toEqual([expect.stringContaining("Ready"), expect.stringContaining("Replace")]);
  host.writes();
  await see(...records);
  expect(host.calls.filter(({ path }) => path.includes(`/issues/${locked.number}/`))).toEqual([]);
});

test("what could not be told during an outage is told after it, with one warning", async () => {
  const { host, propose, merge, controller, text } = await start();
  const request = propose(poolFile("web", "two"));
  const see = controller("prod");
  host.mishaps.push(...Array(3).fill({ status: 503, text: "Away" }));
  await see(record("prod", "web", merge(request), "Deleted"));
  while (host.mishaps.length > 0) await see();
  await see();
  expect(text(request)).toContain("**Deleted**");
  expect(see.warn).toHaveBeenCalledOnce();
});
