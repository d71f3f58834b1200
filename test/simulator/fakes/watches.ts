import type { ClusterView, ViewChange } from "../../../controller/api/cluster/cluster-view.ts";
import type { StoredRecord } from "../../../controller/api/ports/cluster.ts";
import type { ClusterRequestList } from "../../../controller/api/requests.ts";
import { obtain } from "../../../controller/base/collections.ts";
import type { Host } from "../host.ts";
import type { World } from "../world.ts";
import { WATCHED, type Watched } from "./etcd.ts";

/** One process's copy of the cluster. Each table lags behind etcd by itself, as each kind's watch does. */
export class Watches {
  readonly #world: World;
  readonly #host: Host;
  readonly #copies = new Map(WATCHED.map((table) => [table, new Map<string, unknown>()]));
  readonly #arrays = new Map<Watched, unknown[]>();
  readonly #due = new Set<Watched>();
  #view: ClusterView | undefined;
  #notify: ((change?: ViewChange) => void) | undefined;
  #synced = false;

  constructor(world: World, host: Host) {
    this.#world = world;
    this.#host = host;
    world.etcd.listeners.add((table) => this.#follow(table));
    world.events.on("resetWatches", (only?: Host) => (!only || only === host) && this.#reset());
  }

  async start(onChange: (change?: ViewChange) => void, signal: AbortSignal): Promise<void> {
    await this.#list();
    this.#notify = onChange;
    const stop = () => {
      this.#notify = undefined;
      this.#synced = false;
    };
    if (signal.aborted) stop();
    else signal.addEventListener("abort", stop);
  }

  isSynced(): boolean {
    return this.#synced;
  }

  view(): ClusterView | undefined {
    if (!this.#synced) return undefined;
    this.#view ??= {
      nodes: this.#rows("nodes"),
      pods: this.#rows("pods"),
      budgets: this.#rows("budgets"),
      workloads: this.#rows("workloads"),
      daemonSets: this.#rows("daemonSets"),
      volumes: this.#rows("volumes"),
      attachments: [],
      services: [],
      gateJobs: [],
      published: this.#rows("published"),
    };
    return this.#view;
  }

  records(): StoredRecord[] {
    return this.#rows("records");
  }

  requests(): ClusterRequestList | undefined {
    return this.#rows<ClusterRequestList>("requests")[0];
  }

  /** Takes in one row as it is now, as from the answer to a write. */
  learn(table: Watched, key: string): void {
    this.#set(table, key, this.#world.etcd[table].get(key));
  }

  #set(table: Watched, key: string, after: unknown): void {
    const copy = this.#copies.get(table);
    const before = copy.get(key);
    if (before === after) return;
    if (after === undefined) copy.delete(key);
    else copy.set(key, after);
    this.#arrays.delete(table);
    this.#changed(
      table === "records" || table === "requests" ? undefined : ({ kind: table, before, after } as ViewChange),
    );
  }

  #replace(table: Watched, rows: ReadonlyMap<string, unknown>): void {
    for (const key of this.#copies.get(table).keys()) if (!rows.has(key)) this.#set(table, key, undefined);
    for (const [key, row] of rows) this.#set(table, key, row);
  }

  #rows<Row>(table: Watched): Row[] {
    return obtain(this.#arrays, table, () => [...this.#copies.get(table).values()]) as Row[];
  }

  #changed(change?: ViewChange): void {
    this.#view = undefined;
    this.#notify?.(change);
  }

  async #list(): Promise<void> {
    const copies = await this.#host.call({ service: "api", kind: "read", name: "list" }, () =>
      WATCHED.map((table) => new Map<string, unknown>(this.#world.etcd[table])),
    );
    this.#synced = true;
    for (const [index, table] of WATCHED.entries()) {
      this.#replace(table, copies[index]);
      this.#follow(table);
    }
    this.#changed();
  }

  #follow(table: Watched): void {
    const { timeline, random, stalledUntil, etcd } = this.#world;
    if (!this.#host.alive || !this.#synced || this.#due.has(table)) return;
    this.#due.add(table);
    const deliver = () => {
      if (timeline.now < stalledUntil[table]) return void timeline.at(stalledUntil[table], arrive);
      this.#due.delete(table);
      if (this.#synced) this.#replace(table, etcd[table]);
    };
    const arrive = () => this.#host.deliver(deliver);
    timeline.after(random.between(1, 60), arrive);
  }

  #reset(): void {
    if (!this.#notify || !this.#synced) return;
    this.#synced = false;
    this.#host.deliver(async () => {
      this.#changed();
      while (this.#notify && !this.#synced) {
        await this.#host.clock.sleep(this.#world.random.between(100, 5000));
        if (this.#notify && !this.#synced) await this.#list().catch(() => {});
      }
    });
  }
}
