import type { Ledger } from "./checks/ledger.ts";
import type { Config } from "./config.ts";
import { BUILT_AT, generateControlPlane } from "./control-plane.ts";
import { minorOf } from "./fakes/api-servers.ts";
import { STACK } from "./fakes/stack.ts";
import { MISHAPS } from "./host.ts";
import { Random } from "./random.ts";
import { generate, isStackPush, type Scenario } from "./scenario.ts";
import type { Step } from "./steps.ts";
import type { World } from "./world.ts";

// Scenarios in which the Cluster has a `kubernetesVersion`, and the people who upgrade it.

export type UpgradePlan = {
  /** The stack or the pool web takes the version, or someone's tool follows git. That tool's servers may have Nodes. */
  by: "stack" | "pool" | "tool" | "tool, with Nodes";
  /** No pool `uses` the stack, so only its version puts it first. */
  unused?: boolean;
  /** web begins with a version of its own, that many minor versions behind. */
  behind?: number;
};

/**
 * `minors` may be negative. With none, it is a new patch version. `follow` takes web's own version away. With
 * `editKubeadm`, someone puts the oldest API server's version into kubeadm-config just as the next member is made.
 */
export type VersionPush = { do: "setVersion"; minors: number } | { do: "follow" } | { do: "editKubeadm" };

export type UpgradeScenario = Omit<Scenario, "steps"> & {
  upgrades?: UpgradePlan;
  steps: (Step | ({ at: number } & VersionPush))[];
};

export const FIRST_MINOR = 33;
const TOOL_STEP_MS = 25_000;

/** The seed's ordinary scenario, with changes of version among its pushes and faults. */
export function generateUpgrade(seed: number): UpgradeScenario {
  const scenario = generate(seed);
  const random = new Random(seed + 0x5bd1e995);
  const by = scenario.stack ? "stack" : random.pick(["stack", "stack", "stack", "tool", "tool, with Nodes"] as const);
  // A version of its own may make web invalid, and it would then go on replacing old nodes for ever.
  const behind = random.chance(0.25) && !scenario.pools[0].maxNodeAge ? random.pick([1, 2, 3, 3]) : undefined;
  const steps: UpgradeScenario["steps"] = scenario.steps.filter((step) => step.do !== "dropStack");
  let at = random.pick(
    steps
      .filter((step) => "pool" in step || isStackPush(step))
      .map((step) => step.at)
      .concat(45),
  );
  for (let pushes = random.pick([1, 2, 2, 3, 4]); pushes > 0; pushes--) {
    if (random.chance(0.2))
      steps.push({ at, do: "engine", end: random.pick(["fails", "dies"]), after: random.between(0, 3) });
    steps.push({ at, do: "setVersion", minors: random.pick([1, 1, 1, 1, 1, 0, 0, 2, -1, -1]) });
    if (behind && random.chance(0.3)) steps.push({ at, do: "follow" });
    at += random.pick([0, 2, 5, 15, 40, 150]);
  }
  return {
    ...scenario,
    ...(by === "stack" && { stack: scenario.stack ?? "Block" }),
    upgrades: { by, behind, ...(by === "stack" && random.chance(0.6) && { unused: true }) },
    steps: steps.sort((a, b) => a.at - b.at),
  };
}

/** A control plane's ordinary scenario, with a pool of workers and changes of version. */
export function generateControlPlaneUpgrade(seed: number): UpgradeScenario {
  const scenario = generateControlPlane(seed);
  const random = new Random(seed + 0x5bd1e995);
  const steps: UpgradeScenario["steps"] = scenario.steps.filter((step) => step.do !== "delete");
  let at = random.pick([BUILT_AT, ...steps.filter((step) => "pool" in step).map((step) => step.at)]);
  for (let pushes = random.pick([1, 2, 2, 3]); pushes > 0; pushes--) {
    steps.push({ at, do: "setVersion", minors: random.pick([1, 1, 1, 1, 0, 2, -1, -1]) });
    at += random.pick([2, 15, 40, 90, 300]);
  }
  if (random.chance(0.15)) steps.push({ at: BUILT_AT + random.between(0, 200), do: "editKubeadm" });
  if (random.chance(0.3)) {
    const [mishap, on] = [random.pick(MISHAPS), random.pick(["setKubeadmVersion", "setKubeProxyVersion"])];
    steps.push({ at: BUILT_AT, do: "trap", mishap, on, skip: random.between(0, 2), seconds: 30 });
  }
  const pools = [...scenario.pools, { name: "db", unit: "machine", count: 1 } as const];
  return { ...scenario, pools, upgrades: { by: "pool" }, steps: steps.sort((a, b) => a.at - b.at) };
}

