import pLimit from "p-limit";
import type { Backup, Backups } from "../../api/ports/backup.ts";
import { type Cluster, readableRecords, type StoredRecord } from "../../api/ports/cluster.ts";
import { defaultBackend } from "../../api/ports/engine.ts";
import type { AnyGeneration } from "../../api/record/generation.ts";
import { generationsOf } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { Failure } from "../../base/failure.ts";
import { formatInstant } from "../../base/time.ts";
import { isAtLeastAsNew, type RestoreVerdict, verdictOn } from "../../policy/restore/compare.ts";
import { restoredRecord } from "../../policy/restore/restored-record.ts";
import type { Dependencies } from "../runtime/dependencies.ts";
import {
  directoryIn,
  directoryOf,
  entriesOf,
  generationPath,
  RecordVersions,
  recordPath,
  unlessDamaged,
} from "./entries.ts";

// Each step is safe to repeat, and a pool's record is written last. So a restore that was cut short comes to the same
// verdicts again.

export type RestoreOptions = {
  name: string;
  uid: string;
  deps: Dependencies;
  cluster: Cluster;
  backups: Backups;
  /** Runs a write, unless this controller may no longer act. */
  write(work: () => Promise<void>): Promise<void>;
  operationsSettled(): Promise<void>;
  signal: AbortSignal;
};

/** `takeOver` if the backup is another cluster's. */
export type DueRestore = { backup: Backup; takeOver: boolean };

type Restore = RestoreOptions & DueRestore;
type PoolPlan = {
  pool: string;
  verdict: RestoreVerdict;
  stored?: StoredRecord;
  present?: AnyRecord;
  saved?: AnyRecord;
};

const POOLS_AT_ONCE = 4;

/** Unlike `Promise.all`, it leaves nothing running when it rejects. */
async function forEach<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  const inTurn = pLimit(POOLS_AT_ONCE);
  const results = await Promise.allSettled(items.map((item) => inTurn(() => work(item))));
  for (const result of results) if (result.status === "rejected") throw result.reason;
}

async function savedRecords(backup: Backup): Promise<AnyRecord[]> {
  const records: AnyRecord[] = [];
  for (const directory of new Set(backup.paths.map(directoryIn))) {
    const { record } = await backup.read(recordPath(directory));
    if (record) records.push(record);
  }
  return records;
}

function planFor({ backup, takeOver }: Restore, pool: string, stored?: StoredRecord, saved?: AnyRecord): PoolPlan {
  const [present] = readableRecords([stored]);
  const verdict = verdictOn(present, saved, backup.takenAt);
  // The other cluster's backup stays as it is, and says nothing of what this cluster has built for itself.
  return { pool, stored, present, saved, verdict: takeOver && verdict !== "restore" ? "keep" : verdict };
}

/** Puts the cluster's side of the pools that have diverged on a ref of its own, and returns that. */
async function setAside(restore: Restore, records: readonly AnyRecord[]): Promise<string> {
  const { name, uid, deps, cluster, backups, backup } = restore;
  const ref = `refs/repool/diverged/${name}/${uid}/${backup.sequence}`;
  await restore.operationsSettled();
  // An earlier controller's apply may still be adding to its state.
  for (const generation of records.flatMap(generationsOf))
    await cluster.store.awaitApply(generation.name, restore.signal);
  // An earlier try has done it, and may have overwritten some states since.
  const tip = await backups.tip(ref);
  if (tip) return backups.open(ref, tip).then(() => ref);
  const [states, versions] = [await cluster.store.listStates(), new RecordVersions()];
  const entries = records.flatMap((record) => entriesOf(record, versions.of(record), cluster.store, states));
  const header = { sequence: backup.sequence, takenAt: deps.clock.now() };
  await (await backups.draft(ref, undefined, header, entries)).push();
  return ref;
}

async function restoreGeneration(restore: Restore, record: AnyRecord, name: string, diverged: boolean): Promise<void> {
  const { cluster, backup, write } = restore;
  const { store } = cluster;
  const { state } = await backup.read(generationPath(directoryOf(record), name, "state"));
  const { snapshot } = await backup.read(generationPath(directoryOf(record), name, "snapshot"));
  const present = state && !diverged ? await unlessDamaged(store.readState(name)) : undefined;
  const isStale = state !== undefined && !(present && isAtLeastAsNew(present, state));
  // The lock and the apply lease that came back with the old state are about an apply that is long over.
  if (isStale) await write(() => store.forgetApply(name));
  const replacesSnapshot = record.kind === "SharedStack" && !state;
  if (snapshot && (isStale || replacesSnapshot || !(await unlessDamaged(store.readSnapshot(name)))))
    await write(() => store.writeSnapshot(name, snapshot));
  if (isStale) await write(() => store.writeState(name, state));
}

