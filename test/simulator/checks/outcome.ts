import type { NodeView } from "../../../controller/api/cluster/views.ts";
import { CONTROL_PLANE_LABELS, DATA_ANNOTATION, GENERATION_LABEL, POOL_LABEL } from "../../../controller/api/names.ts";
import type { AnyRecord } from "../../../controller/api/record/record.ts";
import { buildOf, type Config, OLD_NODE, type Wish } from "../config.ts";
import { HOSTNAME } from "../fakes/scheduler.ts";
import { NETWORK, STACK, STACK_NAME } from "../fakes/stack.ts";
import { hostOf } from "../fakes/volumes.ts";
import { firstNameOf } from "../names.ts";
import type { World } from "../world.ts";
import type { Ledger } from "./ledger.ts";
import { membersShortcomingOf } from "./quorum.ts";

function standingOf(record: AnyRecord | undefined): string {
  return record ? `${record.status?.phase} (${record.status?.reason})` : "without a record";
}

function leftoverOf({ etcd }: World, { littered }: Ledger, stem: string, target?: string): string | undefined {
  for (const table of ["states", "snapshots", "traces"] as const) {
    const left = [...etcd[table].keys()].find(
      (key) => key.startsWith(`${stem}-`) && key !== target && !littered.has(key),
    );
    if (left) return `${left} is left among the ${table}`;
  }
  return undefined;
}

function stackShortcomingOf(world: World, ledger: Ledger, { stack, wishes, version }: Config): string | undefined {
  const { etcd, cloud } = world;
  const record = etcd.owner(STACK)?.record;
  const stands = standingOf(record);
  const isOrphan = ({ name, listed, deletable }: Wish) => !listed && !deletable && etcd.owner(name);
  // An orphan keeps the generation that it was built on.
  if (record?.status.reason === "StackInUse" && [...wishes.values()].some(isOrphan)) return undefined;
  if (stack.listed ? stands !== "Ready (AsDesired)" : record) return `it is ${stands}`;
  const server = version && world.apiServers.members.find((each) => each !== version);
  if (server) return `an API server runs ${server}, not ${version}`;
  const resources = cloud.of(STACK);
  const count = stack.listed ? stack.rules + 1 : 0;
  if (resources.length !== count) return `it has ${resources.length} resources, not ${count}`;
  const network = resources.find(({ name }) => name === NETWORK);
  if (network && network.release !== stack.range) return `its range is ${network.release}, not ${stack.range}`;
  const published = etcd.published.get(record?.name ?? STACK)?.outputs.plain[NETWORK];
  if (published !== network?.id) return `it publishes the network ${published}, not ${network?.id}`;
  return leftoverOf(world, ledger, STACK_NAME, record?.target);
}

