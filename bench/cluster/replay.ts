import { randomUUID } from "node:crypto";
import { MACHINE_LABEL, POOL_LABEL } from "../../controller/api/names.ts";
import { formatInstant } from "../../controller/base/time.ts";
import { Collection, type Item } from "./collection.ts";
import { type AppSpec, DAEMON_SETS, mixOf, OLD_REPLICA_SETS, seededRandom } from "./mix.ts";
import type { Recording, Stage } from "./recording.ts";
import { HOST, NODE_CPU, ZONE } from "./samples.ts";
import { type Stencil, stencilOf, type Values } from "./stencil.ts";

const KINDS = [
  "nodes",
  "leases",
  "pods",
  "deployments",
  "replicasets",
  "statefulsets",
  "daemonsets",
  "services",
  "poddisruptionbudgets",
  "persistentvolumes",
  "volumeattachments",
] as const;

const ZONES = 3;
const [START_MS, STOP_MS, JOIN_MS, DAY_MS] = [500, 200, 2000, 86_400_000];
/** A Job's pod is made, bound, Ready, done and deleted. */
export const EVENTS_PER_JOB = 5;

type Labels = Record<string, string>;
type Node = { name: string; zone: number; cpuLeft: number; cordoned: boolean; apps: Set<App> };
type App = AppSpec & { uid: string; owner: string; hash: string; ready: number; lastPod: string };
type Pod = { app: App; node: Node; stage: Stage; values: Values; onReady?(): void };
export type NodeChange = {
  metadata?: { labels?: Record<string, string | null>; annotations?: Record<string, string | null> };
  spec?: { unschedulable?: boolean; taints?: object[] };
};
export type Schedule = { now(): number; after(ms: number, work: () => void): void };

/** A cluster of copies of recorded objects, with just enough of a scheduler, of controllers and of kubelets for a drain. */
export class Replay {
  readonly of = Object.fromEntries(KINDS.map((kind) => [kind, new Collection()])) as Record<
    (typeof KINDS)[number],
    Collection
  >;
  /** `outages` counts the times that a workload lost its last Ready pod. */
  readonly counts = { moved: 0, outages: 0 };
  readonly #stencils: Map<string, Stencil>;
  readonly #schedule: Schedule;
  readonly #random = seededRandom();
  readonly #nodes = new Map<string, Node>();
  readonly #pods = new Map<string, Pod>();
  readonly #apps = new Map<string, App>();
  readonly #daemons: App[] = [];
  readonly #all: Node[] = [];
  /** Those of the latest rollout, which the scheduler prefers since they are emptier. */
  #newest: Node[] = [];
  readonly #firstNodes = new Map<string, Node[]>();
  #serial = 0;
  /** Set while the cluster is first filled, so that it looks a day old. */
  #past: string | undefined;

