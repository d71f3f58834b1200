import type { PoolId } from "../move.ts";
import type { ClusterSpec, NodePoolSpec } from "./spec.generated.ts";
import type { Unread } from "./unread.ts";

export type Position = { file: string; line: number; column: number };
export type Problem = Position & { message: string };

export type Manifest<Spec> =
  | { kind: "valid"; name: string; at: Position; spec: Spec }
  | { kind: "invalid"; name: string; at: Position; problems: Problem[] };

export type ClusterManifest = Manifest<ClusterSpec>;
/** A stack is among the pools, under its key and with a count of zero. Even an invalid one has its `movedFrom`. */
export type PoolManifest = Manifest<NodePoolSpec> & { cluster: string; movedFrom?: PoolId };

/** Each identity appears once; a duplicated one is invalid. */
export type ManifestSet = {
  clusters: ClusterManifest[];
  pools: PoolManifest[];
  /** Problems that may hide a resource: its file does not parse, or its kind, name or cluster cannot be told. */
  unattributed: Problem[];
  unread?: Unread[];
};

export function formatProblem({ file, line, column, message }: Problem): string {
  return `${file}:${line}:${column}: ${message}`;
}
