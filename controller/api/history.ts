import type { Instant } from "../base/time.ts";
import type { CommitId } from "./config/template.ts";
import type { AcceptedChange, Asker, CommitReview, GenerationStatus, PoolStatus } from "./status.ts";

// What `repool history` reads, and what it prints as JSON.

/** A commit of the status branch. */
export type LogCommit = { id: CommitId; at: Instant; message: string };

/** One status commit of a pool. */
export type HistoryEntry = Pick<PoolStatus, "phase" | "reason" | "configCommit" | "sequence" | "generations"> & {
  /** As `cluster/pool`, which a rename changes. */
  name: string;
  /** In UTC. */
  time: string;
  commit: CommitId;
  summary: string;
  /** If it tells of a request, and the release that took it noted this. */
  request?: Asker;
  /** If this is the first to tell of it. */
  change?: AcceptedChange;
  /** If this is its first status under a new name: the one that it had. */
  movedFrom?: string;
  /** Statuses before it are missing, as when git was away for long or the branch was deleted. */
  afterGap?: true;
};

/** A manual gate that was approved, by `repool approve` or by a commit. */
export type GateApproval = { gate: string; time: string } & (
  | ({ how: "command" } & Asker)
  | { how: "manifest"; commit: CommitId; reviews: CommitReview[] }
);

export type RunningGeneration = GenerationStatus & {
  /** When it began, and the pool's config commit then. Null if the history does not show that. */
  began: { time: string; configCommit: CommitId } | null;
  /** Those that made it differ from the one before, oldest first. None if they were not recorded. */
  changes: AcceptedChange[];
  gates: GateApproval[];
};
