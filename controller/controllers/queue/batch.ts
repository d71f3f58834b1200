import { stackKey } from "../../api/record/keys.ts";
import { type RecordIndex, TAGS } from "../../policy/rules/record-index.ts";
import { type Entries, type Entry, isAsAccepted } from "../cluster/entries.ts";
import { PRIORITIES, type WorkQueue } from "../runtime/work-queue.ts";

// A long queue is decided a batch at a time. One commit may change several records that must see each other's part of
// it, and a record shows that part only once it is in a batch. This file says which must therefore go together.

export type BatchSources = {
  queue: WorkQueue;
  entries: Entries;
  /** Has the records that are being written. */
  writing: RecordIndex;
  /** Whether it can take no decision now. */
  isBusy(entry: Entry): boolean;
  keepsFailing(entry: Entry): boolean;
  writesUnderWay: number;
};

export type Batch = {
  /** The queued pools that are to be decided now. */
  due: Entry[];
  /** The queued pools that get no decision now, but that the others must allow for. */
  busy: Entry[];
  /** Whether every other record has taken in what git asks of it, or does so in this batch. */
  isWhole: boolean;
  /** Whether nothing is queued but what is `busy`. */
  isIdle: boolean;
};

/** Its deletion waits until the other pools are as git asks, and one that has yet to see the commit would look so. */
export function mayBeginDeletion({ record, resolution }: Entry): boolean {
  const isToGo = resolution?.kind === "absent" && record.accepted?.spec.deletionPolicy === "Delete";
  return isToGo && record.kind === "NodePool" && record.lifecycle !== "Deleting";
}

/**
 * The check before an apply reads the record and not git. So an operation is called off only once its record has taken
 * in the commit, and that must not wait its turn in a long queue.
 */
function operatingBehindGit({ queue, entries, writing, isBusy, keepsFailing }: BatchSources): Entry[] {
  const behind: Entry[] = [];
  for (const name of writing.tagged(TAGS.runsEngine)) {
    const entry = entries.get(name);
    if (!entry || !queue.has(name) || isBusy(entry) || keepsFailing(entry) || mayBeginDeletion(entry)) continue;
    const hasNews =
      (entry.resolution && !isAsAccepted(entry)) || (entry.clusterSuspended && !entry.record.clusterSuspended);
    if (hasNews && behind.push(entry) === queue.batchSize) break;
  }
  return behind;
}

export function nextBatch(sources: BatchSources): Batch {
  const { queue, entries, isBusy, keepsFailing, writesUnderWay } = sources;
  const { batchSize } = queue;
  // Writes are made in order, so thousands that could wait would hold up a drain's.
  const room = writesUnderWay <= batchSize / 2 ? batchSize : 0;
  // Those that git has news for are found first.
  const most = { high: batchSize, normal: room, low: entries.isResolving ? 0 : room };
  const [due, busy, leaving] = [new Set<Entry>(), new Set<Entry>(), new Set<Entry>()];
  let isWhole = !entries.isResolving;
  for (const priority of PRIORITIES) {
    // Those that were at rest hold up the others' writes only a little, and still get on.
    if (priority === "low" && due.size > 0) most.low = Math.min(most.low, due.size + Math.ceil(batchSize / 10));
    for (const name of queue.queuedAt(priority)) {
      const entry = entries.get(name);
      if (!entry) queue.done(name);
      else if (isBusy(entry)) busy.add(entry);
      // Urgent pools wait for no room, so many whose writes are refused would leave none for any other.
      else if (priority !== "low" && keepsFailing(entry)) queue.defer(name);
      else if (mayBeginDeletion(entry)) leaving.add(entry);
      else if (due.size < most[priority]) due.add(entry);
      else {
        isWhole = false;
        break;
      }
    }
  }
  if (!isWhole)
    return { due: [...new Set([...due, ...operatingBehindGit(sources)])], busy: [], isWhole, isIdle: false };
  const isIdle = due.size === 0 && leaving.size === 0;
  return { due: [...due, ...[...leaving].slice(0, room)], busy: [...busy], isWhole, isIdle };
}

/** These, and all that must be decided with them. */
export function withCompanions(chosen: readonly Entry[], { queue, entries, writing }: BatchSources): Set<Entry> {
  // Budgets and room are shared, so the drain is always planned for all the pools that take part in it. That is
  // also how they learn of a change to another pool's record.
  const batch = new Set([...chosen, ...writing.tagged(TAGS.drains).flatMap((name) => entries.get(name) ?? [])]);
  const addIfQueued = (name: string): void => {
    // First, since resolving it is what queues it if git has news for it.
    const entry = entries.get(name);
    if (entry && queue.has(name)) batch.add(entry);
  };
  // Workers wait for a control plane that the same commit upgrades.
  for (const name of [...writing.tagged(TAGS.runsControlPlane), ...entries.controlPlanesInGit]) addIfQueued(name);
  // A pool waits for a stack that the same commit changes, and is not built on what that gave before.
  for (const { record, resolution } of batch) {
    const asked = resolution?.kind === "accepted" ? resolution.accepted : undefined;
    for (const accepted of [record.accepted, asked])
      for (const stack of accepted?.spec.uses ?? []) addIfQueued(stackKey(stack));
  }
  return batch;
}
