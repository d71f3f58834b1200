import type { Desired } from "../../api/config/desired.ts";
import type { Cluster } from "../../api/ports/cluster.ts";
import type { KStatus } from "../../api/status.ts";
import type { BackupMemory } from "../backup/keeper.ts";
import type { Siblings } from "../move/other-clusters.ts";
import type { Dependencies } from "../runtime/dependencies.ts";
import type { LeaderElector } from "../runtime/leader-elector.ts";
import type { DesiredState } from "./promotion.ts";

/** How a cluster stands against one view of git, and what is going wrong, if anything. */
export type ClusterState = { desired: Desired | undefined; kstatus: KStatus; error: unknown };

export type SessionOptions = {
  name: string;
  deps: Dependencies;
  cluster: Cluster;
  siblings: Siblings;
  leader: LeaderElector;
  restoreFrom: string | undefined;
  backupMemory: BackupMemory;
  desired(): DesiredState | undefined;
  /** Throws if this view of git is not for this cluster. */
  identify(desired: DesiredState | undefined): Promise<void>;
  /** After every pass. */
  onPass(state: ClusterState): void;
  signal: AbortSignal;
};
