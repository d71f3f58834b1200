/** Names that users and other tools rely on. */
export const API_VERSION = "repool.dev/v1alpha1";
export const NAMESPACE = "repool-system";
export const STATUS_BRANCH = "repool/status";
/** No manifest can be given a Secret with such a name. */
export const BACKUP_KEY_SECRET = { name: "repool-key.backup", key: "age.agekey" };

export const POOL_LABEL = "repool.dev/pool";
export const GENERATION_LABEL = "repool.dev/generation";
export const MACHINE_LABEL = "repool.dev/machine";
export const CLUSTER_LABEL = "repool.dev/cluster";
/** On the Job and the pod in which the engine runs, and on that run's ServiceAccount. */
export const RUN_LABEL = "repool.dev/run";

/** A node with one of these may be a member of etcd. */
export const CONTROL_PLANE_LABELS = ["control-plane", "master", "etcd"].map(
  (role) => `node-role.kubernetes.io/${role}`,
);

/** Lists what repool set on a Node, so that it removes nothing else. */
export const MARKS_ANNOTATION = "repool.dev/marks";
/** On a pod: `evict`, `surge`, `wait` or `skip`. */
export const DRAIN_ANNOTATION = "repool.dev/drain";
/** On a pod: the annotations and values by which other tools are asked to leave it alone. */
export const DO_NOT_EVICT = [
  ["karpenter.sh/do-not-disrupt", "true"],
  ["karpenter.sh/do-not-evict", "true"],
  ["cluster-autoscaler.kubernetes.io/safe-to-evict", "false"],
] as const;
/** On a pod, a workload, a PersistentVolume or a Node: `disposable` lets its data be lost with the machine. */
export const DATA_ANNOTATION = "repool.dev/data";
export const DISPOSABLE = "disposable";
/** On a leaving Node: the topology labels that repool has taken off it, as `key=value` with spaces between. */
export const REMOVED_LABELS_ANNOTATION = "repool.dev/removed-labels";
/** On a Deployment's pod template: the UID of the pod that repool restarted it to move. */
export const RESTART_ANNOTATION = "repool.dev/restarted-for";
/** On a control-plane Node that is about to leave etcd: asks its machine to stop the API server. */
export const STOP_API_SERVER_ANNOTATION = "repool.dev/stop-api-server";

/** On the old nodes that a rollout in waves has yet to reach. */
export const OUTGOING_TAINT = "repool.dev/outgoing";

/** The template's variable that gets a bootstrap token. */
export const JOIN_VARIABLE = "repool_join";
export const REPOOL_VARIABLE = "repool";
export const SECRETS_VARIABLE = "repool_secrets";
/** A variable and an output. While the variable is true, the output lists what carries the pool's `owner` tag. */
export const INVENTORY_VARIABLE = "repool_inventory";
/** An ordinary input, which the Cluster's `kubernetesVersion` sets unless the manifest does. */
export const VERSION_VARIABLE = "kubernetes_version";
export const SENSITIVE_VARIABLES = [JOIN_VARIABLE, SECRETS_VARIABLE];
export const RESERVED_VARIABLES = [REPOOL_VARIABLE, INVENTORY_VARIABLE, ...SENSITIVE_VARIABLES];
