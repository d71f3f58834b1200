import type { PoolId } from "../move.ts";
import type { ClusterSpec, NodePoolSpec } from "./spec.generated.ts";
import type { Unread } from "./unread.ts";

export type Position = { file: string; line: number; column: number };
/** `overlay` is the kustomization in whose build it arose. The message names it too. */
export type Problem = Position & { message: string; overlay?: string };

/** The kustomization that built a manifest: one that no other includes. */
export type Overlay = {
  file: string;
  /** Whether it has the annotation by which a person lets it change pools that ran while Kustomize was ignored. */
  isAccepted: boolean;
  /** The fields that differ from the manifest's own file, such as `spec.count`. */
  changed: string[];
  /** The name in that file. */
  writtenName: string;
};

export type Manifest<Spec> =
  | { kind: "valid"; name: string; at: Position; spec: Spec; overlay?: Overlay }
  | { kind: "invalid"; name: string; at: Position; problems: Problem[] };

/** One that only its kustomization makes invalid has an address, so that its pools are still looked after. */
export type ClusterManifest = Manifest<ClusterSpec> & {
  address?: Pick<ClusterSpec, "connection" | "uid" | "restoreFrom">;
};
/** A stack is among the pools, under its key and with a count of zero. Even an invalid one has its `movedFrom`. */
export type PoolManifest = Manifest<NodePoolSpec> & { cluster: string; movedFrom?: PoolId };

/** What tells a pool that was removed or changed on purpose from one that a kustomization has lost or altered. */
export type KustomizeNotes = {
  /** By `CLUSTER/KEY`, each pool that is written in a file of a kustomization which is not accepted, and that kustomization. */
  written: ReadonlyMap<string, string>;
  /** The kustomizations but for the bases of sound overlays, each with a fault that could hide manifests, if any. */
  overlays: ReadonlyMap<string, Problem | undefined>;
};

/** Each identity appears once; a duplicated one is invalid. */
export type ManifestSet = {
  clusters: ClusterManifest[];
  pools: PoolManifest[];
  /** Problems that may hide a resource: its file does not parse, or its kind, name or cluster cannot be told. */
  unattributed: Problem[];
  unread?: Unread[];
  /** Absent if there is no kustomization. */
  kustomize?: KustomizeNotes;
};

export function formatProblem({ file, line, column, message }: Problem): string {
  return `${file}:${line}:${column}: ${message}`;
}
