import type { Labels } from "../../api/cluster/views.ts";
import type { Bounds } from "../../api/config/amount.ts";
import type { Json, Taint } from "../../api/config/spec.generated.ts";
import { GENERATION_LABEL, POOL_LABEL } from "../../api/names.ts";
import { endpointKey } from "../../api/record/control-plane.ts";

export type GenerationFacts = {
  cluster: string;
  pool: string;
  generation: string;
  machines: readonly { name: string; slot: number; ordinal: number }[];
  labels: Labels;
  taints: readonly Taint[];
  /** By default, both are the number of machines. */
  bounds?: Bounds;
  /** The plain outputs of its stacks, by their names. */
  shared?: Record<string, Json>;
  /** Only for a template with an inventory, so that no other's variables change. */
  owner?: string;
  /** Only for a control plane: the machines to which the cluster's endpoint is to lead. */
  endpoint?: readonly string[];
  /** Only for the generation that created its cluster. */
  firstMachine?: string;
};

// A kubelet refuses to start with any label in Kubernetes' own domains but these (k8s.io/kubelet, IsKubeletLabel).
const KUBERNETES_DOMAIN = /^([^/]*\.)?(kubernetes|k8s)\.io\//;
const KUBELET_DOMAIN = /^([^/]*\.)?(kubelet|node)\.kubernetes\.io\//;
const KUBELET_LABELS = [
  "kubernetes.io/hostname",
  "kubernetes.io/arch",
  "kubernetes.io/os",
  "topology.kubernetes.io/region",
  "topology.kubernetes.io/zone",
  "beta.kubernetes.io/arch",
  "beta.kubernetes.io/instance-type",
  "beta.kubernetes.io/os",
  "failure-domain.beta.kubernetes.io/region",
  "failure-domain.beta.kubernetes.io/zone",
];

/** The value of a template's `repool` variable. */
export function repoolVariable(facts: GenerationFacts): Json {
  const { cluster, pool, generation, machines, labels, taints, bounds, shared = {}, owner, endpoint } = facts;
  const allowed = Object.entries(labels).filter(([key]) => kubeletMaySet(key));
  const own = { [POOL_LABEL]: pool, [GENERATION_LABEL]: generation };
  return {
    cluster,
    pool,
    name: generation,
    size: machines.length,
    min_size: bounds?.min ?? machines.length,
    max_size: bounds?.max ?? machines.length,
    machines: machines.map(({ name }) => name),
    slots: Object.fromEntries(machines.map(({ name, slot }) => [name, slot])),
    ordinals: Object.fromEntries(machines.map(({ name, ordinal }) => [name, ordinal])),
    labels: { ...Object.fromEntries(allowed), ...own },
    taints: taints.map(({ key, value, effect }) => ({ key, value, effect })),
    shared,
    // A pinned template may use the whole variable, and then a new field would roll its pool. None that predates these
    // two fields has an inventory.
    ...(owner !== undefined && { owner, node_labels: { ...labels, ...own } }),
    ...(endpoint && {
      role: "ControlPlane",
      endpoint_machines: Object.fromEntries(endpoint.map((machine) => [endpointKey(machine), machine])),
    }),
    ...(facts.firstMachine && { first_machine: facts.firstMachine }),
  };
}

function kubeletMaySet(key: string): boolean {
  return !KUBERNETES_DOMAIN.test(key) || KUBELET_DOMAIN.test(key) || KUBELET_LABELS.includes(key);
}
