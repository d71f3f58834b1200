import { isDeepStrictEqual } from "node:util";
import type { Json } from "../../api/config/spec.generated.ts";
import type { FieldChange } from "../../api/plan.ts";
import { isObject } from "../../base/json.ts";
import { shortened } from "../../base/text.ts";

/** People do write credentials here, and a plan is read by more people than the manifest. */
const WITHHELD = /^(env|state\.config)\b/;

const VALUE_CHARS = 160;
/** How much of what two long values share is shown before their first difference. */
const LEAD_CHARS = 40;

/** The fields of two specs that differ. A list is one field. */
export function changedFields(before: unknown, after: unknown, field = ""): FieldChange[] {
  if (isDeepStrictEqual(before, after)) return [];
  const [old, fresh] = [before === undefined ? {} : before, after === undefined ? {} : after];
  if (isObject(old) && isObject(fresh) && !isDeepStrictEqual(old, fresh)) {
    const [was, is] = [new Map(Object.entries(old)), new Map(Object.entries(fresh))];
    const keys = [...new Set([...was.keys(), ...is.keys()])].sort();
    return keys.flatMap((key) => changedFields(was.get(key), is.get(key), field ? `${field}.${key}` : key));
  }
  if (WITHHELD.test(field)) return [{ field }];
  return [
    {
      field,
      ...(before !== undefined && { before: before as Json }),
      ...(after !== undefined && { after: after as Json }),
    },
  ];
}

/** They say what the machines are made of, so a long list must not push them out. */
export function inputsFirst(fields: readonly FieldChange[]): FieldChange[] {
  const rank = ({ field }: FieldChange): number => Number(!field.startsWith("inputs."));
  return fields.toSorted((a, b) => rank(a) - rank(b));
}

/** Long values are shown from where they begin to differ, which for an image's address is near the end. */
export function fieldLine({ field, before, after }: FieldChange): string {
  if (before === undefined && after === undefined) return `${field} (values not shown)`;
  const [old = "", fresh = ""] = [before, after].map((value) =>
    value === undefined ? "unset" : JSON.stringify(value),
  );
  let shared = 0;
  while (shared < old.length && old[shared] === fresh[shared]) shared++;
  const start = Math.max(old.length, fresh.length) > VALUE_CHARS ? Math.max(0, shared - LEAD_CHARS) : 0;
  const show = (text: string): string => `${start > 0 ? "…" : ""}${shortened(text.slice(start), VALUE_CHARS)}`;
  return `${field}: ${show(old)} → ${show(fresh)}`;
}
