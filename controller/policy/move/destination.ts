import type { ReconcileInput } from "../../api/decision.ts";
import { idOf, isSamePool, type Move, type PoolId, poolTitle } from "../../api/move.ts";
import { GENERATION_LABEL } from "../../api/names.ts";
import { waiting } from "../../api/record/conditions.ts";
import { nameOf } from "../../api/record/keys.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { digestOf } from "../../base/hash.ts";
import { named } from "../../base/words.ts";
import type { MovesInGit } from "../rules/move-context.ts";
import { TAGS } from "../rules/record-index.ts";
import type { Context } from "../rules/scope.ts";
import { halt, type MoveStep, proceed, refusal } from "./step.ts";

// A name that git has and no pool has yet: it is either where a pool moves to, or a new pool.

const ID_LENGTH = 16;
const AS_NEW = "remove spec.movedFrom to have it built as new";

export function claimMessage(from: PoolId): string {
  return `It is to take over ${poolTitle(from)} as it is, once no task of that is under way. Nothing is built.`;
}

function vacant(record: AnyRecord): AnyRecord {
  return { ...record, lifecycle: "Listed", specProblem: null };
}

function claim(record: AnyRecord, source: AnyRecord, { now, random }: Context): MoveStep {
  const id = digestOf([poolTitle(record), record.revision, now, random()]).slice(0, ID_LENGTH);
  const move: Move = { id, stage: "Claiming", other: idOf(source), since: now };
  return halt({ ...vacant(record), move }, [waiting("Moving", claimMessage(source), "time")]);
}

/** Why a pool whose source has no record must not simply be built. Undefined if nothing could have been meant. */
function whyNotNew(
  record: AnyRecord,
  from: PoolId,
  records: readonly AnyRecord[],
  git: MovesInGit,
  context: Context,
): string | undefined {
  const lacks = `spec.movedFrom names ${poolTitle(from)}, which has no record in this Kubernetes cluster`;
  if (from.cluster !== record.cluster)
    return `${lacks}. Machines cannot move to another Kubernetes cluster. Correct the name, revert the move, or ${AS_NEW}`;
  const isLeftBehind = (other: AnyRecord): boolean =>
    other.kind === record.kind &&
    other.generations.length > 0 &&
    !other.requests.forget &&
    !git.manifestOf(other) &&
    !git.destinationOf(other);
  const meant = records.filter(isLeftBehind).map(({ name }) => nameOf(name));
  if (meant.length > 0) return `${lacks}, while git no longer has ${named(meant)}. Correct the name, or ${AS_NEW}`;
  const isUnknown = (generation: string | undefined): boolean =>
    generation !== undefined &&
    !context.foreignGenerations.has(generation) &&
    context.records.tagged(TAGS.owns(generation)).length === 0;
  const nodes = context.index.nodesOfPool(from.name).filter(({ labels }) => isUnknown(labels[GENERATION_LABEL]));
  if (nodes.length === 0) return undefined;
  return `${lacks}, though it has the Nodes ${named(nodes.map(({ name }) => name))}. Restore its record, or ${AS_NEW}`;
}

/** For a record that has accepted nothing, and has no move. */
export function claimOrBuild(input: ReconcileInput, context: Context): MoveStep {
  const { record } = input;
  const git = context.moves.git();
  const manifest = git?.manifestOf(record);
  // `repool create` makes a cluster that has never had a pool.
  if (!git || manifest?.kind !== "valid" || context.creation) return proceed(input);
  const refuse = (why: string): MoveStep =>
    proceed({ ...input, record: vacant(record), resolution: refusal(`${manifest.at.file}: ${why}`) });
  const { cluster } = record;
  // After a revert or an amended name, git no longer says where the pool went, and only the records do.
  const returning = [record, manifest.movedFrom ?? record]
    .flatMap((former) => context.records.tagged(TAGS.cameFrom(former)))
    .map((name) => ({ cluster, name }));

  for (const from of [manifest.movedFrom ?? [], record.movedTo ?? [], returning].flat()) {
    const { records, problem } = context.moves.recordsOf(from.cluster);
    const source = records?.find(({ name }) => name === from.name);
    // In a chain, the pool may still be on its way to the name before this one.
    if (!records || source?.move?.stage === "Claiming")
      return halt(vacant(record), [waiting("Moving", problem ?? claimMessage(from), problem ? "person" : "time")]);
    if (!source || !isSamePool(git.destinationOf(source), record)) continue;
    const other = context.moves.otherSourceOf(source);
    if (other === undefined) return claim(record, source, context);
    return refuse(`${poolTitle(from)} cannot move here, because it was accepted from ${other}. See --take-over`);
  }

  const from = manifest.movedFrom;
  const why = from && whyNotNew(record, from, context.moves.recordsOf(from.cluster).records ?? [], git, context);
  return why ? refuse(why) : proceed(input);
}
