import type { Accepted } from "../../api/config/desired.ts";
import type { PoolManifest } from "../../api/config/manifest.ts";
import type { ReconcileInput } from "../../api/decision.ts";
import { idOf, isSamePool, type Move, type PoolId, poolTitle } from "../../api/move.ts";
import { info, waiting } from "../../api/record/conditions.ts";
import { isStack, nameOf } from "../../api/record/keys.ts";
import { generationNamed, generationsOf } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { named } from "../../base/words.ts";
import { takeIn } from "../lifecycle/intake.ts";
import type { MovesInGit } from "../rules/move-context.ts";
import { TAGS } from "../rules/record-index.ts";
import type { Context } from "../rules/scope.ts";
import { sharesMachines } from "./records.ts";
import { halt, haltForTwin, type MoveStep, proceed, refusal } from "./step.ts";

// A pool whose name has left git: it has either moved, or been removed.

const LOOK_AGAIN_MS = 1000;

export function leaveMessage(to: PoolId): string {
  return `It is being handed to ${poolTitle(to)} as it is.`;
}

/** The input of a pool that is to move and has not yet. It runs on as it is, and is never taken for removed. */
function meanwhile(input: ReconcileInput, accepted: Accepted, to: PoolId, obstacle?: string): ReconcileInput {
  const intent = `it is to move to ${poolTitle(to)}`;
  if (input.record.lifecycle !== "Listed") return { ...input, keepBecause: intent };
  return { ...input, resolution: obstacle ? refusal(`${intent}, but ${obstacle}`) : { kind: "accepted", accepted } };
}

/** The generations of its stacks that the other Cluster lacks. A Cluster that saw no user of one would destroy it. */
function stacksLeftBehind(record: AnyRecord, there: readonly AnyRecord[]): string[] {
  return generationsOf(record)
    .filter(({ phase }) => phase !== "Deleted")
    .flatMap(({ stackOutputs }) => Object.values(stackOutputs).map(({ generation }) => generation))
    .filter((generation) => !there.some((other) => generationNamed(other, generation)));
}

function stacksThatStay(generations: readonly string[], to: PoolId, { records, moves }: Context): string[] {
  const stays = (key: string): boolean => {
    const stack = records.get(key);
    return stack !== undefined && moves.git()?.destinationOf(stack)?.cluster !== to.cluster;
  };
  return [...new Set(generations.flatMap((each) => records.tagged(TAGS.owns(each))))].filter(stays).map(nameOf);
}

function leaveOrWait(input: ReconcileInput, accepted: Accepted, to: PoolManifest, context: Context): MoveStep {
  const { record } = input;
  const { now, moves, index } = context;
  const kept = meanwhile(input, accepted, to);
  const blocked = (obstacle: string): MoveStep => proceed(meanwhile(input, accepted, to, obstacle));
  const { records } = moves.recordsOf(to.cluster);
  const heir = records?.find(({ name }) => name === to.name);
  if (heir && sharesMachines(record, heir)) return haltForTwin(takeIn(kept, now), poolTitle(heir));
  if (heir?.accepted && !heir.move) {
    // Only its former name led there, and that is another pool's by now.
    if (!isSamePool(to.movedFrom, record)) return proceed(input);
    return blocked("that exists already, and two cannot become one. Put this manifest back, or remove spec.movedFrom");
  }
  if (to.kind === "invalid") return blocked(`the manifest of that, in ${to.at.file}, is not valid`);
  if (!records) return proceed(kept);

  const isAcross = to.cluster !== record.cluster;
  const claim = heir?.move?.stage === "Claiming" && isSamePool(heir.move.other, record) ? heir.move : undefined;
  if (!claim) {
    const message = `It runs on, and moves to ${poolTitle(to)} if that Cluster asks for it in this Kubernetes cluster.`;
    return proceed(kept, isAcross ? [info(message)] : []);
  }
  const behind = isAcross ? stacksLeftBehind(record, records) : [];
  const staying = stacksThatStay(behind, to, context);
  if (staying.length > 0) return blocked(`its machines use the stack ${named(staying)}. Move that there too`);
  // A gate's Job is labelled with the pool's name, and would be cut short.
  const hasGateJob = index.gateJobsOf(record.name).some(({ state }) => state === "running");
  if (behind.length > 0 || hasGateJob || input.operation === "running") return proceed(kept);

  const rested = takeIn(kept, now);
  const conditions = [waiting("Moving", leaveMessage(to), "time")];
  // Nothing more begins, so what is under way soon ends.
  if (moves.isBusy(record.name)) return halt(rested, conditions, now + LOOK_AGAIN_MS);
  const move: Move = { id: claim.id, stage: "Leaving", other: idOf(to), since: now };
  return halt({ ...rested, move }, conditions);
}

/** A `movedFrom` that has found nothing may be a misspelling of this pool, which must then still be there. */
function withDoubt(input: ReconcileInput, git: MovesInGit, { records, moves }: Context): ReconcileInput {
  const { record, keepBecause } = input;
  if (keepBecause || record.lifecycle === "Deleting" || record.accepted?.spec.deletionPolicy !== "Delete") return input;
  const mayMeanIt = ({ cluster, name, movedFrom: from }: PoolManifest): boolean => {
    if (isStack(name) !== isStack(record.name)) return false;
    if (cluster === record.cluster) return !records.get(name)?.accepted;
    const isNear = from?.cluster !== cluster && (from?.cluster === record.cluster || from?.name === record.name);
    return isNear && !moves.recordsOf(cluster).records?.some((each) => each.name === name && each.accepted);
  };
  const doubtful = git.claimants.find(mayMeanIt);
  return doubtful ? { ...input, keepBecause: `spec.movedFrom of ${poolTitle(doubtful)} may be meant for it` } : input;
}

/** For a record that has accepted a spec, and has no move. */
export function leaveOrStay(input: ReconcileInput, accepted: Accepted, context: Context): MoveStep {
  const { record, resolution } = input;
  const twin = generationsOf(record)
    .flatMap(({ name }) => context.records.tagged(TAGS.owns(name)))
    .find((name) => name !== record.name && !context.records.get(name)?.move);
  if (twin) return haltForTwin(takeIn({ ...input, resolution: undefined }, context.now), `${record.cluster}/${twin}`);
  const git = resolution?.kind === "absent" ? context.moves.git() : undefined;
  if (!git) return proceed(input);
  const to = git.destinationOf(record);
  return to ? leaveOrWait(input, accepted, to, context) : proceed(withDoubt(input, git, context));
}
