import type { NodeView } from "../../controller/api/cluster/views.ts";
import { GENERATION_LABEL, POOL_LABEL } from "../../controller/api/names.ts";
import { unitsOf } from "../../controller/api/record/generation.ts";
import { isRolledBack, rejectionOf, targetOf } from "../../controller/api/record/queries.ts";
import type { AnyRecord } from "../../controller/api/record/record.ts";
import { machinesOf } from "../../controller/api/record/unit.ts";
import { isDowngrade } from "../../controller/api/record/versions.ts";
import { abort, pause, type RequestHandler, resume, retry } from "../../controller/policy/lifecycle/requests.ts";
import { withRequest } from "../../controller/render/status/history.ts";
import type { Ledger } from "./checks/ledger.ts";
import { asCommandsSeeIt } from "./cluster-pause.ts";
import type { Config, Wish } from "./config.ts";
import type { Machine } from "./fakes/cloud.ts";
import { asStored } from "./fakes/cluster.ts";
import { STACK } from "./fakes/stack.ts";
import { hostOf } from "./fakes/volumes.ts";
import { MARKED } from "./fakes/workloads.ts";
import { firstNameOf } from "./names.ts";
import type { Command } from "./steps.ts";
import type { Upgrader } from "./upgrades.ts";
import { OLD_ENGINE, type World } from "./world.ts";

/**
 * A person who follows docs/guides/recovery.md, but only where an accident or a bad template gives repool the right to ask.
 * Crashes, pauses and outages give it none. Nor do lost replies, until they have failed three engine runs.
 */
export class OnCall {
  readonly #world: World;
  readonly #config: Config;
  readonly #ledger: Ledger;
  readonly #upgrader: Upgrader | undefined;

  constructor(world: World, config: Config, ledger: Ledger, upgrader?: Upgrader) {
    this.#upgrader = upgrader;
    this.#world = world;
    this.#config = config;
    this.#ledger = ledger;
  }

