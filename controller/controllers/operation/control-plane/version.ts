import type { OperationResult } from "../../../api/decision.ts";
import { inPhase } from "../../../api/record/unit.ts";
import { Failure, isFailure } from "../../../base/failure.ts";
import { allRun, versionToJoin } from "../../../policy/control-plane/version.ts";
import type { TaskContext } from "../context.ts";
import { controlPlaneOf } from "./check-quorum.ts";

async function write({ leader }: TaskContext, whatFails: string, request: () => Promise<void>): Promise<void> {
  await leader.confirm();
  await request().catch((cause: unknown) => {
    if (!isFailure(cause, "ClusterUnavailable")) throw cause;
    throw new Failure("ClusterUnavailable", `${whatFails}: ${cause.message}`, { cause });
  });
}

function setKubeadmVersion(context: TaskContext, version: string): Promise<void> {
  const whatFails = `kubernetesVersion in the ConfigMap kube-system/kubeadm-config cannot be set to ${version}`;
  return write(context, whatFails, () => context.cluster.setKubeadmVersion(version));
}

/** Before an apply. Throws unless a member that it makes would be given its generation's version by kubeadm. */
export async function prepareJoin(context: TaskContext): Promise<void> {
  const { record, generation } = context;
  if (record.kind !== "NodePool" || !record.controlPlane?.versionUnsettled || !("units" in generation)) return;
  if (inPhase(generation.units, "Pending").length === 0) return;
  const version = versionToJoin(record, generation, await (await controlPlaneOf(context)).observe());
  if (version) await setKubeadmVersion(context, version);
}

export async function settleVersion(context: TaskContext, version: string): Promise<OperationResult> {
  const view = await (await controlPlaneOf(context)).observe();
  if (!allRun(view, version)) throw new Failure("NodesNotReady", `not every API server reports ${version}`);
  await setKubeadmVersion(context, version);
  const whatFails = `the DaemonSet kube-system/kube-proxy cannot be set to ${version}`;
  await write(context, whatFails, () => context.cluster.setKubeProxyVersion(version));
  return { kind: "done" };
}
