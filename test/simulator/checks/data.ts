import type { NodeView, PodView } from "../../../controller/api/cluster/views.ts";
import type { VolumeView } from "../../../controller/api/cluster/workloads.ts";
import { POOL_LABEL } from "../../../controller/api/names.ts";
import type { AnyRecord } from "../../../controller/api/record/record.ts";
import { isOutgoing } from "../../../controller/api/record/unit.ts";
import type { Instant } from "../../../controller/base/time.ts";
import type { Apply } from "../fakes/apply.ts";
import type { Machine } from "../fakes/cloud.ts";
import { HOSTNAME } from "../fakes/scheduler.ts";
import { STACK } from "../fakes/stack.ts";
import { hostOf } from "../fakes/volumes.ts";
import type { World } from "../world.ts";
import type { Ledger } from "./ledger.ts";

/** `id` is a pod's UID or a volume's name. */
type Data = { id: string; title: string; app: string; table: "pods" | "volumes" };

const inPod = ({ uid, name, labels }: PodView): Data => ({
  id: uid,
  title: `the hostPath of ${name}`,
  app: labels.app,
  table: "pods",
});

const inVolume = ({ name, claim }: VolumeView): Data => ({
  id: name,
  title: `the volume of ${claim.name}`,
  app: /^data-(.*)-\d+$/.exec(claim.name)?.[1],
  table: "volumes",
});

const writesToHost = ({ hostPaths, owner }: PodView) => hostPaths.length > 0 && owner.kind !== "DaemonSet";

/** Promise 10, for data: it is never destroyed, and nothing is begun that could only end in that. */
export function checkData(world: World, ledger: Ledger): void {
  const { events, etcd, cloud, timeline } = world;
  const since = new Map<string, Instant>();
  /** The apps, pods, volumes and nodes whose data a person has given up. */
  const givenUp = new Set<string>();
  /** By UID, the pods of Deployments whose files stay on a node when they leave it. */
  const writers = new Map<string, PodView>();
  events.on("data", (id: string) => since.set(id, timeline.now));
  events.on("disposable", (id: string) => givenUp.add(id));

  const isLasting = ({ id, app }: Data) => !givenUp.has(id) && !givenUp.has(app);
  const isSeen = ({ id, table }: Data) => !world.mayBeUnseen(table, since.get(id));
  function dataOn(node: string): Data[] {
    if (since.size === 0 || givenUp.has(node)) return [];
    const earlier = ledger.restored ? [] : writers.values();
    const pods = [...etcd.pods.values(), ...earlier].filter((pod) => pod.node === node && writesToHost(pod));
    const volumes = etcd.volumes.all().filter((volume) => hostOf(volume) === node);
    return [...pods.map(inPod), ...volumes.map(inVolume)].filter(isLasting);
  }

  // Only a pod that was there while the controller was looking can be remembered.
  events.on("writeRecord", ({ name }: AnyRecord) => {
    if (since.size === 0 || world.wasStalled("workloads") || world.wasStalled("nodes")) return;
    for (const pod of etcd.pods.values()) {
      const isOwn = etcd.nodes.get(pod.node)?.labels[POOL_LABEL] === name;
      if (isOwn && writesToHost(pod) && !pod.runsOnce && isSeen(inPod(pod))) writers.set(pod.uid, pod);
    }
  });

  events.on("destroy", ({ node }: Machine, { order }: Apply) => {
    // The last look comes after the plan, and no look can see what happens later.
    const data = dataOn(node).find(({ id }) => since.get(id) < order.plannedAt);
    if (data) world.fail("promise 10", `${node} is destroyed with ${data.title}`);
  });

  events.on("deleteClaim", (volume: VolumeView) => {
    const data = inVolume(volume);
    if (isLasting(data)) world.fail("promise 10", `${data.title} is deleted`);
  });

  // Its replacement would start with nothing, or not at all.
  for (const how of ["evict", "deletePod"]) {
    events.on(how, (pod: PodView) => {
      const own = ({ id, app, table }: Data) => (table === "pods" ? id === pod.uid : app === pod.labels.app);
      const data = dataOn(pod.node).find((each) => own(each) && (each.table === "pods" || isSeen(each)));
      const isInUse = data?.table === "pods" || pod.claims.includes(etcd.volumes.get(data?.id)?.claim.name);
      if (isInUse) world.fail("promise 10", `${pod.name} is sent away from ${data.title}`);
    });
  }

  events.on("writeRecord", ({ name: pool, generations: [older, newer] }: AnyRecord) => {
    const before = etcd.owner(pool)?.record.generations;
    if (since.size === 0 || before?.length !== 1 || before[0].name !== older?.name || ledger.restoredBlind) return;
    const machines = cloud.of(pool).filter(({ generation, node }) => generation === older.name && etcd.nodes.has(node));
    const seenOn = (some: Machine[]) => some.flatMap(({ node }) => dataOn(node)).find(isSeen);
    if (pool === STACK || world.wasStalled("nodes")) return;
    if (newer) {
      // A new generation may be the only way to replace a dead machine.
      // And a machine that outlives its generation has leaked, and is a person's to remove.
      const data = ledger.nodesWereKilled || older.phase === "Deleted" ? undefined : seenOn(machines);
      if (data) world.fail("promise 10", `${newer.name} is begun, though it could only replace ${data.title}`);
      return;
    }
    const wasServing = (name: string) => before[0].units.some((unit) => unit.name === name && unit.phase === "Running");
    for (const unit of older.units.filter(({ name, phase }) => phase === "Draining" && wasServing(name))) {
      const data = seenOn(machines.filter(({ name, grouped }) => grouped || name === unit.name));
      if (data) world.fail("promise 10", `${unit.name} is released, though it holds ${data.title}`);
    }
  });
}

