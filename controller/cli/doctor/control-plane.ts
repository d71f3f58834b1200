import { createControlPlanes } from "../../adapters/control-plane/control-plane.ts";
import { systemClock } from "../../adapters/os/clock.ts";
import type { Environment } from "../../adapters/os/process.ts";
import type { Cluster } from "../../api/ports/cluster.ts";
import type { ControlPlaneAccess } from "../../api/record/control-plane.ts";
import { isFailure } from "../../base/failure.ts";
import { counted, named } from "../../base/words.ts";
import type { SecretRules } from "../../config/template/allow-secrets.ts";
import { openControlPlane } from "../../controllers/operation/control-plane/connect.ts";
import { namesOfMembers } from "../../policy/safety/quorum.ts";
import type { CheckOutput } from "./diagnosis.ts";

/** No answer is only a warning, because the members' addresses may be out of reach from here. */
export async function checkControlPlane(
  cluster: Cluster,
  access: ControlPlaneAccess,
  secretRules: SecretRules,
  environment: Environment,
): Promise<CheckOutput> {
  const deps = { connectControlPlane: createControlPlanes(systemClock, environment), secretRules };
  const controlPlane = await openControlPlane({ deps, cluster }, access);
  try {
    const { members, alarms, isEndpointReady } = await controlPlane.observe();
    const unhealthy = members.filter(({ isHealthy, isLearner }) => !isHealthy || isLearner);
    const unready = members.filter(({ apiServer }) => apiServer !== "ready");
    const problems = [
      unhealthy.length > 0 && `no healthy voter on ${namesOfMembers(unhealthy)}`,
      unready.length > 0 && `no ready API server on ${namesOfMembers(unready)}`,
      alarms.length > 0 && `etcd has the alarm ${named(alarms)}`,
      !isEndpointReady && `${access.endpoint ?? "the cluster's endpoint"} leads to no ready API server`,
    ].filter(Boolean);
    if (problems.length > 0) return { result: "warning", message: problems.join("; ") };
    return `${counted(members.length, "healthy member")}: ${namesOfMembers(members)}`;
  } catch (error) {
    if (!isFailure(error, "EtcdUnavailable")) throw error;
    return { result: "warning", message: `from this machine, ${error.message}` };
  }
}
