import { isDeepStrictEqual } from "node:util";
import type { DesiredPool } from "../../api/config/desired.ts";
import type { ClusterSpec } from "../../api/config/spec.generated.ts";
import type { ResolvedRecord } from "../../api/decision.ts";
import { readableRecords, type StoredRecord } from "../../api/ports/cluster.ts";
import { knownRequests } from "../../api/requests.ts";
import type { ClusterRequest } from "../../api/status.ts";
import { groupBy } from "../../base/collections.ts";
import { indexKey, type Reads } from "../../policy/cluster/reads.ts";
import { RecordIndex } from "../../policy/rules/record-index.ts";
import type { WorkQueue } from "../runtime/work-queue.ts";
import { blankRecords, resolveRecord } from "../source/resolutions.ts";
import type { DesiredState } from "./promotion.ts";

/** `version` is undefined for a pool that only git knows so far. */
export type Entry = ResolvedRecord & { version: string | undefined; migrated?: boolean };

/** A cluster's records, each with what git asks of it. It queues the pools that a change to either concerns. */
export class Entries {
  readonly byName = new Map<string, Entry>();
  readonly stored: RecordIndex;
  /** Why some records cannot be read. */
  unreadable: string[] = [];
  cluster: ClusterSpec | undefined;
  desired: DesiredState | undefined;
  clusterRequests: readonly ClusterRequest[] = [];
  #requestList: readonly ClusterRequest[] | undefined;
  readonly #name: string;
  readonly #queue: WorkQueue;
  #records: readonly StoredRecord[] | undefined;
  /** The manifests of every cluster, by the pool's name. */
  #manifests = new Map<string, DesiredPool[]>();

  constructor(name: string, queue: WorkQueue, reads: Reads) {
    this.#name = name;
    this.#queue = queue;
    this.stored = new RecordIndex(reads);
  }

  queueAll(): void {
    for (const name of this.byName.keys()) this.#queue.add(name);
  }

  isCurrent(records: readonly StoredRecord[], desired: DesiredState | undefined): boolean {
    return records === this.#records && desired === this.desired;
  }

  update(records: readonly StoredRecord[], desired: DesiredState | undefined, list?: readonly ClusterRequest[]): void {
    if (records !== this.#records || list !== this.#requestList) this.#followRequests(records, list);
    const isGitNew = desired !== this.desired;
    if (this.isCurrent(records, desired)) return;
    this.#records = records;
    if (isGitNew) this.#follow(desired);
    const unreadable = records.flatMap((each) => (each.kind === "unreadable" ? each.message : []));
    if (unreadable.length > 0 !== this.unreadable.length > 0) this.queueAll();
    this.unreadable = unreadable;

    const names = new Set<string>();
    for (const each of records.filter((each) => each.kind === "readable")) {
      names.add(each.pool);
      this.#queue.addReadersOf(this.stored.set(each.pool, each.record));
      this.#put(each, isGitNew);
    }
    for (const record of blankRecords(this.#name, new Set(records.map(({ pool }) => pool)), desired, records)) {
      const known = this.byName.get(record.name);
      names.add(record.name);
      this.#queue.addReadersOf(this.stored.set(record.name, undefined));
      this.#put({ record: known && known.version === undefined ? known.record : record, version: undefined }, isGitNew);
    }
    for (const name of this.byName.keys()) {
      if (names.has(name)) continue;
      this.byName.delete(name);
      this.#queue.done(name);
      this.#queue.addReadersOf(this.stored.set(name, undefined));
    }
  }

  #followRequests(records: readonly StoredRecord[], list: readonly ClusterRequest[] | undefined): void {
    const known = knownRequests(list ?? [], readableRecords(records));
    if (known.at(-1)?.sequence !== this.clusterRequests.at(-1)?.sequence) this.queueAll();
    [this.clusterRequests, this.#requestList] = [known, list];
  }

  #follow(desired: DesiredState | undefined): void {
    const before = this.desired?.upstreams;
    for (const name of new Set([...(before?.keys() ?? []), ...(desired?.upstreams.keys() ?? [])]))
      if (before?.get(name) !== desired?.upstreams.get(name)) this.#queue.addReadersOf([indexKey("upstream", name)]);
    const manifest = desired?.clusters.find(({ name }) => name === this.#name);
    const cluster = manifest?.kind === "valid" ? manifest.spec : undefined;
    if (!isDeepStrictEqual(cluster, this.cluster)) this.queueAll();
    [this.desired, this.cluster] = [desired, cluster];
    this.#manifests = groupBy(desired?.pools ?? [], ({ name }) => name);
  }

  #put({ record, version, migrated }: Omit<Entry, "resolution">, isGitNew: boolean): void {
    const known = this.byName.get(record.name);
    if (known?.record === record && known.version === version && !isGitNew) return;
    const entry = { ...resolveRecord(record, this.desired, this.#manifests.get(record.name) ?? []), version, migrated };
    this.byName.set(record.name, entry);
    if (known?.record !== record || !isDeepStrictEqual(known, entry)) this.#queue.add(record.name);
  }
}
