import type { ActionRefusal } from "../../api/decision.ts";
import type { WorkloadBaseline } from "../../api/record/drain.ts";
import { targetOf } from "../../api/record/queries.ts";
import { groupBy, obtain } from "../../base/collections.ts";
import { belongsToNode, drainPolicyOf, fullName, isJobPod, isLive, isRunPod } from "../cluster/pods.ts";
import { dataOfPod } from "../data/local-data.ts";
import type { SchedulingSimulator } from "../placement/scheduling-simulator.ts";
import { mayStart, refusalOf } from "../rules/actions.ts";
import { podsOfUnits } from "../rules/pool-nodes.ts";
import type { Context } from "../rules/scope.ts";
import { ensureBaseline, isSurging, missingPods } from "./baselines.ts";
import type { Cause } from "./blockers.ts";
import { Budgets, impliedFloor } from "./budgets.ts";
import { drainMethodOf, maySurge } from "./method.ts";
import { HeadStarts } from "./order/head-start.ts";
import { inDrainOrder, type PlannedPod, podsToPlan } from "./order/pods.ts";
import type { Candidate, PoolDrain } from "./pool-drain.ts";
import { isRestarting, restart, restartAfterRollback } from "./restart.ts";
import { addSurgeReplica } from "./surge-replica.ts";
import { isChanging, isEnding, isStarting, OVERRUN_MS, PodTransitions } from "./transitions.ts";
import {
  deleteKey,
  evictKey,
  isAskedToGo,
  isKeptByBudget,
  isStateless,
  isUnconfirmed,
  type Workload,
  workloadOf,
} from "./workload.ts";

/** Does part of a pool's drain, unless an earlier part threw. */
export type Guard = (drain: PoolDrain, work: () => void) => void;

/** Whether the new nodes have run anything of the user's. In a rollback, the old ones are known to. */
function hasRunWorkload({ pool, isRollback }: PoolDrain): boolean {
  const target = targetOf(pool.record);
  if (!target || isRollback) return true;
  return podsOfUnits(pool, target.units).some((pod) => pod.ready && !belongsToNode(pod) && !isJobPod(pod));
}

/** In a rollback a pod that was never Ready goes out of turn. Through its budget, it may hold up the node whose turn it is. */
function hasTurn({ pod, drain, from }: Candidate): boolean {
  return from.state === "open" || (from.state === "queued" && drain.isRollback && pod.neverReady);
}

/** Moves the pods of every leaving node in a cluster, workload by workload, as fast as is safe. */
export class EvictionPlanner {
  readonly #context: Context;
  readonly #drains: readonly PoolDrain[];
  readonly #scheduler: SchedulingSimulator;
  readonly #budgets: Budgets;
  readonly #workloads = new Map<string, Workload>();
  readonly #transitions = new Map<PoolDrain, PodTransitions>();
  /** Evictions that would leave a workload with no Ready pod. They go last. */
  readonly #causingDowntime = new Set<PlannedPod>();
  /** Pools with a pod that can move without downtime, and whose turn is about to come. */
  readonly #awaitingSaferPod = new Set<PoolDrain>();
  readonly #forcing = new Set<PoolDrain>();
  readonly #guard: Guard;

