import type { PoolManifest } from "../../api/config/manifest.ts";
import { type PoolId, poolTitle, sourceOf } from "../../api/move.ts";
import type { AnyRecord } from "../../api/record/record.ts";

/** Which pools and stacks git has, and where it says that they come from. */
export class MovesInGit {
  readonly #listed = new Map<string, PoolManifest>();
  readonly #claimants = new Map<string, PoolManifest>();

  constructor(pools: readonly PoolManifest[]) {
    for (const pool of pools) {
      this.#listed.set(poolTitle(pool), pool);
      if (pool.movedFrom) this.#claimants.set(poolTitle(pool.movedFrom), pool);
    }
  }

  get claimants(): PoolManifest[] {
    return [...this.#claimants.values()];
  }

  manifestOf(pool: PoolId): PoolManifest | undefined {
    return this.#listed.get(poolTitle(pool));
  }

  /**
   * The manifest that a record belongs to, now that git has none of its name. That is the one whose `movedFrom` names
   * it. Failing that, the commit that renamed it has been reverted, or amended to give it another new name.
   */
  destinationOf(record: AnyRecord): PoolManifest | undefined {
    if (!record.accepted || record.requests.forget || this.manifestOf(record)) return undefined;
    const former = wayBackOf(record);
    return (
      this.#claimants.get(poolTitle(record)) ??
      (former && (this.manifestOf(former) ?? this.#claimants.get(poolTitle(former))))
    );
  }
}

/** The name to which a revert would take it. Removing `movedFrom` frees that name. An orphan keeps it, as it does its own. */
export function wayBackOf(record: AnyRecord): PoolId | undefined {
  const movedFrom = record.lifecycle === "Deleting" ? undefined : record.accepted?.spec.movedFrom;
  return movedFrom && sourceOf(record, movedFrom);
}

/** `records` is undefined until they have been read, and while there is a `problem` with one. */
export type ClusterRecords = { records?: readonly AnyRecord[]; problem?: string };

/** What the two sides of a move may know of git and of each other. */
export type MoveContext = {
  /** Undefined while git is not followed. */
  git(): MovesInGit | undefined;
  /** Those that are stored in this Kubernetes cluster under a Cluster's name. A later answer is never older. */
  recordsOf(cluster: string): ClusterRecords;
  /** Whether a request or a drift check of this Cluster's pool is under way. */
  isBusy(pool: string): boolean;
  /** How the config repo that a record was accepted from differs from this controller's. */
  otherSourceOf(record: AnyRecord): string | undefined;
};

export const NO_MOVES: MoveContext = {
  git: (): undefined => undefined,
  recordsOf: (): ClusterRecords => ({}),
  isBusy: (): boolean => false,
  otherSourceOf: (): undefined => undefined,
};
