import type { Decision } from "../../api/decision.ts";
import type { Log } from "../../api/ports/log.ts";
import type { Operation } from "../../api/record/operation.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { backoffMs } from "../../base/backoff.ts";
import { isSameJson } from "../../base/json.ts";
import type { Instant } from "../../base/time.ts";
import type { ClusterIndex } from "../../policy/cluster/cluster-index.ts";
import type { RecordIndex } from "../../policy/rules/record-index.ts";
import { reportWithHistory } from "../../render/status/history.ts";
import { withNotified } from "../../render/status/notifications.ts";
import { moveBelongings } from "../move/belongings.ts";
import type { Moves } from "../move/moves.ts";
import type { Operations } from "../operation/operations.ts";
import type { WorkQueue } from "../runtime/work-queue.ts";
import type { Actions } from "./actions.ts";
import { type Entries, type Entry, isFinished } from "./entries.ts";
import { recordEvents } from "./events.ts";
import type { SessionOptions } from "./session-options.ts";

const RETRY = { firstMs: 500, maxMs: 10_000 };

export type WriterOptions = Pick<SessionOptions, "deps" | "cluster" | "signal"> & {
  queue: WorkQueue;
  index: ClusterIndex;
  actions: Actions;
  operations: Operations;
  moves: Moves;
  /** Has the records that are being written. */
  writing: RecordIndex;
  /** Runs a write, unless this controller may no longer act. */
  write(work: () => Promise<void>): Promise<void>;
  copy(record: AnyRecord): Promise<void>;
  /** The record is in the cluster, so its operation may begin. */
  onStored(record: AnyRecord, start: Operation | undefined): void;
  /** `isNews` unless nothing had to be written, and nothing failed. */
  onDone(isNews: boolean): void;
};

/** Promise 5: stores each decision, and only then carries it out. No pool waits for another's write. */
export class DecisionWriter {
  /** By pool, the record that is being written. */
  readonly underWay = new Map<string, { record: AnyRecord; done: Promise<boolean> }>();
  /** By pool, why its last write failed, and from which stored record. */
  readonly failures = new Map<string, { error: unknown; count: number; stored: AnyRecord; retryAt: Instant }>();
  /** By pool, the last status that git is known to have, and the last need that the webhook has been told of. */
  readonly published = new Map<string, number>();
  readonly notified = new Map<string, string>();
  readonly #options: WriterOptions;

  constructor(options: WriterOptions) {
    this.#options = options;
  }

  /** The record to store: the decision's, with its status. */
  recordFor(
    { record: stored, migrated }: Entry,
    decision: Decision,
    { desired, clusterRequests }: Pick<Entries, "desired" | "clusterRequests">,
    now: Instant,
  ): AnyRecord {
    const published = this.published.get(stored.name) ?? 0;
    const outbox = stored.outbox.filter(({ status }) => status.sequence > published);
    const redact = (text: string): string => this.#options.deps.redactor.redact(text);
    const occasion = {
      stored,
      commit: desired?.source.commit,
      reviews: desired?.reviews,
      clusterRequests,
      now,
      redact,
    };
    const reported = reportWithHistory({ ...decision.record, outbox }, occasion);
    const record = withNotified(reported, this.notified.get(stored.name));
    // Storing drops what is undefined, so a difference in that alone is none.
    return isSameJson(record, stored) && !migrated ? stored : { ...record, revision: stored.revision + 1 };
  }

  start(entry: Entry, record: AnyRecord, decision: Decision): void {
    const { queue, writing, actions, onDone } = this.#options;
    const { name } = record;
    const isChanged = record !== entry.record;
    const hadFailed = this.failures.has(name);
    const done = this.#store(entry, record, decision)
      .then(
        () => {
          this.failures.delete(name);
          return true;
        },
        (error: unknown) => {
          this.fail(entry.record, error);
          return false;
        },
      )
      .finally(() => {
        this.underWay.delete(name);
        queue.addReadersOf(writing.set(name, undefined));
        onDone(isChanged || hadFailed || this.failures.has(name) || isFinished(record));
      });
    this.underWay.set(name, { record, done });
    if (isChanged) queue.addReadersOf(writing.set(name, record));
    for (const action of decision.actions) actions.start(name, action, done);
  }

  fail(stored: AnyRecord, error: unknown): void {
    const { deps } = this.#options;
    const count = (this.failures.get(stored.name)?.count ?? 0) + 1;
    const retryAt = deps.clock.now() + backoffMs(count, RETRY, deps.random());
    this.failures.set(stored.name, { error, count, stored, retryAt });
    this.#options.queue.add(stored.name);
  }

  /** The record of a pool that can take no decision now: it is being written, or its last write has just failed. */
  busyWith({ record }: Entry, now: Instant): AnyRecord | undefined {
    const failure = this.failures.get(record.name);
    const isBackingOff = failure?.stored === record && now < failure.retryAt;
    return this.underWay.get(record.name)?.record ?? (isBackingOff ? record : undefined);
  }

  /** Whether a write from this very record has failed, and not for the first time. */
  keepsFailing({ record }: Entry): boolean {
    const failure = this.failures.get(record.name);
    return failure?.stored === record && failure.count > 1;
  }

  async #store({ record: stored, version }: Entry, record: AnyRecord, decision: Decision): Promise<void> {
    const { deps, cluster, actions, operations, write, copy, onStored } = this.#options;
    const { name } = record;
    const [published, notified] = [this.published.get(name), this.notified.get(name)];
    const isDeleted =
      version !== undefined && isFinished(record) && decision.actions.length === 0 && !actions.isBusy(name);
    if (isDeleted) {
      // Or a forgotten pool would be restored from its copy.
      await copy(stored);
      await write(() => cluster.journal.pruneLogs(name, []));
      await write(() => cluster.store.deleteRecord(name, version));
    } else {
      if (stored.move) await moveBelongings(this.#options, stored, record);
      if (record !== stored) await write(() => cluster.store.writeRecord(record, version));
      await copy(record);
    }
    // Either may have moved on during the write.
    if (isDeleted || this.published.get(name) === published) this.published.delete(name);
    if (isDeleted || this.notified.get(name) === notified) this.notified.delete(name);
    if (isDeleted) return;
    if (record.status?.sequence !== stored.status?.sequence) logStatus(deps.log, record);
    if (record !== stored) recordEvents(this.#options, stored, record);
    operations.forgetEnded(record);
    onStored(record, decision.start);
  }
}

function logStatus(log: Log, { cluster, name, status, outbox }: AnyRecord): void {
  if (!status) return;
  const { phase, reason, message } = status;
  const troubled = ["Failed", "Invalid", "RollingBack"].includes(phase) || reason === "Blocked";
  const fields = { cluster, pool: name, phase, reason, ...(troubled && { detail: message }) };
  log[troubled ? "warn" : "info"](`${cluster}/${name}: ${outbox.at(-1)?.summary}`, fields);
}
