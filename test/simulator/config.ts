import { nameOf } from "../../controller/api/record/keys.ts";
import type { Flaw } from "./fakes/cloud.ts";
import type { Remote } from "./fakes/git.ts";
import { LATENCY } from "./fakes/prometheus.ts";
import { STACK } from "./fakes/stack.ts";
import { Names, type Rename } from "./names.ts";
import type { Policy, PoolPlan } from "./scenario.ts";
import type { Push, StackPush } from "./steps.ts";
import { publishTemplates, VERSIONS } from "./templates.ts";
import { FIRST_MINOR, type UpgradeScenario } from "./upgrades.ts";
import type { World } from "./world.ts";

export const CONFIG_REPO = "https://git.example.com/config.git";
const TEMPLATE_REPO = "https://git.example.com/templates.git";
export const WINDOW = { start: "*/2 * * * *", everyMs: 120_000, openMs: 30_000 };
/** The node that a pool adopts, and its label. */
export const OLD_NODE = "handmade";
export const PROMOTION_MS = 30_000;
/** What a follower's images are ahead by, where each region has ids of its own. */
const OTHER_REGION = 1000;
const LEAVE_AGAIN_MS = 30_000;
const TIMES = { joinTimeout: "60s", healthTimeout: "60s", minReady: "2s" };
const HABITS = ["one pool at a time", "both in one commit", "both in one commit, by region"] as const;
export const SECRETS = { password: "hunter2-hunter2", token: "t0ken-0f-the-cluster" };

/** What the author of the config repo wants of a pool, and the first commit that said so. */
export type Wish = PoolPlan & {
  listed: boolean;
  version: number;
  image: number;
  flaw: Flaw;
  team?: string;
  suspend?: boolean;
  /** Lower than the id of every machine that is made later. */
  restartedAt?: number;
  /** Its own `kubernetes_version`. */
  ownVersion?: string;
  commit?: string;
};

export type StackWish = { policy: Policy; listed: boolean; range: number; rules: number; restartedAt?: number };

export const buildOf = ({ version, image }: Wish) => `v${version}/image-${image}`;

function manifest(kind: string, name: string, spec: object): string {
  return `apiVersion: repool.dev/v1alpha1\nkind: ${kind}\nmetadata: {name: ${name}}\nspec: ${JSON.stringify(spec)}\n`;
}

function named(kind: string, names: Names, key: string, spec: object): string {
  const { name, movedFrom } = names.of(key);
  return manifest(kind, nameOf(name), { ...spec, movedFrom: movedFrom && { name: nameOf(movedFrom) } });
}

function stackManifest({ policy, range, rules, restartedAt }: StackWish, names: Names): string {
  const template = { repository: TEMPLATE_REPO, path: "stack", tag: "v1" };
  const spec = { cluster: "prod", template, inputs: { range, rules }, destructiveChanges: policy };
  return named("SharedStack", names, STACK, {
    ...spec,
    deletionPolicy: "Delete",
    restartedAt: restartedAt?.toString(),
  });
}

/** `others` says which of the things that it may refer to are in git. */
function poolManifest(wish: Wish, names: Names, others: { web: boolean; stack: boolean }): string {
  const { name, unit, count, version, image, flaw, latest, team, soak, singleReplica, maxDrainingNodes } = wish;
  return named("NodePool", names, name, {
    cluster: "prod",
    ...(wish.controlPlane && { role: "ControlPlane" }),
    ...(wish.autoscaled ? { autoscaling: { min: count, max: count + 2 } } : { count }),
    ...(wish.adopts && { replaces: { matchLabels: { origin: OLD_NODE } } }),
    ...(others.stack && { uses: [nameOf(names.of(STACK).name)] }),
    ...(wish.oldEngine && { engine: { version: "<1.12" } }),
    restartedAt: wish.restartedAt?.toString(),
    suspend: wish.suspend,
    healing: wish.defaultTimes ? {} : { after: "40s", interruptions: { conditions: [{ type: "Broken", for: "10s" }] } },
    maxNodeAge: wish.maxNodeAge,
    template: { repository: TEMPLATE_REPO, path: unit, tag: `v${version}` },
    inputs: { image: `image-${image}`, latest, kubernetes_version: wish.ownVersion, ...(flaw !== "none" && { flaw }) },
    rollout: {
      ...(!wish.defaultTimes && { ...TIMES, soak: soak ?? "0s" }),
      canary: wish.canary,
      ...(wish.metrics && { gates: { metrics: [{ name: "latency", query: LATENCY, max: 5, for: "5s" }] } }),
      singleReplica,
      maxDrainingNodes,
      forceAfter: wish.forceAfter,
      maxSurge: wish.maxSurge,
      maxUnavailable: wish.maxUnavailable,
      ...(wish.follows && others.web && { after: [{ pool: names.of("web").name, for: `${PROMOTION_MS}ms` }] }),
    },
    ...(team && { labels: { team } }),
    ...(wish.deletable && { deletionPolicy: "Delete" }),
    ...(wish.secrets && {
      env: [{ name: "PASSWORD", secret: { name: "cloud", key: "password" } }],
      secretInputs: [{ name: "token", secret: { name: "cloud", key: "token" } }],
    }),
  });
}