/** For a generation that only the rewind has brought back. */
async function removeGeneration(restore: Restore, { name, join }: AnyGeneration, isSetAside: boolean): Promise<void> {
  const { cluster, backup, write } = restore;
  const nodes = await cluster.readNodes(name);
  const heartbeats = await cluster.readHeartbeats(nodes.map((node) => node.name));
  const alive = new Set(heartbeats.filter(({ renewedAt }) => renewedAt > backup.takenAt).map(({ node }) => node));
  for (const node of nodes) if (!alive.has(node.name)) await write(() => cluster.deleteNode(node));
  if (join) await write(() => insist(cluster.deleteToken(join.token.slice(0, 6))));
  // A machine that runs keeps its state, and its pool stops with `UnknownNodes`.
  if (alive.size === 0 || isSetAside) await write(() => cluster.store.discard(name, defaultBackend(name)));
}

async function insist(action: ReturnType<Cluster["unpublish"]>): Promise<void> {
  const result = await action;
  if (result.kind === "refused") throw new Failure("ClusterUnavailable", result.message);
}

async function carryOut(restore: Restore, plan: PoolPlan, kept: ReadonlySet<string>, ref?: string): Promise<void> {
  const { name, deps, cluster, backup, write } = restore;
  const { pool, verdict, stored, present, saved } = plan;
  const diverged = verdict === "diverged";
  if (saved) for (const each of saved.generations) await restoreGeneration(restore, saved, each.name, diverged);
  const finished = present ? generationsOf(present).filter((generation) => !kept.has(generation.name)) : [];
  for (const generation of finished) await removeGeneration(restore, generation, diverged);
  const logged = saved?.generations.map((generation) => generation.name) ?? [];
  if (finished.length > 0) await write(() => cluster.journal.pruneLogs(pool, logged));

  const version = stored?.kind === "readable" ? stored.version : undefined;
  if (!saved) {
    await write(() => insist(cluster.unpublish(pool)));
    if (version) await write(() => cluster.store.deleteRecord(pool, version));
    return deps.log.warn(`${name}/${pool}: removed its old record, since the backup shows that it has gone`);
  }
  const divergedRef = diverged ? ref : undefined;
  const facts = { present, takenAt: backup.takenAt, now: deps.clock.now(), divergedRef, takeOver: restore.takeOver };
  const record = restoredRecord(saved, facts);
  // An unreadable record is never overwritten. Once it is deleted, it is restored from these.
  if (stored?.kind === "unreadable") await writeCopies(restore, record);
  else await write(() => cluster.store.writeRecord(record, version));
}

async function writeCopies({ cluster, write }: Restore, record: AnyRecord): Promise<void> {
  for (const { name } of record.generations) await write(() => cluster.store.writeRecordCopy(name, record, "restored"));
}

/** Brings the cluster's records, snapshots and states up to the backup. */
export async function restoreBackup(options: RestoreOptions, due: DueRestore): Promise<void> {
  const restore = { ...options, ...due };
  const { name, deps, cluster, backup, takeOver } = restore;
  const saved = await savedRecords(backup);
  const byPool = new Map(saved.filter(({ requests }) => !requests.forget).map((record) => [record.name, record]));
  const stored = new Map((await cluster.store.readRecords()).map((each) => [each.pool, each]));
  const plans = [...new Set([...byPool.keys(), ...stored.keys()])]
    .map((pool) => planFor(restore, pool, stored.get(pool), byPool.get(pool)))
    .filter(({ present, saved }) => present ?? saved);

  const diverged = plans.flatMap(({ verdict, present }) => (verdict === "diverged" && present) || []);
  const ref = diverged.length > 0 ? await setAside(restore, diverged) : undefined;
  await forEach(
    saved.filter(({ requests }) => requests.forget),
    async (record) => {
      for (const each of record.generations) await restoreGeneration(restore, record, each.name, false);
      await writeCopies(restore, record);
    },
  );
  const kept = new Set(saved.flatMap(({ generations }) => generations.map((generation) => generation.name)));
  // These are another Cluster's now, with their states and Nodes.
  for (const generation of saved.flatMap(({ handedOver = [] }) => handedOver).filter((each) => !kept.has(each))) {
    await restore.write(() => cluster.store.discardSnapshot(generation));
    kept.add(generation);
  }
  const changing = plans.filter(({ verdict }) => verdict !== "keep");
  await forEach(changing, (plan) => carryOut(restore, plan, kept, ref));

  for (const { pool } of takeOver ? plans.filter(({ verdict, saved }) => verdict === "keep" && saved) : [])
    deps.log.warn(
      `${name}/${pool}: not taken over, since this cluster has built its own. The old machines are left alone`,
    );
  deps.log.warn(`restored from the backup of ${formatInstant(backup.takenAt)}`, {
    cluster: name,
    pools: changing.length,
  });
}
