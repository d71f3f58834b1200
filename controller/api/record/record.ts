import type { Instant } from "../../base/time.ts";
import type { Accepted, SpecProblem } from "../config/desired.ts";
import type { CommitId, Hash } from "../config/template.ts";
import type { Move, PoolId } from "../move.ts";
import type {
  AcceptedChange,
  Asker,
  ClusterRequest,
  KStatus,
  PoolStatus,
  ReasonAndMessage,
  StatusChange,
} from "../status.ts";
import type { Condition } from "./conditions.ts";
import type { ControlPlaneState } from "./control-plane.ts";
import type { DrainState } from "./drain.ts";
import type { Generation, GenerationName, StackGeneration } from "./generation.ts";
import { isStack } from "./keys.ts";
import type { FoundStray, Leak, Operation } from "./operation.ts";
import type { PromotionState } from "./promotion.ts";
import type { Rollout } from "./rollout.ts";
import type { Unit } from "./unit.ts";

export const RECORD_FORMAT = 2;

/** Why an attempt was given up. */
export type Rejection = ReasonAndMessage & { attempt: Hash; generation: GenerationName };

/** A request from someone on call. */
export type OnCallRequest = Asker & { at: Instant };

/** What is left to do after the record was restored from the backup in git. */
export type Restored = {
  /** Those whose Nodes have not been seen since. */
  units: string[];
  /** A person has asked to have them replaced. */
  replace?: boolean;
  /** They were another cluster's, whose CA is frozen in their snapshots. */
  takenOver?: boolean;
  /** Where the states are that the cluster had changed meanwhile, until someone says that they have looked. */
  divergedRef?: string;
};

type RecordBase = {
  format: typeof RECORD_FORMAT;
  cluster: string;
  /** A pool's name, or a stack's key. */
  name: string;
  /** Rises with every write, so that the newest of a record's copies can be told. */
  revision: number;
  accepted: Accepted | null;
  /** Why the accepted spec is not what git shows. `refused` if git's version could not be accepted at all. */
  specProblem: (SpecProblem & { refused: boolean }) | null;
  /** Whether git has it. One that has left git is not touched until it is `Deleting`. */
  lifecycle: "Listed" | "Orphaned" | "Deleting";
  requests: {
    pause?: OnCallRequest;
    abort?: OnCallRequest;
    forget?: OnCallRequest;
    /** The latest about its whole Cluster, which `of` names. */
    cluster?: ClusterRequest & { of: string };
    /** The generation that was aborted during that pause, and may be withdrawn in spite of it. */
    abortedInPause?: GenerationName;
  };
  /** Its Cluster's last valid manifest said `suspend: true`. */
  clusterSuspended?: true;
  /** When it was last let go on; null while it is suspended, paused or orphaned. */
  resumedAt: Instant | null;
  /** The generation that is to serve. */
  target: GenerationName | null;
  rollout: Rollout | null;
  /** Nothing more is built until the manifest changes or someone retries. */
  rejection: Rejection | null;
  operation: Operation | null;
  /** The tag by which templates list what they made for it. It is unique, and set before the first operation. */
  owner?: string;
  /** The latest generations that were destroyed whole. What still carries one of these names is nobody's. */
  finishedGenerations?: GenerationName[];
  /** As of the last sweep. */
  strays?: FoundStray[];
  /** How many applies have left something half made since one last built all that it was to. */
  recoveries?: number;
  /** When its latest runs that may make or destroy something began. They show how two copies of a record are related. */
  engineRuns?: Instant[];
  restored?: Restored;
  /** No rule acts on it while it is being handed from one name to another. */
  move?: Move;
  /** The name that it had before its last move. */
  movedFrom?: PoolId;
  /** Where the pool went that had this name. */
  movedTo?: PoolId;
  /** The generations that went to another Cluster. The record stays, so that a restore does not take them for finished. */
  handedOver?: GenerationName[];
  /** Kept until someone says that they have looked. */
  leaks: Leak[];
  /** As of the last reconcile. */
  conditions: Condition[];

  // The rest is for people. No decision reads it.
  status: PoolStatus | null;
  kstatus: KStatus;
  /** The `configCommit` of the next status, if git changed the pool at a moment when there was none to give. */
  unreportedCommit?: CommitId;
  unreportedChange?: AcceptedChange;
  /** The need for a person that the webhook has been told of, while it lasts. */
  notified?: string;
  /** When the present piece of work began, and how many pods it has moved. */
  stats: { since: Instant | null; pods: number };
  /** Status changes that git has yet to receive, oldest first. */
  outbox: StatusChange[];
};

/** Everything that repool remembers of a pool: intent and deadlines. The rest is observed. */
export type PoolRecord = RecordBase & {
  kind: "NodePool";
  /** At most two, the older first. */
  generations: Generation[];
  /** The nodes that `replaces` selects. They are drained, and never destroyed. */
  adoptedNodes: Unit[];
  /** A rejection that has outlasted a change of size. The change is not tried again, but the pool scales and heals. */
  rejectedChange: Rejection | null;
  /** It gave up its rollout slot when it left git in the middle of a rollout, and needs one again to go on. */
  lostSlot: boolean;
  /** Covers what its stacks last gave. A change there is a new attempt. */
  stacksHash: Hash | null;
  drain: DrainState;
  promotion: PromotionState;
  controlPlane?: ControlPlaneState;
};

export type StackRecord = RecordBase & {
  kind: "SharedStack";
  /** At most two, the older first. */
  generations: StackGeneration[];
  /** What a plan for this attempt would delete or replace. */
  destructiveChanges: { attempt: Hash; generation: GenerationName; description: string } | null;
};

export type AnyRecord = PoolRecord | StackRecord;

export type GenerationOf<R extends AnyRecord> = R["generations"][number];

export function emptyRecord(cluster: string, name: string): AnyRecord {
  const base: RecordBase = {
    format: RECORD_FORMAT,
    cluster,
    name,
    revision: 0,
    accepted: null,
    specProblem: null,
    lifecycle: "Listed",
    requests: {},
    resumedAt: 0,
    target: null,
    rollout: null,
    rejection: null,
    operation: null,
    leaks: [],
    conditions: [],
    status: null,
    kstatus: "Reconciling",
    stats: { since: null, pods: 0 },
    outbox: [],
  };
  if (isStack(name)) return { ...base, kind: "SharedStack", generations: [], destructiveChanges: null };
  return {
    ...base,
    kind: "NodePool",
    generations: [],
    adoptedNodes: [],
    rejectedChange: null,
    lostSlot: false,
    stacksHash: null,
    drain: { baselines: [], surgeReplicas: [], stalledSince: null },
    promotion: { ready: null, pastBuilds: [], servedBuilds: [], pairings: [] },
  };
}
