import type { Instant } from "../../base/time.ts";

/** What every member shares, under the names that kubeadm gives them in its `kubeadm-certs` Secret. */
export const CERTIFICATE_FILES = [
  "ca.crt",
  "ca.key",
  "front-proxy-ca.crt",
  "front-proxy-ca.key",
  "sa.pub",
  "sa.key",
  "etcd-ca.crt",
  "etcd-ca.key",
] as const;

/** In PEM. */
export type Certificates = Record<(typeof CERTIFICATE_FILES)[number], string>;

/** The endpoints of the `kubernetes` Service, through which pods reach the API. */
export type ApiServers = { addresses: string[]; port: number };

/** One machine's etcd and API server, as they answered just now. */
export type Member = {
  /** In decimal. It has 64 bits, which no number holds. */
  id: string;
  /** Empty until it has started. */
  name: string;
  isLearner: boolean;
  isLeader: boolean;
  /** A voter has served a linearizable read. A learner has caught up with the voters. */
  isHealthy: boolean;
  /** By its `/readyz`. `down` if that got no answer. */
  apiServer: "ready" | "unready" | "down";
  /** By its `/version`, which is asked only if it is ready. */
  version?: string;
  /** Its API server is an endpoint of the `kubernetes` Service. */
  isInService: boolean;
};

export type ControlPlaneView = {
  /** Just before the first request. */
  at: Instant;
  members: Member[];
  /** Such as `NOSPACE`. */
  alarms: string[];
  /** Whether the cluster's endpoint leads to a ready API server. */
  isEndpointReady: boolean;
};

/** A cluster's stacked etcd. Methods throw `EtcdUnavailable`, and all but `observe` go to the leader that it last found. */
export interface ControlPlaneClient {
  /** The list holds every change that was committed before the call. */
  observe(): Promise<ControlPlaneView>;
  promote(id: string): Promise<void>;
  moveLeader(to: string): Promise<void>;
  remove(id: string): Promise<void>;
  /** As `etcdctl snapshot save` writes it. It throws at its end unless it is whole. */
  snapshot(): AsyncIterable<Uint8Array>;
}

/** Makes no request. `endpoint` is the cluster's URL. */
export type ConnectControlPlane = (access: {
  certificates: Certificates;
  apiServers: ApiServers;
  endpoint: string;
}) => ControlPlaneClient;