  constructor(context: Context, drains: readonly PoolDrain[], scheduler: SchedulingSimulator, guard: Guard) {
    this.#context = context;
    this.#drains = drains;
    this.#guard = guard;
    this.#scheduler = scheduler;
    this.#budgets = new Budgets(context);
    for (const drain of drains) {
      guard(drain, () => {
        for (const baseline of drain.baselines) this.#reserveForMissingPods(baseline);
        // Force gets past what holds a pod. It is no reason to empty good nodes onto ones that may be broken.
        if (drain.forced && (hasRunWorkload(drain) || !this.#hasStartingPods(drain))) this.#forcing.add(drain);
      });
    }
  }

  plan(): void {
    const leaving = podsToPlan(this.#drains, (uid) => this.#workload(uid));
    const headStarts = new HeadStarts(this.#context, leaving);
    for (const drain of this.#drains) for (const baseline of drain.baselines) headStarts.note(baseline);
    for (const { pod, drain } of leaving) if (isUnconfirmed(drain.pool, pod)) drain.countMove();
    const open = [...new Set(leaving.map(({ drain }) => drain))];
    const pods: PlannedPod[] = [];
    for (const planned of inDrainOrder(leaving, headStarts)) {
      if (open.every((drain) => drain.isFull)) return;
      pods.push(planned);
      if (!planned.drain.isFull) this.#guard(planned.drain, () => this.#planInTurn(planned, headStarts));
    }
    if (this.#causingDowntime.size === 0) return;
    for (const [drain, own] of groupBy(pods, (planned) => planned.drain)) {
      this.#guard(drain, () => this.#planDowntime(drain, own));
    }
  }

  #planDowntime(drain: PoolDrain, pods: readonly PlannedPod[]): void {
    const causingDowntime = pods.filter((planned) => this.#causingDowntime.has(planned));
    // A pass that was cut short may not have come to the safer pods.
    if (causingDowntime.length === 0 || drain.isFull) return;
    const hasRun = hasRunWorkload(drain);
    const queued = pods.filter(({ from }) => from.state === "queued");
    // One safer pod goes out of turn to try the new nodes. Until it has gone, its node is the one that is draining.
    if (queued.some(({ pod }) => isEnding(drain, pod))) return;
    for (const planned of hasRun ? [] : queued) {
      const { pod, workload } = planned;
      if (this.#awaitsFirstReadyPod(drain)) return;
      if (pod.ready && isLive(pod) && workload && !isRestarting(planned, workload)) this.#useMethod(planned);
    }
    // With no safer pod to try the new nodes, one of these has to, alone.
    for (const planned of causingDowntime) {
      if (drain.isFull) return;
      if (hasRun || !this.#awaitsFirstReadyPod(drain)) this.#evictWithinBudget(planned, true);
      else drain.block({ kind: "unproven", passing: true }, [fullName(planned.pod)]);
    }
  }

  #workload(uid: string): Workload {
    return obtain(this.#workloads, uid, () => workloadOf(this.#context, uid));
  }

  #transitionsOf(drain: PoolDrain): PodTransitions {
    return obtain(this.#transitions, drain, () => new PodTransitions(drain));
  }

  #reserveForMissingPods(baseline: WorkloadBaseline): void {
    const workload = this.#workload(baseline.workload);
    const { pods, live, unready, view } = workload;
    const wanted = (view?.replicas ?? baseline.replicas) + Number(isSurging(baseline, workload));
    const placed = live.length - unready.filter((pod) => pod.node === undefined).length;
    const [sample] = pods;
    for (let copy = placed; sample && copy < wanted; copy++) this.#scheduler.reserve(sample, "beside");
  }

  /** Whether a pod that was moved has yet to show if it can run. */
  #hasStartingPods(drain: PoolDrain): boolean {
    return drain.baselines.some((baseline) => {
      const workload = this.#workload(baseline.workload);
      const changing = workload.pods.some((pod) => isChanging(drain, pod, workload));
      return changing && missingPods(baseline, workload) > 0;
    });
  }

  #awaitsFirstReadyPod(drain: PoolDrain): boolean {
    const isShort = (baseline: WorkloadBaseline): boolean =>
      baseline.wasHealthy && missingPods(baseline, this.#workload(baseline.workload)) > 0;
    if (!this.#awaitingSaferPod.has(drain) && !this.#hasStartingPods(drain)) return drain.baselines.some(isShort);
    drain.progressing = true;
    return true;
  }

  #planInTurn(planned: PlannedPod, headStarts: HeadStarts): void {
    const { pod, drain, workload } = planned;
    const unmoved = workload && !drain.baselineOf(workload) ? workload : undefined;
    const until = unmoved && pod.ready && !drain.forced ? headStarts.delayOf(unmoved) : undefined;
    if (until !== undefined && !drain.pool.timer.reached(until)) {
      this.#awaitingSaferPod.add(drain);
      drain.progressing = true;
      return;
    }
    this.#planPod(planned);
    const baseline = unmoved && drain.baselineOf(unmoved);
    if (baseline) headStarts.note(baseline);
  }

  #planPod(planned: PlannedPod): void {
    const { pod, drain, from, workload } = planned;
    if (pod.deletedAt !== undefined) {
      const overrun = drain.pool.timer.reached(pod.deletedAt + (drain.forced ? 0 : OVERRUN_MS));
      drain.waitOrBlock(!overrun, { kind: "terminating" }, pod);
    } else if (isRunPod(pod)) {
      // Not even force ends it. It ends by itself, and Kubernetes deletes it if its node has died.
      this.#useMethod(planned);
    } else if (isAskedToGo(this.#context, pod)) {
      // Asking again after a refusal is no progress.
      const refusal = refusalOf(drain.pool, deleteKey(pod)) ?? refusalOf(drain.pool, evictKey(pod));
      if (refusal) this.#explainRefusal(planned, refusal);
      else drain.progressing = true;
    } else if (from.state === "open" && this.#forcing.has(drain) && dataOfPod(this.#context.index, pod).length === 0) {
      this.#delete(planned);
    } else if (hasTurn(planned) && !(workload && isRestarting(planned, workload))) {
      if (!this.#couldOnlyWait(planned)) this.#useMethod(planned);
    }
  }

  /**
   * Most pods wait for their workload to spare them. Whether one would fit somewhere then matters only to the message of
   * a drain that has stalled, and this one is known to be under way.
   */
  #couldOnlyWait(planned: PlannedPod): boolean {
    const { pod, drain, workload } = planned;
    if (!workload || !pod.ready || !this.#awaitingSaferPod.has(drain) || maySurge(planned, workload)) return false;
    const [budget] = this.#context.index.budgetsOf(pod);
    if (budget) return this.#budgets.left(budget) <= 0;
    // Asking would raise its baseline, which a pod that cannot move must not do.
    if ((drain.baselineOf(workload)?.ready ?? workload.replicas) < this.#mostReady(workload)) return false;
    return !this.#canSpare(planned, workload, false);
  }

  #useMethod(planned: PlannedPod): void {
    const { pod, drain, workload } = planned;
    const method = drainMethodOf(planned, workload, this.#scheduler);
    switch (method.kind) {
      case "blocked":
        // Data is told of by node, whether or not a pod is running.
        if (method.cause.kind !== "localData") drain.block(method.cause, [fullName(pod)]);
        return;
      case "awaitJob":
        drain.awaitedJobs.push(`${pod.namespace}/${pod.owner?.name}`);
        return;
      case "later":
        this.#awaitingSaferPod.add(drain);
        drain.progressing = true;
        return;
      case "restart":
        if (workload && !drain.baselineOf(workload)?.restart) drain.countMove();
        if (workload) restart(planned, workload, method.deployment);
        this.#scheduler.reserve(pod, "instead");
        return;
      case "scaleUp":
        if (workload && !drain.surgeReplicaOf(workload)) this.#scheduler.reserve(pod, "instead");
        if (workload) addSurgeReplica(planned, workload, method.target);
        return;
      case "evict":
        this.#evictWithinBudget(planned, false);
    }
  }

  #evictWithinBudget(planned: PlannedPod, mayDropToZero: boolean): void {
    const { pod, drain, workload } = planned;
    const budgets = this.#context.index.budgetsOf(pod);
    const [budget] = budgets;
    const peers = budget ? this.#budgets.podsOf(budget) : (workload?.pods ?? []);
    const transitions = this.#transitionsOf(drain);
    const refused = refusalOf(drain.pool, evictKey(pod));
    const hold = (cause: Cause): void => {
      if (transitions.changingAmong(peers).some((peer) => peer !== pod)) {
        drain.progressing = true;
        if (pod.ready) this.#awaitingSaferPod.add(drain);
      } else if (refused) {
        // Its peers take turns at being refused, and the status must not change with each turn.
        this.#explainRefusal(planned, refused);
      } else drain.block(cause, [fullName(pod)]);
    };

    const unschedulable =
      workload && pod.ready && drainPolicyOf(pod) !== "evict" ? transitions.unschedulableOf(workload) : undefined;
    const isKeptFailing = drain.isRollback && !pod.ready && !pod.neverReady && refused?.by === "budget";
    if (isKeptFailing && workload && budget && budgets.length === 1 && restartAfterRollback(planned, workload, budget))
      return;
    // Promise 3's one exception: it never served, and its budget would keep it on the nodes that failed it for ever.
    if (drain.isRollback && pod.neverReady && (refused?.by === "budget" || budgets.length > 1)) {
      this.#delete(planned);
    } else if (budgets.length > 1 && pod.ready) {
      drain.block({ kind: "twoBudgets", budgets: budgets.map(fullName) }, [fullName(pod)]);
    } else if (unschedulable) {
      hold(unschedulable);
    } else if (budget && pod.ready && this.#budgets.left(budget) <= 0) {
      hold(this.#budgets.causeOf(budget));
    } else if (workload && !this.#canSpare(planned, workload, budget !== undefined)) {
      const pods = transitions.summaryOf(workload).stranded;
      hold(pods.length > 0 ? { kind: "stranded", pods } : { kind: "degraded", workload: workload.title });
    } else if (!mayDropToZero && pod.running && (!workload || (pod.ready && workload.ready <= 1))) {
      this.#causingDowntime.add(planned);
    } else {
      if (refused) this.#explainRefusal(planned, refused);
      if (!mayStart(drain.pool, evictKey(pod))) return;
      if (budget && pod.ready) this.#budgets.spend(budget);
      this.#bookDeparture(planned);
      if (!refused) drain.countMove();
      drain.actions.push({ key: evictKey(pod), kind: "evict", pod });
    }
  }

  #canSpare({ pod, drain }: PlannedPod, workload: Workload, budgeted: boolean): boolean {
    const summary = this.#transitionsOf(drain).summaryOf(workload);
    const starting = summary.starting.some((peer) => workload.live.includes(peer));
    // The last Ready pod is worth keeping while another is about to take over, whatever a budget allows.
    const coming = starting || workload.live.length < workload.replicas;
    if (pod.ready && workload.ready <= 1 && coming) return false;
    if (budgeted) return true;
    if (!pod.ready) return isStateless(workload) || !summary.ending;
    const baseline = drain.baselineOf(workload);
    // A second replica that repool asked for is not one that the workload must get back.
    if (baseline && !drain.surgeReplicaOf(workload))
      baseline.ready = Math.max(baseline.ready, this.#mostReady(workload));
    // It was not short of pods if those that it lacks were starting when they were sent away, or another pool sent them.
    const sent = summary.ending || (!baseline && summary.live > workload.live.length);
    const inMotion = sent || summary.starting.some((peer) => peer.neverReady);
    return workload.ready - 1 >= impliedFloor(workload, baseline, starting || inMotion);
  }

  /** Now, or in any pool's baseline: one may have been taken in a dip that another pool's evictions had caused. */
  #mostReady(workload: Workload): number {
    const most = this.#drains.reduce(
      (found, drain) => Math.max(found, drain.baselineOf(workload)?.ready ?? 0),
      workload.ready,
    );
    return Math.min(most, workload.replicas);
  }

  #explainRefusal(planned: PlannedPod, { by, message }: ActionRefusal): void {
    const budgets = this.#context.index.budgetsOf(planned.pod);
    const [budget] = budgets;
    if (budgets.length > 1 && by === "error") {
      planned.drain.block({ kind: "twoBudgets", budgets: budgets.map(fullName) }, [fullName(planned.pod)]);
      return;
    }
    const cause: Cause =
      by === "budget" && budget ? this.#budgets.causeOf(budget) : { kind: "refused", message, passing: true };
    const starting =
      by === "budget" && budget && this.#budgets.podsOf(budget).some((pod) => isStarting(planned.drain, pod));
    planned.drain.waitOrBlock(Boolean(starting), cause, planned.pod);
  }

  /** Counts the pod as gone for the rest of this plan. */
  #bookDeparture({ pod, drain, workload }: PlannedPod): void {
    const placed = isKeptByBudget(this.#context, pod) || this.#scheduler.reserve(pod, "instead");
    if (!workload) return;
    const baseline = ensureBaseline(drain, workload);
    // Someone has insisted on moving a pod that has nowhere to go. The new nodes are not to blame for what follows.
    if (!placed && (drain.forced || drainPolicyOf(pod) === "evict")) baseline.wasHealthy = false;
    workload.live = workload.live.filter((peer) => peer !== pod);
    workload.ready -= Number(pod.ready);
  }

  #delete(planned: PlannedPod): void {
    const { pod, drain } = planned;
    const refusal = refusalOf(drain.pool, deleteKey(pod));
    if (refusal) this.#explainRefusal(planned, refusal);
    else drain.countMove();
    this.#bookDeparture(planned);
    drain.actions.push({ key: deleteKey(pod), kind: "deletePod", pod });
  }
}
