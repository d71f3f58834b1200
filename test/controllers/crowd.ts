import { createRedactor } from "../../controller/adapters/os/redaction.ts";
import type { ViewChange } from "../../controller/api/cluster/cluster-view.ts";
import type { Desired } from "../../controller/api/config/desired.ts";
import type { Cluster } from "../../controller/api/ports/cluster.ts";
import type { AnyRecord } from "../../controller/api/record/record.ts";
import { Failure } from "../../controller/base/failure.ts";
import { LeaderSession } from "../../controller/controllers/cluster/leader-session.ts";
import { createWorkers } from "../../controller/controllers/runtime/workers.ts";
import { createSync } from "../../controller/controllers/source/sync.ts";
import { publicationOf } from "../../controller/policy/outputs/publish.ts";
import { Story } from "../policy/story.ts";
import { CONFIG_REPO, SECRETS } from "../simulator/config.ts";
import { fakeCluster } from "../simulator/fakes/cluster.ts";
import { fakeEngine } from "../simulator/fakes/engine.ts";
import { fakeRepositories } from "../simulator/fakes/git.ts";
import { Host } from "../simulator/host.ts";

const MODEL = "model";
const POOL = { uses: ["net"], secretInputs: [{ name: "token", secret: { name: "cloud", key: "token" } }] };
const FOR_EVER_S = 1e9;
const validators = new Map();

type Changes = Record<string, object | null>;

/** Gives the same array again until one of its parts is another. */
function joining() {
  let last: { parts: unknown[][]; joined: unknown[] } | undefined;
  return (...parts: unknown[][]) => {
    if (!last?.parts.every((part, at) => part === parts[at])) last = { parts, joined: [].concat(...parts) };
    return last.joined;
  };
}

/**
 * One cluster's loop on the simulator's fakes, with a few pools that are simulated in full and any number of `extras`.
 * Those are copies of a settled pool that has outputs, a secret, a join token and a stack. Each has a record, a Node and
 * a manifest, but no machine, because the fake cloud is too slow for thousands. No status is pushed, and no backup kept.
 */
export class Crowd {
  readonly story = new Story();
  readonly world = this.story.world;
  /** The pool of each record that was written, in order. */
  readonly writes: string[] = [];
  /** When each copy of an extra's record was written. */
  readonly copiedAt: number[] = [];
  readonly warnings: string[] = [];
  readonly extras = new Map<string, { kind: "readable"; pool: string; version: string; record: AnyRecord }>();
  /** Wraps each record and manifest of the extras. */
  watched = <T extends object>(_pool: string, object: T): T => object;
  /** How long each write of an extra's record takes, and whether it is then refused. */
  writeMs = 5;
  isRefusing = false;
  refusals = 0;
  resyncMs = 600_000;
  kstatus: string | undefined;
  session: LeaderSession;
  #stored = [];
  #nodes = [];
  #published = [];
  #manifests = [];
  readonly #copies = new Map<string, string | undefined>();
  #desired;
  #poll: () => Promise<void>;
  #notify: (change?: ViewChange) => void;
  #host: Host | undefined;

