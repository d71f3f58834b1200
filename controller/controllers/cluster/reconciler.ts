import type { ClusterView, ViewChange } from "../../api/cluster/cluster-view.ts";
import type { NodeView } from "../../api/cluster/views.ts";
import type { Decision, OperationResult, ReconcileInput } from "../../api/decision.ts";
import type { Operation } from "../../api/record/operation.ts";
import { generationNamed } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { runsControlPlane } from "../../api/record/versions.ts";
import type { KStatus } from "../../api/status.ts";
import { Failure, isFailure } from "../../base/failure.ts";
import { isSameJson } from "../../base/json.ts";
import type { Instant } from "../../base/time.ts";
import { ClusterIndex } from "../../policy/cluster/cluster-index.ts";
import { EVERYTHING, indexKey } from "../../policy/cluster/reads.ts";
import { decide } from "../../policy/decide.ts";
import { RecordIndex } from "../../policy/rules/record-index.ts";
import { API_SERVERS } from "../../policy/versions/order.ts";
import { Moves } from "../move/moves.ts";
import type { SyncedPeriod } from "../operation/context.ts";
import { DriftChecks } from "../operation/drift-checks.ts";
import { EarlyPlans } from "../operation/early-plans.ts";
import { runLoggedTask } from "../operation/engine-logs.ts";
import { Operations } from "../operation/operations.ts";
import { type Batch, type BatchSources, mayBeginDeletion, nextBatch, withCompanions } from "../queue/batch.ts";
import { SlotWaiters } from "../queue/slots.ts";
import { ApiServerPoll } from "../runtime/api-server-poll.ts";
import { canGather, Gathering } from "../runtime/gathering.ts";
import { PRIORITIES, type Priority, WorkQueue } from "../runtime/work-queue.ts";
import { Actions } from "./actions.ts";
import { DecisionWriter, type WriterOptions } from "./decision-writer.ts";
import { Entries, type Entry, isUnbuilt } from "./entries.ts";
import { RECHECK_MS, type Recovery } from "./recovery.ts";
import type { SessionOptions } from "./session-options.ts";

export type ReconcilerOptions = SessionOptions &
  Pick<WriterOptions, "write" | "copy"> & {
    view: ClusterView;
    synced(): SyncedPeriod | undefined;
    /** There may be work to do, or news to tell. */
    wake(): void;
  };

/** What a pass knows that only the session can give it. */
type Pass = { now: Instant; syncedSince: Instant; recovery: Recovery };

export const MISSED_EVENT = "the periodic resync found work that no event had announced. Please report this bug";

/** Reconciles the pools of one cluster that are queued. */
export class Reconciler {
  readonly entries: Entries;
  readonly writer: DecisionWriter;
  readonly #parts: ReconcilerOptions & Pick<WriterOptions, "index" | "writing" | "actions" | "operations" | "moves">;
  readonly #queue: WorkQueue;
  readonly #drift: DriftChecks;
  readonly #apiServers: ApiServerPoll;
  readonly #earlyPlans = new EarlyPlans();
  readonly #slotWaiters: SlotWaiters;
  readonly #gathering: Gathering;
  #resyncAt: Instant;
  /** The pools that the resync has yet to look at. */
  #unchecked: string[] = [];

