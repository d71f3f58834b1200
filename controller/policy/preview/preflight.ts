import type { ClusterView } from "../../api/cluster/cluster-view.ts";
import type { NodeView } from "../../api/cluster/views.ts";
import { DRAIN_ANNOTATION, GENERATION_LABEL, POOL_LABEL } from "../../api/names.ts";
import type { PodGroup, Preflight } from "../../api/plan.ts";
import { activeMachineCount, activeUnits, type Generation, withUnitsIn } from "../../api/record/generation.ts";
import { targetOf } from "../../api/record/queries.ts";
import { withPhase } from "../../api/record/unit.ts";
import { groupBy } from "../../base/collections.ts";
import type { Instant } from "../../base/time.ts";
import { isControlPlane, takesPods } from "../cluster/nodes.ts";
import { fullName, isJobPod, isLive } from "../cluster/pods.ts";
import { dataOfUnits, explainData, type LocalData } from "../data/local-data.ts";
import { type Cause, explainCause } from "../drain/blockers.ts";
import { Budgets, impliedFloor } from "../drain/budgets.ts";
import { drainMethodOf, isSurge } from "../drain/method.ts";
import { type Candidate, PoolDrain } from "../drain/pool-drain.ts";
import { type Workload, workloadOf } from "../drain/workload.ts";
import { SchedulingSimulator } from "../placement/scheduling-simulator.ts";
import { adoptedUnit, isSelectedForAdoption } from "../pool/adoption.ts";
import { patchFor } from "../pool/node-metadata.ts";
import { keptForData, surplusOf } from "../pool/surplus.ts";
import { after } from "../rules/result.ts";
import { type Context, emptyContext, scopeOf } from "../rules/scope.ts";
import { type Forecast, isPoolForecast, type PoolForecast } from "./forecast.ts";

// The drain's own table, asked about the pods that run now and the nodes that there would be.

type Prediction = { kind: "moves" | "surges" | "jobs" | "blocked" | "unfit" | "gaps" | "data"; reason: string };

type Preview = { drain: PoolDrain; data: LocalData[] };

const HOSTNAME = "kubernetes.io/hostname";

/** The node with the labels and taints that the manifest now asks for, instead of those that it asked for before. */
function relabelled(node: NodeView, { spec }: Generation, initial: Generation["initialMetadata"]): NodeView {
  const patch = patchFor(node, {
    cordon: node.cordoned,
    labels: spec.labels,
    annotations: {},
    taints: spec.taints,
    initial,
  });
  const labels = Object.entries({ ...node.labels, ...patch?.labels });
  return {
    ...node,
    labels: Object.fromEntries(labels.flatMap(([key, value]) => (value === null ? [] : [[key, value]]))),
    taints: patch?.taints ?? node.taints,
  };
}

/** Like the nodes that they follow, zone for zone. Only the template knows their size, so any pod has room on them. */
function newNodes({ scope: pool, present }: PoolForecast, target: Generation): NodeView[] {
  const { index, now } = pool.context;
  const old = index.nodesOfGeneration(present?.name ?? target.name);
  const healthy = old.filter(takesPods);
  const resources = index.all("pods").flatMap(({ requests }) => Object.keys(requests));
  const allocatable = Object.fromEntries(resources.map((name) => [name, Number.POSITIVE_INFINITY]));
  return Array.from({ length: target.size - activeMachineCount(target) }, (_, index) => {
    const name = `new node ${index} of ${pool.record.name}`;
    const like = healthy[index % healthy.length];
    const own = { [HOSTNAME]: name, [POOL_LABEL]: pool.record.name, [GENERATION_LABEL]: "new" };
    const labels = { "kubernetes.io/os": "linux", ...like?.labels, ...own };
    const marks = { labels, annotations: like?.annotations ?? {}, taints: like?.taints ?? [], cordoned: false };
    const state = { createdAt: now, healthSince: now, conditions: [], allocatable, kubeletVersion: undefined };
    const node: NodeView = { ...marks, ...state, name, uid: name, health: "ready" };
    return relabelled(node, target, (present ?? target).initialMetadata);
  });
}

function nodesAfter(forecasts: readonly PoolForecast[], view: ClusterView): NodeView[] {
  const targets = forecasts.flatMap((forecast) => {
    const target = targetOf(forecast.scope.record);
    return target && forecast.action !== "Orphan" ? { forecast, target } : [];
  });
  const staying = view.nodes.map((node) => {
    const { target } = targets.find((each) => each.target.name === node.labels[GENERATION_LABEL]) ?? {};
    return target ? relabelled(node, target, target.initialMetadata) : node;
  });
  const growing = targets.filter(({ forecast }) => ["Create", "Replace", "Scale"].includes(forecast.action));
  return [...growing.flatMap(({ forecast, target }) => newNodes(forecast, target)), ...staying];
}

/** The drain of every unit that the change would take out of service. */
function drainOf({ action, scope }: PoolForecast, context: Context): Preview {
  const drain = { baselines: [], surgeReplicas: [], stalledSince: null };
  const pool = scopeOf({ ...scope.record, drain }, scope.accepted, context);
  const selected = context.index
    .all("nodes")
    .filter(
      (node) =>
        isSelectedForAdoption(pool, node) && isControlPlane(node) === (pool.accepted.spec.role === "ControlPlane"),
    );
  const adoptedNodes = selected.map((node) => withPhase(adoptedUnit(node, context.now), "Draining", context.now));
  const data: LocalData[] = [];
  const generations = pool.record.generations.map((generation) => {
    if (!["Replace", "Scale", "Delete"].includes(action)) return generation;
    const isTarget = generation.name === pool.record.target;
    const going = isTarget ? surplusOf(pool, generation) : activeUnits(generation);
    data.push(...dataOfUnits(pool, isTarget ? keptForData(pool, generation, going) : going));
    return withUnitsIn(generation, going, "Draining", context.now);
  });
  const draining = after(pool, { changes: { generations, adoptedNodes } });
  return { drain: new PoolDrain(draining), data: [...data, ...dataOfUnits(draining, adoptedNodes)] };
}

