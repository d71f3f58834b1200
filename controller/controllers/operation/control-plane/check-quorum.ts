import type { ControlPlaneClient } from "../../../api/ports/control-plane.ts";
import type { Task } from "../../../api/record/operation.ts";
import { inPhase } from "../../../api/record/unit.ts";
import { Failure } from "../../../base/failure.ts";
import { matchMembers, whyNotAdd, whyNotDestroy } from "../../../policy/safety/quorum.ts";
import type { Dependencies } from "../../runtime/dependencies.ts";
import type { TaskContext } from "../context.ts";
import { openControlPlane } from "./connect.ts";

export function controlPlaneOf(context: TaskContext): Promise<ControlPlaneClient> {
  const { record } = context;
  if (record.kind !== "NodePool" || !record.controlPlane) throw new Error(`${record.name} is no control plane`);
  return openControlPlane(context, record.controlPlane.access);
}

/** A first machine behind the endpoint of a cluster that runs would take some of its requests. */
export async function checkEndpointUnused(creation: Dependencies["creation"], endpoint?: string): Promise<void> {
  if (endpoint && (await creation?.isAnswering(endpoint)))
    throw new Failure("WrongCluster", `no cluster is created at ${endpoint}, because a server answers there`);
}

/** Promise 12, asked of etcd itself just before the engine makes or destroys a machine of a control plane. */
export async function checkQuorum(context: TaskContext, task: Task): Promise<void> {
  const { deps, cluster, record, generation } = context;
  if (deps.creation && task.kind === "apply") return checkEndpointUnused(deps.creation, generation.join?.endpoint);
  if (record.kind !== "NodePool" || !record.controlPlane || !("units" in generation)) return;
  if (task.kind !== "apply" && task.kind !== "destroy" && task.kind !== "deleteStrays") return;
  const nodes = await cluster.readNodes(generation.name);
  const view = await (await controlPlaneOf(context)).observe();
  const membership = matchMembers(record, view, nodes);
  const all = task.kind === "destroy" ? generation.units.map(({ name }) => name) : [];
  const inUse = whyNotDestroy(membership, task.kind === "apply" ? task.remove : all);
  if (inUse) throw new Failure("QuorumAtRisk", `nothing of ${generation.name} is changed while ${inUse}`);
  const joining = task.kind === "apply" ? inPhase(generation.units, "Pending") : [];
  const risk = joining.length > 0 && whyNotAdd(view, membership, joining);
  if (risk) throw new Failure("QuorumAtRisk", `no member is added while ${risk}`);
}
