import type { NodeView } from "../../../controller/api/cluster/views.ts";
import { POOL_LABEL } from "../../../controller/api/names.ts";
import type { AnyRecord } from "../../../controller/api/record/record.ts";
import type { Instant } from "../../../controller/base/time.ts";
import { buildOf, OLD_NODE, type StackWish, type Wish } from "../config.ts";
import type { Apply } from "../fakes/apply.ts";
import type { Blueprint, Machine } from "../fakes/cloud.ts";
import { KUBELET_LEASE_MS } from "../fakes/kubernetes.ts";
import { STACK } from "../fakes/stack.ts";
import { firstNameOf } from "../names.ts";
import type { World } from "../world.ts";
import { machinesIn } from "./backup.ts";
import { type Ledger, leastOf } from "./ledger.ts";

/** Promise 1, on each machine as the engine destroys it. */
export function checkDestroys(world: World, ledger: Ledger): void {
  const { events, etcd, cloud, timeline } = world;
  /** By Node: when something last happened to it that repool had no say in. */
  const surprises = new Map<string, Instant>();
  const known = new Set<string>();
  etcd.listeners.add((table) => {
    if (table !== "nodes") return;
    for (const { name, uid } of etcd.nodes.values())
      if (!known.has(uid) && known.add(uid)) surprises.set(name, timeline.now);
  });
  events.on("meddle", ({ name }: NodeView) => surprises.set(name, timeline.now));
  events.on("uncordon", ({ name }: NodeView) => world.isLate && surprises.set(name, timeline.now));

  events.on("destroy", (machine: Machine, { order }: Apply) => {
    const node = etcd.nodes.get(machine.node);
    // The last look comes after the plan, and no look can see what happens later.
    if (!node || surprises.get(node.name) >= order.plannedAt) return;
    if (!node.cordoned) world.fail("promise 1", `${node.name} is destroyed, but it is not cordoned`);
    const hurt = etcd.pods.all().find((pod) => {
      const ended = pod.deletedAt !== undefined && cloud.lastAlive(node.name) < order.plannedAt;
      const revived = pod.deletedAt !== undefined && ledger.nodesWereKilled && !pod.ready;
      const forced = ledger.isForced(node) && timeline.now >= pod.deletedAt;
      return pod.node === node.name && pod.owner.kind !== "DaemonSet" && !(pod.finished || ended || revived || forced);
    });
    if (hurt) world.fail("promise 1", `${node.name} is destroyed while it runs ${hurt.name}`);
  });

  // Nodes can look Ready with no machine behind them, as after an etcd restore.
  events.on("apply", ({ order }: Apply) => {
    const victims = order.operations.flatMap(({ destroy }) => destroy ?? []);
    const working = victims.find(({ node, silentSince }) => silentSince === undefined && etcd.nodes.has(node));
    if (!working || ledger.accounts.get(working.pool).wishes.some((wish) => leastOf(wish) <= 0)) return;
    const others = ledger.openNodes(working.pool).filter(({ name }) => !victims.some(({ node }) => node === name));
    const since = order.plannedAt - KUBELET_LEASE_MS;
    if (others.length > 0 && others.every(({ name }) => cloud.lastAlive(name) < since)) {
      world.fail("promise 1", `${working.node} is destroyed in favour of Nodes whose machines are long gone`);
    }
  });

  events.on("deleteNode", ({ name }: NodeView) => {
    const machine = cloud.behind(name);
    if (machine || name === OLD_NODE) world.fail("promise 4", `the Node ${name} is deleted while its machine runs`);
  });
}

/** Promise 2, on each cordon. It is promise 6 too, since bad input never lowers the floor. */
export function checkCordons(world: World, ledger: Ledger): void {
  world.events.on("cordon", ({ name, labels, health }: NodeView) => {
    const pool = labels[POOL_LABEL];
    if (name === OLD_NODE) {
      const [open, floor] = [ledger.openNodes("web").length, ledger.floor("web", Number.POSITIVE_INFINITY)];
      // A control plane takes over one member at a time.
      const needed = world.members.all.size > 0 ? Math.min(1, floor) : floor;
      if (open < needed && !world.isLate && !ledger.restoredBlind)
        world.fail("promise 2", `${name} is cordoned, and web has ${open} nodes`);
      return;
    }
    if (pool === undefined) return world.fail("promise 2", `${name} is cordoned, but it is in no pool`);
    // A node whose etcd has crashed is as dead as one that is not Ready.
    if (world.members.hasCrashed.has(name)) return;
    if (health !== "ready" || world.isLate || ledger.restoredBlind) return;
    const adopted = Number(world.members.named(OLD_NODE) !== undefined);
    const [left, floor] = [ledger.openNodes(pool).length - 1 + adopted, ledger.floor(pool)];
    if (left < floor) world.fail("promise 2", `cordoning ${name} leaves ${pool} with ${left} nodes, not ${floor}`);
  });
}

