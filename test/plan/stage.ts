import { Failure } from "../../controller/base/failure.ts";
import { preview } from "../../controller/controllers/preview/preview.ts";
import { stored } from "../policy/records.ts";
import { CONFIG_REPO } from "../simulator/config.ts";
import { Controllers } from "../simulator/controllers.ts";
import { mainOf } from "../simulator/templates.ts";
import { World } from "../simulator/world.ts";

export const TEMPLATES = "https://git.example.com/plan-templates.git";
const QUIET_MS = 60_000;

export const manifest = (kind, name, spec) =>
  JSON.stringify({ apiVersion: "repool.dev/v1alpha1", kind, metadata: { name }, spec });

/** Manifests by file name. */
export function fleet(pools: Record<string, object | string>, cluster = {}) {
  const text = (name, spec) => {
    if (typeof spec === "string") return spec;
    const { unit = "machine", tag = "v1", ...rest } = spec;
    const common = { cluster: "prod", template: { repository: TEMPLATES, path: unit, tag } };
    if (name.startsWith("stack.")) return manifest("SharedStack", name.slice(6), { ...common, ...rest });
    return manifest("NodePool", name, { ...common, ...(rest.autoscaling ? {} : { count: 2 }), ...rest });
  };
  return new Map([
    ["cluster.yaml", manifest("Cluster", "prod", cluster)],
    ...Object.entries(pools).map(([name, spec]) => [`${name}.yaml`, text(name, spec)] as const),
  ]);
}

const treeOf = (files) =>
  new Map(
    [...files].map(([path, text]) => [
      path,
      { kind: "file", path, executable: false, read: async () => Buffer.from(text) },
    ]),
  );

/** A simulated cloud, cluster and forge, with the real controller on them once something is merged. */
export class Stage {
  readonly world: World;
  deprecatedApis: object[] = [];
  #controllers: Controllers | undefined;

  constructor(seed = 1) {
    this.world = new World(seed);
    this.world.events.on("writeRecord", stored);
    this.release("v1", 1);
    this.release("v1-again", 1, { "README.md": "Words" });
    this.release("v2", 2);
  }

  release(tag: string, version: number, more = {}) {
    const remote = this.world.forge.remote(TEMPLATES);
    const files = {
      "machine/main.tf": mainOf("machine", version),
      "machine/repool.yaml": "unit: machine\n",
      "group/main.tf": mainOf("group", version),
      ...more,
    };
    remote.tags.set(tag, remote.commit("main", new Map(Object.entries(files))));
  }

  commit(files) {
    this.world.forge.remote(CONFIG_REPO).commit("main", files);
    return this;
  }

  /** Commits, and lets the controller work until it has nothing left to do. */
  async merge(files) {
    this.announce(files);
    await this.rest();
  }

  /** Commits, and tells the controller. No time passes. */
  announce(files) {
    this.commit(files);
    if (!this.#controllers) {
      this.#controllers = new Controllers(this.world);
      this.#controllers.start();
    }
    this.world.note("a commit is merged");
    this.world.events.emit("pushed");
  }

  /** Kills the controller. Another starts after that time. */
  crash(seconds: number) {
    this.#controllers.leader().crash(seconds);
  }

  async rest() {
    const { timeline, trace, etcd } = this.world;
    const since = timeline.now;
    const quiet = () => timeline.now >= Math.max(since, trace.at(-1).at) + QUIET_MS;
    const idle = () => etcd.records.all().every(({ record }) => record.kstatus !== "Reconciling");
    await timeline.run(() => (quiet() && idle()) || timeline.now > since + 3_600_000);
    if (this.world.failure || !idle()) throw new Error(this.world.failure?.message ?? "the controller never rests");
  }

  record(name: string) {
    return this.world.etcd.records.all().find(({ pool }) => pool === name)?.record;
  }

  observe = async () => {
    const { etcd } = this.world;
    const rows = ["nodes", "pods", "budgets", "workloads", "daemonSets"].map((table) => [table, etcd[table].all()]);
    const none = { volumes: [], attachments: [], services: [], gateJobs: [], published: [] };
    const servers = {
      readServerVersions: async () => this.world.apiServers.answers(),
      readDeprecatedApis: async () => this.deprecatedApis,
    };
    return { view: { ...none, ...Object.fromEntries(rows) }, records: etcd.records.all(), servers };
  };

  /** What merging these files would do. */
  plan(files, options = {}) {
    const config = this.world.forge.remote(CONFIG_REPO);
    const open = (url) => this.#repository(url);
    return preview({
      repositories: { open },
      config: this.#repository(CONFIG_REPO),
      base: { tree: treeOf(config.files("main")), commit: config.branches.get("main") },
      head: { tree: treeOf(files) },
      path: ".",
      release: "1.0.0",
      builtIn: async () => new Map(),
      now: this.world.timeline.now,
      ...options,
    });
  }

  /** Unlike the simulator's own, it answers while the simulated clock stands still. */
  #repository(url: string) {
    const { branches, tags, commits } = this.world.forge.remote(url);
    const line = (id) => (id ? [id, ...line(commits.get(id).parent)] : []);
    return {
      url,
      listRefs: async () => ({ head: "main", branches, tags }),
      readTree: async (id) => (commits.has(id) ? treeOf(commits.get(id).files) : undefined),
      readHistory: async (id) => ({ commits: new Set(line(id)), root: line(id).at(-1) }),
      async readCommit(id) {
        if (!commits.has(id)) throw new Failure("GitUnavailable", `no commit ${id}`);
        return { id, parents: line(id).slice(1, 2), subject: `Commit ${Number(id.slice(0, 4))}` };
      },
    };
  }
}
