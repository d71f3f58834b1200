import { poolTitle } from "../../api/move.ts";
import { waitsIn } from "../../api/record/conditions.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import type { KStatus, PoolStatus } from "../../api/status.ts";
import type { Progress } from "./progress.ts";

function summaryOf({ move }: AnyRecord): string {
  if (!move) return "waiting to move";
  const verbs = { Claiming: "moving from", Leaving: "moving to", Arrived: "moved from" };
  return `${verbs[move.stage]} ${poolTitle(move.other)}`;
}

/** Undefined unless it is in the middle of a move, or is what a move has left of the old name. */
export function duringMove(record: AnyRecord): (Progress & { kstatus: KStatus }) | undefined {
  const wait = waitsIn(record.conditions).find(({ reason }) => reason === "Moving");
  if (wait) {
    const kstatus = wait.needs === "person" ? "Stalled" : "Reconciling";
    return { phase: "Waiting", reason: "Moving", summary: summaryOf(record), message: wait.message, kstatus };
  }
  if (!record.movedTo || record.lifecycle === "Listed") return undefined;
  const to = poolTitle(record.movedTo);
  const message = `It is now ${to}, which has all that it had.`;
  return { phase: "Moved", reason: "Moved", summary: `moved to ${to}`, message, kstatus: "Ready" };
}

/** By these, the history of a pool can be followed from one name to the other. */
export function otherNamesOf({ movedFrom, movedTo, lifecycle }: AnyRecord): Pick<PoolStatus, "movedFrom" | "movedTo"> {
  const to = lifecycle === "Listed" ? undefined : movedTo;
  return { ...(movedFrom && { movedFrom: poolTitle(movedFrom) }), ...(to && { movedTo: poolTitle(to) }) };
}