/** Promise 10, for Jobs. Promise 1 sees to it that no machine is destroyed under one. */
export function checkJobs(world: World, ledger: Ledger): void {
  const { events, etcd } = world;
  /** Nodes that have been down or been uncordoned by someone else. */
  const [silenced, opened] = [new Set<string>(), new Set<string>()];
  events.on("casualty", ({ node }: Machine) => silenced.add(node));
  events.on("meddle", ({ name }: NodeView) => opened.add(name));
  events.on("uncordon", ({ name }: NodeView) => world.isLate && opened.add(name));

  for (const how of ["evict", "deletePod"]) {
    events.on(how, ({ name, owner, finished, node }: PodView) => {
      if (owner.kind !== "Job" || finished) return;
      const isForced = how === "deletePod" && ledger.isForced(etcd.nodes.get(node));
      const isDown = !world.cloud.behind(node) && etcd.nodes.get(node)?.labels[POOL_LABEL] !== undefined;
      const seemsDown = silenced.has(node) && world.mayBeUnseen("nodes", etcd.nodes.get(node)?.healthSince + 1000);
      if (!isForced && !isDown && !seemsDown) world.fail("promise 10", `the Job ${name} is cut short`);
    });
  }

  // While a drain waits for Jobs, new ones must go elsewhere, or it could wait for ever.
  events.on("placed", ({ name, owner }: PodView, node: NodeView) => {
    const { generations = [], status } = etcd.owner(node.labels[POOL_LABEL])?.record ?? {};
    if (owner.kind !== "Job" || !status?.message.includes("Waiting for Jobs") || opened.has(node.name)) return;
    const isOwn = (unit: string) => node.name === unit || node.name.startsWith(`${unit}-i`);
    const unit = generations.flatMap(({ units }) => units).find((each) => isOwn(each.name));
    if (unit && isOutgoing(unit) && unit.drain.startedAt < Date.parse(status.since) && !ledger.restoredBlind)
      world.fail("promise 10", `the Job ${name} lands on ${node.name}, which has been released`);
  });
}

/** A node that takes pods never lacks its topology label by repool's doing. */
export function checkTopologyLabels(world: World): void {
  const isWhole = ({ cordoned, labels }: NodeView) => cordoned || HOSTNAME in labels;
  world.events.on("editNode", (before: NodeView, after: NodeView) => {
    if (isWhole(before) && !isWhole(after)) world.fail("placement", `${after.name} takes pods, but has no host name`);
  });
}