function poolShortcomingOf(world: World, ledger: Ledger, config: Config, wish: Wish): string | undefined {
  const { etcd, cloud } = world;
  const { name, listed, deletable, team } = wish;
  const record = etcd.owner(name)?.record;
  const stands = standingOf(record);
  const drifted =
    config.checksDrift && wish.latest && cloud.of(name).some(({ release }) => release !== cloud.latestRelease);
  if (!listed && !deletable) return !record || record.lifecycle === "Orphaned" ? undefined : `it is ${stands}`;
  const cannotAdopt = wish.adopts && wish.count === 0 && !etcd.nodes.get(OLD_NODE).cordoned;
  const reason = cannotAdopt ? "NodesNotReady" : drifted ? "Drifted" : "AsDesired";
  if (listed ? stands !== `Ready (${reason})` : record) return `it is ${stands}`;

  // A group cannot lose a machine by name, so it keeps a dud, and the machine that it got in place of one.
  const spares = record?.generations[0]?.spares?.length ?? 0;
  const machines = cloud
    .of(name)
    .filter(
      (each) => !each.grouped || !(each.isDud || (spares > 0 && (each.silentSince || !etcd.nodes.has(each.node)))),
    );
  const most = wish.autoscaled ? wish.count + 2 : wish.count + spares;
  const count = listed ? Math.min(Math.max(machines.length, wish.count), most) : 0;
  if (wish.adopts && count > 0) {
    const stays = etcd.pods
      .all()
      .find(({ node, owner, finished }) => node === OLD_NODE && owner.kind !== "DaemonSet" && !finished);
    if (stays || !etcd.nodes.get(OLD_NODE).cordoned) return `${OLD_NODE} is not drained`;
  }
  if (machines.length !== count) return `it has ${machines.length} machines, not ${count}`;
  const members = wish.controlPlane && membersShortcomingOf(world, machines);
  if (members) return members;
  const wrong = machines.find(({ build, generation }) => build !== buildOf(wish) || generation !== record.target);
  if (wrong) return `${wrong.node} runs ${wrong.build}, not ${buildOf(wish)} as ${record.target}`;
  const version = wish.ownVersion ?? config.version;
  const behind = machines.find(({ kubelet }) => kubelet !== version);
  if (behind) return `${behind.node} has the kubelet ${behind.kubelet}, not ${version}`;
  const network = config.usesStack ? etcd.published.get(etcd.owner(STACK)?.pool)?.outputs.plain[NETWORK] : undefined;
  const old = machines.find((machine) => machine.id < wish.restartedAt || machine.network !== network);
  if (old) return `${old.node} is from before a restart, or on another network`;

  // When a group replaces a machine by itself, removing the old Node is the cloud controller's job.
  const isReplaced = ({ name, labels }: NodeView) =>
    wish.unit === "group" && labels[GENERATION_LABEL] === record?.target && !cloud.behind(name);
  const nodes = etcd.nodes.all().filter((node) => node.labels[POOL_LABEL] === name && !isReplaced(node));
  if (nodes.length !== count) return `it has ${nodes.length} Nodes, not ${count}`;
  for (const node of nodes) {
    const { [POOL_LABEL]: _, [GENERATION_LABEL]: __, [HOSTNAME]: host, team: has, ...labels } = node.labels;
    const annotations = Object.entries(node.annotations).filter(
      ([key, value]) => value !== "label:team" && key !== DATA_ANNOTATION,
    );
    const marks = [
      ...Object.keys(labels).filter((key) => !CONTROL_PLANE_LABELS.includes(key)),
      ...annotations,
      ...node.taints.map(({ key }) => key),
    ];
    if (node.conditions.length > 0 && wish.unit === "machine") return `${node.name} has a lasting problem`;
    if (node.health !== "ready" || node.cordoned) return `${node.name} takes no pods`;
    if (host !== node.name) return `${node.name} has lost its host name`;
    if (has !== team) return `${node.name} has the team ${has}, not ${team}`;
    if (marks.length > 0) return `${node.name} is left with ${marks}`;
  }
  // Only an autoscaler may bring nodes at any time.
  const token = etcd.tokens.all().find(({ generation }) => {
    const expected = wish.autoscaled && generation === record?.target;
    return generation.startsWith(`${name}-`) && !expected && !ledger.littered.has(generation);
  });
  return token ? `the token of ${token.generation} is left` : leftoverOf(world, ledger, name, record?.target);
}

/** Every workload has the replicas that its owner gave it, and none waits for a disk that repool has destroyed. */
function appShortcomingOf({ etcd, cloud, kubernetes }: World, ledger: Ledger): string | undefined {
  for (const { name, kind, replicas } of kubernetes.workloads.apps.values()) {
    const has = etcd.workloads.get(name)?.replicas;
    if (kind === "ReplicaSet" && has > replicas && !ledger.scaledLate.has(name))
      return `${name} is left with ${has} replicas`;
  }
  for (const { name, claims } of etcd.pods.values()) {
    const [host] = claims.flatMap((claim) => kubernetes.volumes.boundTo(claim) ?? []).map(hostOf);
    if (cloud.endedAt.has(host) && !cloud.behind(host)) return `${name} is tied to ${host}, which is gone`;
  }
  return undefined;
}

/** How the fleet differs from what git asks, or what a finished generation has left behind; undefined if nothing. */
export function shortcomingOf(world: World, ledger: Ledger, config: Config): string | undefined {
  const isMisnamed = ({ pool, record }) =>
    record.lifecycle === "Listed" && config.names.of(firstNameOf(pool)).name !== pool;
  const misnamed = world.etcd.records.all().find((each) => isMisnamed(each) || each.record.move || each.record.movedTo);
  if (misnamed) return `${misnamed.pool} has come to rest, but its move is not over`;
  const stack = config.stack && stackShortcomingOf(world, ledger, config);
  const pools = [...config.wishes.values()].map((wish) => [wish.name, poolShortcomingOf(world, ledger, config, wish)]);
  const [name, shortcoming] = [...pools, [STACK, stack]].find(([, each]) => each) ?? [];
  return name ? `${name} has come to rest, but ${shortcoming}` : appShortcomingOf(world, ledger);
}
