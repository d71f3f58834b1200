import { isDeepStrictEqual } from "node:util";
import type { Json } from "../../api/config/spec.generated.ts";
import type { PlannedResource, PlannedValues } from "../../api/ports/engine-preview.ts";
import type { AttributeChange, ResourceDiff, ShownValue } from "../../api/resources.ts";
import { resourceOf } from "../../base/addresses.ts";
import { groupBy } from "../../base/collections.ts";

// From the engine's plans, which hold secrets in the clear, to what a reviewer may see of them.

/** `resource` is an address without keys. */
export type IsHidden = (resource: string, argument: string) => boolean;

/** One side of a value, with its marks. */
type Side = { value: unknown; unknown: unknown; sensitive: unknown };

/** A longer text is a script or a certificate, and would be of no use in part. */
const VALUE_CHARS = 200;
const MAX_DEPTH = 12;
const CREDENTIAL = /passw|secret|token|credential|private_?key|api_?key|access_?key/i;

const ACTIONS: Readonly<Record<string, ResourceDiff["action"]>> = {
  create: "create",
  update: "update",
  delete: "delete",
  forget: "forget",
};

const beforeOf = (values: PlannedValues): Side => ({
  value: values.before,
  unknown: false,
  sensitive: values.before_sensitive,
});
const afterOf = (values: PlannedValues): Side => ({
  value: values.after,
  unknown: values.after_unknown,
  sensitive: values.after_sensitive,
});

