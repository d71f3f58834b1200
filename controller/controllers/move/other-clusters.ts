import { type Cluster, readableRecords, type StoredRecord } from "../../api/ports/cluster.ts";
import { backoffMs } from "../../base/backoff.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import type { Instant } from "../../base/time.ts";
import type { ClusterRecords } from "../../policy/rules/move-context.ts";
import type { Dependencies } from "../runtime/dependencies.ts";

/** From the last change that was seen. */
const POLL = { firstMs: 250, maxMs: 10_000 };

/** The other Cluster manifests that point, or once pointed, at the same Kubernetes cluster. */
export type Siblings = {
  /** Through this Cluster's own connection, so that it can only ever find what is stored in the same place. */
  connect(name: string): Promise<Cluster>;
  /** Has a loop run for one that has left git, since only the holder of its Lease may write its records. */
  attend(name: string): void;
};

export type OtherClustersOptions = {
  deps: Pick<Dependencies, "clock" | "log">;
  cluster: Cluster;
  siblings: Siblings;
  /** `isNews` if that Cluster's records have changed. */
  onRead(name: string, isNews: boolean): void;
};

type Polled = { answer: ClusterRecords; versions?: string; quietPolls: number; dueAt: Instant };

/** No move is decided on part of the records, since the one that cannot be read may be its other side. */
export function clusterRecordsOf(stored: readonly StoredRecord[]): ClusterRecords {
  const [why] = stored.flatMap((each) => (each.kind === "unreadable" ? each.message : []));
  return why ? { problem: `Nothing moves while ${why}.` } : { records: readableRecords(stored) };
}

/** Polls the records of other Clusters, which no watch of this one's shows. It does so only while a move needs them. */
export class OtherClusters {
  readonly #options: OtherClustersOptions;
  readonly #connections = new Map<string, Cluster>();
  readonly #polled = new Map<string, Polled>();

  constructor(options: OtherClustersOptions) {
    this.#options = options;
  }

  get names(): string[] {
    return [...this.#polled.keys()];
  }

  recordsOf(name: string): ClusterRecords {
    const polled = this.#polled.get(name) ?? { answer: {}, quietPolls: 0, dueAt: 0 };
    this.#polled.set(name, polled);
    return polled.answer;
  }

  /** Also drops the answer of a poll that is under way. */
  forget(name: string): void {
    this.#polled.delete(name);
  }

  /** Only for reading. */
  async open(name: string): Promise<Cluster> {
    const { cluster, siblings } = this.#options;
    const known = this.#connections.get(name);
    if (known) return known;
    const other = await siblings.connect(name);
    // A kubeconfig may have been changed since this Cluster's own connection was made.
    if ((await other.readUid()) !== (await cluster.readUid()))
      throw new Failure("ClusterUnavailable", "the connection now leads to another cluster");
    this.#connections.set(name, other);
    return other;
  }

  /** Returns when to call it again. */
  startDue(now: Instant): Instant {
    for (const [name, polled] of this.#polled) if (polled.dueAt <= now) void this.#poll(name, polled);
    return Math.min(...[...this.#polled.values()].map(({ dueAt }) => dueAt));
  }

  /** Undefined if the API server does not answer. */
  async read(name: string): Promise<StoredRecord[] | undefined> {
    try {
      return await (await this.open(name)).store.readRecords();
    } catch (error) {
      this.#options.deps.log.debug("another Cluster's records could not be read", { name, error: messageOf(error) });
      return undefined;
    }
  }

  async #poll(name: string, polled: Polled): Promise<void> {
    const { deps, onRead } = this.#options;
    // One at a time, so that no answer is older than the one before.
    polled.dueAt = Number.POSITIVE_INFINITY;
    const stored = await this.read(name);
    const versions = stored?.map((each) => (each.kind === "readable" ? each.version : each.message)).join();
    const isNews = stored !== undefined && versions !== polled.versions;
    if (isNews) Object.assign(polled, { answer: clusterRecordsOf(stored), versions, quietPolls: 0 });
    polled.dueAt = deps.clock.now() + backoffMs(++polled.quietPolls, POLL);
    onRead(name, isNews);
  }
}
