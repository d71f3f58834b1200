// Every program runs in the control plane's private directory, so these paths are relative to it.

// Sockets in that directory keep other users out of etcd. etcd wants them spelled like host:port.
const ETCD_CLIENT_URL = "unix://etcd-client:0";
const ETCD_PEER_URL = "unix://etcd-peer:0";

export const FILES = {
  etcdSocket: "etcd-client:0",
  tokens: "tokens.csv",
  serviceAccountKey: "service-accounts.key",
  /** The API server makes this itself: its certificate, then the authority that signed it. */
  certificate: "certs/apiserver.crt",
  kubeconfig: "kubeconfig",
} as const;

export const THROWAWAY_STORAGE: readonly string[] = ["--data-dir=etcd", "--unsafe-no-fsync"];

export const ETCD_FLAGS: readonly string[] = [
  `--listen-client-urls=${ETCD_CLIENT_URL}`,
  `--advertise-client-urls=${ETCD_CLIENT_URL}`,
  `--listen-peer-urls=${ETCD_PEER_URL}`,
  `--initial-advertise-peer-urls=${ETCD_PEER_URL}`,
  `--initial-cluster=default=${ETCD_PEER_URL}`,
  "--enable-grpc-gateway=false",
  // A lone member still waits for an election before it serves.
  "--heartbeat-interval=20",
  "--election-timeout=100",
];

export function apiServerFlags(address: string, port: number): string[] {
  return [
    `--etcd-servers=${ETCD_CLIENT_URL}`,
    `--bind-address=${address}`,
    `--advertise-address=${address}`,
    `--secure-port=${port}`,
    "--cert-dir=certs",
    `--token-auth-file=${FILES.tokens}`,
    "--authorization-mode=Node,RBAC",
    "--service-account-issuer=https://kubernetes.default.svc",
    `--service-account-key-file=${FILES.serviceAccountKey}`,
    `--service-account-signing-key-file=${FILES.serviceAccountKey}`,
    "--service-cluster-ip-range=10.96.0.0/16",
    "--allow-privileged",
    // Endpoints may not hold a loopback address.
    "--endpoint-reconciler-type=none",
    // With etcd 3.4 the cache fails watches with "Too large resource version".
    "--watch-cache=false",
    "--enable-priority-and-fairness=false",
    "--profiling=false",
  ];
}

const CLIENT_FLAGS = [
  `--kubeconfig=${FILES.kubeconfig}`,
  "--secure-port=0",
  "--leader-elect=false",
  "--kube-api-qps=1000",
  "--kube-api-burst=2000",
];

const IDLE_CONTROLLERS = [
  "horizontal-pod-autoscaler-controller",
  "legacy-serviceaccount-token-cleaner-controller",
  "resourceclaim-controller",
  "ttl-controller",
  "validatingadmissionpolicy-status-controller",
];

export const CONTROLLER_MANAGER_FLAGS: readonly string[] = [
  ...CLIENT_FLAGS,
  `--controllers=*,${IDLE_CONTROLLERS.map((name) => `-${name}`).join(",")}`,
  `--service-account-private-key-file=${FILES.serviceAccountKey}`,
  `--root-ca-file=${FILES.certificate}`,
  // The default is a directory under /usr, which it would create.
  "--flex-volume-plugin-dir=volume-plugins",
  // Short enough to watch a machine die; long enough that a busy host kills none.
  "--node-monitor-period=1s",
  "--node-monitor-grace-period=12s",
];

export const SCHEDULER_FLAGS: readonly string[] = CLIENT_FLAGS;
