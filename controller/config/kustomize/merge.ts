import { quote } from "../manifest/problem.ts";
import { type Field, fieldsOf, isEmpty, mapOf, type Scalar, type Value } from "../manifest/yaml/value.ts";
import { refuseBuild } from "./refusal.ts";
import { staysPlain, whyRewritten } from "./scalars.ts";

// A strategic merge, for kinds that Kustomize has no schema of: maps merge, null deletes, and a list is replaced whole.

const NOUNS = { map: "a map", list: "a list", scalar: "a single value" };

/** What `$patch` says in this map. */
export function directiveOf(patch: Value | undefined): "merge" | "replace" | "delete" {
  const given = patch?.kind === "map" ? patch.fields.get("$patch")?.value : undefined;
  if (!given) return "merge";
  const text = given.kind === "scalar" ? given.text : "";
  if (text === "merge" || text === "replace" || text === "delete") return text;
  return refuseBuild(given.at, `$patch must be merge, replace or delete, not ${quote(text)}`);
}

/** A value that a replacement made has no type of its own in Kustomize, and any later merge puts quotes around it. */
export function refuseUntyped(value: Value, patch: Value): void {
  if (value.kind === "scalar" && value.isMade && typeof value.value !== "string") {
    const fix = "give that field a first value, so that the replacement need not create it";
    refuseBuild(patch.at, `this merge would make text of the ${value.text} that a replacement has added; ${fix}`);
  }
  for (const field of fieldsOf(value)) refuseUntyped(field.value, patch);
}

/** Undefined if the patch deletes it. */
export function mergePatch(given: Value | undefined, patch: Value): Value | undefined {
  if (isEmpty(patch)) return undefined;
  const old = given && isEmpty(given) ? undefined : given;
  if (old && old.kind !== patch.kind) {
    const other = `${NOUNS[old.kind]} at ${old.at.file}:${old.at.line}`;
    refuseBuild(patch.at, `Kustomize cannot merge ${NOUNS[patch.kind]} into ${other}; use a JSON patch to replace it`);
  }
  if (patch.kind === "list") return patch;
  if (patch.kind === "scalar") return old?.kind === "scalar" ? overwrite(old, patch) : patch;

  const directive = directiveOf(patch);
  if (directive === "delete") return undefined;
  const kept = directive === "merge" && old?.kind === "map" ? old : undefined;
  const fields = new Map<string, Field>(kept?.fields);
  for (const [key, field] of patch.fields) {
    if (key === "$patch") continue;
    const before = fields.get(key);
    const value = mergePatch(before?.value, field.value);
    // A map is still where most of it was written. Anything else is now the patch's.
    if (value) fields.set(key, { ...(before && value.kind === "map" ? before : field), value });
    else fields.delete(key);
  }
  return mapOf([...fields.values()], (kept ?? patch).at);
}

/** Kustomize writes the new value in the style of the old one, so quotes there would turn a number into text. */
function overwrite(old: Scalar, patch: Scalar): Scalar {
  if (typeof old.value !== "string" || staysPlain(old)) return patch;
  const where = `${old.at.file}:${old.at.line}`;
  if (typeof patch.value !== "string") {
    const fix = "put it in quotes to agree, or use a JSON patch";
    refuseBuild(patch.at, `Kustomize may turn ${patch.text} into text, like the value at ${where}; ${fix}`);
  }
  if (old.style !== "folded") return { ...patch, style: patch.style ?? "quoted" };
  const folded: Scalar = { ...patch, style: "folded" };
  const why = whyRewritten(folded, "1.2");
  return why ? refuseBuild(old.at, why) : folded;
}
