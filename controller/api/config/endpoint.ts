import type { ClusterSpec } from "./spec.generated.ts";

/** The Cluster's `join.kubeadm.endpoint`, in the one spelling that is stored and compared. */
export function endpointOf(cluster: Pick<ClusterSpec, "join"> | undefined): string | undefined {
  return cluster?.join?.kubeadm.endpoint?.replace(/\/$/, "");
}
