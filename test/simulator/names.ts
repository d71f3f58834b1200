import type { Random } from "./random.ts";
import type { Scenario } from "./scenario.ts";
import type { World } from "./world.ts";

// A renamed pool or stack gets a suffix. The cloud and the checks know it by its first name, whatever git calls it.

export function firstNameOf(name: string): string {
  return name.replace(/-r\d+$/, "");
}

/** `pool` may be the stack's key. `unrename` reverts the last rename, and `dropMovedFrom` removes that field. */
export type Rename = { do: "rename" | "unrename" | "dropMovedFrom"; pool: string };

export const isRename = (step: { do: string }): step is Rename => /^(rename|unrename|dropMovedFrom)$/.test(step.do);

type Naming = { name: string; movedFrom?: string; before?: Naming };

/** What git calls each pool. Its author follows the guide, and so leaves `movedFrom` alone until the move is over. */
export class Names {
  readonly #world: World;
  readonly #namings = new Map<string, Naming>();

  constructor(world: World) {
    this.#world = world;
  }

  of(pool: string): Naming {
    return this.#namings.get(pool) ?? { name: pool };
  }

  /** False if the author would not do that now. */
  change({ do: what, pool }: Rename): boolean {
    const now = this.of(pool);
    const { record } = this.#world.etcd.owner(pool) ?? {};
    const isOver = record?.name === now.name && !record.move;
    if (!record?.accepted || record.lifecycle !== "Listed" || !(what === "unrename" ? now.before : isOver))
      return false;
    const renamed = {
      name: `${pool}-r${this.#world.unique()}`,
      movedFrom: now.name,
      before: { ...now, before: undefined },
    };
    this.#namings.set(pool, { rename: renamed, unrename: now.before, dropMovedFrom: { name: now.name } }[what]);
    return true;
  }

  /** A manifest that comes back has the name under which the pool was left. */
  relist(pool: string): void {
    const { record } = this.#world.etcd.owner(pool) ?? {};
    const name = record?.move?.stage === "Leaving" ? record.move.other.name : record?.name;
    this.#namings.set(pool, {
      name: name ?? pool,
      movedFrom: record?.move?.stage === "Leaving" ? record.name : undefined,
    });
  }
}

/** Renames a pool or the stack in some scenarios, around their other pushes. */
export function addRenames(random: Random, { pools, stack, steps }: Scenario, pushes: number[]): void {
  if (!random.chance(0.12)) return;
  const pool = stack && random.chance(0.6) ? "stack.net" : random.pick(pools).name;
  let at = random.pick(pushes) + random.pick([0, 0, random.between(1, 60)]);
  steps.push({ at, do: "rename", pool });
  if (random.chance(0.5)) {
    const mishap = random.pick(["crashBefore", "crashAfter", "pauseBefore", "loseReply", "conflict"]);
    steps.push({
      at,
      do: "trap",
      mishap,
      on: "writeRecord",
      skip: random.between(0, 5),
      seconds: random.pick([2, 70]),
    });
  }
  for (let more = random.between(0, 2); more > 0; more--) {
    at += random.pick([0.1, 0.2, 1, 30, 100]);
    steps.push({ at, do: random.pick(["rename", "unrename", "unrename", "dropMovedFrom"]), pool });
  }
}
