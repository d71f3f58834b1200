import { obtain } from "../../base/collections.ts";
import type { Instant } from "../../base/time.ts";

/** Which pools are to be reconciled. A pool is queued by its name, by a key that it has read, or by its timer. */
export class WorkQueue {
  readonly #queued = new Set<string>();
  readonly #wakeAt = new Map<string, Instant>();
  readonly #reads = new Map<string, ReadonlySet<string>>();
  readonly #readers = new Map<string, Set<string>>();

  get queued(): ReadonlySet<string> {
    return this.#queued;
  }

  get nextWakeAt(): Instant {
    let soonest = Number.POSITIVE_INFINITY;
    for (const at of this.#wakeAt.values()) soonest = Math.min(soonest, at);
    return soonest;
  }

  add(name: string): void {
    this.#queued.add(name);
  }

  addAt(name: string, at: Instant): void {
    this.#wakeAt.set(name, Math.min(at, this.#wakeAt.get(name) ?? at));
  }

  addReadersOf(keys: Iterable<string>): void {
    for (const key of keys) for (const name of this.#readers.get(key) ?? []) this.#queued.add(name);
  }

  hasReaders(key: string): boolean {
    return this.#readers.has(key);
  }

  /** Those that are queued or due. They stay queued until `done` is called for them. */
  due(now: Instant): string[] {
    for (const [name, at] of this.#wakeAt) if (at <= now && this.#wakeAt.delete(name)) this.#queued.add(name);
    return [...this.#queued];
  }

  /** Replaces what the pool waits for. With nothing, the queue forgets it. */
  done(name: string, reads: ReadonlySet<string> = new Set(), wakeAt?: Instant): void {
    this.#queued.delete(name);
    this.#wakeAt.delete(name);
    if (wakeAt !== undefined) this.#wakeAt.set(name, wakeAt);
    for (const key of this.#reads.get(name) ?? []) {
      const readers = this.#readers.get(key);
      if (!reads.has(key) && readers?.delete(name) && readers.size === 0) this.#readers.delete(key);
    }
    for (const key of reads) obtain(this.#readers, key, () => new Set()).add(name);
    if (reads.size > 0) this.#reads.set(name, reads);
    else this.#reads.delete(name);
  }
}