function isTree(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function hasMark(marks: unknown): boolean {
  return marks === true || (isTree(marks) && Object.values(marks).some(hasMark));
}

/** Providers turn a null into an empty text or collection, and the engine itself shows that as no change. */
function isUnset(value: unknown): boolean {
  return (value ?? "") === "" || (isTree(value) && Object.keys(value).length === 0);
}

function childOf({ value, unknown, sensitive }: Side, key: string): Side {
  const at = (tree: unknown): unknown => (isTree(tree) && Object.hasOwn(tree, key) ? tree[key] : undefined);
  return { value: at(value), unknown: unknown === true || at(unknown), sensitive: sensitive === true || at(sensitive) };
}

function keysOf(sides: readonly Side[]): string[] {
  const trees = sides.flatMap(({ value, unknown }) => [value, unknown]).filter(isTree);
  return [...new Set(trees.flatMap(Object.keys))].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
}

/** The engine too looks inside a text that `jsonencode` has made. */
function decoded(side: Side): Side {
  if (typeof side.value !== "string" || !side.value.startsWith("{")) return side;
  try {
    return { ...side, value: JSON.parse(side.value) };
  } catch {
    return side;
  }
}

function shownOf({ value, unknown }: Side, isSecret: boolean): ShownValue {
  if (hasMark(unknown)) return { kind: "unknown" };
  if (isUnset(value)) return { kind: "unset" };
  const text = JSON.stringify(value);
  // What is not taken apart may hold a field with a telling name.
  if (isSecret || (isTree(value) && CREDENTIAL.test(text))) return { kind: "hidden" };
  return text.length > VALUE_CHARS || text.includes("\\n") ? { kind: "long" } : { kind: "value", value: value as Json };
}

function differences(old: Side, fresh: Side, path: readonly string[], isHidden: boolean): AttributeChange[] {
  const sides = [decoded(old), decoded(fresh)] as const;
  const [before, after] = sides;
  if (before.unknown === true && after.unknown === true) return [];
  const isWhole = sides.some(({ unknown }) => unknown === true) || path.length >= MAX_DEPTH;
  const isNested = !isWhole && sides.every(({ value }) => isTree(value) || isUnset(value));
  const inner = isNested
    ? keysOf(sides).flatMap((key) => differences(childOf(before, key), childOf(after, key), [...path, key], false))
    : [];
  const isSame = before.unknown !== true && after.unknown !== true && isDeepStrictEqual(before.value, after.value);
  if (isNested ? inner.length === 0 : isSame) return [];
  // Of a secret, even a number or a map's key is one.
  const isSecret = isHidden || CREDENTIAL.test(path.at(-1) ?? "") || sides.some(({ sensitive }) => sensitive === true);
  const isPlainList = sides.every(
    ({ value, unknown }) => !hasMark(unknown) && (isUnset(value) || (Array.isArray(value) && !value.some(isTree))),
  );
  const hides = isSecret || sides.some(({ sensitive }) => hasMark(sensitive));
  const whole = { path: path.join("."), before: shownOf(before, hides), after: shownOf(after, hides) };
  if (!isNested || isSecret) return [whole];
  return isPlainList && !hides && whole.before.kind !== "long" && whole.after.kind !== "long" ? [whole] : inner;
}

function attributesOf(address: string, before: Side, after: Side, isHidden: IsHidden): AttributeChange[] {
  return keysOf([before, after]).flatMap((key) => {
    const compare = (hides: boolean): AttributeChange[] =>
      differences(childOf(before, key), childOf(after, key), [key], hides);
    // Tracing an argument through the template is dear, so it is done only for those that differ.
    const found = compare(false);
    return found.length > 0 && isHidden(resourceOf(address), key) ? compare(true) : found;
  });
}

/** Instances that change alike are told once. Their keys are left out, since a template can make one of a secret. */
function collapsed(diffs: readonly Omit<ResourceDiff, "instances">[]): ResourceDiff[] {
  const keyless = diffs.map((diff) => ({ ...diff, address: resourceOf(diff.address) }));
  const rank = ({ action }: ResourceDiff): number => Number(action !== "delete" && action !== "replace");
  return [...groupBy(keyless, (diff) => JSON.stringify(diff)).values()]
    .flatMap((alike) => (alike[0] ? { ...alike[0], instances: alike.length } : []))
    .sort((a, b) => rank(a) - rank(b) || a.address.localeCompare(b.address, "en"));
}

/** Both plans build a generation from nothing under one name, so only what the change itself does sets them apart. */
export function betweenGenerations(
  old: readonly PlannedResource[],
  fresh: readonly PlannedResource[],
  isHidden: IsHidden,
): ResourceDiff[] {
  const [was, is] = [old, fresh].map((all) => new Map(all.map(({ address, change }) => [address, afterOf(change)])));
  const addresses = new Set([...old, ...fresh].map(({ address }) => address));
  return collapsed(
    [...addresses].flatMap((address): Omit<ResourceDiff, "instances">[] => {
      const [before, after] = [was?.get(address), is?.get(address)];
      if (!before || !after) return [{ address, action: before ? "delete" : "create", attributes: [] }];
      const attributes = attributesOf(address, before, after, isHidden);
      return attributes.length > 0 ? [{ address, action: "update", attributes }] : [];
    }),
  );
}

function actionIn({ change: { actions, importing } }: PlannedResource): ResourceDiff["action"] {
  if (actions.length > 1) return "replace";
  if (actions[0] === "no-op") return importing ? "import" : "move";
  return ACTIONS[actions[0] ?? ""] ?? "update";
}

/** The engine's own plan. */
export function inPlan(resources: readonly PlannedResource[], isHidden: IsHidden): ResourceDiff[] {
  return collapsed(
    resources.map((resource) => {
      const [{ address, change }, action] = [resource, actionIn(resource)];
      if (action !== "update" && action !== "replace") return { address, action, attributes: [] };
      const forcing = (change.replace_paths ?? []).map((path) => `${path.join(".")}.`);
      const attributes = attributesOf(address, beforeOf(change), afterOf(change), isHidden).flatMap((each) => {
        const path = `${each.path}.`;
        if (forcing.some((other) => path.startsWith(other) || other.startsWith(path)))
          return [{ ...each, forcesReplacement: true as const }];
        // All that a provider computes for a new resource is unknown, and says nothing of the change.
        return action === "replace" && each.after.kind === "unknown" ? [] : [each];
      });
      return { address, action, attributes };
    }),
  );
}
