import type { Heartbeat, Labels, NodeView, PodView } from "../../../controller/api/cluster/views.ts";
import type { Taint } from "../../../controller/api/config/spec.generated.ts";
import { POOL_LABEL } from "../../../controller/api/names.ts";
import type { Instant } from "../../../controller/base/time.ts";
import type { World } from "../world.ts";
import { type Flaw, isLateFlaw, type Machine } from "./cloud.ts";
import { feasibleNodes, HOSTNAME } from "./scheduler.ts";
import { Volumes } from "./volumes.ts";
import { Workloads } from "./workloads.ts";

export const KUBELET_LEASE_MS = 40_000;
const HEARTBEAT_MS = 10_000;
const TOLERATE_SILENCE_MS = 300_000;
const REACTION_MS = 100;
/** A node that belongs to no pool. The scheduler uses it only for a pod that has nowhere else to go. */
export const SPARE_NODE = "spare";

const UNSCHEDULABLE: Taint = { key: "node.kubernetes.io/unschedulable", value: "", effect: "NoSchedule" };

/** Kubelets, the node controller and the scheduler. Like the real ones, they look at what is, not at what happened. */
export class Kubernetes {
  readonly workloads: Workloads;
  readonly volumes: Volumes;
  readonly #world: World;
  /** A kubelet registers once. */
  readonly #registered = new Set<number>();
  readonly #certified = new Set<number>();
  readonly #deadlines = new Map<string, Instant>();
  readonly #wakes = new Set<Instant>();
  #restoredAt: Instant = 0;
  #pending = false;
  #needsRestart = false;

  constructor(world: World) {
    this.#world = world;
    this.workloads = new Workloads(world);
    this.volumes = new Volumes(world);
    world.etcd.listeners.add((table) => table !== "records" && this.wake());
  }

  wake(): void {
    if (this.#pending) return;
    this.#pending = true;
    this.#reached(Math.max(this.#world.timeline.now + REACTION_MS, this.#world.downUntil.api));
  }

  /** False if none has had to, since the last etcd restore. */
  restartKubelets(): boolean {
    const wasDue = this.#needsRestart;
    if (wasDue) this.#registered.clear();
    this.#needsRestart = false;
    this.wake();
    return wasDue;
  }

  /** After an etcd restore, every Node gets a full lease to be heard from. */
  restart(): void {
    this.#needsRestart = true;
    this.#deadlines.clear();
    this.#restoredAt = this.#world.downUntil.api;
    this.wake();
  }

  /** Kubernetes keeps whole seconds. */
  stamp(): Instant {
    return Math.floor(this.#world.timeline.now / 1000) * 1000;
  }

  addNode(name: string, labels: Labels, taints: Taint[] = [], kubelet?: string): void {
    const uid = `node-${this.#world.unique()}`;
    const state = { cordoned: false, health: "ready", healthSince: this.stamp(), allocatable: { pods: 110 } } as const;
    this.#world.etcd.nodes.put(name, {
      name,
      uid,
      createdAt: this.stamp(),
      conditions: [],
      labels,
      annotations: {},
      taints,
      kubeletVersion: kubelet && `v${kubelet}`,
      ...state,
    });
    this.#world.note(`kubernetes: ${name} joins`);
  }

  heartbeat(node: string): Heartbeat {
    const renewedAt = Math.floor(this.#lastAlive(node) / HEARTBEAT_MS) * HEARTBEAT_MS;
    return { node, renewedAt, durationMs: KUBELET_LEASE_MS };
  }

  /** Begins a pod's grace period. */
  terminate(pod: PodView): void {
    const { pods } = this.#world.etcd;
    if (pod.node === undefined || pod.finished) pods.remove(pod.name);
    else if (pod.deletedAt === undefined) pods.patch(pod.name, { deletedAt: this.stamp() + 30_000 });
  }

  /** The machine of a node that is in no pool always runs. */
  #isOutside(node: string): boolean {
    return this.#world.etcd.nodes.get(node).labels[POOL_LABEL] === undefined;
  }

