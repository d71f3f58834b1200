import type { NodeView } from "../../api/cluster/views.ts";
import { goesAlone, isToBeReplaced, type OutgoingUnit, withPhase } from "../../api/record/unit.ts";
import { isDowngrade } from "../../api/record/versions.ts";
import { groupBy } from "../../base/collections.ts";
import { fullName, isLeftBehind } from "../cluster/pods.ts";
import { dataOfUnits } from "../data/local-data.ts";
import { generationOf } from "../rules/pool-nodes.ts";
import { timingMs } from "../rules/scope.ts";
import { dropRecoveredBaselines } from "./baselines.ts";
import { deleteDisposableClaims } from "./claims.ts";
import { EXCLUDE_LABEL, servicesOnlyServedBy } from "./load-balancers.ts";
import type { DrainResult, PoolDrain } from "./pool-drain.ts";

// When a unit counts as drained.

/** Destroying a machine with a volume attached leaves that volume unusable for minutes. */
function isDetached(drain: PoolDrain, node: NodeView): boolean {
  const { index } = drain.pool.context;
  if (node.health === "unknown") return true;
  const staying = index.podsOn(node.name).filter((pod) => isLeftBehind(pod) && !pod.finished);
  const inUse = staying.flatMap((pod) => index.volumesOf(pod, [...pod.claims, ...pod.ephemeralClaims]));
  const attached = index.volumesAttachedTo(node.name).filter((volume) => !inUse.some(({ name }) => name === volume));
  for (const volume of attached) drain.block({ kind: "attached", volume, passing: true }, [node.name]);
  return attached.length === 0;
}

function isReplacedInLoadBalancers(drain: PoolDrain, node: NodeView): boolean {
  const { index } = drain.pool.context;
  const services = index.podsOn(node.name).flatMap((pod) => servicesOnlyServedBy(index, pod));
  for (const service of services)
    drain.block({ kind: "lastServer", service: fullName(service), passing: true }, [node.name]);
  return services.length === 0;
}

/** Whether load balancers have had their time to forget the unit's nodes. */
function isDeregistered(drain: PoolDrain, unit: OutgoingUnit, nodes: readonly NodeView[]): boolean {
  const { pool } = drain;
  if (nodes.length === 0) return true;
  const excludedAt = nodes.every((node) => EXCLUDE_LABEL in node.labels)
    ? (unit.drain.excludedAt ?? pool.context.now)
    : null;
  drain.updateUnit(unit, { excludedAt });
  // A cloud's load balancer goes on sending to a node for minutes, and the node passes that on while its machine lives.
  const deregistration = pool.context.index.all("services").length > 0 ? timingMs(pool, "deregistrationDelay") : 0;
  return (
    excludedAt !== null &&
    pool.timer.reached(excludedAt + Math.max(timingMs(pool, "loadBalancerDelay"), deregistration))
  );
}

/**
 * The old machines are the way back, so they last until every moved workload is Ready again. Those of a rollback do
 * not wait for an adoption, which may itself be waiting for the generation that needs their place.
 */
function isWayBackNeeded({ pool, nodes, baselines, isRollback }: PoolDrain): boolean {
  // A control plane never goes back a minor version, and its fix may be waiting for these members to go.
  if (pool.record.generations.some((generation) => isDowngrade(pool.record, generation))) return false;
  const adopted = isRollback ? nodes.filter(({ unit }) => !generationOf(pool.record, unit)) : [];
  const stillAdopted = new Set(adopted.flatMap(({ pods }) => pods.map((pod) => pool.context.index.workloadUidOf(pod))));
  return baselines.some(({ wasHealthy, workload }) => wasHealthy && !stillAdopted.has(workload));
}

/** Promise 10. Nothing forces this. */
function isFreeOfData(drain: PoolDrain, unit: OutgoingUnit): boolean {
  const found = dataOfUnits(drain.pool, [drain.latest(unit)]);
  for (const data of found) drain.block({ kind: "localData", data }, [data.node]);
  return found.length === 0;
}

/** Marks as `Drained` the units that nothing depends on any more. */
export function finishDrain(drain: PoolDrain): DrainResult {
  const { now, index } = drain.pool.context;
  dropRecoveredBaselines(drain);
  const isNeeded = isWayBackNeeded(drain);
  const hasClaims = deleteDisposableClaims(drain);
  const byUnit = groupBy(drain.nodes, ({ unit }) => unit);
  const empty: string[] = [];
  for (const unit of drain.units.filter((each) => isFreeOfData(drain, each))) {
    const leaving = byUnit.get(unit) ?? [];
    const nodes = leaving.map(({ node }) => node);
    const deregistered = unit.phase === "Draining" && isDeregistered(drain, unit, nodes);
    if (!leaving.every(({ node, pods }) => node.cordoned && pods.length === 0)) continue;
    // A half-made machine skips `Draining`, and must not leave a claim bound to its disk either.
    if (nodes.some(({ name }) => hasClaims.has(name))) continue;
    empty.push(unit.name);
    if (unit.phase !== "Draining") continue;
    drain.deregistering ||= !deregistered && index.all("services").length > 0;
    const isFree =
      drain.forced ||
      (nodes.every((node) => isDetached(drain, node) && isReplacedInLoadBalancers(drain, node)) && deregistered);
    // In a rollout, the rest of the drain may be waiting for the machine that is to take this one's place.
    const isWayBack = isNeeded && !goesAlone(unit) && !(drain.pool.record.rollout && isToBeReplaced(unit));
    if (isFree && !isWayBack) drain.changedUnits.set(unit.name, withPhase(drain.latest(unit), "Drained", now));
  }
  return drain.result(empty);
}
