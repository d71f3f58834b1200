import type { ActionResult, Cluster } from "../../api/ports/cluster.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { Failure } from "../../base/failure.ts";
import type { ClusterIndex } from "../../policy/cluster/cluster-index.ts";
import { publicationOf } from "../../policy/outputs/publish.ts";
import type { Moves } from "./moves.ts";

// What is stored beside a record under the name of its pool or its Cluster. States are named by generation, and stay.

export type BelongingsOptions = {
  cluster: Cluster;
  index: ClusterIndex;
  moves: Moves;
  /** Runs a write, unless this controller may no longer act. */
  write(work: () => Promise<void>): Promise<void>;
};

async function copySnapshots(
  { cluster, moves, write }: BelongingsOptions,
  record: AnyRecord,
  from: string,
): Promise<void> {
  const { store } = await moves.others.open(from);
  for (const { name } of record.generations) {
    const snapshot = await store.readSnapshot(name);
    if (snapshot) await write(() => cluster.store.writeSnapshot(name, snapshot));
  }
}

/** The rules publish nothing for a pool that is stopped. A refusal holds up no move, and they tell of it later. */
async function publishOutputs({ cluster, write }: BelongingsOptions, record: AnyRecord): Promise<void> {
  const publication = publicationOf(record);
  if (publication) await write(async () => void (await cluster.publish(publication)));
}

/** The new name has its own outputs, makes its own token, and runs a gate's Job again if it still needs that. */
async function clearOut({ cluster, index, write }: BelongingsOptions, record: AnyRecord, to: string): Promise<void> {
  const insist = (request: () => Promise<ActionResult>): Promise<void> =>
    write(async () => {
      const result = await request();
      if (result.kind === "refused") throw new Failure("ClusterUnavailable", result.message);
    });
  for (const job of index.gateJobsOf(record.name)) await insist(() => cluster.deleteJob(job));
  await insist(() => cluster.unpublish(record.name));
  await write(() => cluster.journal.pruneLogs(record.name, []));
  if (to === record.cluster) return;
  for (const { name, join } of record.generations) {
    if (join && join.expiresAt !== null) await insist(() => cluster.deleteToken(join.token.slice(0, 6)));
    await write(() => cluster.store.discardSnapshot(name));
  }
}

/** What must be done before `record` replaces `stored`, whose `move` is the intent. It is safe to repeat. */
export async function moveBelongings(options: BelongingsOptions, stored: AnyRecord, record: AnyRecord): Promise<void> {
  const { stage, other } = stored.move ?? {};
  if (stage === "Leaving" && other && record.movedTo) await clearOut(options, stored, other.cluster);
  if (stage !== "Claiming" || !other || record.move?.stage !== "Arrived") return;
  if (other.cluster !== record.cluster) await copySnapshots(options, record, other.cluster);
  await publishOutputs(options, record);
}
