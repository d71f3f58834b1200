import { expect, test } from "vitest";
import { toRequestList } from "../../controller/adapters/kubernetes/actions/on-call.ts";
import { createRedactor } from "../../controller/adapters/os/redaction.ts";
import { isSuspended } from "../../controller/api/record/queries.ts";
import { emptyRecord } from "../../controller/api/record/record.ts";
import { knownRequests } from "../../controller/api/requests.ts";
import { suspendOf } from "../../controller/controllers/source/resolutions.ts";
import { takeIn } from "../../controller/policy/lifecycle/intake.ts";
import { abort, pause, resume, withClusterRequest } from "../../controller/policy/lifecycle/requests.ts";
import { commitMessage, commitsFor } from "../../controller/render/status/commits.ts";
import { reportWithHistory, withRequest } from "../../controller/render/status/history.ts";
import { notificationFor } from "../../controller/render/status/notifications.ts";
import { createMetrics } from "../../controller/server/metrics.ts";
import { acceptedSpec, stored } from "../policy/records.ts";
import { event } from "../render/samples.ts";
import { createRepo } from "../support/git.ts";
import { generation, record } from "./samples.ts";

const PAUSED = withClusterRequest([], "pause", 1000, { by: "alice", reason: "incident 7" });
const RESUMED = withClusterRequest(PAUSED, "resume", 2000, { by: "bob" });
const accepted = acceptedSpec({ count: 1 });
const web = (changes = {}) => record({ accepted, ...changes });

/** As a controller would store it. */
function pass(before, input = {}, redact = String) {
  const decided = takeIn({ record: before, ...input }, 5000);
  return stored(reportWithHistory(decided, { stored: before, ...input, now: 5000, redact }));
}

test("a pool or stack that appears in a paused cluster is paused from its first status", () => {
  for (const name of ["web", "stack.network"]) {
    const input = { clusterRequests: PAUSED, resolution: { kind: "accepted", accepted } };
    const { status, outbox, resumedAt } = pass(emptyRecord("prod", name), input);
    expect([status.phase, status.reason, outbox.length, resumedAt]).toEqual(["Suspended", "Paused", 1, null]);
    expect(status.message).toMatch(
      /^The whole cluster was paused by alice: "incident 7"\..* Run "repool resume prod" to/,
    );
  }
});

test("the cluster's pause and a pool's own each last until they are resumed", () => {
  const both = pass(pause(web(), 0).record, { clusterRequests: PAUSED });
  expect(both.status.message).toContain('Run "repool resume prod" and run "repool resume prod/web"');
  expect(pass(both, { clusterRequests: RESUMED }).status).toMatchObject({ reason: "Paused" });

  const reply = resume(both);
  expect(reply.summary).toBe("resume requested, but the cluster prod is still paused");
  expect(isSuspended(reply.record)).toBe(true);
  expect(resume(reply.record).why).toBe("is not paused on its own, but the cluster prod is still paused");
  expect(isSuspended(pass(reply.record, { clusterRequests: RESUMED }))).toBe(false);
});

test("a pause that was resumed before the controller looked reaches the history, once", () => {
  const told = pass(web(), { clusterRequests: RESUMED });
  expect(told.outbox.slice(0, 2)).toMatchObject([
    { summary: "cluster pause requested", at: 1000, asker: { by: "alice", reason: "incident 7" } },
    { summary: "cluster resume requested", at: 2000, asker: { by: "bob" } },
  ]);
  expect(pass(told, { clusterRequests: RESUMED })).toEqual(told);
});

test("a list that is lost or rewound changes nothing, and the next request still comes last", () => {
  const [paused, resumed] = [PAUSED, RESUMED].map((clusterRequests) => pass(web(), { clusterRequests }));
  expect(isSuspended(pass(paused, { clusterRequests: [] }))).toBe(true);
  expect(isSuspended(pass(resumed, { clusterRequests: PAUSED }))).toBe(false);
  const known = knownRequests([], [web(), paused]);
  expect(known).toEqual(PAUSED);
  // By a clock that is behind.
  expect(isSuspended(pass(paused, { clusterRequests: withClusterRequest(known, "resume", 1) }))).toBe(false);
});

test("a pool that comes from another Cluster neither ends this one's pause nor loses its own", () => {
  const [paused, resumed] = [PAUSED, RESUMED].map((clusterRequests) => ({
    ...pass(web(), { clusterRequests }),
    cluster: "edge",
  }));
  expect(knownRequests(PAUSED, [resumed])).toEqual(PAUSED);
  expect(isSuspended(pass(resumed, { clusterRequests: PAUSED }))).toBe(true);
  expect(knownRequests([], [paused])).toEqual([]);
  expect(pass(paused).requests).toEqual({ pause: { at: 1000, by: "alice", reason: "incident 7" } });
});

