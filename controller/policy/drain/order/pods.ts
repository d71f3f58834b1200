import { groupBy } from "../../../base/collections.ts";
import { isJobPod, isLive, isRunPod } from "../../cluster/pods.ts";
import { TAGS } from "../../rules/record-index.ts";
import type { Candidate, PoolDrain } from "../pool-drain.ts";
import { isAskedToGo, type Workload } from "../workload.ts";
import type { HeadStarts } from "./head-start.ts";

// Which pods a plan looks at, and in what order.

export type PlannedPod = Candidate & { workload: Workload | undefined };

/** Whether nothing is to be done or said about the pod, because its node is not ready to lose any. */
function isShutIn({ pod, drain, from }: Candidate): boolean {
  return from.state === "closed" && isLive(pod) && !isRunPod(pod) && !isAskedToGo(drain.pool.context, pod);
}

/** The controller's own pod goes last, and between engine runs, since its end would cancel a plan or interrupt a child process. */
function isOwnPodWaiting({ pod, drain }: Candidate): boolean {
  const { ownPod, records } = drain.pool.context;
  if (pod.uid !== ownPod || !isLive(pod) || drain.forced) return false;
  if (drain.candidates.some((other) => other.pod !== pod && !isJobPod(other.pod))) return true;
  const running = records.tagged(TAGS.runsEngine).length > 0;
  drain.progressing ||= running;
  return running;
}

export function podsToPlan(drains: readonly PoolDrain[], workloadOf: (uid: string) => Workload): PlannedPod[] {
  const planned: PlannedPod[] = [];
  for (const candidate of ([] as Candidate[]).concat(...drains.map((drain) => drain.candidates))) {
    if (isOwnPodWaiting(candidate) || isShutIn(candidate)) continue;
    const { pod, drain, from, workloadUid } = candidate;
    const workload = workloadUid === undefined || isJobPod(pod) ? undefined : workloadOf(workloadUid);
    planned.push({ pod, drain, from, workloadUid, workload });
  }
  return planned;
}

/**
 * Unready pods go first, since they cost nothing, and then those whose workloads need the most rounds. The rest of the
 * order is fixed, so that a stale view picks the same pod. A large drain stops early, so a group is sorted only when reached.
 */
export function* inDrainOrder(pods: readonly PlannedPod[], headStarts: HeadStarts): Generator<PlannedPod> {
  for (const ready of [false, true]) {
    const byRounds = groupBy(pods, ({ pod, workload }) =>
      pod.ready === ready ? headStarts.roundsOf(workload?.uid) : undefined,
    );
    for (const [, group] of [...byRounds].sort(([a], [b]) => b - a))
      yield* group.sort((a, b) => (a.pod.name > b.pod.name ? -1 : 1));
  }
}
