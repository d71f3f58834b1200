import type { ReconcileInput } from "../../api/decision.ts";
import { isSamePool, type Move, poolTitle } from "../../api/move.ts";
import { waiting } from "../../api/record/conditions.ts";
import { usersOfStack } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { withClusterRequests } from "../../api/requests.ts";
import { named } from "../../base/words.ts";
import type { Context } from "../rules/scope.ts";
import { claimMessage, claimOrBuild } from "./destination.ts";
import { arrivedRecord, departedRecord, sharesMachines } from "./records.ts";
import { leaveMessage, leaveOrStay } from "./source.ts";
import { followStacks } from "./stacks.ts";
import { halt, haltForTwin, type MoveStep, proceed } from "./step.ts";

// The steps that `Move` describes. From `Leaving` on they ask nothing of git, so no commit can strand a move half-way.

/** After this long, the other side is taken to need a person. */
const PATIENCE_MS = 15 * 60_000;

/** Undefined if the record's part in the move is over. `other` is the record on the other side. */
type Stage = (
  record: AnyRecord,
  move: Move,
  seen: { other: AnyRecord | undefined; records: readonly AnyRecord[] },
  context: Context,
) => MoveStep | undefined;

function messageOf({ stage, other }: Move): string {
  if (stage === "Arrived") return `It has all that ${poolTitle(other)} had, and goes on once that has let go.`;
  return stage === "Claiming" ? claimMessage(other) : leaveMessage(other);
}

function stay(record: AnyRecord, move: Move, { now }: Context, message = messageOf(move)): MoveStep {
  const until = move.since + PATIENCE_MS;
  if (now < until) return halt(record, [waiting("Moving", message, "time")], until);
  const remedy = `See the status of ${poolTitle(move.other)}, and that a controller runs for the Cluster ${move.other.cluster}.`;
  return halt(record, [waiting("Moving", `${message} ${remedy}`, "person")]);
}

const claiming: Stage = (record, move, { other }, context) => {
  if (other?.move?.id === move.id) {
    const arrived: Move = { ...move, stage: "Arrived", since: context.now };
    return stay({ ...arrivedRecord(record, other), move: arrived }, arrived, context);
  }
  const git = context.moves.git();
  const to = other && git?.destinationOf(other);
  return !git || (to?.kind === "valid" && isSamePool(to, record)) ? stay(record, move, context) : undefined;
};

const leaving: Stage = (record, move, { other }, context) => {
  const answer = other?.move?.id === move.id ? other.move.stage : undefined;
  if (answer === "Arrived" || (other && sharesMachines(record, other))) return halt(departedRecord(record, move.other));
  return answer === "Claiming" ? stay(record, move, context) : undefined;
};

const arrived: Stage = (record, move, { other, records }, context) => {
  if (other?.move?.id === move.id) return stay(record, move, context);
  if (other && sharesMachines(record, other)) return haltForTwin(record, poolTitle(other));
  if (move.other.cluster === record.cluster) return undefined;
  // A stack sees only the users in its own Cluster, and would destroy a generation that has none.
  const users = record.generations.flatMap(({ name }) => usersOfStack(name, records));
  const message = `It is not changed while the Cluster ${move.other.cluster} has pools that use it: ${named([...new Set(users)])}. Move those too.`;
  return users.length > 0 ? stay(record, move, context, message) : undefined;
};

const STAGES: Record<Move["stage"], Stage> = { Claiming: claiming, Leaving: leaving, Arrived: arrived };

function nextStep(input: ReconcileInput, context: Context): MoveStep {
  const { record } = input;
  const { move, accepted } = record;
  if (!move) return accepted ? leaveOrStay(input, accepted, context) : claimOrBuild(input, context);
  const { records, problem } = context.moves.recordsOf(move.other.cluster);
  if (problem) return halt(record, [waiting("Moving", problem, "person")]);
  if (!records) return stay(record, move, context);
  const other = records.find(({ name }) => name === move.other.name);
  const step = STAGES[move.stage](record, move, { other, records }, context);
  // Nobody has watched its nodes meanwhile, so time limits count as after a pause.
  const resumedAt = record.resumedAt === null ? null : context.now;
  return step ?? nextStep({ ...input, record: { ...record, move: undefined, resumedAt } }, context);
}

/** Comes before the rules, so that a moved pool's old name is never a removed pool, nor its new name a new one. */
export function moveStep(input: ReconcileInput, context: Context): MoveStep {
  // Its record is being written, so the other pools must see that and no later step.
  if (input.busy && (input.record.move || !input.record.accepted)) return halt(input.record, input.record.conditions);
  const step = nextStep(input, context);
  if (step.kind === "proceed") return proceed(followStacks(step.input, context), step.conditions);
  if (step.record.move?.stage === "Leaving") return step;
  // Each name keeps its place in its Cluster's requests, or its history would tell of them all again.
  return { ...step, record: withClusterRequests(step.record, input.clusterRequests ?? []) };
}
