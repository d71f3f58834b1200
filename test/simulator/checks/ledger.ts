import type { NodeView } from "../../../controller/api/cluster/views.ts";
import type { WorkloadView } from "../../../controller/api/cluster/workloads.ts";
import { GENERATION_LABEL, POOL_LABEL } from "../../../controller/api/names.ts";
import type { AnyRecord } from "../../../controller/api/record/record.ts";
import type { Instant } from "../../../controller/base/time.ts";
import type { Wish } from "../config.ts";
import type { Apply } from "../fakes/apply.ts";
import { isLateFlaw, type Machine } from "../fakes/cloud.ts";
import { LEASE } from "../fakes/cluster.ts";
import type { Host, Request } from "../host.ts";
import type { World } from "../world.ts";

/** What has happened to a pool since it was last at rest. The controller may be working on any of these wishes. */
export type Account = {
  wishes: Wish[];
  /** The most Ready, uncordoned nodes that it has had. */
  peak: number;
  /** The machines that accidents have taken. */
  casualties: number;
};

/** The fewest nodes that a wish lets a pool have in service. */
export const leastOf = ({ listed, deletable, count, maxUnavailable = 0 }: Wish) =>
  listed || !deletable ? count - maxUnavailable : 0;

/** What git asked for and which accidents happened, kept apart from anything that the controller believes. */
export class Ledger {
  readonly accounts = new Map<string, Account>();
  restoredAt: Instant | undefined;
  /** etcd was restored while the backup was failing, or git did not answer when the cluster was compared with it. */
  restoredBlind = false;
  /** Nothing was backed up between an etcd snapshot and its restore, so nothing shows that Nodes have been lost. */
  restoredUnseen = false;
  statesWereLost = false;
  nodesWereKilled = false;
  /** Those that never booted, died or got a notice. */
  lostMachines = 0;
  engineFaults = 0;
  imageWasReleased = false;
  engineWasRemoved = false;
  /** Whether a push has ever named a template that cannot work. */
  spoiled = false;
  /** The generations on which an engine has died while it was making machines, with no inventory to find them. */
  readonly lostBuilds = new Set<string>();
  /** The generations that have served whole. Any other's nodes replaced nothing, and are owed to nobody. */
  readonly #served = new Set<string>();
  /** The generations whose snapshot, token or empty state was written by a request that had outlasted its sender's Lease. */
  readonly littered = new Set<string>();
  /** The workloads that were scaled up by such a request. */
  readonly scaledLate = new Set<string>();
  readonly #world: World;