/** The author of the Cluster's version, who may be careless, and whoever then follows the status. */
export class Upgrader {
  readonly #world: World;
  readonly #config: Config;
  readonly #ledger: Ledger;
  readonly #plan: UpgradePlan;
  #patch = 0;
  #isToolBusy = false;

  constructor(world: World, config: Config, ledger: Ledger, plan: UpgradePlan) {
    [this.#world, this.#config, this.#ledger, this.#plan] = [world, config, ledger, plan];
    world.apiServers.begin(config.version);
    if (plan.by === "tool, with Nodes") world.apiServers.registerNodes();
    if (plan.by.startsWith("tool")) world.events.on("pushed", () => this.#runTool());
  }

  push(push: VersionPush): void {
    if (push.do === "follow") return void this.#config.follow("web");
    if (push.do === "editKubeadm") {
      const { events, apiServers } = this.#world;
      return void events.once("create", () => apiServers.write("kubeadm", apiServers.members.toSorted()[0], true));
    }
    this.#patch += Number(push.minors === 0);
    this.#ask(minorOf(this.#config.version) + push.minors);
  }

  /** Mends what git asks, but only if the policy forbids it or an accident has left an upgrade half done. */
  attend(): string | false {
    const { apiServers, etcd } = this.#world;
    const { version, wishes } = this.#config;
    const [wanted, newest] = [minorOf(version), Math.max(...apiServers.members.map(minorOf))];
    const own = wishes.get("web")?.ownVersion;
    if (own && (wanted - minorOf(own) > 3 || wanted < minorOf(own))) {
      this.#ask(newest);
      this.#config.follow("web");
      return "takes the version back, and lets web follow it";
    }
    const isForbidden = wanted < newest || wanted > newest + 1 || this.#leavesBehind(wanted);
    // The tool has gone as far as it will.
    if (this.#plan.by.startsWith("tool")) return wanted !== newest && this.#ask(newest);
    const { conditions = [], generations = [] } = etcd.owner(this.#plan.by === "pool" ? "web" : STACK)?.record ?? {};
    // Pods fail on the members that it cannot go back from, and the template that works waits with the next version.
    const has = (reason: string) => conditions.some((each) => each.reason === reason);
    if (this.#ledger.spoiled && wanted > newest && has("Blocked") && has("AwaitingControlPlane"))
      return this.#ask(newest);
    const refusal = conditions.find(({ reason }) => reason === "VersionSkew");
    const isHalfDone = generations.some((each) => each.conditions.PartiallyApplied) || this.#ledger.restoredBlind;
    if (!refusal || !(isForbidden || isHalfDone)) return false;
    return this.#ask(Number(/(?:Upgrade to|Ask for) 1\.(\d+)/.exec(refusal.message)?.[1] ?? newest));
  }

  #ask(minor: number): string {
    this.#config.setVersion(`1.${minor}.${this.#patch}`);
    return `asks for ${this.#config.version}`;
  }

  /** Counts the generations that may yet be given a machine. */
  #leavesBehind(minor: number): boolean {
    const { cloud, etcd } = this.#world;
    const built = etcd.records.all().flatMap(({ pool, record }) => (pool === STACK ? [] : record.generations));
    const versions = [
      ...cloud.all().map(({ kubelet }) => kubelet),
      ...built.map(({ spec }) => spec.inputs.kubernetes_version),
    ];
    return versions.some((version: string) => version && minor - minorOf(version) > 3);
  }

  /** It is slow. It cannot see what repool is about to build, so it stays within reach of the scenario's oldest kubelet. */
  #runTool(): void {
    const { apiServers, timeline } = this.#world;
    const oldest = Math.min(...apiServers.members.map(minorOf));
    const member = apiServers.members.findIndex((each) => minorOf(each) === oldest);
    const isDue = () =>
      (member > 0 || oldest < minorOf(this.#config.version)) &&
      oldest + 1 - (FIRST_MINOR - (this.#plan.behind ?? 0)) <= 3;
    if (this.#isToolBusy || !isDue()) return;
    this.#isToolBusy = true;
    timeline.after(TOOL_STEP_MS, () => {
      if (isDue()) apiServers.set(member, `1.${oldest + 1}.0`);
      this.#isToolBusy = false;
      this.#runTool();
    });
  }
}