function blockedBy(cause: Cause): Prediction {
  // Data is listed by node, since its pod may not be running.
  if (cause.kind === "localData") return { kind: "data", reason: "" };
  return { kind: cause.kind === "noFit" ? "unfit" : "blocked", reason: `${explainCause(cause)}.` };
}

/** The table says why it cannot surge a pod only to one that insists. */
function whyNoSurge(candidate: Candidate, workload: Workload, scheduler: SchedulingSimulator): string {
  const pod = { ...candidate.pod, annotations: { [DRAIN_ANNOTATION]: "surge" } };
  const method = drainMethodOf({ ...candidate, pod }, workload, scheduler);
  if (isSurge(method)) return "rollout.singleReplica or the pod's annotation asks for an eviction";
  return method.kind === "blocked" && "obstacle" in method.cause
    ? method.cause.obstacle
    : "it cannot be restarted elsewhere";
}

/** What would hold an eviction up, or follow from it. */
function predictEviction(
  candidate: Candidate,
  workload: Workload | undefined,
  scheduler: SchedulingSimulator,
): Prediction {
  const { pod, drain } = candidate;
  const { context } = drain.pool;
  const budgets = context.index.budgetsOf(pod);
  const [budget] = budgets;
  const all = new Budgets(context);
  if (budgets.length > 1 && pod.ready) return blockedBy({ kind: "twoBudgets", budgets: budgets.map(fullName) });
  if (budget && pod.ready && all.left(budget) <= 0) return blockedBy(all.causeOf(budget));
  if (!workload || !pod.ready) return { kind: "moves", reason: "" };
  if (!budget && workload.ready - 1 < impliedFloor(workload, undefined, false))
    return blockedBy({ kind: "degraded", workload: workload.title });
  if (workload.ready > 1) return { kind: "moves", reason: "" };
  return { kind: "gaps", reason: `It cannot surge: ${whyNoSurge(candidate, workload, scheduler)}.` };
}

function predict(candidate: Candidate, scheduler: SchedulingSimulator): Prediction {
  const { pod, drain } = candidate;
  const { context } = drain.pool;
  const uid = isJobPod(pod) ? undefined : context.index.workloadUidOf(pod);
  const workload = uid === undefined ? undefined : workloadOf(context, uid);
  const method = drainMethodOf(candidate, workload, scheduler);
  if (method.kind === "blocked") return blockedBy(method.cause);
  if (method.kind === "awaitJob") return { kind: "jobs", reason: "" };
  const prediction: Prediction = isSurge(method)
    ? { kind: "surges", reason: "" }
    : predictEviction(candidate, workload, scheduler);
  if (prediction.kind !== "blocked") scheduler.reserve(pod, "instead", true);
  return prediction;
}

/** A pod may fit only once another has moved, so those that do not are asked again while any does. */
function predictAll(
  candidates: readonly Candidate[],
  scheduler: SchedulingSimulator,
): (Prediction & { pod: string })[] {
  const asked = candidates.map((candidate) => ({ candidate, prediction: predict(candidate, scheduler) }));
  const unfit = asked.filter(({ prediction }) => prediction.kind === "unfit").map(({ candidate }) => candidate);
  const again = unfit.length > 0 && unfit.length < asked.length;
  const settled = asked.filter(({ prediction }) => !again || prediction.kind !== "unfit");
  return [
    ...settled.map(({ candidate, prediction }) => ({ pod: fullName(candidate.pod), ...prediction })),
    ...(again ? predictAll(unfit, scheduler) : []),
  ];
}

function survey({ drain, data }: Preview, scheduler: SchedulingSimulator): Preflight {
  const predictions = predictAll(
    drain.candidates.filter(({ pod }) => isLive(pod)),
    scheduler,
  );
  const groups = (kind: Prediction["kind"]): PodGroup[] =>
    [...groupBy(predictions, (prediction) => (prediction.kind === kind ? prediction.reason : undefined))]
      .map(([reason, group]) => ({ reason, pods: group.map(({ pod }) => pod).sort() }))
      .sort((a, b) => (a.reason < b.reason ? -1 : 1));
  return {
    nodes: drain.nodes.length,
    pods: predictions.length,
    data: data.map((each) => ({ node: each.node, holder: each.holder, reason: `${explainData(each)}.` })),
    blocked: groups("blocked"),
    unfit: groups("unfit"),
    gaps: groups("gaps"),
    surges: groups("surges").flatMap(({ pods }) => pods),
    jobs: groups("jobs").flatMap(({ pods }) => pods),
  };
}

/** For each of one cluster's forecasts that drains a node. A pod must fit where all of them together leave room. */
export function preflight(forecasts: readonly Forecast[], view: ClusterView, now: Instant): Map<Forecast, Preflight> {
  const pools = forecasts.filter(isPoolForecast);
  const context = emptyContext(now, { ...view, nodes: nodesAfter(pools, view) });
  const drains = pools.map((forecast) => ({ forecast, ...drainOf(forecast, context) }));
  const scheduler = new SchedulingSimulator(
    context.index,
    new Set(drains.flatMap(({ drain }) => drain.nodes.map(({ node }) => node.name))),
  );
  const draining = drains.filter(({ drain, data }) => drain.nodes.length + data.length > 0);
  return new Map(draining.map((each) => [each.forecast, survey(each, scheduler)]));
}
