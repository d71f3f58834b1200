import type { Desired } from "../../api/config/desired.ts";
import { formatProblem } from "../../api/config/manifest.ts";
import { stackKey } from "../../api/record/keys.ts";
import { Failure } from "../../base/failure.ts";
import type { Creation } from "../../policy/rules/scope.ts";

/** What `repool create` reconciles: the control-plane pool and the stacks that it uses, or nothing to destroy them. */
export function desiredForCreation(desired: Desired, name: string, goal: Creation): Desired {
  const refusal = (message: string): Failure => new Failure("ConfigNotFound", message);
  const cluster = desired.clusters.find((each) => each.name === name);
  const own = desired.pools.filter((pool) => pool.cluster === name);
  const mayMatter = goal === "create" ? [cluster, ...own] : [cluster];
  const problems = mayMatter.flatMap((each) => (each?.kind === "invalid" ? each.problems : []));
  if (problems.length > 0 || (desired.unattributed.length > 0 && goal === "create"))
    throw refusal([...problems, ...desired.unattributed].map(formatProblem).join("\n"));
  if (cluster?.kind !== "valid") throw refusal(`the config repo has no Cluster "${name}" at ${desired.source.commit}`);
  if (cluster.spec.uid !== undefined || cluster.spec.restoreFrom !== undefined)
    throw refusal(`the Cluster "${name}" has a uid or restoreFrom, so it stands for a cluster that has existed`);

  // Its connection leads nowhere yet, and nothing runs that a window could protect.
  const clusters = [{ ...cluster, spec: { ...cluster.spec, connection: undefined, windows: [] } }];
  if (goal === "destroy") return { ...desired, clusters, pools: [], unattributed: [], unread: [] };
  const pool = own.find((each) => each.kind === "valid" && each.spec.role === "ControlPlane");
  if (pool?.kind !== "valid") throw refusal(`the Cluster "${name}" has no NodePool with role: ControlPlane`);
  if (pool.spec.replaces)
    throw refusal(`the pool "${pool.name}" has spec.replaces, so it is to take over a control plane that exists`);
  const stacks = pool.spec.uses.map(stackKey);
  return { ...desired, clusters, pools: own.filter((each) => each === pool || stacks.includes(each.name)) };
}
