import pLimit from "p-limit";
import type { StoredRecord } from "../../api/ports/cluster.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { damagedRequests } from "../../api/requests.ts";
import { backoffMs } from "../../base/backoff.ts";
import { Failure, isFailure } from "../../base/failure.ts";
import type { Instant } from "../../base/time.ts";
import type { BackupSubjects } from "../backup/entries.ts";
import { BackupKeeper } from "../backup/keeper.ts";
import type { SyncedPeriod } from "../operation/context.ts";
import { StoredOutputs } from "../operation/secrets/stored-outputs.ts";
import type { Observed } from "../preview/preview.ts";
import { changesBetween } from "../queue/changes.ts";
import { Alarm, childOf } from "../runtime/alarm.ts";
import { extendsHistory } from "../source/resolutions.ts";
import { ClusterRecordKeeper } from "./cluster-record.ts";
import { checkSource } from "./ownership.ts";
import type { DesiredState } from "./promotion.ts";
import { Reconciler } from "./reconciler.ts";
import { Recovery } from "./recovery.ts";
import type { SessionOptions } from "./session-options.ts";

const WRITES_AT_ONCE = 8;
const RETRY = { firstMs: 500, maxMs: 10_000 };
const IDLE_MS = 3_600_000;

/** What these have read of the cluster holds only until a break, after which etcd may have been restored. */
type Synced = SyncedPeriod & {
  clusterRecord: ClusterRecordKeeper;
  recovery: Recovery;
  backup: BackupKeeper | undefined;
  ended: AbortController;
};

function mayNotAct(): Failure {
  return new Failure("Conflict", "this controller may no longer act on the cluster");
}

/** One stretch of holding a cluster's Lease. It runs the reconciler whenever the Lease and the watches can be relied on. */
export class LeaderSession {
  /** When the pass that is under way began. */
  passingSince: Instant | undefined;
  readonly #options: SessionOptions;
  readonly #alarm: Alarm;
  readonly #inTurn = pLimit(WRITES_AT_ONCE);
  readonly #storedOutputs = new StoredOutputs();
  #readable: { stored: readonly StoredRecord[]; records: AnyRecord[] } | undefined;
  /** The last records that were found to be from git's source. */
  #ours: { stored: readonly StoredRecord[]; desired: DesiredState } | undefined;
  #reconciler: Reconciler | undefined;
  #synced: Synced | undefined;
  /** Grows with every break in the watches. */
  #breaks = 0;
  #failures = 0;
  #retryAt: Instant = 0;

  constructor(options: SessionOptions) {
    this.#options = options;
    this.#alarm = new Alarm(options.deps.clock);
  }

  /** Git, the Lease, a record or the sync of the watches may have changed. */
  readonly wake = (): void => {
    // A break counts even if it is over before the next pass.
    if (!this.#options.cluster.isSynced()) {
      this.#breaks++;
      this.#endSync();
    }
    this.#alarm.ring();
  };

