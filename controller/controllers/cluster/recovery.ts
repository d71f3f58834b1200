import type { NodeView } from "../../api/cluster/views.ts";
import type { Resolution } from "../../api/config/desired.ts";
import { GENERATION_LABEL, NAMESPACE } from "../../api/names.ts";
import { readableRecords, type Store, type StoredGeneration, type StoredRecord } from "../../api/ports/cluster.ts";
import { unitsOf } from "../../api/record/generation.ts";
import { generationPrefix } from "../../api/record/keys.ts";
import { generationsOf, targetOf } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { groupBy, obtain } from "../../base/collections.ts";
import { digestOf } from "../../base/hash.ts";
import type { Instant } from "../../base/time.ts";
import { named } from "../../base/words.ts";
import { withReadinessCancelled } from "../../policy/promotion/history.ts";
import { type BackupSubjects, directoryOf } from "../backup/entries.ts";
import { changesBetween } from "../queue/changes.ts";
import type { Dependencies } from "../runtime/dependencies.ts";

/** How often to look whether the state that holds a pool up is still there. */
export const RECHECK_MS = 10_000;

/** It is stored as a label's value, which holds 63 characters. */
const DIGEST_LENGTH = 32;

export type RecoveryOptions = {
  name: string;
  deps: Dependencies;
  store: Store;
  /** Runs a write, unless this controller may no longer act. */
  write(work: () => Promise<void>): Promise<void>;
};

/** Covers what exists and what a person has asked for. Progress within a drain is observed again, and costs no copy. */
function essenceOf(record: AnyRecord): string {
  const { accepted, lifecycle, target, rejection, requests, operation, leaks, move } = record;
  const generations = generationsOf(record).map((generation) => ({
    ...generation,
    units: unitsOf(generation).map(({ machines, phase, served }) => [machines, phase, served]),
  }));
  const essence = [accepted, lifecycle, target, rejection, requests, operation, leaks, generations];
  return digestOf(move ? [essence, move] : essence).slice(0, DIGEST_LENGTH);
}

/** A copy does not follow the pool's health, so the time as Ready that it shows may have been forfeited since. */
function fromCopy(copy: AnyRecord): AnyRecord {
  const revision = copy.revision + 1;
  if (copy.kind === "SharedStack") return { ...copy, revision };
  return { ...copy, revision, promotion: withReadinessCancelled(copy.promotion, targetOf(copy)) };
}

function generationsIn(records: readonly AnyRecord[]): Set<string> {
  return new Set(records.flatMap(({ generations }) => generations.map(({ name }) => name)));
}

/** Keeps count of the generations that Nodes carry and no record names. */
class UnknownGenerations {
  readonly #names = new Set<string>();
  readonly #counts = new Map<string, { nodes: number; records: number }>();
  #nodes: readonly NodeView[] = [];
  #stored: readonly StoredRecord[] = [];

