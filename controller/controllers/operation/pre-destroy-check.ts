import { isDeepStrictEqual } from "node:util";
import { EMPTY_VIEW } from "../../api/cluster/cluster-view.ts";
import { readableRecords } from "../../api/ports/cluster.ts";
import type { Generation } from "../../api/record/generation.ts";
import type { Task } from "../../api/record/operation.ts";
import { isSuspended, usersOfStack } from "../../api/record/queries.ts";
import type { PoolRecord } from "../../api/record/record.ts";
import { withClusterRequests } from "../../api/requests.ts";
import { Failure } from "../../base/failure.ts";
import { counted, named } from "../../base/words.ts";
import { ClusterIndex } from "../../policy/cluster/cluster-index.ts";
import { takesPods } from "../../policy/cluster/nodes.ts";
import {
  type DestructiveTask,
  dataAtRisk,
  heardBetween,
  nodesAtRisk,
  recentlyHeard,
  whyNotDrained,
} from "../../policy/safety/pre-destroy-check.ts";
import type { TaskContext } from "./context.ts";
import { checkQuorum } from "./control-plane/check-quorum.ts";

/**
 * Waits until enough of the nodes that stay have proved that they are alive. After an etcd restore, nodes look Ready
 * whose machines are long gone, so only a heartbeat since the last break in the watches counts.
 */
async function awaitSurvivors(context: TaskContext, task: DestructiveTask, target: string): Promise<void> {
  const { deps, cluster, signal } = context;
  const nodes = (await cluster.readNodes(target)).filter(takesPods);
  const names = nodes.map(({ name }) => name);
  const first = await cluster.readHeartbeats(names);
  const earlier = context.synced()?.heartbeats ?? first;
  const leased = new Set(first.map(({ node }) => node));
  const heard = heardBetween(earlier, first);
  const recent = recentlyHeard(nodes, first, deps.clock.now()).map(({ name }) => name);
  const alive = new Set(recent.filter((name) => heard.has(name) || !leased.has(name)));

  const patienceMs = Math.max(0, ...first.map(({ durationMs }) => durationMs));
  const deadline = deps.clock.now() + patienceMs;
  while (alive.size < task.requiredNodes) {
    if (nodes.length < task.requiredNodes || deps.clock.now() >= deadline || signal.aborted) {
      const needed = counted(task.requiredNodes, "Ready node");
      throw new Failure("NodesNotReady", `nothing is destroyed until ${target} has ${needed} with a live kubelet`);
    }
    await deps.clock.sleep(patienceMs / 40, signal);
    for (const name of heardBetween(first, await cluster.readHeartbeats(names))) alive.add(name);
  }
}

async function checkDrained(
  { deps, cluster }: TaskContext,
  task: DestructiveTask,
  record: PoolRecord,
  generation: Generation,
): Promise<void> {
  const volumes = await cluster.readVolumes();
  const nodes = nodesAtRisk(generation, task, await cluster.readNodes(generation.name));
  const atRisk = await Promise.all(nodes.map(async (node) => ({ node, pods: await cluster.readPods(node.name) })));
  // The watches only supply who has marked data as disposable. Without them, less is.
  const watched = cluster.view() ?? EMPTY_VIEW;
  const names = new Set(nodes.map(({ name }) => name));
  const pods = [...atRisk.flatMap((each) => each.pods), ...watched.pods.filter(({ node }) => !names.has(node ?? ""))];
  const index = new ClusterIndex({ ...watched, pods, volumes });
  const problem =
    whyNotDrained(record, generation, atRisk, deps.clock.now()) ?? dataAtRisk(index, generation, task, nodes);
  if (problem) throw new Failure("NotDrained", `nothing of ${generation.name} is destroyed while ${problem}`);
}

async function checkUnused({ cluster, generation }: TaskContext): Promise<void> {
  const records = readableRecords(await cluster.store.readRecords());
  const users = usersOfStack(generation.name, records);
  if (users.length > 0)
    throw new Failure("NotDrained", `${generation.name} is not destroyed while ${named(users)} uses it`);
}

async function isInRecord({ cluster, record, operation }: TaskContext): Promise<boolean> {
  // The record takes in a pause of the whole cluster only once a watch has shown it.
  const [stored, asked] = await Promise.all([
    cluster.store.readRecord(record.name),
    cluster.store.readClusterRequests(),
  ]);
  const fresh =
    stored?.kind === "readable" && !asked?.damaged && withClusterRequests(stored.record, asked?.requests ?? []);
  if (!fresh || !isDeepStrictEqual(fresh.operation, operation) || fresh.lifecycle === "Orphaned" || isSuspended(fresh))
    return false;
  const { task, generation } = operation;
  if (task.kind === "update" && !fresh.accepted?.fingerprints.includes(task.fingerprint)) return false;
  // What is being deleted goes whatever the target is. Anything else was for a target that may have moved.
  return task.kind === "destroy" || record.target !== generation || fresh.target === generation;
}

/**
 * The check just before an apply, made at the API server itself. False if the record no longer asks for the task. Throws if
 * the task would destroy something that is still needed, or if the Lease is lost.
 */
export async function isStillWanted(context: TaskContext, task: Task): Promise<boolean> {
  const { record, generation } = context;
  await context.synced()?.backup?.beforeApply(record);
  if (record.kind === "SharedStack" || !("units" in generation)) {
    if (task.kind === "destroy") await checkUnused(context);
  } else if (task.kind === "destroy" || (task.kind === "apply" && task.remove.length > 0)) {
    if (record.target !== null && task.requiredNodes > 0) await awaitSurvivors(context, task, record.target);
    await checkDrained(context, task, record, generation);
  }
  await checkQuorum(context, task);
  const wanted = await isInRecord(context);
  // Last of all: a process can be paused in any wait, and wake with answers that were true long ago.
  await context.leader.confirm();
  return wanted;
}