  /** The same array until a record changes. Undefined while they may be out of date. */
  records(): AnyRecord[] | undefined {
    if (!this.#isUpToDate()) return undefined;
    const stored = this.#options.cluster.store.records();
    if (this.#readable?.stored !== stored) {
      // Not `readableRecords`, whose `flatMap` takes ten times as long.
      const records = stored.filter((each) => each.kind === "readable").map(({ record }) => record);
      this.#readable = { stored, records };
    }
    return this.#readable.records;
  }

  get backup(): BackupKeeper | undefined {
    return this.#currentSync()?.backup;
  }

  /** For a preview. Undefined while it may be out of date. */
  readonly observed = (): Observed | undefined => {
    const { cluster } = this.#options;
    const view = this.#isUpToDate() ? cluster.view() : undefined;
    return view && { view, records: cluster.store.records(), servers: cluster, cluster };
  };

  /** By pool, the need that the webhook has been told of and the record has yet to show. */
  get notified(): ReadonlyMap<string, string> {
    return this.#reconciler?.writer.notified ?? new Map();
  }

  notePublished(pool: string, sequence: number): void {
    this.#reconciler?.writer.published.set(pool, sequence);
    // One push may have the status of thousands.
    this.#reconciler?.add(pool, "normal");
  }

  noteNotified(pool: string, need: string): void {
    this.#reconciler?.writer.notified.set(pool, need);
    this.#reconciler?.add(pool, "normal");
  }

  /** Until the signal aborts. Throws if the watches cannot start, or git or the cluster is no longer the pools' own. */
  async run(): Promise<void> {
    const { deps, cluster, signal } = this.#options;
    // Listing only now, under the Lease, is what rules out acting on a record that a predecessor has since changed.
    await cluster.watch(
      (change) => (change && this.#reconciler ? this.#reconciler.onChange(change) : this.wake()),
      signal,
    );
    while (!signal.aborted) {
      const began = deps.clock.now();
      this.passingSince = began;
      const wakeAt = await this.#pass();
      this.passingSince = undefined;
      // Letting events gather for half as long as a pass took keeps a busy cluster from using a whole core. A pass that
      // must begin again has spent its time waiting for the API server.
      await deps.clock.sleep(wakeAt === undefined ? 0 : Math.min((deps.clock.now() - began) / 2, 250), signal);
      await this.#alarm.wait(wakeAt === undefined ? 0 : Math.min(wakeAt - deps.clock.now(), IDLE_MS), signal);
    }
  }

  async writesSettled(): Promise<void> {
    await this.#reconciler?.writesSettled();
  }

  async operationsSettled(): Promise<void> {
    await this.#reconciler?.operationsSettled();
  }

  readonly #currentSync = (): Synced | undefined => {
    const { leader, cluster, signal } = this.#options;
    const heldSince = leader.heldSince();
    const unbroken = heldSince !== undefined && heldSince <= (this.#synced?.since ?? 0);
    if (!unbroken || signal.aborted || !cluster.isSynced()) this.#endSync();
    return this.#synced;
  };

  #endSync(): void {
    const synced = this.#synced;
    this.#synced = undefined;
    synced?.ended.abort();
  }

  /** Until they have been compared with the backup, the records may be those of an earlier day. */
  #isUpToDate(): boolean {
    const synced = this.#currentSync();
    return synced !== undefined && synced.backup?.isOpen !== false;
  }