  /** A command that nothing has called for. */
  run({ request, pool }: Command): void {
    const { etcd, timeline, downUntil } = this.#world;
    const record = etcd.owner(pool)?.record;
    // A retry also says that someone has looked for leaked machines.
    if (request === "retry" && record?.leaks.length > 0) return;
    if (record?.status && timeline.now >= downUntil.api && this.#ask({ pause, resume, abort, retry }[request], record))
      this.#world.note(`ON CALL for ${pool}: runs repool ${request}`);
  }

  /**
   * Takes one step for each pool and stack. False if there is none that may be asked. A template that breaks pods may be
   * Ready, if no pod was there to show it, and still stand in others' way.
   */
  attend(): boolean {
    const { wishes, stack } = this.#config;
    if (this.#world.kubernetes.restartKubelets()) {
      this.#world.note("ON CALL: restarts the kubelets");
      return true;
    }
    const mended = this.#upgrader?.attend();
    if (mended) this.#world.note(`ON CALL for the Cluster: ${mended}`);
    const steps = [...(stack ? [STACK] : []), ...wishes.keys()].map((name) => {
      const step = this.#stepFor(name, wishes.get(name));
      if (step) this.#world.note(`ON CALL for ${name}: ${step}`);
      return step;
    });
    return [mended, ...steps].some(Boolean) || this.#deleteLostClaims();
  }

  /** Marks as disposable the data that a status names, and no other, in one of the ways that the status offers. */
  giveUpData(records = this.#world.etcd.records.all().map(({ record }) => record)): string | false {
    const { etcd, events, random, kubernetes } = this.#world;
    const told = records.map(({ status }) => status?.message).join("\n");
    const mark = (app: string, own: string, markOwn: () => void) => {
      const onWorkload = etcd.workloads.has(app) && random.chance(0.7);
      events.emit("disposable", onWorkload ? app : own);
      this.#world.note(`ON CALL: marks ${onWorkload ? app : own} as disposable`);
      if (onWorkload) etcd.workloads.patch(app, { disposable: true });
      else markOwn();
    };
    const paths = [...told.matchAll(/^- (.*): \w+ shop\/(\w+) can write to hostPath/gm)].flatMap(([, nodes, app]) =>
      nodes.split(/, | and /).flatMap((node) => (etcd.nodes.has(node) ? { node, app } : [])),
    );
    const volumes = etcd.volumes.all().filter(({ name }) => told.includes(`is bound to volume ${name},`));
    for (const { node, app } of paths) {
      const run = kubernetes.workloads.podsOf(app).find((pod) => pod.runsOnce && pod.node === node);
      const { annotations } = etcd.nodes.get(node);
      if (run) mark(app, run.uid, () => etcd.pods.patch(run.name, { annotations: MARKED }));
      else mark(app, node, () => etcd.nodes.patch(node, { annotations: { ...annotations, ...MARKED } }));
    }
    for (const { name, claim } of volumes)
      mark(/^data-(.*)-\d+$/.exec(claim.name)?.[1], name, () => etcd.volumes.patch(name, { disposable: true }));
    return paths.length + volumes.length > 0 && "gives up the data that status names";
  }

  /** A claim on a disk that an accident has taken keeps its pod from running anywhere. */
  #deleteLostClaims(): boolean {
    const { etcd, cloud, kubernetes } = this.#world;
    const isLost = (host: string) => cloud.endedAt.has(host) && !cloud.all().some(({ node }) => node === host);
    const lost = etcd.volumes.all().filter((volume) => isLost(hostOf(volume)));
    if (lost.length === 0 || !(this.#ledger.nodesWereKilled || this.#ledger.restoredBlind)) return false;
    // A cloud's own controller would have deleted the Nodes of a group's lost machines, and their pods with them.
    for (const { name, node } of etcd.pods.all()) if (isLost(node)) etcd.pods.remove(name);
    for (const { claim } of lost) kubernetes.volumes.deleteClaim(claim);
    this.#world.note("ON CALL: deletes the claims whose disks are gone");
    return true;
  }

  #stepFor(name: string, wish: Wish | undefined): string | false {
    const found = this.#world.etcd.owner(name)?.record;
    const record = found && { ...found, name };
    const tidied = this.#ledger.restoredBlind && this.#tidyAfterRestore(name, record);
    if (tidied || !record) return tidied;
    return (
      this.#grant(record, wish) ||
      this.giveUpData([record]) ||
      this.#removeLeaks(record) ||
      (wish && (this.#fixTemplate(wish) || this.#unblock(record) || this.#fixNodes(record))) ||
      this.#replaceUnregistered(record) ||
      this.#retry(record) ||
      (name === STACK && this.#reapply(record))
    );
  }

  /** What a pool or stack waits for because its manifest says so. */
  #grant({ status }: AnyRecord, wish: Wish | undefined): string | false {
    const [world, config] = [this.#world, this.#config];
    if (status.reason === "EngineMissing" && !world.engines.includes(OLD_ENGINE)) {
      world.engines = [OLD_ENGINE, ...world.engines];
      return "installs the old engine again";
    }
    if (status.reason === "DestructiveChange") {
      const policy = status.message.includes("BlueGreen") ? "BlueGreen" : "InPlace";
      config.amendStack({ policy });
      return `sets destructiveChanges to ${policy}`;
    }
    // Its own bad template may be what breaks the pods that the pool ahead of it is moving.
    if (status.reason === "AwaitingSlot" && this.#ledger.spoiled && status.message.includes("held up")) {
      config.addSlot();
      return "raises maxConcurrentRollouts";
    }
    if (status.message.includes("Raise rollout.maxUnavailable") && this.#ledger.engineFaults > 0 && wish.listed) {
      config.amend(wish.name, { maxUnavailable: (wish.maxUnavailable ?? 0) + 1 });
      return "raises maxUnavailable";
    }
    const isWebBlocked = world.etcd.owner("web")?.record.status.reason === "Blocked";
    if (status.reason === "AwaitingPromotion" && this.#ledger.spoiled && isWebBlocked && wish.flaw === "none") {
      config.amend(wish.name, { follows: false });
      return "lets it go ahead of web";
    }
    const web = config.wishes.get("web");
    if (status.reason !== "AwaitingPromotion" || !status.message.includes("git does not ask it to")) return false;
    const same = { version: wish.version, ...(status.message.includes("inputs.image") && { image: wish.image }) };
    if (Object.entries(same).some(([field, value]) => web[field] !== value) && wish.flaw === "none") {
      config.amend("web", same);
      return "gives web the same change";
    }
    config.amend(wish.name, { follows: false });
    return "lets it go ahead of web, which has taken its own change back";
  }

  #nodesOf(pool: string): NodeView[] {
    return this.#world.etcd.nodes.all().filter(({ labels }) => labels[POOL_LABEL] === pool);
  }

  #untracked(pool: string): Machine[] {
    const { cloud, etcd } = this.#world;
    return cloud.of(pool).filter(({ id, name, generation }) => etcd.states.get(generation)?.get(name) !== id);
  }

  #remove(machine: Machine): void {
    const { cloud, etcd, events } = this.#world;
    if (machine.pool !== STACK) events.emit("casualty", machine);
    cloud.destroy(machine);
    if (!cloud.behind(machine.node)) etcd.nodes.remove(machine.node);
  }

  #tidyAfterRestore(pool: string, record: AnyRecord | undefined): string | false {
    const { etcd, cloud } = this.#world;
    const machines = this.#untracked(pool);
    for (const machine of machines) this.#remove(machine);
    const known = record?.generations.flatMap((each) => machinesOf(unitsOf(each))) ?? [];
    const nodes = etcd.nodes.all().filter(({ name, labels }) => {
      const isKnown = known.some((machine) => machine.name.startsWith(labels[GENERATION_LABEL]));
      return labels[POOL_LABEL] === pool && !cloud.behind(name) && !isKnown;
    });
    for (const { name } of nodes) etcd.nodes.remove(name);
    return machines.length + nodes.length > 0 && "removes what no state holds";
  }

