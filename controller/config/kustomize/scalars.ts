import type { Position, Problem } from "../../api/config/manifest.ts";
import { problemAt, quote } from "../manifest/problem.ts";
import { fieldsOf, itemsOf, type Scalar, scalarAt, type Value } from "../manifest/yaml/value.ts";
import { refuseBuild } from "./refusal.ts";

// repool keeps text as it was typed, while Kustomize parses and prints every value again. Where the two would differ,
// following either would be wrong for someone: the first rolls a pool that was only moved to a base. So it is refused.

const GO_NUMBER = /^[-+]?(0b[-+]?[01]+|0o[-+]?[0-7]+|0x[\da-f]+|(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?|\.inf|\.nan)$/i;
const GO_TIME = /^\d{4}-\d\d?-\d\d?([Tt ]+\d\d?:.*)?$/;
const PRINTED_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/;
const OTHER_WORD = /^(true|True|TRUE|false|False|FALSE|null|Null|NULL|~|<<|)$/;
const YAML_1_1_BOOLEAN = /^(y|Y|yes|Yes|YES|n|N|no|No|NO|on|On|ON|off|Off|OFF)$/;
/** A metric gate's limits, which are numbers however they are spelt. */
const LIMIT = /(^|\.)metrics\.(min|max|maxRatio|minRatio)$/;

/** Kustomize reads manifests and merge patches as YAML 1.2, but JSON patches and kustomizations as YAML 1.1. */
export type Dialect = "1.1" | "1.2";

/** Whether Kustomize would take this for something other than text, if it had no quotes. */
export function needsQuotes(text: string, dialect: Dialect): boolean {
  if (OTHER_WORD.test(text) || GO_TIME.test(text) || (dialect === "1.1" && YAML_1_1_BOOLEAN.test(text))) return true;
  return /^[-+.\d]/.test(text) && GO_NUMBER.test(text.replaceAll("_", ""));
}

/** Whether this is text that has no quotes, and that no step of Kustomize gives any. */
export function staysPlain({ text, style }: Scalar): boolean {
  return !style && /^\w[\w./%-]*$/.test(text) && !needsQuotes(text, "1.1");
}

function keepsSpelling(value: number, text: string, path: string): boolean {
  if (LIMIT.test(path) && /^-?(0|[1-9]\d{0,8})(\.\d+)?(e[-+]?\d\d?)?$/.test(text)) return true;
  if (String(value) !== text) return false;
  // Go prints other fractions with an exponent.
  return Number.isSafeInteger(value) || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6);
}

/** Why Kustomize would not give this back as it was typed; undefined if it would. */
export function whyRewritten({ value, text, style }: Scalar, dialect: Dialect, path = ""): string | undefined {
  if (style === "tagged") return "a YAML tag is not supported under Kustomize; remove it, and put text in quotes";
  if (value === null)
    return text === "" ? 'Kustomize may drop an empty value, or make it null or ""; write one of those' : undefined;
  if (typeof value === "boolean")
    return text === String(value) ? undefined : `Kustomize would rewrite ${text}; write ${value}, or put it in quotes`;
  if (typeof value === "number") {
    const fix = "put it in quotes to keep it, or write the number in its plainest form";
    return keepsSpelling(value, text, path) ? undefined : `Kustomize would rewrite the number ${quote(text)}; ${fix}`;
  }
  if (/^\s/.test(text) && text.includes("\n"))
    return "Kustomize may change text of several lines that starts with a blank; remove the blank";
  if (style === "folded" && /\n./s.test(text))
    return 'Kustomize may add blank lines to this text, because it is in a block that starts with ">"; use "|"';
  const isRetyped = !style && needsQuotes(text, dialect) && !PRINTED_TIME.test(text);
  return isRetyped ? `Kustomize would not read ${quote(text)} as text; put it in quotes` : undefined;
}

/** Every key and value that Kustomize would not give back as it was typed. */
export function rewrittenIn(value: Value, dialect: Dialect, path = ""): Problem[] {
  if (value.kind === "scalar") {
    const why = whyRewritten(value, dialect, path);
    return why ? [problemAt(value.at, why)] : [];
  }
  return [
    ...itemsOf(value).flatMap((item) => rewrittenIn(item, dialect, path)),
    ...fieldsOf(value).flatMap(({ key, at, style, value: child }) => [
      ...(style !== "quoted" && needsQuotes(key, dialect) ? [problemAt(at, keyNeedsQuotes(key))] : []),
      // Inputs are compared as they are typed, whatever they are called.
      ...rewrittenIn(child, dialect, key === "inputs" || path === "inputs" ? "inputs" : `${path}.${key}`),
    ]),
  ];
}

function keyNeedsQuotes(key: string): string {
  return `Kustomize would not read the key ${quote(key)} as text; put it in quotes`;
}

/** A text in a kustomization; undefined if it is absent or empty. */
export function settingAt(parent: Value | undefined, ...path: string[]): Scalar | undefined {
  const scalar = scalarAt(parent, ...path);
  if (scalar) requireText(scalar.text, scalar);
  return scalar?.text ? scalar : undefined;
}

export function requireText(text: string, { at, style }: { at: Position; style?: Scalar["style"] }): void {
  if (!style && needsQuotes(text, "1.1")) refuseBuild(at, `Kustomize needs text here; put ${quote(text)} in quotes`);
}
