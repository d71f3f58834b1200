import type { Instant } from "../../base/time.ts";
import { hasReached, type Unit } from "./unit.ts";

/** From the Cluster's `join.kubeadm`. */
export type ControlPlaneAccess = { endpoint?: string; certificatesSecret: string };

/**
 * The decision that a unit leaves etcd, which is taken back only if the endpoint fails without it. A member that works goes through these stages before
 * it is removed, so that no client is left on its API server. One that does not work is removed at once.
 */
export type Departure = {
  stage: "Decided" | "LeavingEndpoint" | "LeftEndpoint" | "StoppingApiServer";
  /** When it entered that stage. */
  since: Instant;
  /** For a machine that never served: since when it can no longer fetch the certificates with which to join. */
  fencedAt?: Instant;
};

/** What only a control-plane pool remembers. */
export type ControlPlaneState = {
  /** As of the last valid manifest of the Cluster. */
  access: ControlPlaneAccess;
  /** By unit, its member's name. The Node that tells which is whose may be deleted before the member is. */
  memberNames: Record<string, string>;
  /** By unit. */
  departures: Record<string, Departure>;
  /** The snapshot for the changes that are under way. No `commit` if it failed, and a repair went on without it. */
  snapshot?: { at: Instant; commit?: string };
  /** Since when etcd's learner has kept up with the voters. */
  caughtUpSince?: Instant;
  /** From just before kubeadm-config is given a new machine's version, until it and kube-proxy have the members'. */
  versionUnsettled?: boolean;
  /** When a request to change a member last ended. What was observed before then is out of date. */
  changedAt?: Instant;
};

/** The machines to which the cluster's endpoint is to lead. */
export function endpointMachines({ departures }: ControlPlaneState, units: readonly Unit[]): string[] {
  const isListed = (unit: Unit): boolean =>
    unit.served && !hasReached(unit, "Deleting") && (departures[unit.name]?.stage ?? "Decided") === "Decided";
  return units.filter(isListed).map(({ name }) => name);
}

/** Its key in `repool.endpoint_machines`. That is not its name, so a plan shows which resources are the endpoint's. */
export function endpointKey(machine: string): string {
  return `${machine}/endpoint`;
}
