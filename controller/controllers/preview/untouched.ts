import type { Desired, DesiredPool } from "../../api/config/desired.ts";
import { isStack } from "../../api/record/keys.ts";
import { isSameJson } from "../../base/json.ts";
import { isPlainlyAcceptable } from "../../config/template/accept.ts";
import { listedPool } from "../../config/template/listed.ts";
import { mapWithinLimits } from "../../config/template/schema/time-limit.ts";

/** Any pool's forecast may read the records of stacks and control planes, and a change to one may concern any pool. */
function isWorker(pool: DesiredPool | undefined): boolean {
  return !pool || (!isStack(pool.name) && (pool.kind === "invalid" || pool.spec.role === "Worker"));
}

/** As does every pool that takes its template from the config branch, after a commit that leaves the template alone. */
function differsOnlyInCommit(before: DesiredPool, after: DesiredPool): boolean {
  if (before.kind === "invalid" || after.kind === "invalid" || before.spec !== after.spec) return false;
  if (before.template.kind !== "found" || after.template.kind !== "found") return false;
  const [was, is] = [before.template.pin, after.template.pin];
  return !is.fixed && isSameJson({ ...was, commit: is.commit }, is);
}

/**
 * The names of a cluster's worker pools of which a plan from git alone has nothing to say, and needs no record but for
 * a promotion. Their manifests and templates are the same at both ends, and fit. There are none if the change removes
 * or moves anything in the cluster, or touches its Cluster, a stack or its control plane.
 */
export function untouchedWorkers(cluster: string, base: Desired, head: Desired): Set<string> {
  const [before, after] = [base, head].map(({ clusters }) => clusters.find(({ name }) => name === cluster));
  if (before !== after || after?.kind !== "valid" || after.spec.suspend) return new Set();
  const isKept = (pool: DesiredPool): boolean => pool.cluster !== cluster || !!listedPool(head, cluster, pool.name);
  if (!base.pools.every(isKept)) return new Set();

  const pools = head.pools.filter((pool) => pool.cluster === cluster);
  const atRest = mapWithinLimits(pools, (pool, limit) => {
    const was = listedPool(base, cluster, pool.name);
    if (pool.kind === "invalid" || pool.spec.suspend || !was) return false;
    const isSame = pool === was || (differsOnlyInCommit(was, pool) && isPlainlyAcceptable(was, base, limit));
    return isSame && isPlainlyAcceptable(pool, head, limit);
  });
  // One that is invalid at the base may run anything, as an earlier commit left it.
  const concernsAll = (pool: DesiredPool): boolean => {
    const was = listedPool(base, cluster, pool.name);
    return !isWorker(pool) || !isWorker(was) || was?.kind === "invalid" || pool.movedFrom !== undefined;
  };
  if (pools.some((pool, index) => !atRest[index] && concernsAll(pool))) return new Set();
  return new Set(pools.filter((pool, index) => atRest[index] && isWorker(pool)).map(({ name }) => name));
}
