import { expect, test } from "vitest";
import { STATUS_BRANCH } from "../../controller/api/names.ts";
import { formatInstant } from "../../controller/base/time.ts";
import { commitsFor } from "../../controller/render/status/commits.ts";
import { serveGit, TOKEN, testRepositories } from "../git/server.ts";
import { status } from "../render/samples.ts";
import { createRepo, GIT_ENV, scratchDirectory } from "../support/git.ts";
import { startRepool } from "../support/repool.ts";

const [TEMPLATE, HOUR_MS] = [status().template, 3_600_000];
const sha = (letter) => letter.repeat(40);
const build = (name, role, ref, fingerprint?) => ({
  ...status().generations[0],
  ...{ name, role, template: { ...TEMPLATE, ref }, ...(fingerprint && { fingerprint }) },
});
const change = (letter, fields, more = {}) => ({
  configCommit: sha(letter),
  lastChange: { commit: sha(letter), fields, ...more },
});
const review = (letter, request) => [{ commit: sha(letter), request, approvers: ["bob"] }];

/** Pushes one status an hour from the start of 2020, each with the fields of the one before, as a controller would. */
async function publish(repo, steps, said = {}) {
  const branch = testRepositories().statusBranch(repo.path);
  let latest = status({ sequence: 0, ...said });
  const outbox = steps.map(([summary, changes, asker], hour) => {
    const at = Date.UTC(2020, 0, 1) + hour * HOUR_MS;
    latest = { ...latest, sequence: latest.sequence + 1, ...changes };
    if (changes.lastChange) latest.lastChange = { time: formatInstant(at), ...changes.lastChange };
    return { at, summary, status: latest, asker };
  });
  const { commit, files } = await branch.read();
  await branch.append(commit, commitsFor(files, [{ status: latest, outbox }], [], 0));
}

function commandOn(address, env = {}) {
  const environment = { ...GIT_ENV, TZ: "UTC", REPOOL_WORK_DIR: scratchDirectory(), ...env };
  return (...args) => startRepool(["history", ...args, "--repo", address], environment).ended;
}

/** Its first three statuses are as release 0.1.0 wrote them, with no fingerprint, change or asker. */
const LIFE = [
  ["provisioning web-a", { generations: [build("web-a", "goal", "v1")] }],
  ["beforeDrain approved for web-a", {}],
  ["ready on web-a", {}],
  ["waiting to roll", change("b", ["inputs.image"], { fingerprint: "f2", reviews: review("b", "#1") })],
  ["waiting to roll", change("c", ["count"], { reviews: review("c", "#2") })],
  ["waiting to roll", change("d", ["template.tag"], { fingerprint: "f3", reviews: review("d", "#3") })],
  [
    "draining web-a",
    { phase: "Draining", generations: [build("web-a", "outgoing", "v1", "f1"), build("web-b", "goal", "v2", "f3")] },
  ],
  ["beforeDrain approved for web-b", {}, { by: "alice", reason: "looks fine" }],
  ["retiring web-a", change("e", ["rollout"], { gates: [{ gate: "beforeDestroy", generation: "web-b" }] })],
  ["waiting to roll", { ...change("f", ["inputs.disk"], { fingerprint: "f4", reviews: review("f", "#4") }) }],
  ["healing", { generations: [build("web-b", "outgoing", "v2", "f3"), build("web-c", "goal", "v2", "f3")] }],
  ["deleted", { phase: "Deleted", reason: "RemovedFromGit", generations: [], sequence: 20 }],
];