test("an abort lifts the cluster's pause for its rollback alone", () => {
  const generations = [generation("web-a", ["Draining"]), generation("web-b", ["Running"])];
  const rollout = { from: "web-a", to: "web-b", retries: 0, gates: {} };
  const asked = stored(
    abort(pass(web({ generations, rollout, target: "web-b" }), { clusterRequests: PAUSED }), 0).record,
  );
  const goingBack = { ...asked, target: "web-a", requests: { ...asked.requests, abort: undefined } };
  const pausedAgain = takeIn({ record: goingBack, clusterRequests: withClusterRequest(PAUSED, "pause", 3000) }, 0);
  const [back, retried] = [
    { ...goingBack, generations: [generations[0]] },
    { ...goingBack, target: "web-b" },
  ];
  expect([asked, goingBack, back, retried, pausedAgain].map(isSuspended)).toEqual([false, false, true, true, true]);
});

test("only a valid manifest that may be followed suspends the Cluster or ends that", () => {
  const git = (manifest, hold?) => ({ clusters: [{ name: "prod", ...manifest }], hold });
  const [on, off] = [true, false].map((suspend) => ({ kind: "valid", spec: { suspend } }));
  const suspended = pass(web(), { clusterSuspended: suspendOf("prod", git(on)) });
  expect(suspended.status).toMatchObject({ reason: "Suspended", message: expect.stringContaining("from the Cluster") });
  expect(resume(suspended).why).toContain("its Cluster's manifest says suspend: true");
  const after = (desired) => isSuspended(pass(suspended, { clusterSuspended: suspendOf("prod", desired) }));
  expect([undefined, git({ kind: "invalid" }), git(off, {}), git(off)].map(after)).toEqual([true, true, true, false]);
});

test("a list that cannot be read is not taken for an empty one", () => {
  const listIn = (text) => toRequestList({ metadata: {}, data: { "requests.json": btoa(text) } });
  const written = (requests, format = 1) => JSON.stringify({ format, requests });
  expect(toRequestList({ metadata: {}, data: {} })).toEqual({ requests: [] });
  expect(listIn(written([{ ...PAUSED[0], other: 1 }]))).toEqual({ requests: PAUSED });
  for (const text of ["", "{", written(PAUSED, 2), written([null]), written([{ ...PAUSED[0], at: 1e300 }])])
    expect(listIn(text).damaged).toBe(true);
});

test("a reason forges no trailer, line or control", () => {
  const reason = "why\n\nRepool-Phase: Failed\r\u2028\x1b[2J\u202e\0 <!channel>";
  const message = commitMessage({ ...event(0, "pause requested"), asker: { by: "eve\nRepool-Pool: prod/db", reason } });
  const repo = createRepo();
  repo.commit({}, message);
  expect(repo.git("log", "--format=%(trailers:keyonly,separator=%x2C)")).toBe(
    "Repool-Pool,Repool-Phase,Repool-Reason,Repool-Config-Commit,Repool-Template-Commit,Repool-Requested-By,Repool-Request-Reason",
  );
  expect(repo.git("log", "--grep=^Repool-Phase: Failed", "--grep=^Repool-Pool: prod/db")).toBe("");
  const paused = pass(pause(web(), 0, { reason }).record);
  for (const text of [message.replaceAll("\n", ""), paused.status.message, notificationFor([paused])])
    expect(text).not.toMatch(/[\p{Cc}\u2028\u202e]/u);
  expect(notificationFor([paused])).toContain("&lt;!channel&gt;");
});

test("a secret in a reason is masked by a controller that knows it, and stays so under one that does not", () => {
  const [redactor, asker] = [createRedactor(), { reason: "rotating planted-credential-value" }];
  redactor.add("planted-credential-value");
  const redact = (text) => redactor.redact(text);
  const paused = pass(withRequest(pause(web(), 0, asker).record, "pause requested", 0, asker), {}, redact);
  const commits = commitsFor(new Map(), [paused], [], 0, { redact });
  expect(commits[0].message).toContain("Repool-Request-Reason: rotating [redacted]");
  expect(commits.flatMap(({ message, changes }) => [message, ...changes.values()]).join()).not.toContain("planted");
  expect(pass(paused).status).toEqual(paused.status);
});

test("the metrics show a paused cluster once, and each pool's oldest node", async () => {
  const records = [pass(web(), { clusterRequests: PAUSED }), pass(web({ name: "db" }), { clusterRequests: PAUSED })];
  const node = (name, createdAt) => ({ labels: { "repool.dev/generation": name }, createdAt });
  const nodesOf = () => [node("web-a", 9000), node("web-a", 7000), node("other-a", 1000)];
  const health = () => ({ clusters: [], notificationFailures: 0 });
  const text = await createMetrics({ records: () => records, health, nodesOf }, "0.0.0").metrics();
  expect(text.match(/^repool_cluster_paused.*/gm)).toEqual(['repool_cluster_paused{cluster="prod",reason="Paused"} 1']);
  expect(text).toContain('repool_pool_oldest_node_created_timestamp_seconds{cluster="prod",pool="web"} 7\n');
});
