import { obtain } from "../../base/collections.ts";
import type { Instant } from "../../base/time.ts";
import { Timers } from "../queue/timers.ts";

/** How many queued pools are decided in one synchronous stretch. That takes some tens of milliseconds. */
export const BATCH_SIZE = 100;

/**
 * `high` is for what concerns a few pools, and `normal` for what concerns more than a batch. `low` is for pools that
 * were at rest, and are looked at only because all are, and for those whose writes keep failing.
 */
export const PRIORITIES = ["high", "normal", "low"] as const;
export type Priority = (typeof PRIORITIES)[number];

const NOBODY: ReadonlySet<string> = new Set();

/** Which pools are to be reconciled. A pool is queued by its name, by a key that it has read, or by its timer. */
export class WorkQueue {
  readonly batchSize: number;
  readonly #queued: Record<Priority, Set<string>> = { high: new Set(), normal: new Set(), low: new Set() };
  readonly #timers = new Timers();
  readonly #reads = new Map<string, readonly string[]>();
  readonly #readers = new Map<string, Set<string>>();

  constructor(batchSize = BATCH_SIZE) {
    this.batchSize = batchSize;
  }

  get size(): number {
    const { high, normal, low } = this.#queued;
    return high.size + normal.size + low.size;
  }

  get nextWakeAt(): Instant {
    return this.#timers.soonest;
  }

  has(name: string): boolean {
    return PRIORITIES.some((priority) => this.#queued[priority].has(name));
  }

  /** In the order in which they came. They stay queued until `done` is called for them. */
  queuedAt(priority: Priority): ReadonlySet<string> {
    return this.#queued[priority];
  }

  /** A pool that is queued already keeps its place, unless this priority is higher. */
  add(name: string, priority: Priority = "high"): void {
    const { high, normal, low } = this.#queued;
    if (high.has(name) || (priority === "low" && normal.has(name))) return;
    if (priority === "high") normal.delete(name);
    if (priority !== "low") low.delete(name);
    this.#queued[priority].add(name);
  }

  /** Many go in order of name, as they would in one batch, since that is how they get rollout slots. */
  addAll(names: Iterable<string>, priorityOfMany: (name: string) => Priority = (): Priority => "normal"): void {
    const all = [...names];
    if (all.length <= this.batchSize) for (const name of all) this.add(name);
    else for (const name of all.sort()) this.add(name, priorityOfMany(name));
  }

  /** Moves a queued pool behind all others. */
  defer(name: string): void {
    for (const priority of PRIORITIES) this.#queued[priority].delete(name);
    this.#queued.low.add(name);
  }

  addAt(name: string, at: Instant): void {
    this.#timers.set(name, Math.min(at, this.#timers.get(name) ?? at));
  }

  addDue(now: Instant): void {
    this.addAll(this.#timers.takeDue(now));
  }

  addReadersOf(keys: Iterable<string>): void {
    for (const key of keys) {
      const readers = this.#readers.get(key);
      if (readers) this.addAll(readers);
    }
  }

  readersOf(key: string): ReadonlySet<string> {
    return this.#readers.get(key) ?? NOBODY;
  }

  hasReaders(key: string): boolean {
    return this.#readers.has(key);
  }

  /** Replaces what the pool waits for. With nothing, the queue forgets it. */
  done(name: string, reads: ReadonlySet<string> = NOBODY, wakeAt?: Instant): void {
    for (const priority of PRIORITIES) this.#queued[priority].delete(name);
    this.#timers.set(name, wakeAt);
    const before = this.#reads.get(name) ?? [];
    if (before.length === reads.size && before.every((key) => reads.has(key))) return;
    for (const key of before) {
      const readers = this.#readers.get(key);
      if (!reads.has(key) && readers?.delete(name) && readers.size === 0) this.#readers.delete(key);
    }
    for (const key of reads) obtain(this.#readers, key, () => new Set()).add(name);
    if (reads.size > 0) this.#reads.set(name, [...reads]);
    else this.#reads.delete(name);
  }
}