  #keepBackup(uid: string, recovery: Recovery, signal: AbortSignal): BackupKeeper | undefined {
    const { name, deps, cluster, restoreFrom, backupMemory } = this.#options;
    const backups = deps.backupsOf?.(cluster, uid, restoreFrom);
    if (!backups) return undefined;
    // What it has read holds only for its own period.
    const write = (work: () => Promise<void>): Promise<void> =>
      this.#write(() => (signal.aborted ? Promise.reject(mayNotAct()) : work()));
    return new BackupKeeper({
      ...{ name, uid, deps, cluster, backups, restoreFrom, write, signal },
      seen: backupMemory,
      subjects: (): BackupSubjects | undefined => recovery.subjects(cluster.store.records()),
      operationsSettled: (): Promise<void> => this.operationsSettled(),
      wake: this.#alarm.ring,
    });
  }

  async #sync(): Promise<void> {
    const { name, deps, leader, cluster } = this.#options;
    if (this.#currentSync()) return;
    // What broke may have been the way to the cluster, which now leads to another.
    const uid = await cluster.readUid();
    const view = cluster.view();
    if (!view || leader.heldSince() === undefined) return;
    const copy = async (record: AnyRecord): Promise<void> => this.#require().recovery.copy(record);
    this.#reconciler ??= new Reconciler({
      ...this.#options,
      view,
      synced: this.#currentSync,
      write: this.#write,
      copy,
      wake: this.#alarm.ring,
    });
    const [since, breaks] = [deps.clock.now(), this.#breaks];
    const heartbeats = await cluster.readHeartbeats(view.nodes.map((node) => node.name));
    if (breaks !== this.#breaks) return;
    const shared = { name, uid, deps, store: cluster.store, write: this.#write };
    const [recovery, ended] = [new Recovery(shared), childOf(this.#options.signal)];
    const backup = this.#keepBackup(uid, recovery, ended.signal);
    this.#synced = { since, heartbeats, clusterRecord: new ClusterRecordKeeper(shared), recovery, backup, ended };
    // Not waited for: a git that hangs must not hold up a stop.
    void backup?.run();
    this.#reconciler.entries.queueAll();
  }

  #require(): Synced {
    const synced = this.#currentSync();
    if (!synced) throw mayNotAct();
    return synced;
  }

  readonly #write = (work: () => Promise<void>): Promise<void> =>
    this.#inTurn(async () => {
      this.#require();
      await work();
    });

  /** Returns when to look again if nothing happens first, or undefined if it must begin again. */
  async #pass(): Promise<Instant | undefined> {
    const { deps, cluster, identify, onPass } = this.#options;
    // Each watch that breaks or comes back wakes this, and until the last is back a pass could only fail again.
    if (!cluster.isSynced() && deps.clock.now() < this.#retryAt) return this.#retryAt;
    let desired = this.#options.desired();
    try {
      await this.#sync();
      desired = this.#options.desired();
      await identify(desired);
      this.#checkSource(cluster.store.records(), desired);
      const refusal = await this.#currentSync()?.clusterRecord.update(desired);
      const wakeAt = await this.#reconcile(refusal ? undefined : desired);
      const state = wakeAt === undefined || !this.#isUpToDate() ? undefined : this.#reconciler?.state;
      if (deps.once && state && state.kstatus !== "Reconciling") this.backup?.flush();
      if (state) onPass({ desired, kstatus: state.kstatus, error: refusal ?? state.error });
      this.#failures = 0;
      return wakeAt;
    } catch (error) {
      if (isFailure(error, "ForeignSource") || isFailure(error, "WrongCluster")) throw error;
      // After a conflict, someone else wrote first or the Lease has lapsed. The next pass shows which.
      const isConflict = isFailure(error, "Conflict");
      if (!isConflict) onPass({ desired, kstatus: "Reconciling", error });
      this.#retryAt = deps.clock.now() + backoffMs(isConflict ? 1 : ++this.#failures, RETRY, deps.random());
      return this.#retryAt;
    }
  }

  /** A record that is from this source stays so for as long as commits are only added. */
  #checkSource(stored: readonly StoredRecord[], desired: DesiredState | undefined): void {
    if (!desired) return;
    const known = this.#ours && extendsHistory(this.#ours.desired, desired) ? this.#ours.stored : undefined;
    checkSource(known ? changesBetween(known, stored).added : stored, desired, this.#options.deps);
    this.#ours = { stored, desired };
  }

  /** Undefined if the records had to be repaired first, so that the pass must begin again. */
  async #reconcile(desired: DesiredState | undefined): Promise<Instant | undefined> {
    const { deps, cluster } = this.#options;
    const [synced, reconciler, stored] = [this.#currentSync(), this.#reconciler, cluster.store.records()];
    if (!synced || !reconciler) throw new Failure("ClusterUnavailable", "the API server cannot be reached");
    const wasClosed = synced.backup?.isOpen === false;
    const gate = synced.backup?.gate(stored, desired?.source.commit);
    if (gate) {
      const { restored, until } = await gate;
      if (restored) this.#endSync();
      return until;
    }
    // `desired` lacks what these records prove, since they could not be relied on until now.
    if (wasClosed) return undefined;
    const { entries } = reconciler;
    this.#checkSource(stored, desired);
    const checking = this.#storedOutputs.check(this.#options, stored);
    if (checking && ((await checking) || stored !== cluster.store.records())) return undefined;
    const { requests, damaged } = cluster.store.clusterRequests() ?? {};
    if (damaged) throw damagedRequests(this.#options.name);
    entries.update(stored, desired, requests);
    const { recovery } = synced;
    const { foreign } = recovery;
    const catchingUp = recovery.catchUp(stored, reconciler.nodes, entries.unbuilt);
    if (!catchingUp) return reconciler.reconcile({ now: deps.clock.now(), syncedSince: synced.since, recovery });
    await catchingUp;
    for (const pool of entries.unbuilt) reconciler.add(pool, "normal");
    if ([...foreign].join() !== [...recovery.foreign].join()) entries.queueAll();
    return undefined;
  }
}