  async build(pools: Changes, cluster = {}): Promise<this> {
    const join = { kubeadm: { endpoint: "https://api.example.com:6443" } };
    this.story.cluster = { join, ...cluster };
    this.world.etcd.secrets.put("cloud", SECRETS);
    const specs = Object.entries({ [MODEL]: { count: 1 }, ...pools }).map(([name, own]) => [name, { ...POOL, ...own }]);
    const stack = { unit: "stack", inputs: { range: 0, rules: 0 } };
    await this.story.push({ "stack.net": stack, ...Object.fromEntries(specs) });
    this.story.crash(FOR_EVER_S);
    // Otherwise any number of passes would take no time, and all come before the first write.
    this.world.shortestSleepMs = 5;
    this.world.events.on("storeRecord", this.#onWrite);
    return this;
  }

  /** Adds that many extras, and lets a first controller make the copies of their records. */
  async populate(count: number): Promise<void> {
    const [node] = this.story.machines(MODEL).map((name) => this.world.etcd.nodes.get(name));
    const text = JSON.stringify([this.story.record(MODEL), node]);
    for (let number = 0; number < count; number++) {
      const pool = `e${String(number).padStart(5, "0")}`;
      const [record, node] = JSON.parse(text.replaceAll(MODEL, pool));
      record.generations[0].outputs = { plain: { group: pool }, sensitive: {}, exposed: [] };
      this.extras.set(pool, { kind: "readable", pool, version: "0", record: this.watched(pool, record) });
      this.#nodes.push({ ...node, uid: pool });
      this.#published.push(publicationOf(record));
      this.#copies.set(record.target, undefined);
    }
    this.#stored = [...this.extras.values()];
    await this.restart();
    await this.rest();
  }

  /** Kills the controller, and starts another that has read git. `edit` is as for `push`. */
  async restart(edit = (manifest) => manifest): Promise<void> {
    const { world } = this;
    if (this.#host) this.#host.alive = false;
    this.#manifests = this.#manifests.map(edit);
    const host = new Host(world, `leader-${world.unique()}`);
    this.#host = host;
    const repositories = fakeRepositories(world, host);
    const sync = createSync({ repositories, repo: CONFIG_REPO, path: ".", validators, release: "1.0.0" });
    this.#poll = async () => {
      let polled: Desired | undefined;
      void sync.poll().then((desired) => {
        polled = desired;
      });
      await this.story.until(() => polled);
      const model = polled.pools.find(({ name }) => name === MODEL);
      if (this.#manifests.length < this.extras.size) {
        const own = (name: string) => ({ ...model, name, at: { ...model.at, file: `${name}.yaml` } });
        this.#manifests = [...this.extras.keys()].map((name) => this.watched(name, own(name)));
      }
      this.#desired = { ...polled, pools: polled.pools.concat(this.#manifests), upstreams: new Map() };
    };
    await this.#poll();

    const redactor = createRedactor();
    const [quiet, warn] = [() => {}, (message, fields) => this.warnings.push(`${message} ${JSON.stringify(fields)}`)];
    this.kstatus = undefined;
    this.session = new LeaderSession({
      name: "prod",
      deps: {
        ...{ clock: host.clock, random: world.random.next, redactor, resyncMs: this.resyncMs },
        ...{ engine: fakeEngine(world, host), withWorker: createWorkers(2) },
        log: { debug: quiet, info: quiet, warn, error: warn },
      },
      cluster: this.#withExtras(fakeCluster(world, host, redactor), host),
      leader: { heldSince: () => 0, async confirm() {} },
      desired: () => this.#desired,
      async identify() {},
      onPass: ({ kstatus, error }) => {
        if (error) this.warnings.push(String(error?.stack));
        this.kstatus = kstatus;
      },
      signal: new AbortController().signal,
    });
    void this.session.run();
  }

  /** Commits, and tells the controller. `edit` gives an extra's new manifest, or nothing to remove it. */
  async push(changes: Changes, edit?: (manifest) => object | undefined): Promise<void> {
    const { files } = this.story.edited(changes);
    this.story.begin(changes);
    this.story.commit(files.set("README.md", `${this.world.unique()}`));
    if (edit) this.#manifests = this.#manifests.map(edit).filter(Boolean);
    await this.#poll();
    this.kstatus = undefined;
    this.session.wake();
  }

  /** Changes an extra's Node. Unless it is `announced`, the controller is not told, as if an event had been missed. */
  patchNode(pool: string, fields: object, announced = true): void {
    const at = this.#nodes.findIndex(({ uid }) => uid === pool);
    const before = this.#nodes[at];
    if (!announced) return void Object.assign(before, fields);
    this.#nodes = this.#nodes.with(at, { ...before, ...fields });
    this.#notify({ kind: "nodes", before, after: this.#nodes[at] });
  }

  /** The next controller has to write the copy of each extra's record again. */
  loseCopies(): void {
    for (const generation of this.#copies.keys()) this.#copies.set(generation, undefined);
    this.copiedAt.length = 0;
  }

  record(pool: string): AnyRecord {
    return this.extras.get(pool)?.record ?? this.story.record(pool);
  }

  /** Until the controller has had nothing to do for a minute. */
  async rest(): Promise<void> {
    await this.story.until(() => this.kstatus === "Ready" || this.kstatus === "Stalled");
    await this.story.wait(60_000);
  }

  readonly #onWrite = ({ name, outbox, status }: AnyRecord): void => {
    this.writes.push(name);
    if (outbox.length > 0) this.world.timeline.after(100, () => this.session.notePublished(name, status.sequence));
  };

  #withExtras(cluster: Cluster, host: Host): Cluster {
    const { store } = cluster;
    const [records, nodes, published] = [joining(), joining(), joining()];
    return {
      ...cluster,
      watch: (onChange, signal) => {
        this.#notify = onChange;
        return cluster.watch(onChange, signal);
      },
      view: () => {
        const view = cluster.view();
        const more = view && {
          nodes: nodes(view.nodes, this.#nodes),
          published: published(view.published, this.#published),
        };
        return view && { ...view, ...more };
      },
      store: {
        ...store,
        records: () => {
          this.#stored ??= [...this.extras.values()];
          return records(store.records(), this.#stored);
        },
        writeRecord: async (record, version) => {
          const known = this.extras.get(record.name);
          if (!known) return store.writeRecord(record, version);
          await host.clock.sleep(this.writeMs);
          if (this.isRefusing) throw new Failure("ClusterUnavailable", `refusal ${++this.refusals}`);
          if (known.version !== version) throw new Failure("Conflict", `someone else changed ${known.pool}`);
          const stored = this.watched(known.pool, JSON.parse(JSON.stringify(record)));
          this.extras.set(known.pool, { ...known, version: `${record.revision}`, record: stored });
          this.#stored = undefined;
          this.#onWrite(record);
          this.#notify();
        },
        writeRecordCopy: async (generation, record, digest) => {
          if (!this.extras.has(record.name)) return store.writeRecordCopy(generation, record, digest);
          await host.clock.sleep(5);
          this.#copies.set(generation, digest);
          this.copiedAt.push(this.world.timeline.now);
        },
        listGenerations: async () => [
          ...(await store.listGenerations()),
          ...[...this.#copies].map(([name, copyDigest]) => ({ name, cluster: "prod", copyDigest })),
        ],
      },
    };
  }
}
