import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { NodeView } from "../api/cluster/views.ts";
import { GENERATION_LABEL } from "../api/names.ts";
import { unitsOf } from "../api/record/generation.ts";
import { generationsOf } from "../api/record/queries.ts";
import type { AnyRecord } from "../api/record/record.ts";
import { inPhase, machinesOf, UNIT_PHASES, type UnitPhase } from "../api/record/unit.ts";
import { knownRequests } from "../api/requests.ts";
import { groupBy } from "../base/collections.ts";
import type { Health } from "../controllers/runtime/health.ts";
import { needOf } from "../render/status/notifications.ts";

export type MetricsSource = { records(): AnyRecord[]; health(): Health; nodesOf(cluster: string): readonly NodeView[] };

type Sample = [labels: Record<string, string>, value: number];

/** Dashboards and alerts select on these values. */
const STAGE_LABEL: Record<UnitPhase, string> = {
  Pending: "wanted",
  Provisioned: "built",
  Running: "serving",
  Draining: "released",
  Drained: "drained",
  Deleting: "doomed",
  Deleted: "destroyed",
};

function oldestNodes(cluster: string, records: readonly AnyRecord[], nodes: readonly NodeView[]): Sample[] {
  const byGeneration = groupBy(nodes, ({ labels }) => labels[GENERATION_LABEL]);
  return records.flatMap(({ name: pool, generations }): Sample[] => {
    const times = generations.flatMap(({ name }) => byGeneration.get(name) ?? []).map(({ createdAt }) => createdAt);
    return times.length > 0 ? [[{ cluster, pool }, Math.min(...times) / 1000]] : [];
  });
}

function clusterHalts(cluster: string, records: readonly AnyRecord[]): Sample[] {
  const reasons = [
    ...(knownRequests([], records).at(-1)?.kind === "pause" ? ["Paused"] : []),
    ...(records.some(({ clusterSuspended }) => clusterSuspended) ? ["Suspended"] : []),
  ];
  return reasons.map((reason) => [{ cluster, reason }, 1]);
}

/** Every value is worked out at the scrape, so a pool that has gone leaves no series. Labels are names and codes. */
export function createMetrics(controller: MetricsSource, version: string): Registry {
  const registry = new Registry();
  // By default its timer would wake an idle process a hundred times a second.
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 1000 });
  // These are gauges whose names say counter.
  for (const kind of ["handles", "requests", "resources"]) registry.removeSingleMetric(`nodejs_active_${kind}_total`);

  function gauge(name: string, help: string, labelNames: string[], samples: () => Sample[]): void {
    const metric: Gauge = new Gauge({
      name: `repool_${name}`,
      help,
      labelNames,
      registers: [registry],
      collect(): void {
        metric.reset();
        for (const [labels, value] of samples()) metric.inc(labels, value);
      },
    });
  }

  function ofPools(name: string, help: string, labelNames: string[], samples: (record: AnyRecord) => Sample[]): void {
    gauge(`pool_${name}`, help, ["cluster", "pool", ...labelNames], () =>
      controller.records().flatMap((record) => {
        const owner = { cluster: record.cluster, pool: record.name };
        return samples(record).map(([labels, value]): Sample => [{ ...owner, ...labels }, value]);
      }),
    );
  }

  function byCluster(samples: (cluster: string, records: readonly AnyRecord[]) => Sample[]): () => Sample[] {
    return () => [...groupBy(controller.records(), ({ cluster }) => cluster)].flatMap((each) => samples(...each));
  }

  ofPools("status", "1, with the pool's phase and reason.", ["phase", "reason"], ({ status }) =>
    status ? [[{ phase: status.phase, reason: status.reason }, 1]] : [],
  );
  ofPools("status_since_timestamp_seconds", "When its phase or reason last changed.", [], ({ status }) =>
    status ? [[{}, Date.parse(status.since) / 1000]] : [],
  );
  ofPools("needs_person", "1 if only a person can make it go on.", [], (record) => [[{}, needOf(record) ? 1 : 0]]);
  ofPools("machines", "Its machines in each stage that has any.", ["stage"], (record) => {
    const units = generationsOf(record).flatMap(unitsOf);
    const counts = UNIT_PHASES.map(
      (phase): Sample => [{ stage: STAGE_LABEL[phase] }, machinesOf(inPhase(units, phase)).length],
    );
    return counts.filter(([, count]) => count > 0);
  });
  ofPools("task_started_timestamp_seconds", "When its running task was begun.", ["task"], ({ operation }) =>
    operation ? [[{ task: operation.task.kind }, operation.startedAt / 1000]] : [],
  );
  ofPools("task_failures", "How often in a row a task has failed, while it does.", ["task"], (record) =>
    generationsOf(record).flatMap(({ lastFailure }): Sample[] =>
      lastFailure ? [[{ task: lastFailure.task }, lastFailure.count]] : [],
    ),
  );
  gauge(
    "pool_oldest_node_created_timestamp_seconds",
    "When the oldest of its Nodes registered.",
    ["cluster", "pool"],
    byCluster((cluster, records) => oldestNodes(cluster, records, controller.nodesOf(cluster))),
  );
  gauge(
    "cluster_paused",
    "1 while the whole cluster is paused or suspended.",
    ["cluster", "reason"],
    byCluster(clusterHalts),
  );
  gauge("unpublished_statuses", "Status commits that git has yet to receive.", ["cluster"], () =>
    controller.records().map(({ cluster, outbox }) => [{ cluster }, outbox.length]),
  );
  gauge("cluster_leader", "1 while this process holds the cluster's Lease and sees the cluster.", ["cluster"], () =>
    controller.health().clusters.map(({ name, leading }) => [{ cluster: name }, leading ? 1 : 0]),
  );
  gauge("cluster_trouble", "1 while a cluster cannot be used, with the reason.", ["cluster", "reason"], () =>
    controller
      .health()
      .clusters.flatMap(({ name, trouble }): Sample[] => (trouble ? [[{ cluster: name, reason: trouble }, 1]] : [])),
  );
  gauge(
    "backup_behind_since_timestamp_seconds",
    "Since when the backup has lacked a change, while it does.",
    ["cluster"],
    () =>
      controller
        .health()
        .clusters.flatMap(({ name, backupBehindSince: since }): Sample[] =>
          since ? [[{ cluster: name }, since / 1000]] : [],
        ),
  );
  gauge("config_read_timestamp_seconds", "When the config repo was last read; 0 if never.", [], () => [
    [{}, (controller.health().polledAt ?? 0) / 1000],
  ]);
  gauge("notification_failures", "How often in a row the webhook has failed.", [], () => [
    [{}, controller.health().notificationFailures],
  ]);
  gauge("build_info", "1, with the release.", ["version"], () => [[{ version }, 1]]);
  return registry;
}
