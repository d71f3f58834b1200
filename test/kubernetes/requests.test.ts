import { setImmediate as settle } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createPodReader } from "../../controller/adapters/kubernetes/actions/node-pods.ts";
import { readHeartbeats } from "../../controller/adapters/kubernetes/actions/nodes.ts";
import { EtcdHistory } from "../../controller/adapters/kubernetes/cache/history.ts";
import { connect } from "../../controller/adapters/kubernetes/client/api.ts";
import { list } from "../../controller/adapters/kubernetes/client/list.ts";
import { readLease } from "../../controller/adapters/kubernetes/store/lease.ts";
import { listGenerations } from "../../controller/adapters/kubernetes/store/record-copies.ts";
import { CLUSTER_LABEL, GENERATION_LABEL } from "../../controller/api/names.ts";
import { fakeServer, fromText } from "./servers.ts";

// Which requests are made, and when. The server is a stand-in here; `api-requests.real.ts` has a real one that throttles.

const PODS = "/api/v1/namespaces/shop/pods";

/** Time passes only in sleeps, or as the test says. */
async function serve(handle) {
  const clock = { at: 0, now: () => clock.at, elapsed: () => clock.at, sleep: async (ms) => (clock.at += ms) };
  const asked: { url: URL; at: number }[] = [];
  const { kubeconfig } = await fakeServer((request, response) => {
    const url = new URL(request.url, "http://test");
    asked.push({ url, at: clock.at });
    handle(url, response, request);
  });
  return { api: await connect(fromText(kubeconfig), { clock }), clock, asked };
}

const busy = (response, seconds, causes = []) =>
  response.writeHead(429, { "retry-after": seconds }).end(JSON.stringify({ kind: "Status", details: { causes } }));

test("a busy server is asked again when it says, but not for ever, and a budget's refusal is not waited out", async () => {
  const { api, asked, clock } = await serve(({ pathname }, response) => {
    if (pathname === "/recovers" && asked.length === 4) return response.end('"done"');
    return busy(response, 4, pathname === "/budget" ? [{ reason: "DisruptionBudget" }] : []);
  });
  for (const _ of [1, 2]) await expect(api.create("/budget", {})).rejects.toMatchObject({ status: 429 });
  expect([asked.length, clock.at]).toEqual([2, 0]);
  expect(await api.create("/recovers", {})).toBe("done");
  await expect(api.get("/overloaded")).rejects.toMatchObject({ status: 429 });
  const waits = asked.slice(1).map(({ at }, index) => Math.floor((at - asked[index].at) / 1000));
  expect(waits).toEqual([0, 0, 4, 0, 4, 4]);
});

test("Retry-After holds back other requests of the same verb and resource, and no others", async () => {
  const { api, asked, clock } = await serve((_, response) =>
    asked.length === 1 ? busy(response, 30) : response.end("{}"),
  );
  await expect(api.create(`${PODS}/a/eviction`, {})).rejects.toMatchObject({ status: 429, retryAfterMs: 30_000 });
  await expect(api.create("/api/v1/namespaces/other/pods/b/eviction", {})).rejects.toThrow(
    "pods/b/eviction: HTTP 429: the server is busy, and asks for a wait of 30s",
  );
  await Promise.all([api.get(`${PODS}/a`), api.create(PODS, {}), readLease(api, "prod")]);
  clock.at = 25_000;
  await api.create(`${PODS}/c/eviction`, {});
  expect(asked.map(({ at }) => at >= 30_000)).toEqual([false, false, false, false, true]);
});

test("requests in flight are bounded, the Lease waits behind none, and one that has waited too long is not sent", async () => {
  const hanging = [];
  const { api, clock, asked } = await serve(({ pathname }, response) =>
    pathname === "/hang" ? hanging.push(response) : response.end("{}"),
  );
  const others = Promise.allSettled(
    Array.from({ length: 100 }, () => [api.get("/hang"), api.create("/hang", {})]).flat(),
  );
  await expect.poll(() => hanging.length, { timeout: 20_000 }).toBe(32 + 64);
  expect(await readLease(api, "prod")).toMatchObject({ holder: undefined });
  clock.at = 11_000;
  for (const response of hanging) response.end("{}");
  const refused = (await others).flatMap((each) => (each.status === "rejected" ? each.reason.message : []));
  expect(refused).toEqual(Array(200 - 96).fill(expect.stringContaining("not sent")));
  expect(asked).toHaveLength(96 + 1);
});

test("a read accepts gzip, and a watch does not", async () => {
  const { api } = await serve((_, response, { headers }) => {
    if (headers["accept-encoding"] !== "gzip") return response.end('"plain"');
    return response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync('"packed é"'));
  });
  expect(await api.get(PODS)).toBe("packed é");
  expect(await (await api.stream(PODS))[Symbol.asyncIterator]().next()).toMatchObject({ value: "plain" });
});

test.each([
  ["a few nodes, from a server with an index", 5000, 10, ["=a", "=b", "=c", "=d"]],
  ["a few nodes, from a server that scans", 5000, 8000, ["=a", "!="]],
  ["a large share of the nodes", 12, 10, ["!="]],
])("the pods of %s are read in the cheaper way", async (_, nodes, eachMs, selectors) => {
  const pods = ["a", "a", "b", "c", "other"].map((nodeName, index) => ({
    metadata: { name: `${nodeName}${index}` },
    spec: { nodeName, containers: [] },
  }));
  const selectorOf = (url) => url.searchParams.get("fieldSelector").replace("spec.nodeName", "");
  const { api, clock, asked } = await serve((url, response) => {
    clock.at += eachMs;
    const items = pods.filter(({ spec }) => ["!=", `=${spec.nodeName}`].includes(selectorOf(url)));
    response.end(JSON.stringify({ metadata: {}, items }));
  });
  const readPods = createPodReader(api, clock, () => ({ nodes, pods: nodes * 30 }));
  const found = await Promise.all(["a", "b", "c", "d"].map(readPods));
  expect(found.map((each) => each.map(({ name }) => name))).toEqual([["a0", "a1"], ["b2"], ["c3"], []]);
  expect(asked.map(({ url }) => selectorOf(url)).toSorted()).toEqual(selectors.toSorted());
  pods.length = 0;
  expect(await readPods("a"), "a later call reads afresh").toEqual([]);
});