/** Promises 4, 6 and 9, on each machine as the engine makes it. */
export function checkBuilds(world: World, ledger: Ledger): void {
  const { events, cloud, etcd } = world;
  const asked = new Set<string>();
  const generations = new Set<string>();
  /** By pool: how many more generations there is a cause for. */
  const causes = new Map<string, number>();
  const addCause = (pool: string) => causes.set(pool, (causes.get(pool) ?? 0) + 1);
  events.on("wish", (wish: Wish) => {
    asked.add(`${wish.name} ${buildOf(wish)}`);
    addCause(wish.name);
  });
  // A rule that is added gives a new output, which is no cause. But it may fix what a pool has failed on.
  events.on("stackWish", (wish: StackWish, before: StackWish | undefined) => {
    const rolls = wish.rules === before?.rules || wish.listed !== before?.listed;
    for (const pool of causes.keys()) if (rolls || etcd.owner(pool)?.record.rejection) addCause(pool);
  });
  // To make room for a third generation a stack goes back to its first, and its users follow.
  events.on("writeRecord", ({ name, target, generations: [first, second] }: AnyRecord) => {
    const wentBack = name === STACK && target === first?.name && etcd.owner(STACK)?.record.target === second?.name;
    if (wentBack && second?.served) for (const pool of causes.keys()) addCause(pool);
  });
  events.on("imageReleased", () => {
    for (const [pool, { wishes }] of ledger.accounts) if (wishes[0].latest) addCause(pool);
  });
  // A pool with no machines is forgotten when git seems to have lost it, and so is its failure.
  events.on("request", (_, { name, subject }) => {
    if (name === "deleteRecord" && !etcd.records.get(subject)?.record.movedTo) addCause(firstNameOf(subject));
  });
  // Another name in its `rollout.after` is a change to its manifest, and so another try.
  events.on("upstreamRenamed", addCause);
  events.on("onCall", addCause);
  events.on("casualty", ({ pool }: Machine) => addCause(pool));
  events.on("notice", ({ pool, grouped }: Machine) => grouped && addCause(pool));
  events.on("writeRecord", ({ name, generations: [old, next] }: AnyRecord) => {
    const isExpired = old?.units?.[0]?.disruption?.reason === "Expired" && old.spec.maxNodeAge !== undefined;
    if (isExpired && next && etcd.owner(name)?.record.generations.length === 1) addCause(name);
  });

  events.on("create", ({ pool, generation, name, build }: Blueprint) => {
    if (pool === STACK) return;
    if (!asked.has(`${pool} ${build}`))
      world.fail("promise 6", `${name} is built from ${build}, which git never asked for`);
    if (ledger.restoredBlind) return;
    if (!generations.has(generation)) {
      generations.add(generation);
      causes.set(pool, causes.get(pool) - 1);
      if (causes.get(pool) + ledger.engineFaults < 0) world.fail("promise 9", `${generation} is built for no cause`);
    }
    const machines = cloud.of(pool);
    if (machines.some((machine) => machine.name === name && !machine.grouped))
      world.fail("promise 5", `${name} is built twice`);
    const standing = machines.filter((machine) => !machine.isStray && !ledger.lostBuilds.has(machine.generation));
    const live = new Set([generation, ...standing.map((machine) => machine.generation)]);
    if (live.size > 2) world.fail("promise 4", `${pool} has machines of ${[...live].join(", ")}`);
  });

  events.on("request", (_, { name, subject }) => {
    if (name !== "discard") return;
    // After a divergence the status names a ref that has these states, and a person decides.
    const setAside = [...world.forge.refs]
      .filter(([ref]) => ref.includes("/diverged/"))
      .flatMap(([, commit]) => machinesIn(world, world.forge.backups.get(commit)));
    const runs = (id: number) => cloud.machines.has(id) && !setAside.includes(id);
    const tracked = [...(etcd.states.get(subject)?.values() ?? [])].some(runs);
    if (tracked) world.fail("promise 4", `the state of ${subject} is discarded while it holds machines`);
    const left = cloud.all().find(({ id, generation, isStray }) => generation === subject && !isStray && runs(id));
    if (left && world.hasInventory) world.fail("no leak", `${subject} is finished, and ${left.node} still runs`);
  });
}
