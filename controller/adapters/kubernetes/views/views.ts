import type {
  V1LabelSelector,
  V1Lease,
  V1Node,
  V1NodeSelector,
  V1ObjectMeta,
  V1PodDisruptionBudget,
  V1Taint,
} from "@kubernetes/client-node";
import type {
  BudgetView,
  Heartbeat,
  Identity,
  NodeView,
  Owner,
  Requirement,
  Selector,
} from "../../../api/cluster/views.ts";
import type { Taint } from "../../../api/config/spec.generated.ts";
import { DATA_ANNOTATION, DISPOSABLE } from "../../../api/names.ts";
import type { Instant } from "../../../base/time.ts";
import type { Wire } from "../client/api.ts";
import { toResources } from "./quantity.ts";

const KUBELET_LEASE_SECONDS = 40;

export function toNodeView({ metadata = {}, spec, status }: Wire<V1Node>): NodeView {
  const ready = status?.conditions?.find(({ type }) => type === "Ready");
  return {
    name: metadata.name ?? "",
    uid: metadata.uid ?? "",
    createdAt: toInstant(metadata.creationTimestamp),
    labels: metadata.labels ?? {},
    annotations: metadata.annotations ?? {},
    taints: (spec?.taints ?? []).map(toTaint),
    cordoned: spec?.unschedulable ?? false,
    health: ready?.status === "True" ? "ready" : ready?.status === "False" ? "notReady" : "unknown",
    healthSince: toInstant(ready?.lastTransitionTime ?? metadata.creationTimestamp),
    conditions: (status?.conditions ?? [])
      .filter((condition) => condition !== ready)
      .map(({ type, status, lastTransitionTime }) => ({
        type,
        status,
        since: toInstant(lastTransitionTime ?? metadata.creationTimestamp),
      })),
    allocatable: toResources(status?.allocatable),
    kubeletVersion: status?.nodeInfo?.kubeletVersion || undefined,
  };
}

export function toTaint({ key, value = "", effect }: Wire<V1Taint>): Taint {
  return { key, value, effect: effect as Taint["effect"] };
}

export function toBudgetView({ metadata = {}, spec, status }: Wire<V1PodDisruptionBudget>): BudgetView {
  const failed = status?.conditions?.find(
    ({ type, reason }) => type === "DisruptionAllowed" && reason === "SyncFailed",
  );
  return {
    ...toIdentity(metadata),
    selector: spec?.selector && toSelector(spec.selector),
    maxUnavailable: spec?.maxUnavailable,
    current: (status?.observedGeneration ?? 0) >= (metadata.generation ?? 1),
    disruptionsAllowed: status?.disruptionsAllowed ?? 0,
    currentHealthy: status?.currentHealthy ?? 0,
    desiredHealthy: status?.desiredHealthy ?? 0,
    expectedPods: status?.expectedPods ?? 0,
    error: failed && (failed.message || failed.reason),
  };
}

export function toHeartbeat({ metadata = {}, spec }: Wire<V1Lease>): Heartbeat {
  return {
    node: metadata.name ?? "",
    renewedAt: toInstant(spec?.renewTime ?? metadata.creationTimestamp),
    durationMs: (spec?.leaseDurationSeconds ?? KUBELET_LEASE_SECONDS) * 1000,
  };
}

export function toIdentity({ namespace = "", name = "", uid = "" }: Wire<V1ObjectMeta>): Identity {
  return { namespace, name, uid };
}

export function toSelector({ matchLabels = {}, matchExpressions = [] }: V1LabelSelector): Selector {
  return [
    ...Object.entries(matchLabels).map(([key, value]): Requirement => ({ key, operator: "In", values: [value] })),
    ...matchExpressions.map(({ key, operator, values = [] }) => ({ key, operator, values }) as Requirement),
  ];
}

/** No affinity allows every node, but an empty term matches none. */
export function toNodeSelectors(required: V1NodeSelector | undefined): Selector[] {
  if (!required) return [[]];
  return (required.nodeSelectorTerms ?? [])
    .map((term) => toSelector({ matchExpressions: [...(term.matchExpressions ?? []), ...(term.matchFields ?? [])] }))
    .filter((term) => term.length > 0);
}

export function toOwner(metadata: Wire<V1ObjectMeta> | undefined): Owner | undefined {
  const owner = metadata?.ownerReferences?.find(({ controller }) => controller);
  return owner && { apiVersion: owner.apiVersion, kind: owner.kind, name: owner.name, uid: owner.uid };
}

export function isDisposable(metadata: Wire<V1ObjectMeta> | undefined): boolean {
  return metadata?.annotations?.[DATA_ANNOTATION] === DISPOSABLE;
}

export function toInstant(time: string | undefined): Instant {
  return time ? Date.parse(time) : 0;
}