  on(nodes: readonly NodeView[], stored: readonly StoredRecord[]): ReadonlySet<string> {
    const changes = { nodes: changesBetween(this.#nodes, nodes), records: changesBetween(this.#stored, stored) };
    [this.#nodes, this.#stored] = [nodes, stored];
    for (const side of ["added", "removed"] as const) {
      const by = side === "added" ? 1 : -1;
      for (const { generations } of readableRecords(changes.records[side]))
        for (const { name } of generations) this.#count(name, "records", by);
      for (const { labels } of changes.nodes[side]) this.#count(labels[GENERATION_LABEL], "nodes", by);
    }
    return this.#names;
  }

  #count(generation: string | undefined, what: "nodes" | "records", by: number): void {
    if (generation === undefined) return;
    const counts = obtain(this.#counts, generation, () => ({ nodes: 0, records: 0 }));
    counts[what] += by;
    if (counts.nodes > 0 && counts.records === 0) this.#names.add(generation);
    else this.#names.delete(generation);
    if (counts.nodes === 0 && counts.records === 0) this.#counts.delete(generation);
  }
}

/**
 * Accounts for the generations that a Cluster's records do not name. It keeps a copy of each record beside its
 * snapshots, restores a record that has been deleted, and tells another Cluster's generations from abandoned ones.
 */
export class Recovery {
  /** The generations of other Cluster manifests that point at this same cluster. */
  foreign: ReadonlySet<string> = new Set();
  readonly #options: RecoveryOptions;
  /** By generation, the digest of the copy that it has. */
  #copies = new Map<string, string>();
  readonly #copied = new WeakSet<AnyRecord>();
  /** The pools that had a record at the last look. Undefined before the first. */
  #pools: Set<string> | undefined;
  #stored: readonly StoredRecord[] = [];
  /** Those of `#pools` that have been given a record since that look. */
  #unseen = new Set<string>();
  readonly #unknown = new UnknownGenerations();
  /** The generations on Nodes that have been looked up. */
  #lookedUp: ReadonlySet<string> = new Set();
  #forgotten: ReadonlySet<string> = new Set();
  #forgottenCopies: AnyRecord[] = [];
  /** The generations that have state or a snapshot, and neither a record nor a copy of one, by their prefix. */
  #abandoned = new Map<string, string[]>();
  #listedAt: Instant = 0;

  constructor(options: RecoveryOptions) {
    this.#options = options;
  }

  /**
   * Undefined if a decision may be made on these records and these nodes. Otherwise the work that must come first, after
   * which both are to be read again. `unbuilt` are the pools that have accepted nothing yet.
   */
  catchUp(
    stored: readonly StoredRecord[],
    nodes: readonly NodeView[],
    unbuilt: ReadonlySet<string>,
  ): Promise<void> | undefined {
    const { removed, added } = changesBetween(this.#stored, stored);
    const present = new Set(added.map(({ pool }) => pool));
    const expected = [...removed.map(({ pool }) => pool), ...this.#unseen];
    if (!this.#pools || expected.some((pool) => !present.has(pool))) return this.#restore(stored, nodes);
    for (const pool of present) this.#pools.add(pool);
    this.#stored = stored;
    this.#unseen.clear();
    const isNew = [...this.#unknown.on(nodes, stored)].some((generation) => !this.#lookedUp.has(generation));
    const isOld = this.#abandoned.size > 0 && this.#options.deps.clock.now() - this.#listedAt >= RECHECK_MS;
    return isNew || (isOld && [...unbuilt].some((pool) => this.refusal(pool))) ? this.#list(stored, nodes) : undefined;
  }

  /** What is to be backed up. Undefined until `catchUp` has accounted for every record that has gone. */
  subjects(stored: readonly StoredRecord[]): BackupSubjects | undefined {
    const pools = new Set(stored.map(({ pool }) => pool));
    if (!this.#pools || [...this.#pools].some((pool) => !pools.has(pool))) return undefined;
    const records = new Map(
      [...this.#forgottenCopies, ...readableRecords(stored)].map((each) => [directoryOf(each), each]),
    );
    const unreadable = stored.flatMap(({ kind, pool }) => (kind === "unreadable" ? pool : []));
    // A snapshot that comes from another Cluster is here before the record that names it.
    const known = generationsIn([...records.values()]);
    return {
      records: [...records.values()],
      unreadable,
      abandoned: [...this.#abandoned.values()].flat().filter((name) => !known.has(name)),
    };
  }

  /** For a pool that has accepted nothing yet: why it must not, if machines of its name may exist already. */
  refusal(pool: string): Resolution | undefined {
    const found = this.#abandoned.get(generationPrefix(pool));
    if (!found) return undefined;
    const names = found.toSorted().join(",");
    const remove = (label: string): string =>
      `kubectl -n ${NAMESPACE} delete secrets,configmaps,leases -l '${label} in (${names})'`;
    const message =
      `The state or snapshot of ${named(found)} exists and no record names it, so its machines may be running. ` +
      "Nothing is built beside them. Restore the pool's record from a backup. Or, if those machines are gone or are " +
      `managed elsewhere, run:\n${remove(GENERATION_LABEL)}\n${remove("tfstateSecretSuffix")}`;
    return { kind: "invalid", notice: { reason: "StoreUnreadable", message } };
  }

  /** Call it once the record is stored and before acting on it, so that a copy names every machine that may exist. */
  async copy(record: AnyRecord): Promise<void> {
    // The copies of a pool that is leaving are about to be its new name's.
    if (this.#copied.has(record) || record.move?.stage === "Leaving") return;
    // It may be deleted before the next look.
    if (record.generations.length > 0 && this.#pools && !this.#pools.has(record.name)) {
      this.#pools.add(record.name);
      this.#unseen.add(record.name);
    }
    const { store, write } = this.#options;
    const { generations, operation } = record;
    const digest = essenceOf(record);
    const copying = generations.map(async ({ name }) => {
      // A copy that is written while the state is deleted would outlive its snapshot.
      if (operation?.generation === name && operation.task.kind === "deleteState") this.#copies.delete(name);
      else if (this.#copies.get(name) !== digest) {
        await write(() => store.writeRecordCopy(name, { ...record, outbox: [] }, digest));
        this.#copies.set(name, digest);
      }
    });
    // Both end before a failure is told, or one might overwrite a later copy.
    await Promise.allSettled(copying);
    await Promise.all(copying);
    this.#copied.add(record);
  }

  async #restore(stored: readonly StoredRecord[], nodes: readonly NodeView[]): Promise<void> {
    const { name: cluster, deps, store, write } = this.#options;
    const generations = await store.listGenerations();
    const known = generationsIn(readableRecords(stored));
    const copies: AnyRecord[] = [];
    this.#copies = new Map();
    for (const { name, cluster: owner, copyDigest } of generations) {
      if (owner !== cluster || copyDigest === undefined) continue;
      // A large fleet starts sooner if only those are read that no record accounts for.
      const copy = known.has(name) ? undefined : await store.readRecordCopy(name);
      if (copy) copies.push(copy);
      if (copy || known.has(name)) this.#copies.set(name, copyDigest);
    }
    this.#forgottenCopies = copies.filter(({ requests }) => requests.forget);
    this.#forgotten = generationsIn(this.#forgottenCopies);
    const pools = new Set(stored.map(({ pool }) => pool));
    const lost = copies.filter(({ name, requests }) => !pools.has(name) && !requests.forget);
    const oldestFirst = lost.sort((a, b) => a.revision - b.revision);
    for (const record of new Map(oldestFirst.map((each) => [each.name, each])).values()) {
      await write(() => store.writeRecord(fromCopy(record), undefined));
      pools.add(record.name);
      deps.log.warn(`${cluster}/${record.name}: its record was missing, and is restored from the copy in its snapshot`);
    }
    this.#account(generations, store.records(), nodes);
    [this.#pools, this.#stored, this.#unseen] = [pools, stored, new Set(lost.map(({ name }) => name))];
  }

  async #list(stored: readonly StoredRecord[], nodes: readonly NodeView[]): Promise<void> {
    this.#account(await this.#options.store.listGenerations(), stored, nodes);
  }

  #account(
    generations: readonly StoredGeneration[],
    stored: readonly StoredRecord[],
    nodes: readonly NodeView[],
  ): void {
    const { name: own, deps } = this.#options;
    const known = generationsIn(readableRecords(stored));
    const isForeign = ({ cluster }: StoredGeneration): boolean => cluster !== undefined && cluster !== own;
    const isAbandoned = (each: StoredGeneration): boolean =>
      !isForeign(each) && !known.has(each.name) && !this.#forgotten.has(each.name) && !this.#copies.has(each.name);
    this.foreign = new Set(generations.filter(isForeign).map(({ name }) => name));
    const abandoned = generations.filter(isAbandoned).map(({ name }) => name);
    this.#abandoned = groupBy(abandoned, (name) => name.slice(0, -5));
    this.#lookedUp = new Set(this.#unknown.on(nodes, stored));
    this.#listedAt = deps.clock.now();
  }
}
