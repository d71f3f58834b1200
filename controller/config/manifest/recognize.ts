import { distance } from "fastest-levenshtein";
import { API_VERSION } from "../../api/names.ts";
import { closest } from "../../base/suggest.ts";
import { type Kind, SCHEMAS } from "./schemas.generated.ts";
import { childrenOf, fieldOf, fieldsOf, itemsOf, scalarAt, textsAt, type Value, valueAt } from "./yaml/value.ts";

// A manifest that is wrongly ignored looks like a removed pool, so a doubtful document is treated as ours.

export const KINDS = Object.keys(SCHEMAS) as Kind[];

/** The kind that the text names, or is a typo of. */
export function kindMeant(text: string): Kind | undefined {
  return KINDS.find((kind) => kind === text) ?? (closest(text, KINDS) as Kind | undefined);
}

/** Whether this is one of our manifests, or an attempt at one. */
export function isOurs(value: Value): boolean {
  const versions = textsAt(value, "apiVersion");
  if (versions.some(resemblesOurGroup)) return true;
  if (versions.some(isFewEditsAway) && textsAt(value, "kind").some(kindMeant)) return true;
  if (versions.length >= Math.max(1, textsAt(value, "kind").length) && versions.every(namesGroup)) return false;
  // No other tool claims it, so either our apiVersion or our kind will do, even under a misspelt key.
  if (!fieldOf(value, "metadata") && !fieldOf(value, "spec")) return false;
  return fieldsOf(value).some(({ key }) =>
    textsAt(value, key).some((text) => (/^kind$/i.test(key) ? kindMeant(text) : mentionsOurVersion(text))),
  );
}

/** The manifests that a document may be: itself, or the items of a list or of a `kind: List`. */
export function candidatesIn(value: Value): Value[] {
  if (value.kind === "list") return value.items;
  const items = valueAt(value, "items");
  return scalarAt(value, "kind")?.text === "List" && items?.kind === "list" ? itemsOf(items) : [value];
}

/** Whole manifests of ours that sit inside something else, as after an indentation mistake. */
export function nestedIn(value: Value): Value[] {
  return childrenOf(value).flatMap((child) => {
    const whole = fieldOf(child, "metadata") && textsAt(child, "apiVersion").some(resemblesOurGroup);
    return whole ? [child] : nestedIn(child);
  });
}

/** For text that does not parse. A mere mention, such as a `repool.dev/pool` selector in a Helm chart, is not enough. */
export function mayHoldOurs(broken: string): boolean {
  const text = legible(broken);
  return mentionsOurVersion(text) || text.split(/^---/m).some(hasOurHeading);
}

/** Whether more than a kind speaks for the text being ours. */
export function namesOurVersion(whole: string): boolean {
  const text = legible(whole);
  return mentionsOurVersion(text) || versionsIn(text).some((each) => resemblesOurGroup(each) || isFewEditsAway(each));
}

/** Without the NULs of UTF-16 that was taken for UTF-8, and the escapes that JSON allows for slashes. */
function legible(text: string): string {
  return text.replaceAll("\0", "").replaceAll("\\/", "/");
}

function versionsIn(text: string): string[] {
  return captures(text, /\bapiVersion["']?[ \t]{0,9}:[ \t"']{0,20}([\w./-]{1,99})/gi);
}

function hasOurHeading(text: string): boolean {
  const versions = versionsIn(text);
  if (versions.some(resemblesOurGroup)) return true;
  const kinds = captures(text, /^kind[ \t]{0,9}:[ \t"']{0,20}(\w{1,99})/gim);
  const others = versions.filter((version) => namesGroup(version) && !isFewEditsAway(version));
  return others.length < kinds.length && kinds.some((kind) => kindMeant(kind) !== undefined);
}

function mentionsOurVersion(text: string): boolean {
  // Looking back from the version keeps the search linear.
  return captures(text, /\/v\d(?<=(?:^|[\s"'])([\w-]{1,20}\.\w{1,9})\/v\d)/gi).some(resemblesOurGroup);
}

function captures(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), (match) => match[1] ?? "");
}

function resemblesOurGroup(apiVersion: string): boolean {
  const words: string[] = apiVersion.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return words.includes("repool") || closest(apiVersion.split(/[./]/, 1).join(), ["repool"]) !== undefined;
}

/** Too weak a likeness on its own: `pool.dev/v1alpha1` could be somebody's. */
function isFewEditsAway(apiVersion: string): boolean {
  return distance(apiVersion, API_VERSION) <= 3;
}

/** What follows the slash may be a template's, as in `karpenter.sh/{{ .Values.version }}`. */
function namesGroup(apiVersion: string): boolean {
  return /^[\w.-]+\//.test(apiVersion);
}
