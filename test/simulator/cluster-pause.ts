import type { NodeView, PodView } from "../../controller/api/cluster/views.ts";
import { POOL_LABEL } from "../../controller/api/names.ts";
import type { AnyRecord } from "../../controller/api/record/record.ts";
import { knownRequests, withClusterRequests } from "../../controller/api/requests.ts";
import type { Instant } from "../../controller/base/time.ts";
import { withClusterRequest } from "../../controller/policy/lifecycle/requests.ts";
import { withClusterRequestsTold } from "../../controller/render/history/requests.ts";
import type { Apply } from "./fakes/apply.ts";
import { LEASE } from "./fakes/cluster.ts";
import type { Random } from "./random.ts";
import type { Scenario } from "./scenario.ts";
import type { World } from "./world.ts";

export type ClusterCommand = { do: "askCluster"; request: "pause" | "resume" };

/** From the last check to the start of the apply. */
const IN_FLIGHT_MS = 200;

/** As `cli/on-call/cluster-pause.ts` does. */
export function askOfCluster(world: World, kind: ClusterCommand["request"]): void {
  const { etcd, timeline, events } = world;
  const records = etcd.records.all().map(({ record }) => record);
  const known = knownRequests(etcd.requests.get(LEASE)?.requests ?? [], records);
  if (timeline.now < world.downUntil.api || (kind === "resume" && known.at(-1)?.kind !== "pause")) return;
  world.note(`ON CALL for the Cluster: runs repool ${kind}`);
  events.emit("askCluster", kind);
  for (const { name } of records) events.emit("onCall", name);
  const requests = withClusterRequest(known, kind, timeline.now, { by: "operator" });
  etcd.requests.put(LEASE, { requests, version: `${world.unique()}` });
}

/** As `cli/on-call/pool-access.ts` hands it to a request. */
export function asCommandsSeeIt({ etcd }: World, stored: AnyRecord): AnyRecord {
  const list = etcd.requests.get(LEASE)?.requests ?? [];
  return withClusterRequestsTold(withClusterRequests(stored, list), stored, list);
}

/** From the moment of the write no apply begins, however the watches lag. Once it can have been seen, no pod leaves. */
export function checkClusterPause(world: World): void {
  const { events, etcd, timeline } = world;
  let since: Instant | undefined;
  const aborted = new Set<string>();
  events.on("askCluster", (kind: string) => {
    since = kind === "pause" ? timeline.now : undefined;
    aborted.clear();
  });
  // The pause may be in neither the snapshot nor the backup.
  events.on("restore", () => {
    since = undefined;
  });
  events.on("writeRecord", ({ name, requests }: AnyRecord) => requests.abort && aborted.add(name));
  events.on("apply", ({ order: { generation } }: Apply) => {
    const owner = etcd.records.all().find(({ record }) => record.generations.some(({ name }) => name === generation));
    if (timeline.now > since + IN_FLIGHT_MS && !world.isLate && !aborted.has(owner?.pool))
      world.fail("cluster pause", `${generation} is applied while the cluster is paused`);
  });
  events.on("evict", ({ name, node }: PodView) => {
    const { labels }: Partial<NodeView> = etcd.nodes.get(node) ?? {};
    if (since !== undefined && !world.mayBeUnseen("requests", since) && !aborted.has(labels?.[POOL_LABEL]))
      if (labels?.[POOL_LABEL]) world.fail("cluster pause", `${name} is evicted while the cluster is paused`);
  });
}

/** Pauses the cluster in some scenarios, where there is work to stop. */
export function addClusterPause(random: Random, { pools, steps }: Scenario, pushes: number[]): void {
  if (!random.chance(0.1)) return;
  const at = Math.max(1, random.pick(pushes) + random.between(-5, 40));
  const seconds = random.pick([0, 5, 30, 100]);
  steps.push({ at, do: "askCluster", request: "pause" }, { at: at + seconds, do: "askCluster", request: "resume" });
  if (random.chance(0.4)) steps.push({ at: at - 1, do: "stallWatch", table: "requests", seconds: 30 });
  if (random.chance(0.4)) {
    const [request, { name }] = [random.pick(["pause", "abort", "abort"] as const), random.pick(pools)];
    steps.push({ at: at + random.between(0, seconds), do: "ask", request, pool: name });
  }
}
