import { type Alias, isAlias, isMap, isScalar, isSeq, type ParsedNode, type YAMLMap } from "yaml";
import type { Position, Problem } from "../../../api/config/manifest.ts";
import { problemAt, quote } from "../problem.ts";
import { LimitExceeded, MAX_ALIASED_KIB, MAX_DEPTH, TOO_DEEP } from "./limits.ts";
import { childrenOf, type Field, fieldsOf, type Scalar, type Value } from "./value.ts";

/** What the documents of one file share. */
export type YamlFile = { positionOf(offset: number): Position; aliasedBytes: number };

const PLAIN_TAG = /^(!|tag:yaml\.org,2002:(str|int|float|bool|null|map|seq))$/;
const BYTES_PER_VALUE = 8;

/** Resolves aliases and merges. The library's own way loses positions, and is quadratic in keys and in aliases. */
export function resolveDocument(root: ParsedNode, source: YamlFile): { value: Value; problems: Problem[] } {
  const problems: Problem[] = [];
  const anchors = new Map<string, Value>();

  function refuse(at: Position, message: string): void {
    problems.push(problemAt(at, message));
  }

  function resolve(node: ParsedNode, depth: number): Value {
    if (depth > MAX_DEPTH) throw new LimitExceeded(node.range[0], TOO_DEEP);
    if (isAlias(node)) return follow(node, depth);
    if (node.anchor) anchors.delete(node.anchor);
    const value = convert(node, depth);
    if (node.anchor) anchors.set(node.anchor, value);
    if (node.tag && !PLAIN_TAG.test(node.tag)) {
      refuse(value.at, `the YAML tag ${quote(node.tag)} is not supported; put text that starts with "!" in quotes`);
    }
    return value;
  }

  function convert(node: Exclude<ParsedNode, Alias.Parsed>, depth: number): Value {
    const at = source.positionOf(node.range[0]);
    if (isSeq(node)) return { kind: "list", at, items: node.items.map((item) => resolve(item, depth + 1)) };
    if (isMap(node)) return convertMap(node, at, depth);
    if (node.source.includes("\uFFFD")) refuse(at, "this text has bytes that are not UTF-8; save the file as UTF-8");
    const style = node.tag ? "tagged" : node.type === "BLOCK_FOLDED" ? "folded" : node.type !== "PLAIN" && "quoted";
    return { kind: "scalar", at, value: node.value as Scalar["value"], text: node.source, ...(style && { style }) };
  }

  function convertMap(node: YAMLMap.Parsed, at: Position, depth: number): Value {
    const fields = new Map<string, Field>();
    const repeats: Field[] = [];
    const merged: Value[] = [];
    for (const pair of node.items) {
      const key = resolve(pair.key, depth + 1);
      const value = pair.value ? resolve(pair.value, depth + 1) : nothing(key.at);
      if (key.kind !== "scalar") {
        refuse(key.at, "a key must be text; manifests are not templates, so put any {{ … }} in quotes");
      } else if (isScalar(pair.key) && pair.key.type === "PLAIN" && key.text === "<<") {
        merged.push(value);
      } else {
        const field = { key: key.text, at: key.at, value, style: key.style };
        const first = fields.get(field.key);
        if (first) {
          repeats.push(field);
          const hint = field.key === "apiVersion" ? '; is a "---" line missing between two manifests?' : "";
          refuse(key.at, `duplicate key ${quote(field.key)}, first given on line ${first.at.line}${hint}`);
        } else fields.set(field.key, field);
        if (field.key.startsWith("\u00A0"))
          refuse(key.at, "this line is indented with no-break spaces; use plain ones");
      }
    }
    // A map's own keys win, and then those of the earlier merges.
    for (const other of merged.flatMap((value) => (value.kind === "list" ? value.items : [value]))) {
      if (other.kind !== "map") refuse(other.at, 'only a map can be merged with "<<"');
      for (const field of fieldsOf(other)) if (!fields.has(field.key)) fields.set(field.key, field);
    }
    return { kind: "map", at, fields, repeats };
  }

  function follow(alias: Alias.Parsed, depth: number): Value {
    const offset = alias.range[0];
    const value = anchors.get(alias.source);
    if (value) {
      charge(value, depth, offset);
      return value;
    }
    const at = source.positionOf(offset);
    const rule = 'an anchor must end before its alias, in the same document; put text that starts with "*" in quotes';
    refuse(at, `unknown alias ${quote(`*${alias.source}`)}: ${rule}`);
    return nothing(at);
  }

  /** Counts the value as if it were written out here, as it will be once it is data. */
  function charge(value: Value, depth: number, offset: number): void {
    source.aliasedBytes += BYTES_PER_VALUE + (value.kind === "scalar" ? value.text.length : 0);
    for (const field of fieldsOf(value)) source.aliasedBytes += field.key.length;
    if (depth > MAX_DEPTH) throw new LimitExceeded(offset, TOO_DEEP);
    if (source.aliasedBytes > MAX_ALIASED_KIB * 1024) {
      throw new LimitExceeded(offset, `the aliases in this file expand to more than ${MAX_ALIASED_KIB} KiB`);
    }
    for (const child of childrenOf(value)) charge(child, depth + 1, offset);
  }

  return { value: resolve(root, 0), problems };
}

function nothing(at: Position): Value {
  return { kind: "scalar", at, value: null, text: "" };
}
