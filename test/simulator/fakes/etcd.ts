import type { BudgetView, NodeView, PodView } from "../../../controller/api/cluster/views.ts";
import type { DaemonSetView, VolumeView, WorkloadView } from "../../../controller/api/cluster/workloads.ts";
import type { StoredBackupMark } from "../../../controller/api/ports/backup.ts";
import type { JoinToken, Lease, Publication, StoredRecord } from "../../../controller/api/ports/cluster.ts";
import type { Snapshot } from "../../../controller/api/ports/engine.ts";
import type { ClusterRequestList } from "../../../controller/api/requests.ts";
import { firstNameOf } from "../names.ts";

/** An engine's state: the cloud's id of each machine that it knows, by name. */
export type State = ReadonlyMap<string, number>;
export type ActiveApplyLease = { id: string; stage: "running" | "ended" | "lost"; creating: readonly string[] };

/** Rows are replaced and never edited, so a watch or a backup need only copy the map. */
export class Table<Row> extends Map<string, Row> {
  onChange = () => {};

  put(key: string, row: Row): void {
    this.set(key, row);
    this.onChange();
  }

  patch(key: string, fields: Partial<Row>): void {
    this.put(key, { ...this.get(key), ...fields });
  }

  remove(key: string): void {
    if (this.delete(key)) this.onChange();
  }

  all(): Row[] {
    return [...this.values()];
  }
}

/** Gives each state a lineage and a serial, as the engine does. */
export class States extends Table<State> {
  readonly #all: State[] = [];
  readonly #headers = new Map<State, { lineage: number; serial: number }>();

  override put(generation: string, state: State): void {
    const serial = this.#all.length;
    const lineage = this.#headers.get(this.get(generation))?.lineage ?? serial;
    if (!this.#headers.has(state)) this.#headers.set(state, { lineage, serial: this.#all.push(state) - 1 });
    super.put(generation, state);
  }

  textOf(state: State): string {
    return JSON.stringify(this.#headers.get(state));
  }

  fromBytes(bytes: Uint8Array): State {
    return this.#all[JSON.parse(`${bytes}`).serial];
  }
}

export const WATCHED = [
  "nodes",
  "pods",
  "budgets",
  "workloads",
  "daemonSets",
  "volumes",
  "records",
  "published",
  "requests",
] as const;
export type Watched = (typeof WATCHED)[number];
const TABLES = [...WATCHED, "leases", "snapshots", "states", "traces", "secrets", "tokens", "marks"] as const;

/** All that the cluster stores, by name. */
export class Etcd {
  readonly nodes = new Table<NodeView>();
  readonly pods = new Table<PodView>();
  readonly budgets = new Table<BudgetView>();
  readonly workloads = new Table<WorkloadView>();
  readonly daemonSets = new Table<DaemonSetView>();
  readonly volumes = new Table<VolumeView>();
  readonly records = new Table<Extract<StoredRecord, { kind: "readable" }>>();
  /** By Cluster. */
  readonly requests = new Table<ClusterRequestList & { version: string }>();
  readonly leases = new Table<Lease & { version: string }>();
  readonly snapshots = new Table<Snapshot>();
  readonly states = new States();
  readonly marks = new Table<StoredBackupMark>();
  readonly traces = new Table<ActiveApplyLease>();
  readonly secrets = new Table<Record<string, string>>();
  readonly published = new Table<Publication>();
  /** By id. */
  readonly tokens = new Table<JoinToken>();
  readonly listeners = new Set<(table: Watched) => void>();

  constructor() {
    for (const name of WATCHED) {
      this[name].onChange = () => {
        for (const listener of this.listeners) listener(name);
      };
    }
  }

  /** The record that has the machines of the pool with that first name. */
  owner(pool: string) {
    const own = this.records.get(pool);
    if (own?.record.accepted && !own.record.move) return own;
    const all = this.records.all().filter((each) => firstNameOf(each.pool) === pool);
    const holders = all.filter(({ record }) => record.accepted);
    return holders.find(({ record }) => record.move?.stage !== "Leaving") ?? holders[0] ?? all[0];
  }

  /** Takes a backup, and returns the function that restores it. */
  backUp(): () => void {
    const copies = TABLES.map((name) => ({ table: this[name] as Table<unknown>, rows: [...this[name]] }));
    return () => {
      for (const { table, rows } of copies) {
        table.clear();
        for (const [key, row] of rows) table.set(key, row);
        table.onChange();
      }
    };
  }
}
