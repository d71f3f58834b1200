import type { PodView } from "../../api/cluster/views.ts";
import { type Condition, info } from "../../api/record/conditions.ts";
import type { Unit } from "../../api/record/unit.ts";
import { named } from "../../base/words.ts";
import { drainPolicyOf, isJobPod, isLeftBehind, isLive } from "../cluster/pods.ts";
import { surgeFor } from "../drain/method.ts";
import { workloadOf } from "../drain/workload.ts";
import { podsOfUnits } from "../rules/pool-nodes.ts";
import type { Pool } from "../rules/scope.ts";

/** Tells, before these units are drained, of the single replicas that cannot have a second pod. */
export function expectedDowntime(pool: Pool, units: readonly Unit[]): Condition[] {
  const { index } = pool.context;
  const { singleReplica } = pool.accepted.spec.rollout;
  const plural = new Set<PodView["owner"]>();
  const titles: string[] = [];
  for (const pod of podsOfUnits(pool, units)) {
    if (plural.has(pod.owner) || pod.runsOnce || isLeftBehind(pod) || !isLive(pod) || isJobPod(pod)) continue;
    const uid = index.workloadUidOf(pod);
    if (uid === undefined) continue;
    if ((index.workload(uid)?.replicas ?? index.podsOf(uid).filter(isLive).length) !== 1) {
      plural.add(pod.owner);
      continue;
    }
    const workload = workloadOf(pool.context, uid);
    const policy = drainPolicyOf(pod) ?? (singleReplica === "Surge" ? undefined : singleReplica.toLowerCase());
    const goesDown = policy === undefined ? surgeFor(index, pod, workload).kind === "none" : policy === "evict";
    if (goesDown) titles.push(workload.title);
  }
  return titles.length > 0
    ? [info(`These have one replica, and will be down while it moves: ${named(titles, 10)}.`)]
    : [];
}
