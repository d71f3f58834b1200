import type { V1Node, V1NodeStatus } from "@kubernetes/client-node";
import { NODE_LEASES, NODES } from "../../adapters/kubernetes/actions/nodes.ts";
import { type Api, hasStatus, unlessMissing, type Wire } from "../../adapters/kubernetes/client/api.ts";
import { microTime } from "../../adapters/kubernetes/store/lease.ts";
import { KUBERNETES_VERSION } from "../programs/catalog.ts";
import type { SandboxMachine } from "./machine.ts";

export type RawNode = Wire<V1Node>;

// The prefix by which the cluster autoscaler, too, knows a node that is still starting.
export const STARTUP_TAINT = "startup-taint.cluster-autoscaler.kubernetes.io/sandbox";

const LEASE_SECONDS = 4;
const CAPACITY = { cpu: "8", memory: "32Gi", "ephemeral-storage": "100Gi", pods: "110" };

/** The requests that a kubelet makes about its own Node. Each is safe to repeat, and none is sent once it is dead. */
export class NodeRegistration {
  readonly #api: Api;
  readonly #machine: SandboxMachine;
  readonly #options: { signal: AbortSignal };
  readonly #path: string;

  constructor(api: Api, machine: SandboxMachine, alive: AbortSignal) {
    this.#api = api;
    this.#machine = machine;
    this.#options = { signal: alive };
    this.#path = `${NODES}/${machine.name}`;
  }

  /** Like a real kubelet, it takes over a Node of its name as it is, with its labels, taints and cordon. */
  async register(): Promise<void> {
    const { name, labels, taints, startupTaintMs } = this.#machine;
    const system = { "kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64" };
    const startup = startupTaintMs > 0 ? [{ key: STARTUP_TAINT, effect: "NoSchedule" }] : [];
    const node: RawNode = {
      metadata: { name, labels: { ...system, ...labels } },
      spec: { taints: [...taints, ...startup] },
      status: this.#readyStatus(),
    };
    try {
      await this.#api.create(NODES, node, this.#options);
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      await this.reportReady();
    }
  }

  async reportReady(): Promise<void> {
    await this.#api.patch(`${this.#path}/status`, "strategic", { status: this.#readyStatus() }, this.#options);
  }

  async removeStartupTaint(): Promise<void> {
    const node = await this.#read();
    if (!node) return;
    const taints = node.spec?.taints?.filter(({ key }) => key !== STARTUP_TAINT);
    const patch = { metadata: { resourceVersion: node.metadata?.resourceVersion }, spec: { taints } };
    await this.#api.patch(this.#path, "merge", patch, this.#options);
  }

  async renewLease(): Promise<void> {
    const { name } = this.#machine;
    const renewTime = microTime(Date.now());
    const spec = { holderIdentity: name, leaseDurationSeconds: LEASE_SECONDS, renewTime };
    if (await unlessMissing(this.#api.patch(`${NODE_LEASES}/${name}`, "merge", { spec }, this.#options))) return;
    const uid = (await this.#read())?.metadata?.uid;
    const ownerReferences = uid ? [{ apiVersion: "v1", kind: "Node", name, uid }] : [];
    await this.#api.create(NODE_LEASES, { metadata: { name, ownerReferences }, spec }, this.#options);
  }

  #read(): Promise<RawNode | undefined> {
    return unlessMissing(this.#api.get<RawNode>(this.#path, this.#options));
  }

  // The Node has no address, so that `kubectl logs` cannot make the API server connect to some real host.
  #readyStatus(): Wire<V1NodeStatus> {
    const now = new Date().toISOString();
    const common = { message: "simulated", lastHeartbeatTime: now, lastTransitionTime: now };
    return {
      capacity: CAPACITY,
      allocatable: CAPACITY,
      conditions: [
        { type: "MemoryPressure", status: "False", reason: "KubeletHasSufficientMemory", ...common },
        { type: "DiskPressure", status: "False", reason: "KubeletHasNoDiskPressure", ...common },
        { type: "PIDPressure", status: "False", reason: "KubeletHasSufficientPID", ...common },
        { type: "Ready", status: "True", reason: "KubeletReady", ...common },
      ],
      nodeInfo: {
        machineID: "",
        systemUUID: "",
        bootID: "",
        kernelVersion: "",
        kubeProxyVersion: "",
        osImage: this.#machine.image,
        operatingSystem: "linux",
        architecture: "amd64",
        kubeletVersion: `v${this.#machine.kubernetesVersion ?? KUBERNETES_VERSION}`,
        containerRuntimeVersion: "simulated://1",
      },
    };
  }
}

export function isReady(node: RawNode): boolean {
  return node.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false;
}
