import { isDeepStrictEqual } from "node:util";
import type { DesiredPool } from "../../api/config/desired.ts";
import type { ClusterSpec } from "../../api/config/spec.generated.ts";
import type { ResolvedRecord } from "../../api/decision.ts";
import { readableRecords, type StoredRecord } from "../../api/ports/cluster.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { knownRequests } from "../../api/requests.ts";
import type { ClusterRequest } from "../../api/status.ts";
import { indexKey, type Reads } from "../../policy/cluster/reads.ts";
import { RecordIndex } from "../../policy/rules/record-index.ts";
import { changesBetween, type ListChanges } from "../queue/changes.ts";
import type { WorkQueue } from "../runtime/work-queue.ts";
import { ClusterManifests } from "../source/cluster-manifests.ts";
import { blankRecords } from "../source/resolutions.ts";
import type { DesiredState } from "./promotion.ts";

const BATCHES_RESOLVED_AT_ONCE = 5;

/** `version` is undefined for a pool that only git knows so far. */
type Row = { record: AnyRecord; version: string | undefined; migrated?: boolean };
export type Entry = ResolvedRecord & Row;

/** Whether git has a valid manifest for a pool that has accepted none yet. */
export function isUnbuilt({ record, resolution }: ResolvedRecord): boolean {
  return !record.accepted && resolution?.kind === "accepted";
}

/** Whether the record has nothing left to tell or to keep, and is to be deleted. */
export function isFinished({ lifecycle, requests, generations, leaks, outbox, move, handedOver }: AnyRecord): boolean {
  return (
    !move &&
    (!handedOver || requests.forget !== undefined) &&
    lifecycle !== "Listed" &&
    outbox.length === 0 &&
    (requests.forget !== undefined || generations.length === 0) &&
    leaks.length === 0
  );
}

/** Whether git asks for just what the pool has accepted. */
export function isAsAccepted({ record, resolution }: ResolvedRecord): boolean {
  return resolution?.kind === "accepted" && resolution.accepted === record.accepted;
}

function include(names: Set<string>, name: string, isMember: boolean): void {
  if (isMember) names.add(name);
  else names.delete(name);
}

/** A cluster's records, each with what git asks of it. It queues the pools that a change to either concerns. */
export class Entries {
  readonly stored: RecordIndex;
  /** The pools of each kind, by name. */
  readonly reconciling = new Set<string>();
  readonly stalled = new Set<string>();
  readonly unbuilt = new Set<string>();
  unreadable: Extract<StoredRecord, { kind: "unreadable" }>[] = [];
  desired: DesiredState | undefined;
  clusterRequests: readonly ClusterRequest[] = [];
  readonly #name: string;
  readonly #queue: WorkQueue;
  readonly #git: ClusterManifests;
  #records: readonly StoredRecord[] = [];
  readonly #rows = new Map<string, Row>();
  readonly #resolved = new Map<string, Entry>();
  /** Those that must be resolved before they are used. */
  readonly #stale = new Set<string>();
  /** Those that are not as accepted. What git says of these may change with any file. */
  readonly #unsteady = new Set<string>();
  #requestList: readonly ClusterRequest[] | undefined;
  /** The records that know of a later request than the list does. */
  #ahead = new Set<AnyRecord>();

  constructor(name: string, queue: WorkQueue, reads: Reads) {
    this.#name = name;
    this.#queue = queue;
    this.#git = new ClusterManifests(name);
    this.stored = new RecordIndex(reads);
  }

  get cluster(): ClusterSpec | undefined {
    return this.#git.cluster;
  }

  get controlPlanesInGit(): ReadonlySet<string> {
    return this.#git.controlPlanes;
  }

  /** Whether git may have news for pools that are not queued yet. Each `update` looks at more of them. */
  get isResolving(): boolean {
    return this.#stale.size > 0;
  }