  #lastAlive(node: string): Instant {
    return this.#isOutside(node) ? this.#world.timeline.now : this.#world.cloud.lastAlive(node);
  }

  /** Whether that time has come. If not, there is another look when it does. */
  #reached(at: Instant): boolean {
    const { timeline } = this.#world;
    if (timeline.now >= at) return true;
    if (!this.#wakes.has(at)) timeline.at(at, () => this.#reconcile(at));
    this.#wakes.add(at);
    return false;
  }

  /** Whether a few seconds have passed since this was first asked. */
  #took(what: string, seconds: readonly number[]): boolean {
    if (!this.#deadlines.has(what)) this.#deadlines.set(what, this.stamp() + this.#world.random.pick(seconds) * 1000);
    return this.#reached(this.#deadlines.get(what));
  }

  #reconcile(at: Instant): void {
    const { etcd, cloud, downUntil } = this.#world;
    this.#wakes.delete(at);
    this.#pending = true;
    if (!this.#reached(downUntil.api)) return;
    for (const machine of cloud.machines.values()) {
      const { id, node, labels, taints, flaw, bootedAt, silentSince, isDud } = machine;
      if (this.#registered.has(id) || flaw === "never-joins" || isDud || silentSince !== undefined) continue;
      if (machine.awaitsEtcd) continue;
      if (!this.#reached(Math.ceil(bootedAt / 1000) * 1000) || !this.#admits(machine)) continue;
      this.#registered.add(id);
      const known = etcd.nodes.get(node);
      if (!known) this.addNode(node, { ...labels, [HOSTNAME]: node }, taints, machine.kubelet);
      // A kubelet that starts puts its own labels back.
      else if (!(HOSTNAME in known.labels)) etcd.nodes.patch(node, { labels: { ...known.labels, [HOSTNAME]: node } });
    }
    for (const node of etcd.nodes.values()) this.#tendNode(node);
    for (const pod of etcd.pods.values()) this.#tendPod(pod);
    this.volumes.reconcile();
    this.workloads.reconcile();
    for (const pod of etcd.pods.values()) if (pod.node === undefined || pod.neverReady) this.#tendPod(pod);
    for (const pod of etcd.pods.values()) if (pod.deletedAt !== undefined) this.#tendPod(pod);
    this.workloads.countBudgets();
    this.#pending = false;
  }

  /** A kubelet keeps trying. One that has been let in once has a certificate. */
  #admits(machine: Machine): boolean {
    const { etcd, timeline, events } = this.#world;
    const { id, token } = machine;
    const held = token && etcd.tokens.get(token.slice(0, 6));
    if (!token || (held?.token === token && held.expiresAt > timeline.now)) this.#certified.add(id);
    if (!this.#certified.has(id)) events.emit("refusedToJoin", machine);
    return this.#certified.has(id);
  }

  #tendNode({ name, health, cordoned, taints }: NodeView): void {
    const { etcd, timeline } = this.#world;
    const lastAlive = this.#lastAlive(name);
    const alive = lastAlive === timeline.now && (this.#isOutside(name) || this.#world.cloud.behind(name));
    const silent = !alive && this.#reached(Math.max(lastAlive, this.#restoredAt) + KUBELET_LEASE_MS);
    // A new machine that has the name of a dead one speaks for that Node only once it has joined.
    const isBack = alive && (this.#isOutside(name) || this.#certified.has(this.#world.cloud.behind(name).id));
    if (health === "ready" ? silent : isBack) {
      etcd.nodes.patch(name, { health: silent ? "unknown" : "ready", healthSince: this.stamp() });
      this.#world.note(`kubernetes: ${name} is ${silent ? "NotReady" : "Ready again"}`);
    }
    const others = taints.filter(({ key }) => key !== UNSCHEDULABLE.key);
    if (cordoned !== others.length < taints.length) {
      etcd.nodes.patch(name, { taints: cordoned ? [...others, UNSCHEDULABLE] : others });
    }
  }

  #tendPod(pod: PodView): void {
    const { etcd, cloud } = this.#world;
    if (pod.node === undefined) return void this.#schedule(pod);
    const node = etcd.nodes.get(pod.node);
    const machine = cloud.behind(pod.node);
    if (!node) {
      if (this.#took(`collect ${pod.uid}`, [5])) etcd.pods.remove(pod.name);
    } else if (pod.finished) {
      // It stays until its Node goes.
    } else if (node.health === "unknown") {
      if (pod.ready) etcd.pods.patch(pod.name, { ready: false, readySince: this.stamp() });
      const isDaemon = pod.owner?.kind === "DaemonSet";
      if (!isDaemon && this.#reached(node.healthSince + TOLERATE_SILENCE_MS)) this.terminate(pod);
    } else if (!machine && !this.#isOutside(node.name)) {
      // Its kubelet is dead, and nobody knows yet.
    } else if (pod.deletedAt !== undefined) {
      if (this.#took(`stop ${pod.uid}`, [2, 2, 2, 8])) etcd.pods.remove(pod.name);
    } else if (pod.runsOnce && pod.running) {
      // One that crashes ends too, at its `backoffLimit`.
      if (this.#took(`run ${pod.uid}`, [this.workloads.apps.get(pod.labels.app).seconds])) this.workloads.finish(pod);
    } else if (!pod.neverReady && this.#flawOf(pod, machine) && (pod.ready || pod.trouble)) {
      if (pod.ready && this.#took(`break ${pod.uid}`, [pod.labels.broken ? 12 : cloud.breaksAfterS]))
        this.#break(pod, this.#flawOf(pod, machine));
    } else if (!pod.ready && !pod.trouble && this.#took(`start ${pod.uid}`, [2, 2, 2, 8])) {
      const fails = machine?.flaw === "pods-fail" && pod.owner?.kind !== "DaemonSet";
      const up = { ready: true, neverReady: false, readySince: this.stamp() };
      if (this.#flawOf(pod, machine)) this.#reached(this.#world.timeline.now + REACTION_MS);
      etcd.pods.patch(pod.name, { running: true, ...(fails ? { trouble: "CrashLoopBackOff" } : up) });
      if (pod.runsOnce) this.#tendPod(etcd.pods.get(pod.name));
    }
  }

  /** How the pod fails once it has run for a while: by its machine's fault, or by its own. */
  #flawOf({ owner, labels }: PodView, machine: Machine | undefined): Flaw | undefined {
    if (labels.broken) return "crashes";
    return isLateFlaw(machine?.flaw) && owner.kind !== "DaemonSet" ? machine.flaw : undefined;
  }

  #break({ name, labels }: PodView, flaw: Flaw): void {
    this.#world.events.emit("podFailed", labels.app);
    const at = this.stamp();
    const lastRestart =
      flaw === "unready" ? undefined : { at, reason: flaw === "crashes" ? "Error" : "OOMKilled", count: 1 };
    const trouble = lastRestart ? "CrashLoopBackOff" : "Unready";
    this.#world.etcd.pods.patch(name, { ready: false, readySince: at, lastRestart, trouble });
  }

  #schedule(pod: PodView): void {
    const { etcd, random, events } = this.#world;
    const open = feasibleNodes(this.#world, pod);
    const pooled = open.filter(({ name }) => name !== SPARE_NODE);
    const preferred = pooled.filter(({ taints }) => taints.length === 0);
    const choices = [preferred, pooled, open].find((nodes) => nodes.length > 0);
    if (!choices) {
      const unschedulable = "no node is available";
      if (!pod.unschedulable) etcd.pods.patch(pod.name, { trouble: "Unschedulable", unschedulable });
      return;
    }
    const node = random.pick(choices);
    // A kubelet gives a pod its Ready condition, and with it a time, when it takes the pod on.
    etcd.pods.patch(pod.name, {
      node: node.name,
      readySince: this.stamp(),
      trouble: undefined,
      unschedulable: undefined,
    });
    events.emit("placed", pod, node);
    // A Node may outlast its machine, but nothing is written there.
    if (!this.#world.cloud.endedAt.has(node.name) || this.#world.cloud.behind(node.name))
      this.workloads.store(pod, node.name);
    this.#tendPod(etcd.pods.get(pod.name));
    // Only now, so that workloads begin on the pools.
    if (!etcd.nodes.has(SPARE_NODE)) this.addNode(SPARE_NODE, { [HOSTNAME]: SPARE_NODE });
  }
}