test("a server that is only far away is asked node by node, however many the nodes", async () => {
  const { api, clock, asked } = await serve((_, response) => {
    clock.at += 30;
    response.end(JSON.stringify({ metadata: {}, items: [] }));
  });
  const nodes = Array.from({ length: 600 }, (_, index) => `node-${index}`);
  await Promise.all(nodes.map(createPodReader(api, clock, () => ({ nodes: 5000, pods: 150_000 }))));
  const selectors = asked.map(({ url }) => url.searchParams.get("fieldSelector"));
  expect(new Set(selectors)).toEqual(new Set(nodes.map((node) => `spec.nodeName=${node}`)));
});

/** An API whose answers come when the test gives them. */
function answeredByHand() {
  const asked = [];
  const get = (path, { query }) =>
    new Promise((resolve, reject) => {
      const answer = (items, next?: string) => resolve({ items, metadata: { continue: next, resourceVersion: "1" } });
      asked.push({ path, query, answer, reject });
    });
  return { api: { get }, asked };
}

test("a list asks for its next page before it maps one, and for no more than that", async () => {
  const { api, asked } = answeredByHand();
  const listing = list(api, { path: PODS }, (name) => `${name} after ${asked.length} requests`);
  asked[0].answer(["a"], "2");
  await settle();
  asked[1].answer(["b"], "3");
  await expect.poll(() => asked.length, { timeout: 20_000 }).toBe(3);
  asked[2].answer(["c"]);
  expect((await listing).items).toEqual(["a after 2 requests", "b after 3 requests", "c after 3 requests"]);
});

test("a page that fails after its list has been given up is no unhandled rejection", async () => {
  const { api, asked } = answeredByHand();
  const listing = list(api, { path: PODS }, JSON.parse);
  asked[0].answer(["{"], "2");
  await expect(listing).rejects.toThrow(SyntaxError);
  // The test runner fails on an unhandled rejection.
  asked[1].reject(new Error("connection reset"));
  await settle();
  expect(asked).toHaveLength(2);
});

test.each([
  ["once if they account for every state and lease", ["old"], ["old"], 3],
  ["again for a state that was made meanwhile", ["old", "new"], [], 4],
  ["again for a lease that was made meanwhile", ["old"], ["new"], 4],
])("snapshots are listed beside the states, and %s", async (_, states, leases, requests) => {
  const { api, asked } = answeredByHand();
  const labelled = (label, names, more = {}) =>
    names.map((name) => ({ metadata: { labels: { [label]: name, ...more } } }));
  const snapshots = (...names) => labelled(GENERATION_LABEL, names, { [CLUSTER_LABEL]: "prod" });
  const listing = listGenerations(api);
  asked[2].answer(snapshots("old"));
  asked[1].answer(labelled(GENERATION_LABEL, leases));
  asked[0].answer(labelled("tfstateSecretSuffix", states));
  await settle();
  asked[3]?.answer(snapshots("old", "new"));
  expect(await listing).toEqual([...new Set([...states, ...leases])].map((name) => ({ name, cluster: "prod" })));
  expect(asked).toHaveLength(requests);
});

test("the heartbeats of a few nodes are read by name, and of many in one list", async () => {
  const lease = (name) => ({ metadata: { name }, spec: {} });
  const { api, asked } = await serve(({ pathname }, response) => {
    const name = pathname.split("/").at(-1);
    if (name === "gone") return response.writeHead(404).end('{"kind":"Status"}');
    return response.end(
      JSON.stringify(name === "leases" ? { metadata: {}, items: [..."abc"].map(lease) } : lease(name)),
    );
  });
  for (const [clusterSize, requests] of [
    [5000, 3],
    [12, 1],
  ]) {
    asked.length = 0;
    expect(await readHeartbeats(api, ["b", "a", "gone"], clusterSize)).toMatchObject([{ node: "a" }, { node: "b" }]);
    expect(asked).toHaveLength(requests);
  }
});

test("while the Lease is renewed in an unbroken chain, one watch in a round asks for the version, and nothing else is asked", async () => {
  const { api, clock, asked } = await serve((_, response) => response.writeHead(503).end());
  const history = new EtcdHistory(api, clock);
  const renew = (replaces, version) =>
    history.witnessWrite({ name: "prod", renewedAt: 0, replaces }, async () => version);
  const probesOfRound = (mark) => Array.from({ length: 15 }, () => history.takeProbe(mark)).filter(Boolean).length;
  // A standby's request for the Lease, long before it gets it.
  await renew("1", "2");
  await renew("8", "9");
  const signal = history.follow();
  let mark = history.mark();
  await renew("9", "10");
  clock.at += 45_000;
  expect([probesOfRound(mark), asked.length]).toEqual([1, 0]);

  mark = history.mark();
  expect(probesOfRound(mark), "with no renewal").toBe(15);
  await renew("11", "12");
  await expect.poll(() => asked.map(({ url }) => url.searchParams.get("resourceVersion"))).toEqual(["10"]);
  expect([probesOfRound(mark), signal.aborted], "while a gap in the chain is unexplained").toEqual([15, false]);
});