  constructor(recording: Recording, nodes: number, schedule: Schedule) {
    this.#stencils = new Map(Object.entries(recording).map(([name, text]) => [name, stencilOf(text)]));
    this.#schedule = schedule;
    this.#past = formatInstant(schedule.now() - DAY_MS);
    for (let at = 0; at < DAEMON_SETS; at++) {
      const app = this.#newApp({ name: `agent-${at}`, namespace: "agents", shape: "daemon" });
      this.#daemons.push(app);
      this.#put("daemonsets", "daemon", this.#valuesOf(app));
    }
    for (let at = 0; at < nodes; at++) this.#addNode(at % ZONES, {});
    for (const spec of mixOf(nodes, this.#random)) this.#deploy(this.#newApp(spec));
    this.#past = undefined;
    for (const collection of Object.values(this.of)) collection.compact();
  }

  /** A pool's first machines are nodes that run pods already. Later ones join empty and one by one, in the same zones. */
  build(machines: readonly string[], labels: Labels, isFirst: boolean): void {
    const pool = labels[POOL_LABEL] as string;
    if (isFirst) this.#firstNodes.set(pool, this.#all.slice([...this.#firstNodes.values()].flat().length));
    const first = (this.#firstNodes.get(pool) as Node[]).slice(0, machines.length);
    this.#firstNodes.set(pool, first);
    for (const [at, { name, zone }] of first.entries()) {
      const own = { ...labels, [MACHINE_LABEL]: machines[at] as string };
      if (isFirst) this.editNode(name, { metadata: { labels: own } });
      else this.#schedule.after((JOIN_MS * at) / first.length, () => this.#newest.push(this.#addNode(zone, own)));
    }
  }

  /** The next pods go to the nodes that are built from now on. */
  beginRollout(): void {
    this.#newest = [];
  }

  editNode(name: string, { metadata, spec }: NodeChange): Item {
    const { values } = this.of.nodes.items.get(name) as Item;
    const merged = (field: "labels" | "annotations"): object =>
      Object.fromEntries(
        Object.entries({ ...(values[field] as Labels), ...metadata?.[field] }).filter(([, value]) => value !== null),
      );
    const node = this.#nodes.get(name) as Node;
    node.cordoned = spec?.unschedulable ?? node.cordoned;
    const cordon = { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" };
    const taints = node.cordoned ? [cordon] : [];
    const metadataNow = { labels: merged("labels"), annotations: merged("annotations") };
    return this.of.nodes.change(name, { ...metadataNow, unschedulable: node.cordoned, taints });
  }

  deleteNode(name: string): void {
    for (const { values } of this.of.pods.on(name)) this.#remove(this.#pods.get(values.name as string) as Pod);
    this.of.nodes.delete(name);
  }

  /** The pods there that a drain must move. */
  workloadPodsOn(node: string): number {
    const shapes = this.of.pods.on(node).map(({ values }) => this.#pods.get(values.name as string)?.app.shape);
    return shapes.filter((shape) => shape !== "daemon" && shape !== "job").length;
  }

  /** False if its budget refuses. */
  evict(name: string): boolean {
    const pod = this.#pods.get(name) as Pod;
    const { app, node } = pod;
    if (pod.stage === "ending") return true;
    if (app.hasBudget && pod.stage === "ready" && app.ready <= desiredHealthy(app)) return false;
    const isStateful = app.shape === "stateful";
    const replace = (): unknown => this.#start(app, this.#place(app, node.zone), isStateful ? name : undefined);
    this.#end(pod, isStateful ? replace : undefined);
    if (!isStateful) replace();
    return true;
  }

  /** A rolling restart of a Deployment that has one replica. */
  restart(name: string, marks: Labels): Item {
    const app = this.#apps.get(name) as App;
    const { values } = this.of.deployments.items.get(name) as Item;
    if (JSON.stringify(values.marks) === JSON.stringify(marks)) return this.of.deployments.change(name, {});
    const old = this.#pods.get(app.lastPod) as Pod;
    const restarted = this.of.deployments.change(name, { marks, pods: 2 });
    this.of.replicasets.change(`${name}-${app.hash}`, { replicas: 0 });
    this.#addReplicaSet(app, 1);
    // Not by a timer of its own: when Node.js runs late, timers of different lengths fire out of order.
    this.#start(app, this.#place(app, old.node.zone)).onReady = (): void =>
      this.#end(old, () => this.of.deployments.change(name, { pods: 1 }));
    return restarted;
  }

  /** The life of a Job's pod, which no pool has to move. */
  runJob(): void {
    const app = this.#newApp({ name: `report-${this.#serial++}`, namespace: "batch", shape: "job" });
    const pod = this.#start(app, this.#place(app, this.#serial % ZONES));
    this.#schedule.after(2 * START_MS, () => this.#end(pod));
  }

  get #time(): string {
    return this.#past ?? formatInstant(this.#schedule.now());
  }

  #put(kind: (typeof KINDS)[number], sample: string, values: Values): void {
    this.of[kind].put(this.#stencils.get(sample) as Stencil, values);
  }

  #newApp(spec: Pick<AppSpec, "name" | "namespace" | "shape"> & Partial<AppSpec>): App {
    const uid = randomUUID();
    const state = { uid, owner: uid, hash: "", ready: 0, lastPod: "" };
    return { replicas: 1, cpu: 10, hasBudget: false, isExposed: false, ...spec, ...state };
  }

  #valuesOf({ name, namespace, uid, owner, hash, replicas, cpu }: App): Values {
    return { name, app: name, namespace, uid, owner, hash, replicas, cpu: `${cpu}m`, time: this.#time };
  }

  #addNode(zone: number, labels: Labels): Node {
    const name = `ip-10-${this.#nodes.size}.compute.internal`;
    const node = { name, zone, cpuLeft: NODE_CPU, cordoned: false, apps: new Set<App>() };
    this.#nodes.set(name, node);
    this.#all.push(node);
    const values = { name, node: name, zone: `zone-${zone}`, uid: randomUUID(), time: this.#time };
    const system = { [HOST]: name, [ZONE]: values.zone, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64" };
    const annotations = { "csi.volume.kubernetes.io/nodeid": `{"disk.example.com":"${name}"}` };
    this.#put("nodes", "node", {
      ...values,
      labels: { ...system, ...labels },
      annotations,
      unschedulable: false,
      taints: [],
    });
    // Its kubelet has always just renewed it.
    const time = { toString: (): string => new Date(this.#schedule.now()).toISOString() };
    this.#put("leases", "lease", { ...values, time });
    for (const daemon of this.#daemons) this.#start(daemon, node);
    return node;
  }

  #addReplicaSet(app: App, replicas: number): void {
    Object.assign(app, { owner: randomUUID(), hash: (2 ** 38 + this.#serial++).toString(16) });
    const identity = { name: `${app.name}-${app.hash}`, uid: app.owner, owner: app.uid };
    this.#put("replicasets", `${app.shape}/set`, { ...this.#valuesOf(app), ...identity, replicas });
  }

  #deploy(app: App): void {
    const [values, isStateful] = [this.#valuesOf(app), app.shape === "stateful"];
    this.#apps.set(app.name, app);
    this.#put("services", app.isExposed ? "outer" : "inner", { ...values, uid: randomUUID() });
    if (isStateful) this.#put("statefulsets", "stateful", values);
    else {
      this.#put("deployments", app.shape, { ...values, pods: app.replicas, marks: {} });
      for (let old = OLD_REPLICA_SETS; old >= 0; old--) this.#addReplicaSet(app, old > 0 ? 0 : app.replicas);
    }
    for (let at = 0; at < app.replicas; at++) {
      const [zone, name] = [(this.#apps.size + at) % ZONES, `${app.name}-${at}`];
      this.#start(app, this.#place(app, zone), isStateful ? name : undefined);
      if (!isStateful) continue;
      const claim = { claim: `data-${name}`, claimNamespace: app.namespace, zone: `zone-${zone}` };
      const identity = { name: `pvc-${name}`, volume: `pvc-${name}`, uid: randomUUID() };
      this.#put("persistentvolumes", "volume", { ...values, ...identity, ...claim });
    }
  }

  /** A successor stays in its pod's zone where that keeps a spread or reaches a volume. */
  #place(app: App, zone: number): Node {
    const keepsApart = app.shape === "apart" || app.shape === "spread";
    const isZonal = app.shape === "zonal" || app.shape === "stateful";
    for (const nodes of [this.#newest, this.#all]) {
      const start = Math.floor(this.#random() * nodes.length);
      for (let tried = 0; tried < nodes.length; tried++) {
        const node = nodes[(start + tried) % nodes.length] as Node;
        if (
          (node.zone === zone || !isZonal) &&
          !node.cordoned &&
          node.cpuLeft >= app.cpu &&
          !(keepsApart && node.apps.has(app))
        )
          return node;
      }
    }
    throw new Error(`The replay has no room for a pod of ${app.name}`);
  }

  #show(pod: Pod, stage: Stage, values: Values = {}): void {
    const { app } = pod;
    const change = Number(stage === "ready") - Number(pod.stage === "ready");
    Object.assign(pod, { stage, values: { ...pod.values, ...values } });
    this.#put("pods", `${app.shape}/${stage}`, pod.values);
    app.ready += change;
    if (change < 0 && app.ready === 0 && app.shape !== "job") {
      this.counts.outages++;
      console.error(`${app.name} (${app.shape}, ${app.replicas} replicas) has lost its last Ready pod`);
    }
    if (change === 0 || !app.hasBudget) return;
    const [healthy, desired] = [app.ready, desiredHealthy(app)];
    const status = { healthy, desired, allowed: Math.max(0, healthy - desired) };
    this.#put("poddisruptionbudgets", "budget", { ...this.#valuesOf(app), ...status });
  }

  #start(app: App, node: Node, fixedName?: string): Pod {
    const suffix = (36 ** 4 + ((this.#serial++ * 1_000_003) % (35 * 36 ** 4))).toString(36);
    const name = fixedName ?? [app.name, app.hash, suffix].filter(Boolean).join("-");
    const values = { ...this.#valuesOf(app), name, uid: randomUUID(), node: node.name };
    const pod: Pod = { app, node, stage: "pending", values };
    this.#pods.set(name, pod);
    app.lastPod = name;
    node.cpuLeft -= app.cpu;
    if (app.shape !== "job") node.apps.add(app);
    if (fixedName) this.#put("volumeattachments", "attachment", { ...values, volume: `pvc-${name}` });
    if (this.#past) this.#show(pod, "ready");
    else {
      for (const stage of ["pending", "bound"] as const) this.#show(pod, stage);
      this.#schedule.after(START_MS, () => {
        if (pod.stage !== "bound") return;
        this.#show(pod, "ready");
        pod.onReady?.();
      });
    }
    return pod;
  }

  #end(pod: Pod, then?: () => unknown): void {
    if (pod.app.shape !== "job") this.counts.moved++;
    this.#show(pod, "ending", { deleteAt: formatInstant(this.#schedule.now() + 30_000) });
    this.#schedule.after(STOP_MS, () => {
      this.#remove(pod);
      then?.();
    });
  }

  #remove({ app, node, values }: Pod): void {
    const name = values.name as string;
    this.#pods.delete(name);
    node.cpuLeft += app.cpu;
    node.apps.delete(app);
    this.of.pods.delete(name);
    this.of.volumeattachments.delete(name);
  }
}

function desiredHealthy({ replicas }: App): number {
  return replicas - Math.ceil(replicas / 4);
}
