import type { FailureCode } from "../base/failure.ts";
import type { Instant } from "../base/time.ts";
import type { CommitId } from "./config/template.ts";

export type Phase =
  | "Waiting"
  | "Provisioning"
  | "Joining"
  | "Draining"
  | "Soaking"
  | "Retiring"
  | "Ready"
  | "Scaling"
  | "RollingBack"
  | "Failed"
  | "Invalid"
  | "Suspended"
  | "Orphaned"
  | "Moved"
  | "Deleted";

/** Stable codes. docs/reference/status.md says what to do about each. */
export type Reason =
  | FailureCode
  | "Aborted"
  | "ApiServerRunning"
  | "AsDesired"
  | "AwaitingApproval"
  | "AwaitingControlPlane"
  | "AwaitingPromotion"
  | "AwaitingSlot"
  | "AwaitingStack"
  | "AwaitingWindow"
  | "BackupDiverged"
  | "Blocked"
  | "Building"
  | "ControlPlaneNodes"
  | "Destroying"
  | "DestructiveChange"
  | "DriftCheckFailed"
  | "Drifted"
  | "Expired"
  | "GateFailed"
  | "GateRunning"
  | "Healing"
  | "HealingHalted"
  | "InternalError"
  | "Interrupted"
  | "JoinTimedOut"
  | "LocalData"
  | "ManifestInvalid"
  | "MemberLeaving"
  | "MetricUnavailable"
  | "Moved"
  | "Moving"
  | "MovingPods"
  | "NodesJoining"
  | "NodesUnregistered"
  | "Paused"
  | "RemovedFromGit"
  | "Resizing"
  | "Reverted"
  | "Soaking"
  | "StackInUse"
  | "Superseded"
  | "Suspended"
  | "EndpointUnavailable"
  | "UnknownMembers"
  | "UnknownNodes"
  | "Updating"
  | "VersionSkew"
  | "WorkloadUnhealthy";

export type ReasonAndMessage = { reason: Reason; message: string };

/** As Flux's kstatus has it: repool is at work, all is as git asks, or nothing will change without a person. */
export type KStatus = "Reconciling" | "Ready" | "Stalled";

export function combined(all: readonly KStatus[]): KStatus {
  return all.includes("Reconciling") ? "Reconciling" : all.includes("Stalled") ? "Stalled" : "Ready";
}

export type TemplateStatus = { repository?: string; path: string; ref: string; commit?: CommitId };

export type GenerationStatus = {
  name: string;
  role: "goal" | "outgoing";
  /** As in `2-10` while the autoscaler owns it. */
  size: number | string;
  engine: { name: string; version?: string };
  template: TemplateStatus;
  /** The start of its fingerprint. Release 0.1.0 wrote none. */
  fingerprint?: string;
};

/** Who vouched for one update of the config branch, under the review rules. `request` is as in `#12`. */
export type CommitReview = { commit: CommitId; request?: string; approvers?: string[]; signer?: string };

/** A change to its spec or template that a pool accepted. */
export type AcceptedChange = {
  time: string;
  /** The branch's tip at that time. */
  commit: CommitId;
  /** None if the pool was new. */
  fields: string[];
  /** If it asks for other machines: the start of their fingerprint. */
  fingerprint?: string;
  /** The manual gates that it approves. */
  gates?: { gate: string; generation: string }[];
  reviews?: CommitReview[];
};

/** When a rollout entered each phase. */
export type RolloutStatus = { generation: string; steps: { phase: Phase; since: string }[] };

/** The content of a pool's status file. */
export type PoolStatus = {
  cluster: string;
  pool: string;
  phase: Phase;
  reason: Reason;
  message: string;
  since: string;
  /** Counts the pool's status commits. */
  sequence: number;
  configCommit: CommitId;
  template: TemplateStatus | null;
  generations: GenerationStatus[];
  /** As `CLUSTER/POOL`: the name that it had before its last move, and the one that the pool of this name has now. */
  movedFrom?: string;
  movedTo?: string;
  /** The latest, if there has been one. */
  rollout?: RolloutStatus;
  lastChange?: AcceptedChange;
};

/** Who made a request, as the API server named them to their own command, and why. No decision reads it. */
export type Asker = { by?: string; reason?: string };

/** `repool pause CLUSTER` or `repool resume CLUSTER`. The one with the highest `sequence` holds. */
export type ClusterRequest = Asker & { kind: "pause" | "resume"; sequence: number; at: Instant };

/** One status commit. */
export type StatusChange = { at: Instant; summary: string; status: PoolStatus; asker?: Asker };
