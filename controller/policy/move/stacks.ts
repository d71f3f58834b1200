import type { Accepted, AcceptedSpec } from "../../api/config/desired.ts";
import type { ReconcileInput } from "../../api/decision.ts";
import type { Generation, StackOutputs } from "../../api/record/generation.ts";
import { stackKey } from "../../api/record/keys.ts";
import { generationsOf } from "../../api/record/queries.ts";
import type { AnyRecord, PoolRecord } from "../../api/record/record.ts";
import { isSameJson } from "../../base/json.ts";
import { stacksHashOf } from "../outputs/stack-outputs.ts";
import { type Context, scopeOf } from "../rules/scope.ts";

// A pool whose stack has a new name is still on the same stack, and must not roll.

/** The new names of stacks, by their old ones. */
type Renames = ReadonlyMap<string, string>;

function withUses(spec: AcceptedSpec, renames: Renames): AcceptedSpec {
  return { ...spec, uses: spec.uses.map((name) => renames.get(name) ?? name) };
}

/** The keys stay, since they are what the generation's template reads. */
export function withStacksRenamed(record: PoolRecord, renames: Renames): PoolRecord {
  const renamed = (generation: Generation): Generation => {
    const given = Object.entries(generation.stackOutputs).map(([key, outputs]): [string, StackOutputs] => {
      const movedTo = renames.get(outputs.movedTo ?? key);
      return [key, movedTo ? { ...outputs, movedTo } : outputs];
    });
    return { ...generation, spec: withUses(generation.spec, renames), stackOutputs: Object.fromEntries(given) };
  };
  return { ...record, generations: record.generations.map(renamed) };
}

/** By the stacks' generations, which no move changes. A pool that has none of them goes by the stack's own word. */
function renamesIn(record: PoolRecord, dropped: readonly string[], added: ReadonlyMap<string, AnyRecord>): Renames {
  const given = record.generations.flatMap(({ stackOutputs }) => Object.entries(stackOutputs));
  const wasCalled = (stack: AnyRecord, old: string): boolean =>
    stack.movedFrom?.name === stackKey(old) ||
    given.some(
      ([key, { movedTo = key, generation }]) =>
        movedTo === old && generationsOf(stack).some(({ name }) => name === generation),
    );
  return new Map(
    dropped.flatMap((old) => [...added].flatMap(([name, stack]) => (wasCalled(stack, old) ? [[old, name]] : []))),
  );
}

/** A pool that has failed or was aborted is not tried again just because its stack has another name. */
function asSameAttempt(before: Accepted, after: Accepted, renames: Renames): Accepted {
  const rest = ({ spec, template }: Accepted): unknown => [
    { ...withUses(spec, renames), movedFrom: undefined },
    template.content,
  ];
  return isSameJson(rest(before), rest(after)) ? after : before;
}

/** When a commit swaps one name in `uses` for another, the pool takes it in only once that stack has finished any move. */
export function followStacks(input: ReconcileInput, context: Context): ReconcileInput {
  const { record, resolution } = input;
  if (record.kind !== "NodePool" || !record.accepted || resolution?.kind !== "accepted") return input;
  const [before, after] = [record.accepted, resolution.accepted];
  const dropped = before.spec.uses.filter((name) => !after.spec.uses.includes(name));
  if (dropped.length === 0) return input;

  const added = new Map<string, AnyRecord>();
  for (const name of after.spec.uses.filter((each) => !before.spec.uses.includes(each))) {
    const stack = context.records.get(stackKey(name));
    if (stack?.accepted && !stack.move) {
      added.set(name, stack);
      continue;
    }
    const message = `spec.uses names the stack ${name}, which is invalid. See its status`;
    const invalid = { kind: "invalid", notice: { reason: "ManifestInvalid", message } } as const;
    return { ...input, resolution: stack?.specProblem?.refused ? invalid : undefined };
  }

  const renames = renamesIn(record, dropped, added);
  if (renames.size === 0) return input;
  const stacksHash = stacksHashOf(scopeOf(record, { ...before, spec: withUses(before.spec, renames) }, context));
  const accepted = asSameAttempt(before, after, renames);
  return { ...input, record: { ...withStacksRenamed(record, renames), accepted, stacksHash } };
}
