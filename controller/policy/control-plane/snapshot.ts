import type { PoolResult } from "../rules/result.ts";
import type { Pool } from "../rules/scope.ts";
import { isOutdated, type Roster } from "./roster.ts";

/** One snapshot serves a whole rollout, so that it is from before the change. One that is held up gets another. */
const GOOD_FOR_MS = 86_400_000;

/** A repair must not wait for git, so it is enough for that to have tried. */
export function hasSnapshot({ accepted, timer }: Pool, { state: { snapshot } }: Roster, isRepair: boolean): boolean {
  if (!accepted.spec.rollout.etcdSnapshot) return true;
  if (!snapshot || (snapshot.commit === undefined && !isRepair)) return false;
  return !timer.reached(snapshot.at + GOOD_FOR_MS);
}

/** Once the control plane is at rest, its next change needs a snapshot of its own. */
export function forgetSnapshot(pool: Pool, roster: Roster): PoolResult<"controlPlane"> {
  const { state, size, joining, staying, departing } = roster;
  const isAtRest =
    joining.length + departing.length === 0 &&
    staying.length === size &&
    !staying.some((seat) => isOutdated(pool, seat));
  return isAtRest && state.snapshot ? { changes: { controlPlane: { ...state, snapshot: undefined } } } : {};
}