  constructor(world: World) {
    const { events, etcd } = world;
    this.#world = world;
    events.on("wish", (wish: Wish) => {
      if (!this.accounts.has(wish.name)) this.accounts.set(wish.name, { wishes: [], peak: 0, casualties: 0 });
      this.accounts.get(wish.name).wishes.push(wish);
      this.spoiled ||= wish.flaw !== "none";
    });
    events.on("casualty", ({ pool }: Machine) => {
      this.nodesWereKilled = true;
      this.accounts.get(pool).casualties++;
    });
    events.on("dud", () => this.lostMachines++);
    events.on("casualty", () => this.lostMachines++);
    events.on("notice", () => this.lostMachines++);
    events.on("imageReleased", () => {
      this.imageWasReleased = true;
    });
    let [isBackupFailing, isUnchecked] = [false, false];
    events.on("restore", () => {
      this.restoredAt = world.timeline.now;
      this.restoredBlind ||= isBackupFailing;
      isUnchecked = true;
    });
    events.on("restored", () => {
      const sequences = [...world.forge.refs.values()].map((commit) => world.forge.backups.get(commit).header.sequence);
      this.restoredUnseen ||= sequences.every((sequence) => sequence <= etcd.marks.get(LEASE)?.mark.sequence);
    });
    events.on("noAnswer", ({ name, service }: Request) => {
      if (!/Backup|State/.test(name)) return;
      isBackupFailing = true;
      this.restoredBlind ||= isUnchecked && service === "git";
    });
    events.on("pushBackup", () => {
      [isBackupFailing, isUnchecked] = [false, false];
    });
    events.on("loseStates", () => {
      this.statesWereLost = true;
    });
    events.on("writeRecord", ({ name: pool, target, generations }: AnyRecord) => {
      for (const { name, served } of generations) if (served) this.#served.add(name);
      for (const { name, interruptedApplyId } of generations)
        if (interruptedApplyId && this.restored && !world.hasInventory) this.lostBuilds.add(name);
      // A pool whose only whole generation broke its workloads has never had that capacity.
      const failed = generations.find(({ conditions, served }) => conditions.Failed && served)?.name;
      const harms = ({ generation, flaw }: Machine) =>
        generation === failed && (flaw === "pods-fail" || isLateFlaw(flaw));
      if (failed && target !== null && !this.#served.has(target) && world.cloud.of(pool).some(harms)) {
        this.#served.delete(failed);
        this.accounts.get(pool).peak = 0;
      }
    });
    events.on("writeSnapshot", (generation: string) => world.isLate && this.littered.add(generation));
    events.on("firstInit", (generation: string, { name }: Host) => {
      if (etcd.leases.get(LEASE)?.holder !== name || this.restored) this.littered.add(generation);
    });
    events.on("engineRemoved", () => {
      this.engineWasRemoved = true;
    });
    events.on("putToken", (generation: string) => world.isLate && this.littered.add(generation));
    events.on("scale", ({ name }: WorkloadView) => world.isLate && this.scaledLate.add(name));
    events.on("engineFault", () => this.engineFaults++);
    events.on("engineDied", ({ order }: Apply) => {
      this.engineFaults++;
      if (!world.hasInventory && order.operations.some(({ blueprint }) => blueprint))
        this.lostBuilds.add(order.generation);
    });
    etcd.listeners.add((table) => (table === "nodes" || table === "records") && this.#update());
  }

  /** The records that are written now were decided on before the rewind. */
  get isRestoring(): boolean {
    return this.#world.etcd.marks.get(LEASE)?.mark.restoring === true;
  }

  get restored(): boolean {
    return this.restoredAt !== undefined;
  }

  /** Whether the manifest lets a drain of that node use force. An adopted node is web's to drain. */
  isForced(node: NodeView | undefined): boolean {
    return this.accounts.get(node?.labels[POOL_LABEL] ?? "web")?.wishes[0].forceAfter !== undefined;
  }

  openNodes(pool: string): NodeView[] {
    const isOpen = ({ labels, health, cordoned }: NodeView) =>
      labels[POOL_LABEL] === pool && health === "ready" && !cordoned;
    return this.#world.etcd.nodes.all().filter(isOpen);
  }

  /** The fewest nodes that repool may leave the pool with. */
  floor(pool: string, peak = this.accounts.get(pool).peak): number {
    const { wishes, casualties } = this.accounts.get(pool);
    return Math.min(peak - (wishes[0].maxUnavailable ?? 0), ...wishes.map(leastOf)) - casualties;
  }

  #update(): void {
    const { etcd, cloud } = this.#world;
    for (const [pool, account] of this.accounts) {
      const open = this.openNodes(pool).filter(({ labels }) => this.#served.has(labels[GENERATION_LABEL])).length;
      account.peak = Math.max(account.peak, open);
      // The record can only make the account stricter, by showing that older wishes are done with.
      const { status, accepted, operation, generations } = etcd.owner(pool)?.record ?? {};
      const wish = account.wishes.at(-1);
      if (status?.phase !== "Ready" || operation || !wish.listed || accepted.source.commit !== wish.commit) continue;
      const machines = cloud.of(pool);
      const whole = machines.length === open && machines.every(({ silentSince }) => silentSince === undefined);
      if (whole && (open === wish.count || wish.autoscaled) && generations.length === 1 && !this.restored) {
        Object.assign(account, { wishes: [wish], peak: open, casualties: 0 });
      }
    }
  }
}