  /** A restored state may hold resources that have been destroyed since. */
  #reapply({ target, status }: AnyRecord): string | false {
    const { etcd, cloud } = this.#world;
    const existing = new Set(cloud.of(STACK).map(({ id }) => id));
    const lacks = [...(etcd.states.get(target)?.values() ?? [])].some((id) => !existing.has(id));
    if (!this.#ledger.restoredBlind || !lacks || status.phase !== "Ready" || !this.#config.stack.listed) return false;
    this.#config.amendStack({ restartedAt: this.#world.unique() });
    return "sets a new restartedAt";
  }

  #fixTemplate({ name, listed, flaw }: Wish): string | false {
    if (flaw === "none" || !listed) return false;
    this.#config.push({ do: "roll", pool: name });
    return "pushes a template that works";
  }

  #removeLeaks(record: AnyRecord): string | false {
    if (this.#world.hasInventory && !this.#ledger.restoredBlind) return false;
    const { reason, message } = record.status;
    const isNamed = ({ name, node }: Machine) => new RegExp(`(${name}|${node})\\b`).test(message);
    const leaks = this.#untracked(record.name).filter(isNamed);
    const ghosts = this.#nodesOf(record.name).filter(
      ({ name }) => record.leaks.some((leak) => leak.name === name) && !this.#world.cloud.behind(name),
    );
    for (const { name } of ghosts) this.#world.etcd.nodes.remove(name);
    if (leaks.length === 0 || (reason !== "PossibleLeak" && !message.includes("no state knows"))) return false;
    for (const machine of leaks) this.#remove(machine);
    return "removes the machines that status names";
  }

  /** Crashing pods on a generation that repool is withdrawing are repool's own business. */
  #unblock(record: AnyRecord): string | false {
    const { etcd } = this.#world;
    const withdrawn = record.generations.filter((each) => isRolledBack(record, each)).map(({ name }) => name);
    const named = record.status.message.includes("dead node");
    const stuck = etcd.pods.all().filter(({ node: name, trouble, owner, deletedAt, finished, neverReady }) => {
      const node = etcd.nodes.get(name);
      if (name === undefined || finished) return false;
      // Kubernetes would delete a pod on a dead node after five minutes. Status must name one that stays even so.
      const overdue = owner.kind !== "DaemonSet" && deletedAt === undefined;
      // Only its budget's owner can let a StatefulSet's pod go that has served and is now unready.
      const isKept =
        trouble && !neverReady && owner.kind === "StatefulSet" && record.status.message.includes("AlwaysAllow");
      return (
        isKept ||
        (node?.health === "unknown" && (named || overdue)) ||
        (trouble && !withdrawn.includes(node?.labels[GENERATION_LABEL]))
      );
    });
    // A second pod cannot start on a template that breaks pods, so the first is moved by hand.
    const [, single] = /shop\/([\w-]+): .* was asked for a second pod/.exec(record.status.message) ?? [];
    if (this.#ledger.spoiled && etcd.pods.has(single) && record.rollout?.from === record.target)
      stuck.push(etcd.pods.get(single));
    // A minor upgrade must end even on a template that breaks pods, so the pod that the status names is deleted.
    const [, last] = /shop\/([\w-]+): .* too few Ready pods to spare one/.exec(record.status.message) ?? [];
    if (this.#ledger.spoiled && etcd.pods.has(last) && record.generations.some((each) => isDowngrade(record, each)))
      stuck.push(etcd.pods.get(last));
    // A node that waits for its turn stays a topology domain while a pod there uses a local volume.
    const [, crowded] =
      /shop\/([\w-]+)[^:]*: It fits nowhere else: its topology spread/.exec(record.status.message) ?? [];
    if (record.accepted?.spec.rollout.maxDrainingNodes && etcd.volumes.size > 0 && etcd.pods.has(crowded))
      stuck.push(etcd.pods.get(crowded));
    if (record.status.reason !== "Blocked" || stuck.length === 0) return false;
    // Workloads that were short of pods already prove nothing against a template, so repool does not go back for them.
    const onTarget = stuck.some(
      ({ node, trouble }) => trouble && etcd.nodes.get(node).labels[GENERATION_LABEL] === record.target,
    );
    // An abort that found no generation worth going back to is not asked for twice.
    const wasAborted = targetOf(record)?.conditions.ScaleUpBlocked?.reason === "Aborted";
    if (
      onTarget &&
      !wasAborted &&
      (this.#ledger.nodesWereKilled || this.#ledger.restoredBlind) &&
      this.#ask(abort, record)
    )
      return "runs repool abort";
    for (const pod of stuck) etcd.pods.remove(pod.name);
    return "deletes the pods that are stuck";
  }

  #fixNodes({ name, status, conditions }: AnyRecord): string | false {
    const { cloud, kubernetes, etcd } = this.#world;
    if (!this.#ledger.nodesWereKilled && !this.#ledger.restoredBlind) return false;
    const dead = cloud.of(name).filter(({ silentSince }) => silentSince !== undefined);
    for (const machine of dead) machine.silentSince = undefined;
    kubernetes.wake();
    if (dead.length > 0) return "restarts its dead machines";
    if (!["NodesNotReady", "HealingHalted", "JoinTimedOut", "UnknownNodes"].includes(status.reason)) return false;
    const ghosts = this.#nodesOf(name).filter((node) => !cloud.behind(node.name));
    for (const node of ghosts) etcd.nodes.remove(node.name);
    const { listed, follows } = this.#config.wishes.get(name);
    if (listed) this.#config.push({ do: "roll", pool: name });
    // The new image would wait for the pool that it follows, and the status would not say so.
    const isHeldBack =
      status.reason === "HealingHalted" || conditions.some(({ reason }) => reason === "AwaitingPromotion");
    if (listed && follows && isHeldBack) this.#config.amend(name, { follows: false });
    return "deletes the Nodes of vanished machines, and rolls the pool";
  }

  /** With the kubelets restarted, what still has no Node is dead, a dud or unmade. repool cannot tell that from a rewind. */
  #replaceUnregistered(record: AnyRecord): string | false {
    const { lostMachines, spoiled, engineFaults } = this.#ledger;
    const isWaiting = record.conditions.some(({ reason }) => reason === "NodesUnregistered");
    const isUnmade = ({ name, phase }) => phase === "Pending" && record.restored?.units.includes(name);
    const hasCause =
      lostMachines > 0 || spoiled || engineFaults > 0 || record.generations.flatMap(unitsOf).some(isUnmade);
    return isWaiting && hasCause && this.#ask(retry, record) && "runs repool retry";
  }

  #retry(stored: AnyRecord): string | false {
    const { restoredBlind, nodesWereKilled, lostMachines, engineFaults, spoiled, imageWasReleased } = this.#ledger;
    const excused = {
      Aborted: true,
      PossibleLeak: (engineFaults > 0 || this.#ledger.restored) && !this.#world.hasInventory,
      // After a failed apply, a machine that a new image would replace looks just like a tainted one.
      EngineFailed: engineFaults >= 3 || (engineFaults > 0 && (imageWasReleased || this.#world.cloud.shortage?.taints)),
      UnsafePlan: engineFaults > 0,
      // The check of blame has said whether it was right to give up.
      JoinTimedOut: lostMachines > 0 || this.#ledger.restoredUnseen,
      NodesNotReady: nodesWereKilled,
      WorkloadUnhealthy: spoiled || (this.#ledger.restored && this.#world.etcd.volumes.size > 0),
    }[rejectionOf(stored)?.reason ?? (stored.leaks.length > 0 ? "PossibleLeak" : stored.status.reason)];
    return (excused || restoredBlind) && this.#ask(retry, stored) && "runs repool retry";
  }

  /** As `cli/on-call.ts` does. */
  #ask(request: RequestHandler, { name }: AnyRecord): boolean {
    const { etcd, timeline, events } = this.#world;
    const stored = etcd.owner(firstNameOf(name)).record;
    if (stored.move?.stage === "Leaving" || stored.movedTo) return false;
    const reply = request(asCommandsSeeIt(this.#world, stored), timeline.now);
    if (reply.kind !== "granted") return false;
    const record = asStored(withRequest(reply.record, reply.summary, timeline.now), stored) as AnyRecord;
    events.emit("onCall", firstNameOf(record.name));
    events.emit("storeRecord", record);
    etcd.records.patch(record.name, { record, version: `${this.#world.unique()}` });
    return true;
  }
}
