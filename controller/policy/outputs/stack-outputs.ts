import { isDeepStrictEqual } from "node:util";
import type { Hash } from "../../api/config/template.ts";
import { type Generation, isDesired, type StackOutputs, withConditions } from "../../api/record/generation.ts";
import { stackKey } from "../../api/record/keys.ts";
import { targetOf } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { digestOf } from "../../base/hash.ts";
import { named } from "../../base/words.ts";
import type { RecordIndex } from "../rules/record-index.ts";
import type { PoolResult } from "../rules/result.ts";
import type { Pool } from "../rules/scope.ts";

/** Nothing until the stack is what git asks for, since the same commit may have changed its users to match. */
function outputsOfStack(stack: AnyRecord | undefined): StackOutputs | undefined {
  if (stack?.kind !== "SharedStack" || !stack.accepted || stack.specProblem?.refused) return undefined;
  const target = targetOf(stack);
  if (!target?.outputs) return undefined;
  // One that has gone back to make room for a third generation needs its users to follow, even if an update of it
  // was once cut short. Nothing more is applied to it until they have.
  const needsRoom =
    stack.destructiveChanges &&
    (stack.destructiveChanges.generation !== target.name || stack.accepted.spec.destructiveChanges === "BlueGreen");
  const goneBack = needsRoom && stack.rollout?.from === target.name;
  const isApplied = isDesired(target, stack.accepted) && !target.conditions.PartiallyApplied;
  return goneBack || isApplied ? { ...target.outputs, generation: target.name } : undefined;
}

/** What these stacks give now, and the names of those that are not ready to. */
export function currentOutputs(
  uses: readonly string[],
  records: Pick<RecordIndex, "get">,
): { outputs: Record<string, StackOutputs>; missing: string[] } {
  const stacks = uses.toSorted().map((name) => ({ name, outputs: outputsOfStack(records.get(stackKey(name))) }));
  return {
    outputs: Object.fromEntries(stacks.flatMap(({ name, outputs }) => (outputs ? [[name, outputs]] : []))),
    missing: stacks.flatMap(({ name, outputs }) => (outputs ? [] : name)),
  };
}

/** Only what was given counts, so a new output changes nothing. */
function difference(stack: string, given: StackOutputs, current: StackOutputs): string | undefined {
  if (given.generation !== current.generation) return `the stack ${stack} is now ${current.generation}`;
  const changed = (["plain", "sensitive"] as const).flatMap((kind) =>
    Object.keys(given[kind]).filter((name) => !isDeepStrictEqual(given[kind][name], current[kind][name])),
  );
  return changed.length > 0 ? `the stack ${stack} has changed its output ${named(changed)}` : undefined;
}

/** How the generation's stacks have changed since it was built. Of a stack that is not ready, the last word stands. */
export function stackChange(
  { stackOutputs, conditions }: Generation,
  uses: readonly string[],
  current: Record<string, StackOutputs>,
): string | undefined {
  const stacks = new Map(Object.entries(stackOutputs).map(([key, given]) => [given.movedTo ?? key, given]));
  if (!isDeepStrictEqual([...stacks.keys()].sort(), [...new Set(uses)].sort()))
    return "the stacks that it uses have changed";
  const changes = [...stacks].map(([stack, given]) => {
    const now = Object.hasOwn(current, stack) ? current[stack] : undefined;
    return now ? difference(stack, given, now) : conditions.StackChanged?.message;
  });
  return changes.find(Boolean);
}

export function noteStackChanges({ record, accepted: { spec }, context }: Pool): PoolResult<"generations"> {
  const { outputs } = currentOutputs(spec.uses, context.records);
  const noted = (generation: Generation): Generation => {
    const message = stackChange(generation, spec.uses, outputs);
    if (message === generation.conditions.StackChanged?.message) return generation;
    return withConditions(generation, { StackChanged: message === undefined ? undefined : { message } });
  };
  return { changes: { generations: record.generations.map(noted) } };
}

/** Covers what the pool's stacks are now. While one is not ready, it stays as it was. */
export function stacksHashOf({ record, accepted: { spec }, context: { records } }: Pool): Hash | null {
  const { outputs, missing } = currentOutputs(spec.uses, records);
  if (spec.uses.length === 0) return null;
  if (missing.length > 0) return record.stacksHash;
  // Fixing a firewall changes no output, so the stacks' fingerprints count too.
  const fingerprints = Object.keys(outputs).map((name) => records.get(stackKey(name))?.accepted?.fingerprints.at(-1));
  // Finding a secret among a stack's outputs fixes nothing.
  const given = Object.entries(outputs).map(([name, each]) => [name, { ...each, exposed: undefined }]);
  return digestOf([Object.fromEntries(given), fingerprints]);
}
