import type { ClusterView, ViewChange, ViewOf } from "../../api/cluster/cluster-view.ts";
import type { BudgetView, Identity, NodeView, PodView, Selector } from "../../api/cluster/views.ts";
import type { GateJobView, VolumeView, WorkloadView } from "../../api/cluster/workloads.ts";
import { GENERATION_LABEL, POOL_LABEL } from "../../api/names.ts";
import { obtain } from "../../base/collections.ts";
import { Indexer } from "./indexer.ts";
import { isControlPlane, machineOf, shortHostName } from "./nodes.ts";
import { belongsToNode, fullName } from "./pods.ts";
import { Reads } from "./reads.ts";
import { matches } from "./selectors.ts";

type Kinds = { [Kind in keyof ClusterView]: Indexer<ViewOf<Kind>> };

/** The cluster's objects, indexed for the questions that the rules ask. The watches keep it up to date. */
export class ClusterIndex {
  readonly reads = new Reads();
  readonly #kinds: Kinds;
  readonly #podsByLabel = new Map<string, (key: string) => readonly PodView[]>();
  readonly #by;

  constructor(view: ClusterView) {
    const byUid = ({ uid }: { uid: string }): string => uid;
    const byName = ({ name }: { name: string }): string => name;
    const indexer = <Kind extends keyof ClusterView>(
      kind: Kind,
      idOf: (item: ViewOf<Kind>) => string,
    ): Indexer<ViewOf<Kind>> => new Indexer<ViewOf<Kind>>(kind, view[kind], idOf, this.reads);
    this.#kinds = {
      nodes: indexer("nodes", byName),
      pods: indexer("pods", byUid),
      budgets: indexer("budgets", byUid),
      workloads: indexer("workloads", byUid),
      daemonSets: indexer("daemonSets", byUid),
      volumes: indexer("volumes", byName),
      attachments: indexer("attachments", ({ node, volume }) => `${node} ${volume}`),
      services: indexer("services", byUid),
      gateJobs: indexer("gateJobs", byUid),
      published: indexer("published", ({ owner }) => owner),
    };
    const { nodes, pods, budgets, workloads, volumes, attachments, gateJobs } = this.#kinds;
    this.#by = {
      nodeUid: nodes.by("uid", byUid),
      pool: nodes.by("pool", ({ labels }) => labels[POOL_LABEL]),
      generation: nodes.by("generation", ({ labels }) => labels[GENERATION_LABEL]),
      machine: nodes.by("machine", machineOf),
      controlPlane: nodes.by("controlPlane", (node) => (isControlPlane(node) ? "" : undefined)),
      node: pods.by("node", ({ node }) => node),
      namespace: pods.by("namespace", ({ namespace }) => namespace),
      owner: pods.by("owner", ({ owner }) => owner?.uid),
      hostPathNode: pods.by("hostPath", (pod) =>
        pod.hostPaths.length > 0 && !belongsToNode(pod) ? pod.node : undefined,
      ),
      podClaim: pods.by("claim", (pod) =>
        [...pod.claims, ...pod.ephemeralClaims].map((name) => `${pod.namespace}/${name}`),
      ),
      budgetLabel: budgets.by(
        "label",
        ({ namespace, selector }) => selector && `${namespace} ${exactLabels(selector)[0]?.join("=") ?? ""}`,
      ),
      deployment: workloads.by("deployment", deploymentOf),
      workloadClaim: workloads.by("claim", claimPatternsOf),
      volumeClaim: volumes.by("claim", ({ claim }) => claim && fullName(claim)),
      volumeHost: volumes.by("host", hostsOf),
      attachedTo: attachments.by("node", ({ node }) => node),
      gateJobPool: gateJobs.by("pool", ({ pool }) => pool),
    };
  }

  /** Returns the keys whose readers would now get another answer. */
  update({ kind, before, after }: ViewChange): string[] {
    return (this.#kinds[kind] as Indexer<unknown>).update(before, after);
  }

  all<Kind extends keyof ClusterView>(kind: Kind): readonly ViewOf<Kind>[] {
    return this.#kinds[kind].all();
  }

  node(name: string | undefined): NodeView | undefined {
    return name === undefined ? undefined : this.#kinds.nodes.get(name);
  }

  nodeWithUid(uid: string): NodeView | undefined {
    return this.#by.nodeUid(uid)[0];
  }

  nodesOfPool(pool: string): readonly NodeView[] {
    return this.#by.pool(pool);
  }

  nodesOfGeneration(generation: string): readonly NodeView[] {
    return this.#by.generation(generation);
  }

  /** With no generation, those that lack its label. */
  nodesOfMachine(machine: string, generation = ""): readonly NodeView[] {
    return this.#by.machine(machine).filter(({ labels }) => (labels[GENERATION_LABEL] ?? "") === generation);
  }

  controlPlaneNodes(): readonly NodeView[] {
    return this.#by.controlPlane("");
  }

  podsOn(node: string): readonly PodView[] {
    return this.#by.node(node);
  }

  /** Those that can write to a `hostPath`, but for DaemonSets' and static ones. */
  hostPathPodsOn(node: string): readonly PodView[] {
    return this.#by.hostPathNode(node);
  }

  /** Most selectors name one value of a label, which spares a walk of the whole namespace. */
  podsMatching(namespace: string, selector: Selector): PodView[] {
    let candidates: readonly PodView[] | undefined;
    for (const [key, value] of exactLabels(selector)) {
      const keyOf = (pod: PodView): string | undefined =>
        Object.hasOwn(pod.labels, key) ? `${pod.namespace} ${pod.labels[key]}` : undefined;
      const labelled = obtain(this.#podsByLabel, key, () => this.#kinds.pods.by(`label ${key}`, keyOf));
      const found = labelled(`${namespace} ${value}`);
      if (!candidates || found.length < candidates.length) candidates = found;
    }
    return (candidates ?? this.#by.namespace(namespace)).filter((pod) => matches(selector, pod.labels));
  }

  /** By the UID that `workloadUidOf` gives. */
  podsOf(workload: string): PodView[] {
    return [workload, ...this.#by.deployment(workload).map(({ uid }) => uid)].flatMap(this.#by.owner);
  }

  podsUsing(claim: Identity): readonly PodView[] {
    return this.#by.podClaim(fullName(claim));
  }

  workload(uid: string | undefined): WorkloadView | undefined {
    return uid === undefined ? undefined : this.#kinds.workloads.get(uid);
  }

  /** The pod's Deployment if it has one, else its owner. */
  workloadUidOf({ owner }: PodView): string | undefined {
    const direct = this.workload(owner?.uid);
    return (direct && deploymentOf(direct)) ?? owner?.uid;
  }

  /** Those whose pod template names the claim, and the StatefulSet that made it from a template. */
  workloadsUsing(claim: Identity): WorkloadView[] {
    const name = fullName(claim);
    return [...new Set([name, name.replace(/-\d+$/, "-*")])].flatMap(this.#by.workloadClaim);
  }

  budgetsOf({ namespace, labels }: PodView): BudgetView[] {
    return ["", ...Object.entries(labels).map((label) => label.join("="))]
      .flatMap((label) => this.#by.budgetLabel(`${namespace} ${label}`))
      .filter(({ selector }) => selector && matches(selector, labels));
  }

  /** By default, those that outlast the pod. */
  volumesOf({ namespace, claims }: PodView, names: readonly string[] = claims): VolumeView[] {
    return names.flatMap((name) => this.#by.volumeClaim(`${namespace}/${name}`));
  }

  /** Bound local volumes whose node affinity lists that host name. With none, those whose affinity lists no value. */
  localVolumesNaming(host = ""): readonly VolumeView[] {
    return this.#by.volumeHost(shortHostName(host));
  }

  volumesAttachedTo(node: string): string[] {
    return this.#by.attachedTo(node).flatMap(({ volume }) => volume ?? []);
  }

  gateJobsOf(pool: string): readonly GateJobView[] {
    return this.#by.gateJobPool(pool);
  }

  publishedDigest(owner: string): string | undefined {
    return this.#kinds.published.get(owner)?.digest;
  }
}

/** The labels for which the selector allows exactly one value. */
function exactLabels(selector: Selector): [string, string][] {
  return selector.flatMap(({ key, operator, values }): [string, string][] =>
    operator === "In" && values.length === 1 ? [[key, values.join()]] : [],
  );
}

function deploymentOf(workload: WorkloadView): string | undefined {
  return workload.kind === "ReplicaSet" && workload.owner?.kind === "Deployment" ? workload.owner.uid : undefined;
}

/** A `*` stands for a StatefulSet's ordinal. A Deployment's ReplicaSets are left out, as they keep old annotations. */
function claimPatternsOf(workload: WorkloadView): string[] {
  if (deploymentOf(workload)) return [];
  const templates = workload.kind === "StatefulSet" ? workload.claimTemplates : [];
  const names = [...workload.claims, ...templates.map((template) => `${template}-${workload.name}-*`)];
  return names.map((name) => `${workload.namespace}/${name}`);
}

function hostsOf({ local, claim, nodeSelectors }: VolumeView): string[] {
  if (!local || !claim) return [];
  return nodeSelectors.flatMap((selector) => {
    const lists = selector.filter(({ operator }) => operator === "In");
    return lists.length > 0 ? lists.flatMap(({ values }) => values.map(shortHostName).filter(Boolean)) : "";
  });
}
