import { isDeepStrictEqual } from "node:util";
import type { Desired } from "../../api/config/desired.ts";
import type { ClusterSpec } from "../../api/config/spec.generated.ts";
import { type Cluster, readableRecords } from "../../api/ports/cluster.ts";
import { stackKey } from "../../api/record/keys.ts";
import type { UpstreamHistory } from "../../api/record/promotion.ts";
import type { AnyRecord, PoolRecord } from "../../api/record/record.ts";
import { messageOf } from "../../base/failure.ts";
import { listedPool } from "../../config/template/listed.ts";
import type { Dependencies } from "../runtime/dependencies.ts";
import { checkUid } from "./ownership.ts";
import { upstreamHistory } from "./upstream-history.ts";

/** A view of git, with what the pools that others come after have proven, by `cluster/pool`. */
export type DesiredState = Desired & { upstreams: ReadonlyMap<string, UpstreamHistory> };

/** The records of a cluster whose Lease this process holds; undefined for any other. */
type Held = (cluster: string) => readonly AnyRecord[] | undefined;

function upstreamsIn({ pools }: Desired): Map<string, Set<string>> {
  const upstreams = new Map<string, Set<string>>();
  for (const pool of pools) {
    for (const { cluster = pool.cluster, pool: name } of pool.kind === "valid" ? pool.spec.rollout.after : []) {
      upstreams.set(cluster, (upstreams.get(cluster) ?? new Set()).add(name));
    }
  }
  return upstreams;
}

function stacksOf(desired: Desired, cluster: string, name: string): string[] {
  const pool = listedPool(desired, cluster, name);
  return pool?.kind === "valid" ? pool.spec.uses.map(stackKey) : [];
}

/** Carries those histories from cluster to cluster. Those of a cluster that another controller drives are read at each poll. */
export class Promotion {
  desiredState: DesiredState | undefined;
  readonly #deps: Dependencies;
  readonly #held: Held;
  readonly #remote = new Map<string, readonly AnyRecord[]>();
  readonly #reading = new Set<string>();
  readonly #connections = new Map<string, { spec: ClusterSpec; cluster: Cluster }>();
  readonly #histories = new WeakMap<AnyRecord, { sources: object[]; history: UpstreamHistory }>();
  #desired: Desired | undefined;
  #upstreams = new Map<string, Set<string>>();

  constructor(deps: Dependencies, held: Held) {
    this.#deps = deps;
    this.#held = held;
  }

  get busy(): boolean {
    return this.#reading.size > 0;
  }

  /** Returns whether `desiredState` has changed. */
  refresh(desired = this.#desired): boolean {
    if (!desired) return false;
    const same = desired === this.#desired;
    if (!same) [this.#desired, this.#upstreams] = [desired, upstreamsIn(desired)];
    const upstreams = new Map<string, UpstreamHistory>();
    for (const [cluster, pools] of this.#upstreams) {
      const held = this.#held(cluster);
      if (held) this.#remote.delete(cluster);
      const records = held ?? this.#remote.get(cluster) ?? [];
      const stacks = records.filter(({ kind }) => kind === "SharedStack");
      for (const record of records) {
        // A name that a pool is still moving to would look like one that has proven nothing.
        if (record.kind === "NodePool" && pools.has(record.name) && record.move?.stage !== "Claiming")
          upstreams.set(`${cluster}/${record.name}`, this.#historyOf(record, stacks, desired));
      }
    }
    if (same && isDeepStrictEqual(upstreams, this.desiredState?.upstreams)) return false;
    this.desiredState = { ...desired, upstreams };
    return true;
  }

  /** This is asked after every pass of every cluster, so it is worked out again only when a record or git has changed. */
  #historyOf(record: PoolRecord, stacks: AnyRecord[], desired: Desired): UpstreamHistory {
    const sources = [desired, ...stacks];
    const known = this.#histories.get(record);
    if (known?.sources.length === sources.length && known.sources.every((each, index) => each === sources[index]))
      return known.history;
    const history = upstreamHistory(record, stacks, desired);
    this.#histories.set(record, { sources, history });
    return history;
  }

  /** Reads in the background, so that a cluster which does not answer holds up no poll. */
  readOthers(onRead: () => void): void {
    const desired = this.#desired;
    if (!desired) return;
    for (const manifest of desired.clusters) {
      const { name } = manifest;
      const pools = this.#upstreams.get(name);
      if (!pools || manifest.kind !== "valid" || this.#held(name) || this.#reading.has(name)) continue;
      this.#reading.add(name);
      const stacks = [...pools].flatMap((pool) => stacksOf(desired, name, pool));
      void this.#read(name, manifest.spec, [...new Set([...pools, ...stacks])]).then((records) => {
        this.#remote.set(name, records);
        this.#reading.delete(name);
        onRead();
      });
    }
  }

  /** A cluster that cannot be read proves nothing: the template may be why. */
  async #read(name: string, spec: ClusterSpec, pools: string[]): Promise<AnyRecord[]> {
    try {
      const known = this.#connections.get(name);
      const cluster = known?.spec === spec ? known.cluster : await this.#deps.connect(name, spec.connection);
      if (cluster !== known?.cluster) await checkUid(cluster, spec);
      this.#connections.set(name, { spec, cluster });
      const stored = await Promise.all(pools.map((pool) => cluster.store.readRecord(pool)));
      return readableRecords(stored);
    } catch (error) {
      this.#connections.delete(name);
      this.#deps.log.debug("an upstream cluster could not be read", { cluster: name, error: messageOf(error) });
      return [];
    }
  }
}
