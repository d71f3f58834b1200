import type { Instant } from "../../base/time.ts";
import type { Taint } from "../config/spec.generated.ts";

// The parts of Kubernetes objects that decisions read. Watches keep these, not the objects.

/** Kubernetes rounds its timestamps down to the second. */
export const ROUNDING_MS = 1000;

export type Labels = Readonly<Record<string, string>>;

export type Requirement = {
  key: string;
  operator: "In" | "NotIn" | "Exists" | "DoesNotExist" | "Gt" | "Lt";
  values: string[];
};

/** All must hold, so an empty selector matches everything. `matchLabels` become `In` requirements. */
export type Selector = Requirement[];

/** CPU in thousandths of a core; everything else in its base unit. */
export type Resources = Readonly<Record<string, number>>;

export type Identity = { namespace: string; name: string; uid: string };
export type Owner = { apiVersion: string; kind: string; name: string; uid: string };

export type NodeConditionView = { type: string; status: string; since: Instant };

export type NodeView = {
  name: string;
  uid: string;
  createdAt: Instant;
  labels: Labels;
  annotations: Labels;
  taints: Taint[];
  cordoned: boolean;
  /** The Ready condition. `unknown` means that the kubelet has gone silent. */
  health: "ready" | "notReady" | "unknown";
  healthSince: Instant;
  /** All but Ready. */
  conditions: NodeConditionView[];
  allocatable: Resources;
  /** As in `v1.34.3+k3s1`. Undefined until the kubelet has reported. */
  kubeletVersion: string | undefined;
};

export type Toleration = { key?: string; operator?: string; value?: string; effect?: string };

/** Where a pod may run. */
export type Placement = {
  /** One must match the node's labels: `nodeSelector` joined with each required node affinity term. */
  nodeSelectors: Selector[];
  tolerations: Toleration[];
};

/** A required pod affinity or anti-affinity term. No namespaces means any. */
export type AffinityTerm = { selector: Selector; topologyKey: string; namespaces: string[] | undefined };

/** A topology spread constraint with `DoNotSchedule`. It counts the pods of the pod's own namespace. */
export type SpreadConstraint = {
  selector: Selector;
  topologyKey: string;
  maxSkew: number;
  minDomains: number;
  /** Whether it leaves out the nodes that the pod does not select, and those with taints that it does not tolerate. */
  honorsAffinity: boolean;
  honorsTaints: boolean;
};

/** An empty `ip` means every address. */
export type HostPort = { ip: string; protocol: string; port: number };

export type PodView = Identity & {
  node: string | undefined;
  labels: Labels;
  /** Only those that speak about draining. */
  annotations: Labels;
  /** The controlling owner. */
  owner: Owner | undefined;
  mirror: boolean;
  /** Its `restartPolicy` lets it finish. */
  runsOnce: boolean;
  createdAt: Instant;
  /** Succeeded or Failed. */
  finished: boolean;
  ready: boolean;
  /** It has not been Ready since it was made. */
  neverReady: boolean;
  /** When readiness last changed; the creation time if it never has. */
  readySince: Instant;
  /** When the grace period of a deletion ends. */
  deletedAt: Instant | undefined;
  finalizers: string[];
  /** Whether any container runs. */
  running: boolean;
  /** The code for why it is not running, such as `CrashLoopBackOff` or `Unschedulable`. */
  trouble: string | undefined;
  /** When a container of it last ended and had to be started again, the code for why, such as `OOMKilled`, and how often it has. */
  lastRestart: { at: Instant; reason: string; count: number } | undefined;
  /** Changes when its owner is redeployed, whatever kind that is. Empty for a ReplicaSet's or a Job's pod. */
  revision: string;
  /** The scheduler's own words, while it finds no node for the pod. */
  unschedulable: string | undefined;
  requests: Resources;
  placement: Placement;
  affinity: AffinityTerm[];
  antiAffinity: AffinityTerm[];
  spread: SpreadConstraint[];
  hostPorts: HostPort[];
  /** Where it fits depends on what repool does not watch: resource claims, namespace labels or another scheduler. */
  customScheduling: boolean;
  /** The paths on its node's disk to which it can write data. */
  hostPaths: string[];
  /** The names of its PersistentVolumeClaims, but for ephemeral ones. */
  claims: string[];
  /** The claims of its generic ephemeral volumes, which end with the pod. */
  ephemeralClaims: string[];
};

export type BudgetView = Identity & {
  /** Undefined selects nothing. */
  selector: Selector | undefined;
  maxUnavailable: number | string | undefined;
  /** Whether the status below describes the present spec. */
  current: boolean;
  disruptionsAllowed: number;
  currentHealthy: number;
  desiredHealthy: number;
  expectedPods: number;
  /** Why Kubernetes cannot compute it. It then allows no disruption, and its counts mean nothing. */
  error: string | undefined;
};

/** A kubelet's lease. */
export type Heartbeat = { node: string; renewedAt: Instant; durationMs: number };