  constructor(options: ReconcilerOptions) {
    const { name, deps, cluster, view, synced } = options;
    this.#queue = new WorkQueue(deps.batchSize);
    const [queue, index, operations] = [this.#queue, new ClusterIndex(view), new Operations(this.#onOperationEnded)];
    const mayAct = (): boolean => synced() !== undefined;
    const actions = new Actions({ cluster, deps, mayAct, onChange: this.add, onProgress: this.#addSoon });
    const entries = new Entries(name, queue, index.reads);
    const writing = new RecordIndex(index.reads, entries.stored);
    const recordOf = (pool: string): AnyRecord | undefined => entries.recordOf(pool);
    const isBusy = (pool: string): boolean => actions.isBusy(pool) || operations.isBusy(pool);
    const moves = new Moves({ ...options, queue, reads: index.reads, isBusy });
    const parts = { ...options, queue, index, actions, operations, moves, writing, recordOf };
    this.entries = entries;
    this.writer = new DecisionWriter({ ...parts, onStored: this.#onStored, onDone: this.#onDone });
    this.#drift = new DriftChecks({ ...parts, onResult: this.add });
    this.#apiServers = new ApiServerPoll({ cluster, clock: deps.clock, onAnswer: this.#onApiServers });
    this.#slotWaiters = new SlotWaiters(queue, writing);
    this.#gathering = new Gathering(deps.clock, options.signal, options.wake);
    this.#parts = parts;
    this.#resyncAt = deps.clock.now() + deps.resyncMs;
  }

  readonly add = (pool: string, priority?: Priority): void => {
    this.#queue.add(pool, priority);
    this.#parts.wake();
  };

  readonly #addSoon = (pool: string): void => {
    this.#queue.add(pool);
    this.#gathering.wakeSoon();
  };

  /** An object that no pool has read, such as a pod on a settled pool's node, wakes nothing. */
  onChange(change: ViewChange): void {
    const { index, deps, wake } = this.#parts;
    const before = this.#queue.size;
    this.#queue.addReadersOf([...index.update(change), EVERYTHING]);
    const isWaitedFor = this.#queue.size > (this.#gathering.isUnderWay ? 0 : before);
    if (deps.clock.now() >= this.#resyncAt || (isWaitedFor && !canGather(change, index))) wake();
    else if (isWaitedFor) this.#gathering.wakeSoon();
  }

  get nodes(): readonly NodeView[] {
    return this.#parts.index.all("nodes");
  }

  get state(): { kstatus: KStatus; error: unknown } {
    const { entries, writer } = this;
    const { actions, moves } = this.#parts;
    // After a conflict the record is read again, so that is no fault.
    const failed = new Map([...writer.failures].filter(([, { error }]) => !isFailure(error, "Conflict")));
    const [damaged] = entries.unreadable;
    const error = damaged ? new Failure("StoreUnreadable", damaged.message) : [...failed.values()][0]?.error;
    const hasWork = (names: Iterable<string>): boolean => {
      for (const name of names) if (!failed.has(name) && entries.recordOf(name)) return true;
      return false;
    };
    const changing = [...writer.underWay].flatMap(([name, { record }]) =>
      record === entries.recordOf(name) ? [] : name,
    );
    const isAtWork =
      [entries.reconciling, changing, ...PRIORITIES.map((each) => this.#queue.queuedAt(each))].some(hasWork) ||
      entries.isResolving ||
      moves.isLooking ||
      actions.isBusy();
    return { kstatus: isAtWork ? "Reconciling" : error || entries.stalled.size > 0 ? "Stalled" : "Ready", error };
  }

  /** Decides at most one batch. Returns when to call it again if nothing happens first. */
  reconcile(pass: Pass): Instant {
    const { entries, writer } = this;
    const { deps, actions, moves, writing } = this.#parts;
    const { now } = pass;
    moves.update(entries.desired, pass.syncedSince);
    // The control plane may have been upgraded while the cluster could not be reached.
    if (this.#apiServers.isOlderThan(pass.syncedSince)) this.#askApiServersAgain();
    const forgetAt = actions.forgetOld(now);
    for (const name of writer.failures.keys()) if (!entries.recordOf(name)) writer.failures.delete(name);
    this.#queue.addDue(now);
    this.#slotWaiters.wake(entries.cluster);

    const isBusy = (entry: Entry): boolean => writer.busyWith(entry, now) !== undefined;
    const keepsFailing = (entry: Entry): boolean => writer.keepsFailing(entry);
    const sources = {
      queue: this.#queue,
      entries,
      writing,
      isBusy,
      keepsFailing,
      writesUnderWay: writer.underWay.size,
    };
    const { isResolving } = entries;
    const batch = nextBatch(sources);
    const decided = batch.due.length > 0 ? this.#reconcileQueued(batch, sources, pass) : [];
    if (batch.isIdle) this.#resync(batch, sources, pass);
    // Otherwise what is left waits for writes, and the end of each is a reason to look again.
    const goesOn = isResolving || (decided.length > 0 && !batch.isWhole);
    const isResyncing = this.#unchecked.length > 0 && (batch.isIdle || decided.length > 0);

    const driftAt = this.#drift.startDue(decided, deps.once ? undefined : entries.cluster?.drift, now);
    const pollAt = this.#apiServers.startIfDue(this.#queue.hasReaders(indexKey(API_SERVERS)), now);
    const times = [this.#resyncAt, pollAt, ...[...writer.failures.values()].map(({ retryAt }) => retryAt)];
    const wakeAt = times.reduce(
      (soonest, at) => (at > now ? Math.min(soonest, at) : soonest),
      Math.min(this.#queue.nextWakeAt, forgetAt, driftAt, moves.startDue(now)),
    );
    return goesOn || isResyncing ? now : wakeAt;
  }

  #inputFor(entry: Entry, { now, syncedSince, recovery }: Pass, isWhole: boolean): ReconcileInput {
    const { record } = entry;
    // One that drains is in every batch, even while its deletion must wait for the rest of the queue.
    const busyWith = this.writer.busyWith(entry, now) ?? (!isWhole && mayBeginDeletion(entry) && record);
    if (busyWith) return { ...entry, record: busyWith, operation: "running", busy: true };
    return {
      record,
      resolution: (isUnbuilt(entry) && recovery.refusal(record.name)) || entry.resolution,
      keepBecause: record.requests.forget ? "it is being forgotten" : entry.keepBecause,
      clusterSuspended: entry.clusterSuspended,
      clusterRequests: this.entries.clusterRequests,
      operation: this.#parts.operations.stateOf(record, syncedSince),
      drift: this.#drift.resultFor(record),
    };
  }

  #decide(batch: ReadonlySet<Entry>, pass: Pass, isWhole: boolean): [Entry, Decision][] {
    const { deps, index, writing, actions, moves } = this.#parts;
    const sorted = [...batch].sort((a, b) => (a.record.name < b.record.name ? -1 : 1));
    const inputs = sorted.map((entry) => this.#inputFor(entry, pass, isWhole));
    const decisions = decide(inputs, {
      now: pass.now,
      syncedSince: pass.syncedSince,
      index,
      records: writing,
      cluster: this.entries.cluster,
      apiServers: this.#apiServers.known,
      upstreams: this.entries.desired?.upstreams ?? new Map(),
      hasUnreadableRecords: this.entries.unreadable.length > 0,
      foreignGenerations: pass.recovery.foreign,
      moves,
      ownPod: deps.ownPod,
      creation: deps.creation?.goal,
      actionStates: actions.states,
      random: deps.random,
    });
    return [...decisions].map(([name, decision]) => [this.entries.get(name) as Entry, decision]);
  }

  /** Returns the pools that got a decision. */
  #reconcileQueued({ due, busy, isWhole }: Batch, sources: BatchSources, pass: Pass): string[] {
    const decisions = this.#decide(withCompanions([...due, ...busy], sources), pass, isWhole);
    // First for all, so that each pool is queued again if another's decision changes what it has read.
    for (const [{ record }, { reads, wakeAt }] of decisions) this.#queue.done(record.name, reads, wakeAt);
    for (const [entry, decision] of decisions) {
      const { name } = entry.record;
      if (isUnbuilt(entry) && pass.recovery.refusal(name)) this.#queue.addAt(name, pass.now + RECHECK_MS);
      try {
        this.writer.start(entry, this.writer.recordFor(entry, decision, this.entries, pass.now), decision);
      } catch (error) {
        this.writer.fail(entry.record, error);
      }
      // Pods that are now asked to go change what every draining pool may do.
      if (decision.actions.length > 0) this.#queue.addReadersOf([EVERYTHING]);
    }
    this.#slotWaiters.wake(this.entries.cluster);
    return decisions.map(([{ record }]) => record.name);
  }

  /** A safety net: with nothing queued, resolving and deciding every pool should change nothing. A call does one batch. */
  #resync({ busy }: Batch, sources: BatchSources, pass: Pass): void {
    const { name: cluster, deps } = this.#parts;
    if (this.#unchecked.length === 0) {
      if (pass.now < this.#resyncAt) return;
      [this.#unchecked, this.#resyncAt] = [this.entries.names(), pass.now + deps.resyncMs];
    }
    const names = this.#unchecked.splice(-this.#queue.batchSize);
    for (const pool of names.filter((name) => this.entries.resolve(name))) {
      deps.log.warn(MISSED_EVENT, { cluster, pool, changed: "resolution" });
      this.add(pool);
    }
    const chosen = [...names, ...busy.map(({ record }) => record.name)].flatMap((name) => this.entries.get(name) ?? []);
    for (const [entry, decision] of this.#decide(withCompanions(chosen, sources), pass, true)) {
      const record = this.writer.recordFor(entry, decision, this.entries, pass.now);
      if (record === entry.record && decision.actions.length === 0) continue;
      const fields = (Object.keys(record) as "name"[]).filter((key) => !isSameJson(record[key], entry.record[key]));
      const changed = [...fields, ...decision.actions.map(({ kind }) => kind)].join();
      deps.log.warn(MISSED_EVENT, { cluster, pool: record.name, changed });
      this.add(record.name);
    }
  }

  readonly #onApiServers = (isNews: boolean): void => {
    if (isNews) this.#queue.addReadersOf([indexKey(API_SERVERS)]);
    this.#parts.wake();
  };

  #askApiServersAgain(): void {
    this.#apiServers.forget();
    this.#queue.addReadersOf([indexKey(API_SERVERS)]);
  }

  readonly #onOperationEnded = (pool: string): void => {
    const record = this.entries.recordOf(pool);
    // Whether it succeeded or not, a stack's update may have changed the API servers since they last answered.
    if (record?.kind === "SharedStack" && runsControlPlane(record)) this.#askApiServersAgain();
    this.add(pool);
  };

  readonly #onDone = (isNews: boolean): void => {
    // A long queue waits for nothing but room for its writes.
    const isLong = this.#queue.size > this.#queue.queuedAt("high").size;
    if (isNews || isLong || this.#parts.deps.clock.now() >= this.#resyncAt) this.#parts.wake();
    else if (this.#queue.size > 0) this.#gathering.wakeSoon();
  };

  readonly #onStored = (record: AnyRecord, operation: Operation | undefined): void => {
    const base = { ...this.#parts, desired: this.entries.desired, record };
    const generation = generationNamed(record, operation?.generation);
    if (operation && generation) {
      const run = async (): Promise<OperationResult> =>
        runLoggedTask({ ...base, generation, operation }, await this.#earlyPlans.take(record));
      this.#parts.operations.start(record.name, operation, run);
    }
    this.#earlyPlans.consider(base);
  };

  async writesSettled(): Promise<void> {
    await Promise.all([...this.writer.underWay.values()].map(({ done }) => done));
    await this.#parts.actions.settled();
  }

  operationsSettled(): Promise<void> {
    return this.#parts.operations.settled();
  }
}