/** The config repo and its author. It announces each `wish`; damage is never one. */
export class Config {
  readonly wishes = new Map<string, Wish>();
  readonly names: Names;
  readonly checksDrift: boolean;
  stack: StackWish | undefined;
  /** The Cluster's `kubernetesVersion`. */
  version: string | undefined;
  readonly #isStackUnused: boolean;
  #earlierRange = 0;
  readonly #world: World;
  readonly #remote: Remote;
  readonly #earlier = new Map<string, Wish>();
  readonly #cluster: { maxConcurrentRollouts?: number };
  readonly #root: string;
  /** How the author changes web and the pool that follows it. The seed chooses. */
  readonly #habit: (typeof HABITS)[number];
  /** The last commit that was meant. */
  #tip: string;

  constructor(
    world: World,
    { seed, windows, maxConcurrentRollouts, join, drift, inventory, upgrades, pools }: UpgradeScenario,
  ) {
    const certificates = pools[0].controlPlane && { certificatesSecret: "pki" };
    const window = { start: WINDOW.start, duration: `${WINDOW.openMs}ms`, timeZone: "UTC" };
    this.#cluster = {
      drift: drift ? { schedule: "*/2 * * * *" } : { enabled: false },
      maxConcurrentRollouts,
      prometheus: { url: "http://prometheus.example.com" },
      ...(windows && { windows: [window] }),
      ...(join && { join: { kubeadm: { endpoint: "https://api.example.com:6443", ...certificates } } }),
    };
    this.version = upgrades && `1.${FIRST_MINOR}.0`;
    this.#isStackUnused = Boolean(upgrades?.unused);
    this.checksDrift = Boolean(drift);
    this.#habit = HABITS[seed % HABITS.length];
    this.#world = world;
    this.names = new Names(world);
    this.#remote = world.forge.remote(CONFIG_REPO);
    publishTemplates(world.forge.remote(TEMPLATE_REPO), Boolean(inventory), Boolean(upgrades));
    world.hasInventory = Boolean(inventory);
    world.etcd.secrets.put("cloud", SECRETS);
    this.#root = this.#tip = this.#remote.commit("main", this.#files());
  }

  get usesStack(): boolean {
    return Boolean(this.stack?.listed) && !this.#isStackUnused;
  }

  begin({ pools, stack, upgrades }: UpgradeScenario): void {
    if (stack) this.#wishStack({ policy: stack, listed: true, range: 0, rules: 0 });
    for (const pool of pools)
      this.#wish({ ...pool, listed: true, version: 1, image: this.#imageFor(pool, 0), flaw: "none" });
    if (upgrades?.behind) this.wishes.get("web").ownVersion = `1.${FIRST_MINOR - upgrades.behind}.0`;
    this.#commit();
  }

  push(push: Push): void {
    if (push.do === "garble") return void this.#garble(push);
    const wish = this.wishes.get(push.pool);
    const change = this.#change(push, wish);
    const together = this.#habit !== "one pool at a time" && ["roll", "retag", "restart"].includes(push.do);
    const wishes = [...this.wishes.values()];
    const linked = together && wishes.some(({ follows }) => follows) && wishes.every(({ listed }) => listed);
    for (const each of linked ? wishes : [wish]) {
      const own = "image" in change && push.do !== "revert" && { image: this.#imageFor(each, change.image) };
      this.#earlier.set(each.name, each);
      this.#wish({ ...each, listed: true, ...change, ...own, commit: undefined });
    }
    this.#commit();
  }

  rename(step: Rename): void {
    const isListed = (step.pool === STACK ? this.stack : this.wishes.get(step.pool))?.listed;
    if (!isListed || this.#remote.branches.get("main") !== this.#tip || !this.names.change(step)) return;
    for (const wish of this.wishes.values()) {
      if (wish.name === step.pool) wish.commit = undefined;
      if (wish.follows && step.pool === "web") this.#world.events.emit("upstreamRenamed", wish.name);
    }
    this.#commit();
  }

  amend(pool: string, change: Partial<Wish>): void {
    this.#wish({ ...this.wishes.get(pool), listed: true, ...change, commit: undefined });
    this.#commit();
  }

  pushStack(push: StackPush): void {
    if (!this.stack) return;
    const { range, rules } = this.stack;
    const changes = {
      rewire: { range: this.#remote.commits.size },
      unwire: { range: this.#earlierRange },
      addRule: { rules: rules + 1 },
      dropStack: { listed: false },
    };
    if ("range" in changes[push.do]) this.#earlierRange = range;
    this.amendStack(changes[push.do]);
  }

  amendStack(change: Partial<StackWish>): void {
    this.#wishStack({ ...this.stack, listed: true, ...change });
    this.#commit();
  }

  setVersion(version: string): void {
    this.version = version;
    for (const wish of this.wishes.values()) if (!wish.ownVersion) this.#wish({ ...wish, commit: undefined });
    this.#commit();
  }

  /** Takes the pool's own version away. */
  follow(pool: string): void {
    this.#wish({ ...this.wishes.get(pool), ownVersion: undefined, commit: undefined });
    this.#commit();
  }

  addSlot(): void {
    this.#cluster.maxConcurrentRollouts = (this.#cluster.maxConcurrentRollouts ?? 1) + 1;
    this.#world.events.emit("slotAdded");
    this.#commit();
  }

  /** Lets every pool go on. */
  resume(): void {
    for (const { name, listed, suspend } of this.wishes.values()) {
      if (!suspend) continue;
      this.push({ do: "suspend", pool: name });
      if (!listed) this.#world.timeline.after(LEAVE_AGAIN_MS, () => this.push({ do: "delete", pool: name }));
    }
    this.fix();
  }

  fix(): void {
    if (this.#remote.branches.get("main") !== this.#tip) this.#commit();
  }

  #imageFor({ follows }: PoolPlan, image: number): number {
    return follows && this.#habit === "both in one commit, by region" ? image + OTHER_REGION : image;
  }

  #change(push: Push, wish: Wish): Partial<Wish> {
    const image = this.#remote.commits.size;
    switch (push.do) {
      case "roll":
        return { image, flaw: "none" };
      case "restart":
        return { restartedAt: this.#world.unique() };
      case "spoil":
        return { image, flaw: push.flaw };
      case "retag":
        return { version: (wish.version % VERSIONS) + 1 };
      case "scale":
        return wish.autoscaled ? {} : { count: push.count };
      case "suspend":
        return { suspend: !wish.suspend };
      case "keepOldNodes":
        return { maxNodeAge: undefined };
      case "relabel":
        return { team: wish.team ? undefined : "blue" };
      case "delete":
        return { listed: false };
      default:
        if (this.#earlier.get(push.pool)?.listed === false) return { listed: false };
        return {
          team: undefined,
          suspend: undefined,
          restartedAt: undefined,
          ...(this.#earlier.get(push.pool) ?? wish),
          maxNodeAge: wish.maxNodeAge,
          ownVersion: wish.ownVersion,
        };
    }
  }

  #wish(wish: Wish): void {
    if (wish.listed && this.wishes.get(wish.name)?.listed === false) this.names.relist(wish.name);
    this.wishes.set(wish.name, wish);
    this.#world.events.emit("wish", wish);
  }

  #wishStack(wish: StackWish): void {
    if (wish.listed && this.stack?.listed === false) this.names.relist(STACK);
    this.#world.events.emit("stackWish", wish, this.stack);
    this.stack = wish;
  }

  #manifestOf(wish: Wish): string {
    return poolManifest(wish, this.names, { web: this.wishes.get("web")?.listed, stack: this.usesStack });
  }

  #files(): Map<string, string> {
    const listed = [...this.wishes.values()].filter((wish) => wish.listed);
    const pools = listed.map((wish) => [`${wish.name}.yaml`, this.#manifestOf(wish)] as const);
    const files = new Map([
      ["cluster.yaml", manifest("Cluster", "prod", { ...this.#cluster, kubernetesVersion: this.version })],
      ...pools,
    ]);
    return this.stack?.listed ? files.set("stack.yaml", stackManifest(this.stack, this.names)) : files;
  }

  #commit(): void {
    // After a force push, the history that it hid is pushed back.
    if (this.#remote.branches.get("main") === this.#root) this.#remote.branches.set("main", this.#tip);
    this.#tip = this.#remote.commit("main", this.#files());
    for (const wish of this.wishes.values()) wish.commit ??= this.#tip;
    this.#world.note("git: a commit is pushed");
    this.#world.events.emit("pushed");
  }

  #garble({ pool, damage }: Extract<Push, { do: "garble" }>): void {
    this.#world.events.emit("garbled");
    const files = this.#files();
    const text = this.#manifestOf(this.wishes.get(pool));
    if (damage === "typo") files.set(`${pool}.yaml`, text.replace('"healing"', '"haeling"'));
    if (damage === "apiVersion") files.set(`${pool}.yaml`, text.replace("repool.dev", "repol.dev"));
    if (damage === "conflictMarkers") files.set(`${pool}.yaml`, `<<<<<<< ours\n${text}=======\n>>>>>>> theirs\n`);
    this.fix();
    if (damage === "forcePush") this.#remote.branches.set("main", this.#root);
    else this.#remote.commit("main", damage === "emptyRepo" ? new Map([["README.md", ""]]) : files);
    this.#world.events.emit("pushed");
  }
}
