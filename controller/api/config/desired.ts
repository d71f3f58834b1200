import type { FailureCode } from "../../base/failure.ts";
import type { CommitReview } from "../status.ts";
import type { ClusterManifest, KustomizeNotes, PoolManifest, Problem } from "./manifest.ts";
import type { Connection, NodePoolSpec, SharedStackSpec } from "./spec.generated.ts";
import type { CommitId, Hash, Module, TemplatePin } from "./template.ts";
import type { Unread } from "./unread.ts";

export type ConfigSource = {
  repository: string;
  branch: string;
  path: string;
  commit: CommitId;
  /** Tells one history from another, whatever its address. Absent if it was read from a shallow clone. */
  root?: CommitId;
};

/** What the template repos say now, before the pool's own history is considered. */
export type TemplateLookup =
  | { kind: "found"; pin: TemplatePin; module: Module }
  /** The tag is not at the `commit` beside it: a mistake, or the tag has moved since. */
  | { kind: "disagrees"; repository: string; tag: string; expected: CommitId; actual: CommitId }
  /** A tag on built-in templates that names another release. Only the pool's snapshot can have its files. */
  | { kind: "otherRelease"; tag: string; running: string }
  | { kind: "failed"; code: FailureCode; message: string };

export type DesiredPool =
  (PoolManifest & { kind: "valid"; template: TemplateLookup }) | (PoolManifest & { kind: "invalid" });

/** Why the review rules keep the controller from the branch's tip. */
export type ReviewHold = {
  reason: "NotApproved" | "ForgeUnavailable";
  message: string;
  tip: CommitId;
  /** Those that were found to have pools from this source. Their rollouts must go on, whatever git can still say. */
  clusters: { name: string; connection?: Connection }[];
};

/** One update of the branch under the review rules, and the pools that it changed, by `cluster/pool`. */
export type ReviewedUpdate = { review: CommitReview; pools: ReadonlyMap<string, "added" | "changed"> };

/** One poll's view of git. */
export type Desired = {
  source: ConfigSource;
  /** The source's commit and its ancestors. */
  history: ReadonlySet<CommitId>;
  clusters: ClusterManifest[];
  pools: DesiredPool[];
  unattributed: Problem[];
  unread?: Unread[];
  kustomize?: KustomizeNotes;
  /**
   * With a hold, this shows the last trusted commit, or nothing. It may be older than the pools, so none follows it.
   */
  hold?: ReviewHold;
  /** The latest that this process has reviewed, oldest first. They are only for the status history. */
  reviews?: readonly ReviewedUpdate[];
};

/** A stack's spec is given a pool's defaults for the fields that it lacks, since the same code runs both templates. */
export type AcceptedSpec = NodePoolSpec & { destructiveChanges?: SharedStackSpec["destructiveChanges"] };

/** The last valid spec of a pool, with its template pinned. */
export type Accepted = {
  spec: AcceptedSpec;
  /** The commit is the one at which the spec or its template last changed. */
  source: ConfigSource;
  file: string;
  /** The marks of what was not read in the config repo when this manifest was last seen there. */
  unread?: string[];
  /** The kustomization that built the manifest. */
  kustomization?: string;
  /** It was accepted by a release that ignored Kustomize. */
  beforeKustomize?: true;
  template: TemplatePin;
  /** One for each version of the algorithm, newest first, so that a generation is compared under its own version. */
  fingerprints: [Hash, ...Hash[]];
  /** Covers the whole spec and the template's content: any change to either is a new attempt. */
  attempt: Hash;
  /** Who sets `kubernetes_version`. Absent, and no skew is checked, unless the Cluster has a version and the template takes one. */
  versionFrom?: "Cluster" | "Manifest";
};

export type SpecProblem = { reason: FailureCode | "ManifestInvalid"; message: string };

/** What git asks of one pool, given what it accepted before. */
export type Resolution =
  /** The notice says why the pool stays behind what git shows, as when its tag has moved. */
  | { kind: "accepted"; accepted: Accepted; notice?: SpecProblem }
  /** The pool keeps its last accepted spec. */
  | { kind: "invalid"; notice: SpecProblem }
  | { kind: "absent" };