test("it tells what ran at a time and who approved it, for a pool that is gone", async () => {
  const repo = createRepo(undefined, "--bare");
  await publish(repo, LIFE);
  await publish(repo, [["ready", {}]], { pool: "web-2" });
  const history = commandOn(repo.path, { TZ: "Asia/Tokyo" });
  const [during, healing, gone, early, all, other] = await Promise.all([
    history("prod/web", "--at", "2020-01-01 17:30"),
    history("prod/web", "--at", "2020-01-01T10:00:00Z", "--json"),
    history("prod/web", "--at", "1h ago"),
    history("prod/web", "--at", "2019-12-31"),
    history("prod/web"),
    history("prod/we"),
  ]);
  expect(during.stdout.replace(/status commit \w+/, "status commit …")).toBe(`\
prod/web was Draining (AsDesired) at 2020-01-01T17:30:00+09:00, which is 2020-01-01T08:30:00Z
  Last status: retiring web-a
  Reported: 2020-01-01T08:00:00Z, in status commit …
  Config commit: ${sha("e")}

web-a, outgoing, of size 3
  Template: . of https://git.example.com/t.git at v1 (${sha("b")})
  Engine: opentofu
  Began: 2020-01-01T00:00:00Z, at config commit ${sha("a")}
  Change: not recorded
    No approval was recorded.
  Gate: beforeDrain approved at 2020-01-01T01:00:00Z
    Who approved it was not recorded.

web-b, the target, of size 3
  Template: . of https://git.example.com/t.git at v2 (${sha("b")})
  Engine: opentofu
  Began: 2020-01-01T06:00:00Z, at config commit ${sha("d")}
  Change: inputs.image, accepted at 2020-01-01T03:00:00Z from config commit bbbbbbb
    Commit bbbbbbb came from #1 and was approved by bob.
  Change: template.tag, accepted at 2020-01-01T05:00:00Z from config commit ddddddd
    Commit ddddddd came from #3 and was approved by bob.
  Gate: beforeDrain approved at 2020-01-01T07:00:00Z by alice: "looks fine"
  Gate: beforeDestroy approved at 2020-01-01T08:00:00Z in the manifest, at config commit eeeeeee
    Who approved it was not recorded.
`);
  // The change that was waiting is not what the healed machines have.
  expect(JSON.parse(healing.stdout)).toMatchObject({
    generations: [{ name: "web-b" }, { name: "web-c", changes: [{ reviews: [{ request: "#3" }] }], gates: [] }],
    warnings: [expect.stringContaining("Statuses are missing before 2020-01-01T11:00:00Z")],
  });
  expect(gone.stdout).toMatch(/^prod\/web was Deleted .*Nothing of it ran/s);
  expect(early).toMatchObject({ code: 1, stderr: expect.stringContaining("Its first is of 2020-01-01T00:00:00Z") });
  expect(all.stdout.match(/^2020-/gm)).toHaveLength(LIFE.length);
  expect(all.stdout).toMatch(/Accepted count, .*\n.*#2 .*\(statuses are missing here\)\n\S+ deleted\n$/s);
  expect(other).toMatchObject({ code: 1, stderr: `error: ${STATUS_BRANCH} has no status of prod/we\n` });
});

test("a stack's update in place is a build of its own, and an edited file forges no line", async () => {
  const repo = createRepo(undefined, "--bare");
  const net = (fingerprint) => ({ generations: [build("net-a", "goal", "v1", fingerprint)] });
  const hostile = [null, { commit: 7, request: "#9\nGate: forged\x1b[2J", approvers: "eve", signer: {} }];
  await publish(
    repo,
    [
      ["ready", { ...net("f1"), ...change("a", [], { fingerprint: "f1", reviews: review("a", "#1") }) }],
      ["updating", change("b", [{}, "inputs.range"], { fingerprint: "f2", reviews: hostile, gates: 1 })],
      ["ready", net("f2")],
    ],
    { pool: "stack.net" },
  );
  const at = async (time) => (await commandOn(repo.path)("prod/stack.net", "--at", `2020-01-01 ${time}`)).stdout;
  const [updating, updated] = await Promise.all([at("01:00"), at("02:00")]);
  expect(updating).toMatch(/Change: its first manifest.*\n.*#1 and was approved by bob\.\n$/);
  expect(updated).toMatch(/Began: \S+T02:00:00Z.*\n {2}Change: inputs.range,.*\n.*#9 Gate: forged\ufffd\[2J\.\n$/);
});

test("it fetches with a token, and answers from its copy while git is down", async () => {
  const root = scratchDirectory();
  const server = await serveGit(root);
  const repo = createRepo(`${root}/fleet.git`, "--bare");
  await publish(repo, LIFE.slice(0, 2));
  const address = `${server.origin}/fleet.git`;
  expect(await commandOn(address)("prod/web")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cannot be fetched"),
  });
  const history = commandOn(address.replace("//", `//user:${TOKEN}@`));
  const fresh = await history("prod/web");
  expect(fresh).toMatchObject({ code: 0, stdout: expect.stringContaining("provisioning web-a"), stderr: "" });
  server.stop();
  const stale = await history("prod/web");
  expect(stale).toMatchObject({ code: 0, stdout: fresh.stdout, stderr: expect.stringContaining("an earlier copy") });
  expect(stale.stderr).not.toContain(TOKEN);
});
