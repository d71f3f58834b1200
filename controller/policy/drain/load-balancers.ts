import type { NodeView, PodView } from "../../api/cluster/views.ts";
import type { ServiceView } from "../../api/cluster/workloads.ts";
import { obtain } from "../../base/collections.ts";
import type { ClusterIndex } from "../cluster/cluster-index.ts";
import { takesPods } from "../cluster/nodes.ts";
import { isLeftBehind, isLive } from "../cluster/pods.ts";

export const EXCLUDE_LABEL = "node.kubernetes.io/exclude-from-external-load-balancers";

function servicesServedBy(index: ClusterIndex, pod: PodView): ServiceView[] {
  return pod.ready && isLive(pod) ? index.localServicesOf(pod) : [];
}

/** The node-local Services that this pod serves, and that no pod on a node which stays does. */
export function servicesOnlyServedBy(index: ClusterIndex, pod: PodView): ServiceView[] {
  const stays = (other: PodView): boolean => {
    const node = index.node(other.node);
    return node !== undefined && node.name !== pod.node && takesPods(node);
  };
  const hasOtherServer = (service: ServiceView): boolean =>
    index
      .podsMatching(pod.namespace, service.localPods ?? [])
      .some((other) => other.ready && isLive(other) && stays(other));
  return servicesServedBy(index, pod).filter((service) => !hasOtherServer(service));
}

function servingPodsByNode(_: readonly ServiceView[]): WeakMap<readonly PodView[], PodView[]> {
  return new WeakMap();
}

/**
 * A load balancer with `externalTrafficPolicy: Local` reaches a pod only through that pod's node. So the node stays in
 * it until such a pod starts to leave, or, if the pod stays to the end, until another node serves the same Service.
 */
export function isNeededByLoadBalancer(index: ClusterIndex, node: NodeView): boolean {
  const isNeeded = (pod: PodView): boolean =>
    (isLeftBehind(pod) ? servicesOnlyServedBy : servicesServedBy)(index, pod).length > 0;
  // Few pods serve such a Service, and most nodes' pods are the same from one pass to the next.
  const pods = index.podsOn(node.name);
  const serving = obtain(index.derived(index.all("services"), servingPodsByNode), pods, () =>
    pods.filter((pod) => servicesServedBy(index, pod).length > 0),
  );
  return serving.some(isNeeded);
}
