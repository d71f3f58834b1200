import pLimit from "p-limit";
import PQueue from "p-queue";

/**
 * Runs the work when one of the `--workers` is free. `low` is for work that can wait, such as a drift check. `idle` work
 * goes after that, one at a time, and must end when `displaced` says that other work wants its worker.
 */
export type WithWorker = <T>(
  work: (displaced: AbortSignal) => Promise<T>,
  priority?: "normal" | "low" | "idle",
) => Promise<T>;

export function createWorkers(count: number): WithWorker {
  const queue = new PQueue({ concurrency: count });
  // A running plan is not interrupted, so low-priority work must leave a worker free for a heal or a rollback.
  const lowPriority = pLimit(Math.max(1, count - 1));
  const idlePriority = pLimit(1);
  const never = new AbortController().signal;
  let idle: AbortController | undefined;

  function add<T>(work: (displaced: AbortSignal) => Promise<T>, priority: number): Promise<T> {
    if (queue.pending >= count) idle?.abort();
    return queue.add(() => work(never), { priority });
  }

  async function whileIdle<T>(work: (displaced: AbortSignal) => Promise<T>): Promise<T> {
    idle = new AbortController();
    try {
      return await work(idle.signal);
    } finally {
      idle = undefined;
    }
  }

  return (work, priority) => {
    if (priority === "idle") return idlePriority(() => queue.add(() => whileIdle(work), { priority: -2 }));
    return priority === "low" ? lowPriority(() => add(work, -1)) : add(work, 0);
  };
}