  names(): string[] {
    return [...this.#rows.keys()];
  }

  recordOf(name: string): AnyRecord | undefined {
    return this.#rows.get(name)?.record;
  }

  /** Always as of the last `update`, however many others have yet to be resolved. */
  get(name: string): Entry | undefined {
    if (this.#stale.has(name) && this.resolve(name)) this.#queue.add(name, "normal");
    return this.#resolved.get(name);
  }

  /** Works out afresh what git asks of the pool, and returns whether that is news. */
  resolve(name: string): boolean {
    const [row, known] = [this.#rows.get(name), this.#resolved.get(name)];
    if (!row) return false;
    const entry = { ...this.#git.resolve(row.record), ...row };
    this.#resolved.set(name, entry);
    this.#stale.delete(name);
    include(this.#unsteady, name, !isAsAccepted(entry));
    include(this.unbuilt, name, isUnbuilt(entry));
    return known ? !isDeepStrictEqual(known, entry) : !isAsAccepted(entry);
  }

  queueAll(): void {
    this.#queueRestingLast(this.#rows.keys());
  }

  update(records: readonly StoredRecord[], desired: DesiredState | undefined, list?: readonly ClusterRequest[]): void {
    const changes = changesBetween(this.#records, records);
    this.#records = records;
    this.#followRequests(changes, list);
    this.#followUpstreams(desired);
    const before = this.cluster;
    const git = this.#git.follow(desired);
    this.desired = desired;
    const changed = this.#followRecords(changes, git?.changed ?? []);
    if (this.cluster !== before) this.queueAll();
    this.#queueRestingLast(changed);
    this.#refresh(changed);
    if (git) {
      // Apart, so that an edit does not wait behind the thousands whose template's branch has moved.
      this.#refresh(git.edited);
      this.#refresh(git.concernsAll ? this.names() : [...new Set([...git.changed, ...this.#unsteady])]);
    }
    this.#resolveNext();
  }

  #queueRestingLast(names: Iterable<string>): void {
    this.#queue.addAll(names, (name) => (this.reconciling.has(name) || this.stalled.has(name) ? "normal" : "low"));
  }

  /** A few are resolved at once, and many over the next passes. */
  #refresh(names: readonly string[]): void {
    if (names.length <= this.#queue.batchSize) this.#queue.addAll(names.filter((name) => this.resolve(name)));
    else for (const name of names.toSorted()) if (this.#rows.has(name)) this.#stale.add(name);
  }

  #resolveNext(): void {
    const next: string[] = [];
    const most = BATCHES_RESOLVED_AT_ONCE * this.#queue.batchSize;
    for (const name of this.#stale) if (next.push(name) === most) break;
    this.#queue.addAll(next.filter((name) => this.resolve(name)));
  }

  #followRequests({ removed, added }: ListChanges<StoredRecord>, list: readonly ClusterRequest[] | undefined): void {
    const isNewList = list !== this.#requestList;
    if (!isNewList && removed.length === 0 && added.length === 0) return;
    if (isNewList) this.#ahead = new Set();
    for (const record of readableRecords(removed)) this.#ahead.delete(record);
    for (const record of readableRecords(isNewList ? this.#records : added))
      if ((record.requests.cluster?.sequence ?? 0) > (list?.at(-1)?.sequence ?? 0)) this.#ahead.add(record);
    const known = knownRequests(list ?? [], [...this.#ahead]);
    if (known.at(-1)?.sequence !== this.clusterRequests.at(-1)?.sequence) this.queueAll();
    [this.clusterRequests, this.#requestList] = [known, list];
  }

  #followUpstreams(desired: DesiredState | undefined): void {
    const [before, after] = [this.desired?.upstreams, desired?.upstreams];
    if (before === after) return;
    const changed = [...(before?.keys() ?? [])].filter((name) => !after?.has(name));
    for (const [name, history] of after ?? []) if (history !== before?.get(name)) changed.push(name);
    this.#queue.addReadersOf(changed.map((name) => indexKey("upstream", name)));
  }

  /** Returns the pools that have another record now. `inGit` are those that may have come into git, or left it. */
  #followRecords({ removed, added }: ListChanges<StoredRecord>, inGit: readonly string[]): string[] {
    const changes = [...removed, ...added];
    if (changes.some(({ kind }) => kind === "unreadable")) {
      const unreadable = this.#records.filter((each) => each.kind === "unreadable");
      if (unreadable.length > 0 !== this.unreadable.length > 0) this.queueAll();
      this.unreadable = unreadable;
    }
    const rows = new Map<string, Row | undefined>();
    for (const { kind, pool } of removed) if (kind === "readable") rows.set(pool, undefined);
    for (const each of added)
      if (each.kind === "readable")
        rows.set(each.pool, { record: each.record, version: each.version, migrated: each.migrated });

    // A record that an earlier release accepted may keep a new pool of another name from being built.
    const mayHoldOthers = this.desired?.kustomize && readableRecords(changes).some(isFromBeforeKustomize);
    for (const name of [...changes.map(({ pool }) => pool), ...inGit, ...(mayHoldOthers ? this.#git.names() : [])])
      if (!rows.has(name) && this.#rows.get(name)?.version === undefined) rows.set(name, undefined);
    const unstored = [...rows].flatMap(([name, row]) => (!row && this.#git.manifestOf(name)) || []);
    for (const blank of this.#blankRecords(unstored)) {
      const known = this.#rows.get(blank.name);
      rows.set(blank.name, known && known.version === undefined ? known : { record: blank, version: undefined });
    }
    return [...rows].flatMap(([name, row]) => (this.#put(name, row) ? name : []));
  }

  #blankRecords(pools: DesiredPool[]): AnyRecord[] {
    if (pools.length === 0 || !this.desired) return [];
    const damaged = new Set(this.unreadable.map(({ pool }) => pool));
    return blankRecords(this.#name, damaged, { ...this.desired, pools }, this.#records);
  }

  /** Returns whether the pool has a record that is new. */
  #put(name: string, row: Row | undefined): boolean {
    if (row === this.#rows.get(name)) return false;
    const record = row?.record;
    this.#queue.addReadersOf(this.stored.set(name, row?.version === undefined ? undefined : record));
    this.#resolved.delete(name);
    include(this.reconciling, name, record !== undefined && (record.kstatus === "Reconciling" || isFinished(record)));
    include(this.stalled, name, record?.kstatus === "Stalled");
    if (row) {
      this.#rows.set(name, row);
      return true;
    }
    for (const names of [this.#rows, this.#stale, this.#unsteady, this.unbuilt]) names.delete(name);
    this.#queue.done(name);
    return false;
  }
}

function isFromBeforeKustomize({ accepted }: AnyRecord): boolean {
  return accepted?.beforeKustomize === true;
}
