import type { Labels } from "../../../controller/api/cluster/views.ts";
import type { Taint } from "../../../controller/api/config/spec.generated.ts";
import { isStack } from "../../../controller/api/record/keys.ts";
import type { TransientError } from "../../../controller/base/failure.ts";
import type { Instant } from "../../../controller/base/time.ts";
import type { World } from "../world.ts";

export const FLAWS = ["never-joins", "pods-fail", "apply-fails"] as const;
/** Pods become Ready on these, and fail a while later. */
export const LATE_FLAWS = ["crashes", "out-of-memory", "unready"] as const;
/** Only a metric shows that a machine is `slow`. */
export type Flaw = (typeof FLAWS)[number] | (typeof LATE_FLAWS)[number] | "slow" | "none";

export const isLateFlaw = (flaw: Flaw | undefined) => LATE_FLAWS.some((each) => each === flaw);

export type Blueprint = {
  pool: string;
  generation: string;
  /** As repool calls it. In a group, the cloud gives its Node another name. */
  name: string;
  grouped: boolean;
  /** Of a group that leaves its size to the autoscaler. */
  bounds?: { min: number; max: number };
  labels: Labels;
  taints: Taint[];
  /** The template's version and the image input. */
  build: string;
  /** The version that its template was given, if it takes one. */
  kubelet?: string;
  /** What a "latest image" data source gave. */
  release: number;
  flaw: Flaw;
  /** The id that the stack gave it. */
  network?: number;
  /** Without which it cannot join. */
  token?: string;
  /** Only a machine of the control plane has one. */
  certificateKey?: string;
  /** No engine made it. */
  isStray?: boolean;
};

export type Machine = Blueprint & {
  id: number;
  node: string;
  bootedAt: Instant;
  silentSince: Instant | undefined;
  isDud: boolean;
  /** Its kubelet registers only once its etcd has started. */
  awaitsEtcd?: boolean;
};

/** The machines that really exist, whatever any state or Node says. */
export class Cloud {
  readonly machines = new Map<number, Machine>();
  /** By Node name, when its last machine was destroyed. */
  readonly endedAt = new Map<string, Instant>();
  latestRelease = 0;
  /** The chance that a machine never boots, and how many of the next ones are sure not to. */
  duds = { chance: 0, next: 0 };
  /** How long pods work on a machine with a late flaw. */
  breaksAfterS = 12;
  /** Until then, a request for a machine fails with that chance. */
  shortage: { error: TransientError; chance: number; until: Instant; taints?: boolean } | undefined;
  /** The most machines that there may be. */
  quota = Number.POSITIVE_INFINITY;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  /** Why the cloud will not make a machine now. */
  refusal({ pool }: Blueprint): TransientError | undefined {
    const { timeline, random } = this.#world;
    if (!isStack(pool) && this.all().filter((each) => !isStack(each.pool)).length >= this.quota) return "QuotaExceeded";
    return timeline.now < this.shortage?.until && random.chance(this.shortage.chance) ? this.shortage.error : undefined;
  }

  #isDud({ pool }: Blueprint): boolean {
    if (isStack(pool)) return false;
    return this.duds.next > 0
      ? this.duds.next-- > 0
      : this.duds.chance > 0 && this.#world.random.chance(this.duds.chance);
  }

  create(blueprint: Blueprint): Machine {
    const { timeline, random, kubernetes } = this.#world;
    const id = this.#world.unique();
    const { grouped, pool, generation, name } = blueprint;
    const node = grouped ? `${generation}-i${id}` : isStack(pool) ? `${generation}/${name}` : name;
    const bootedAt = timeline.now + random.pick([3000, 3000, 3000, 6000, 15_000]);
    const machine = { ...blueprint, id, node, bootedAt, silentSince: undefined, isDud: this.#isDud(blueprint) };
    if (machine.isDud) this.#world.events.emit("dud", machine);
    // The autoscaler removes a machine that never registers.
    const isAutoscaled = this.#world.etcd.owner(pool)?.record.accepted.spec.autoscaling;
    if (machine.isDud && isAutoscaled) timeline.after(50_000, () => this.machines.has(id) && this.destroy(machine));
    this.machines.set(id, machine);
    this.#world.note(`cloud: ${node} is created${machine.isDud ? ", and is a dud" : ""}`);
    if (machine.certificateKey) this.#world.members.boot(machine);
    kubernetes.wake();
    return machine;
  }

  destroy(machine: Machine): void {
    this.machines.delete(machine.id);
    this.endedAt.set(machine.node, machine.silentSince ?? this.#world.timeline.now);
    this.#world.note(`cloud: ${machine.node} is destroyed`);
    this.#world.events.emit("destroyed", machine);
    this.#world.kubernetes.wake();
  }

  all(): Machine[] {
    return [...this.machines.values()];
  }

  of(pool: string): Machine[] {
    return this.all().filter((machine) => machine.pool === pool);
  }

  /** The machine whose kubelet speaks for that Node now. */
  behind(node: string): Machine | undefined {
    for (const machine of this.machines.values()) {
      if (machine.node === node && machine.silentSince === undefined) return machine;
    }
    return undefined;
  }

  /** The last moment at which that Node's kubelet ran. */
  lastAlive(node: string): Instant {
    if (this.behind(node)) return this.#world.timeline.now;
    return this.all().find((machine) => machine.node === node)?.silentSince ?? this.endedAt.get(node) ?? 0;
  }
}
