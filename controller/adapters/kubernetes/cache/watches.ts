import type { ClusterView, ViewChange, ViewOf } from "../../../api/cluster/cluster-view.ts";
import { NAMESPACE } from "../../../api/names.ts";
import type { Log } from "../../../api/ports/log.ts";
import type { RecordReader } from "../../../api/record/read.ts";
import { joiner } from "../../../base/lists/joiner.ts";
import type { Clock } from "../../../base/time.ts";
import { gateJobsOf, toGateJobView } from "../actions/gate-jobs.ts";
import { NODES } from "../actions/nodes.ts";
import { clusterSecretOf, toRequestList } from "../actions/on-call.ts";
import { CONFIG_MAPS, outputsIn, toHalfView, toPublished } from "../actions/publications.ts";
import type { Api } from "../client/api.ts";
import type { ApiObject, Collection } from "../client/list.ts";
import { recordsOf, toStoredRecord } from "../store/records.ts";
import { SECRETS, type Secret } from "../store/secrets.ts";
import { storedName } from "../store/stored.ts";
import { PODS, toPodView } from "../views/pod-view.ts";
import { SharedParts } from "../views/shared.ts";
import { toBudgetView, toNodeView } from "../views/views.ts";
import { toAttachmentView, toVolumeView, VOLUMES } from "../views/volume-views.ts";
import {
  toDaemonSetView,
  toDeploymentView,
  toReplicaSetView,
  toServiceView,
  toStatefulSetView,
} from "../views/workload-views.ts";
import type { ChangeListener } from "./cache.ts";
import type { EtcdHistory } from "./history.ts";
import { Watch } from "./watch.ts";

type WatchDeps = { api: Api; clock: Clock; log: Log; history: EtcdHistory };

/** Everything that is watched in one cluster. */
export class Watches {
  /** To watch another kind, add it here, to `#view`, and to the permissions in docs/reference/clusters.md. */
  readonly of;
  #notify: ((change?: ViewChange) => void) | undefined;
  readonly #view: ClusterView;

  constructor(cluster: string, deps: WatchDeps, readRecord: RecordReader) {
    const changed = (change?: ViewChange): void => this.#notify?.(change);
    const watchOf = <Raw extends ApiObject, View>(
      collection: Collection,
      toView: (object: Raw) => View | undefined,
      onChange: ChangeListener<View>,
    ): Watch<Raw, View> => new Watch({ ...collection, ...deps, toView, onChange, onSync: (): void => changed() });
    const shared = new SharedParts();
    const as =
      <Kind extends keyof ClusterView>(kind: Kind): ChangeListener<ViewOf<Kind>> =>
      (before, after): void =>
        changed({ kind, before, after } as ViewChange);
    // A publication is two objects, and its view needs both.
    const asHalf: ChangeListener<ViewOf<"published">> = (before, after) => {
      const key = `${NAMESPACE}/${storedName("outputs", cluster, (after ?? before)?.owner ?? "")}`;
      const [whole] = toPublished(
        [this.of.plainOutputs, this.of.sensitiveOutputs].flatMap(({ views }) => views.get(key) ?? []),
      );
      changed({ kind: "published", before: before ?? after, after: whole });
    };
    this.of = {
      nodes: watchOf({ path: NODES }, toNodeView, as("nodes")),
      pods: watchOf({ path: PODS }, shared.in(toPodView), as("pods")),
      budgets: watchOf({ path: "/apis/policy/v1/poddisruptionbudgets" }, shared.in(toBudgetView), as("budgets")),
      deployments: watchOf({ path: "/apis/apps/v1/deployments" }, shared.in(toDeploymentView), as("workloads")),
      replicaSets: watchOf({ path: "/apis/apps/v1/replicasets" }, shared.in(toReplicaSetView), as("workloads")),
      statefulSets: watchOf({ path: "/apis/apps/v1/statefulsets" }, shared.in(toStatefulSetView), as("workloads")),
      daemonSets: watchOf({ path: "/apis/apps/v1/daemonsets" }, toDaemonSetView, as("daemonSets")),
      volumes: watchOf({ path: VOLUMES }, toVolumeView, as("volumes")),
      attachments: watchOf({ path: "/apis/storage.k8s.io/v1/volumeattachments" }, toAttachmentView, as("attachments")),
      services: watchOf({ path: "/api/v1/services" }, toServiceView, as("services")),
      gateJobs: watchOf(gateJobsOf(cluster), toGateJobView, as("gateJobs")),
      plainOutputs: watchOf(outputsIn(CONFIG_MAPS, cluster), toHalfView, asHalf),
      sensitiveOutputs: watchOf(outputsIn(SECRETS, cluster), toHalfView, asHalf),
      records: watchOf(
        recordsOf(cluster),
        (secret: Secret) => toStoredRecord(secret, readRecord),
        () => changed(),
      ),
      clusterRequests: watchOf(clusterSecretOf(cluster), toRequestList, () => changed()),
    };
    const { of } = this;
    const [workloads, published] = [joiner((all: ClusterView["workloads"]) => all), joiner(toPublished)];
    this.#view = readOnDemand<ClusterView>({
      nodes: () => of.nodes.values(),
      pods: () => of.pods.values(),
      budgets: () => of.budgets.values(),
      workloads: () => workloads(of.deployments.values(), of.replicaSets.values(), of.statefulSets.values()),
      daemonSets: () => of.daemonSets.values(),
      volumes: () => of.volumes.values(),
      attachments: () => of.attachments.values(),
      services: () => of.services.values(),
      gateJobs: () => of.gateJobs.values(),
      published: () => published(of.plainOutputs.values(), of.sensitiveOutputs.values()),
    });
  }

  /** If one cannot start, all have stopped by the time that this rejects. */
  async start(onChange: (change?: ViewChange) => void, signal: AbortSignal): Promise<void> {
    const failed = new AbortController();
    const starts = Object.values(this.of).map((watch) => watch.start(AbortSignal.any([signal, failed.signal])));
    try {
      await Promise.all(starts);
    } catch (error) {
      failed.abort();
      await Promise.allSettled(starts);
      throw error;
    }
    this.#notify = (change): void => {
      if (!signal.aborted) onChange(change);
    };
  }

  isSynced(): boolean {
    return Object.values(this.of).every(({ synced }) => synced);
  }

  /**
   * Each of its arrays is made only when it is read, so asking costs the same in a cluster of any size. It stays the
   * same array until something in it changes. Spread the view to keep it as it is now.
   */
  view(): ClusterView | undefined {
    return this.isSynced() ? this.#view : undefined;
  }
}

function readOnDemand<T extends object>(readers: { [Key in keyof T]: () => T[Key] }): T {
  const properties = Object.entries(readers).map(([key, get]) => [key, { get, enumerable: true }]);
  return Object.defineProperties({}, Object.fromEntries(properties)) as T;
}
