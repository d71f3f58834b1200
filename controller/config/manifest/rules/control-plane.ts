import type { Problem } from "../../../api/config/manifest.ts";
import { problemAt } from "../problem.ts";
import { fieldOf, scalarAt, type Value, valueAt } from "../yaml/value.ts";

const COUNTS = [1, 3, 5, 7];

/** By path under `spec`, why a control-plane pool cannot have the field. */
const REFUSED: Record<string, string> = {
  autoscaling: "etcd's members cannot come and go with the load. Use count",
  "rollout.maxSurge": "its members are always replaced one at a time, with one more machine. Remove it",
  "rollout.maxUnavailable": "a member leaves only once its replacement votes. Remove it",
  "rollout.canary": "every new member passes the soak before the next is built. Remove it",
  "rollout.forceAfter": "nothing about a control plane is forced. Remove it",
};

export function hasControlPlaneRole(spec: Value | undefined): boolean {
  return scalarAt(spec, "role")?.text === "ControlPlane";
}

export function fitsRole(spec: Value | undefined): Problem[] {
  if (!hasControlPlaneRole(spec)) {
    const snapshot = fieldOf(valueAt(spec, "rollout"), "etcdSnapshot");
    return snapshot ? [problemAt(snapshot.at, "spec.rollout.etcdSnapshot is only for role: ControlPlane")] : [];
  }
  const problems = Object.entries(REFUSED).flatMap(([path, why]) => {
    const value = valueAt(spec, ...path.split("."));
    return value ? problemAt(value.at, `a control-plane pool cannot have spec.${path}: ${why}`) : [];
  });
  const [count, deletion] = [scalarAt(spec, "count"), scalarAt(spec, "deletionPolicy")];
  if (count && !COUNTS.includes(Number(count.text))) {
    const why = "etcd needs a member, an even number survives no more failures than one fewer, and more are slow";
    problems.push(problemAt(count.at, `spec.count of a control-plane pool must be 1, 3, 5 or 7: ${why}`));
  }
  if (deletion?.text === "Delete") {
    const why = "removing etcd's last member would destroy the cluster, and repool's records with it";
    problems.push(problemAt(deletion.at, `a control-plane pool cannot have deletionPolicy: Delete, because ${why}`));
  }
  return problems;
}
