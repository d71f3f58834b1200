import type { Instant } from "../../base/time.ts";
import type { Bounds } from "../config/amount.ts";
import type { AcceptedSpec } from "../config/desired.ts";
import type { Hash, TemplatePin } from "../config/template.ts";
import type { Machine } from "./unit.ts";

/**
 * With `targeted`, a plan that would do more is cut down to the machines that come and go, instead of being refused.
 * Only a control plane has `endpoint`, the machines to which the cluster's endpoint is to lead.
 */
export type Resize = { keep: Machine[]; remove: string[]; bounds: Bounds; targeted: boolean; endpoint?: string[] };

/** Slow work on one generation, done in the background. Each is safe to repeat. */
export type Task =
  /** `requiredNodes` of the target generation must be alive just before anything is destroyed. */
  | ({ kind: "apply"; requiredNodes: number } & Resize)
  /** Only plans. With `early`, the machines could also wait and go with the rest, so an unsafe plan is no failure. */
  | ({ kind: "check"; early?: boolean } & Resize)
  /** Makes a stack's generation what this spec says. Unless `destructive`, only if that deletes and replaces nothing. */
  | { kind: "update"; fingerprint: Hash; spec: AcceptedSpec; template: TemplatePin; destructive: boolean }
  | { kind: "destroy"; requiredNodes: number }
  /** Deletes the Nodes of destroyed machines, once they have gone silent. */
  | { kind: "deleteNodes"; nodes: string[] }
  /** Pushes a snapshot of etcd to git. If it is `optional`, a failure ends it too. */
  | { kind: "snapshotEtcd"; optional: boolean }
  /** Makes a learner a voter. Members are named by their ids. */
  | { kind: "promoteMember"; member: string }
  /** If it is the leader, the first healthy one of the `successors` takes over beforehand. */
  | { kind: "removeMember"; member: string; successors: string[] }
  /** Gives kubeadm-config and kube-proxy the version that every member runs. */
  | { kind: "settleVersion"; version: string }
  /** Destroys those of the record's strays that may be deleted. */
  | { kind: "deleteStrays" }
  /** Deletes the engine's state and the snapshot. */
  | { kind: "deleteState" };

/** A task that has been started. */
export type Operation = { generation: string; task: Task; startedAt: Instant };

/** Something that may exist in the cloud though no state knows it: a machine's name, or a stack's resource address. */
export type Leak = { name: string };

/** Something that carries the pool's tag and is in no state. `madeFor` is the machine or generation in its tags. */
export type FoundStray = { resource: string; id: string; madeFor: string; mayDelete: boolean };
