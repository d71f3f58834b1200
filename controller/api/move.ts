import type { Instant } from "../base/time.ts";
import type { MovedFrom } from "./config/spec.generated.ts";
import { isStack, nameOf, stackKey } from "./record/keys.ts";

/** `name` is a pool's name, or a stack's key. */
export type PoolId = { cluster: string; name: string };

/**
 * One side of the hand-over of a record from one name to another. No rule acts on a record that has one.
 *
 * 1. The new name's record is `Claiming`, and has no generations.
 * 2. The old one answers with `Leaving`, once nothing of it is under way. It does not change from then on.
 * 3. The new one takes a copy of it, and has `Arrived`.
 * 4. The old one is emptied.
 * 5. The new one drops its `move`, and the rules go on.
 *
 * Each side writes only its own record, so the two may be under different Leases. `id` is the claim's, and is never used
 * again. So an old record that finds the claim withdrawn knows that nobody will take it, and may go on by itself.
 */
export type Move = { id: string; stage: "Claiming" | "Leaving" | "Arrived"; other: PoolId; since: Instant };

export function idOf({ cluster, name }: PoolId): PoolId {
  return { cluster, name };
}

/** As commands take it. */
export function poolTitle({ cluster, name }: PoolId): string {
  return `${cluster}/${name}`;
}

export function isSamePool(a: PoolId | undefined, b: PoolId): boolean {
  return a?.cluster === b.cluster && a.name === b.name;
}

/** What `spec.movedFrom` means in the manifest of that pool or stack. */
export function sourceOf(own: PoolId, { cluster = own.cluster, name = nameOf(own.name) }: MovedFrom): PoolId {
  return { cluster, name: isStack(own.name) ? stackKey(name) : name };
}
