import type { Position } from "../../api/config/manifest.ts";
import type { FileSource, ParsedFiles } from "../manifest/parsed-files.ts";
import { quote } from "../manifest/problem.ts";
import { isOurs } from "../manifest/recognize.ts";
import { parseExcerpt } from "../manifest/yaml/excerpt.ts";
import {
  fieldsOf,
  isEmpty,
  itemsOf,
  mapOf,
  type Scalar,
  scalarAt,
  type Value,
  valueAt,
  withValueAt,
} from "../manifest/yaml/value.ts";
import type { Kustomization } from "./graph.ts";
import { applyOperation } from "./json-patch.ts";
import { isInline } from "./kustomization.ts";
import { directiveOf, mergePatch, refuseUntyped } from "./merge.ts";
import { Refusal, refuseBuild } from "./refusal.ts";
import { type Item, keyOfId, objectIdOf, type ResourceList } from "./resource-list.ts";
import { rewrittenIn, settingAt } from "./scalars.ts";
import { selectItems } from "./select.ts";

// The three fields that hold patches: where each patch is written, and what it applies to.

/** One kustomization at work on its resources. */
export type Stage = { kustomization: Kustomization; list: ResourceList; files: ParsedFiles };

/** The documents that are not empty. It refuses a source that has any problem. */
export function valuesIn({ documents }: FileSource): Value[] {
  const problems = documents.flatMap((document) => document.problems);
  if (problems.length > 0) throw new Refusal(problems);
  return documents.flatMap((document) =>
    document.kind === "parsed" && !isEmpty(document.value) ? document.value : [],
  );
}

export function sourceAt(path: Scalar, { kustomization, files }: Stage): FileSource {
  const file = kustomization.links.get(path)?.file;
  return file ? files.sourceOf(file) : refuseBuild(path.at, `${quote(path.text)} must be a file`);
}

export function isStrictJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Gives the function that parses a patch which is written in the kustomization. */
function inlineReader({ kustomization, files }: Stage): (patch: Scalar, text: string) => FileSource {
  let lines: string[] | undefined;
  return (patch, text) => {
    lines ??= files.sourceOf(kustomization.file).text.split("\n");
    const { file, line, column } = patch.at;
    // Only the lines of a literal block are lines of the file.
    const isLiteral = lines[line - 1]?.[column - 1] === "|";
    const first = line + patch.text.slice(0, patch.text.indexOf(text)).split("\n").length - 1;
    const indent = Math.max(0, lines[first]?.search(/\S/) ?? 0);
    const place = (at: Position): Position =>
      isLiteral ? { file, line: first + at.line, column: indent + at.column } : patch.at;
    return { text, documents: parseExcerpt(text, place) };
  };
}

export function applyPatches(field: "patches" | "patchesStrategicMerge" | "patchesJson6902", stage: Stage): void {
  const { kustomization, list } = stage;
  const readInline = inlineReader(stage);
  for (const entry of itemsOf(valueAt(kustomization.value, field))) {
    if (entry.kind === "scalar") {
      const source = isInline(entry) ? readInline(entry, entry.text) : sourceAt(entry, stage);
      for (const patch of valuesIn(source)) mergeById(patch, list, { copiesMetadata: true, mayRename: false });
      continue;
    }
    const [path, inline, target] = [settingAt(entry, "path"), settingAt(entry, "patch"), valueAt(entry, "target")];
    if (path && inline) refuseBuild(entry.at, 'a patch has either "path" or "patch", not both');
    const source = path
      ? sourceAt(path, stage)
      : inline && readInline(inline, field === "patches" ? inline.text.trim() : inline.text);
    if (!source) refuseBuild(entry.at, 'a patch needs "path" or "patch"');
    if (field === "patchesJson6902" && !settingAt(target, "name"))
      refuseBuild(entry.at, "each of patchesJson6902 needs a target with a name");

    const selected = target && selectItems(target, list);
    const makesOurs = /\/apiVersion\b/.test(source.text) && /\brepool\.dev\/v\d/.test(source.text);
    if (makesOurs && !selected?.some((item) => item.isOurs))
      refuseBuild(entry.at, "repool does not let a patch turn another tool's object into one of its manifests");
    // What is wrong with a patch for another tool's objects is no concern of ours.
    for (const item of selected ?? [])
      list.change(item, entry.at, () => patchItem(item, { entry, field, source, list }));
    if (selected) continue;
    for (const patch of valuesIn(source)) {
      if (patch.kind === "list") refuseBuild(entry.at, "a JSON patch needs a target");
      mergeById(patch, list, { copiesMetadata: false, mayRename: allowsRename(entry) });
    }
  }
}

function allowsRename(entry: Value): boolean {
  return scalarAt(entry, "options", "allowNameChange")?.value === true;
}

type Targeted = { entry: Value; field: string; source: FileSource; list: ResourceList };

function patchItem(item: Item, { entry, field, source, list }: Targeted): Value | undefined {
  list.budget.spendOn(source.text);
  const [patch, second] = valuesIn(source);
  if (!patch) refuseBuild(entry.at, "this patch is empty");
  if (second) refuseBuild(second.at, "a patch with a target must be one document");
  const { at } = patch;
  if (patch.kind !== "list") {
    if (field !== "patches") refuseBuild(at, "a JSON patch must be a list of operations");
    for (const { key, at: where, value } of fieldsOf(valueAt(entry, "options"))) {
      if (key !== "allowNameChange" && !(value.kind === "scalar" && value.value === false))
        refuseBuild(where, `repool supports no option of a patch but allowNameChange, so remove ${quote(key)}`);
    }
    return mergeInto(item, patch, { copiesMetadata: true, mayRename: allowsRename(entry) });
  }

  if (patch.items.length === 0) refuseBuild(at, "this patch is empty");
  const isJson = source.text.startsWith("[");
  if (isJson && !isStrictJson(source.text))
    refuseBuild(at, 'Kustomize reads a patch that starts with "[" as strict JSON; write each operation after a "-"');
  for (const operation of patch.items) {
    const path = scalarAt(operation, "path")?.text ?? "";
    item.problems.push(...rewrittenIn(withKeysOf(path, operation), "1.1"));
  }
  if (field === "patches") item.previous.push(item.id);
  // Kustomize notes earlier ids in annotations, so a patch can add one without first adding the map.
  const needsMap = item.previous.length > 0 && !valueAt(item.value, "metadata", "annotations");
  const start = needsMap ? withValueAt(item.value, ["metadata", "annotations"], mapOf([], at), at) : item.value;
  return tidyAnnotations(patch.items.reduce((value, each) => applyOperation(value, each, list.budget), start));
}

/** The operation's value inside the maps that its path names, since what a number may look like depends on them. */
function withKeysOf(path: string, operation: Value): Value {
  const value = fieldsOf(operation).find(({ key }) => key === "value")?.value ?? mapOf([], operation.at);
  const keys = path.split("/", 64).filter((key) => !/^(-?\d*)$/.test(key));
  return withValueAt(undefined, ["", ...keys], value, operation.at);
}

/** Kustomize makes text of every annotation, and drops the map if it is empty. */
export function tidyAnnotations(manifest: Value): Value {
  const field = fieldsOf(valueAt(manifest, "metadata")).find(({ key }) => key === "annotations");
  return field ? withValueAt(manifest, ["metadata", "annotations"], asTexts(field.value), field.at) : manifest;
}

function asTexts(pairs: Value): Value | undefined {
  if (pairs.kind !== "map" && !isEmpty(pairs)) refuseBuild(pairs.at, "labels and annotations must be maps");
  const fields = fieldsOf(pairs).map((field) => {
    const { value } = field;
    if (value.kind !== "scalar" || isEmpty(value))
      refuseBuild(value.at, "Kustomize would make text of this; give it text, or remove it with a JSON patch");
    // After a JSON patch, Kustomize has 1000000 as 1e+06.
    if (typeof value.value === "number" && /\d{7}/.test(value.text))
      refuseBuild(value.at, "Kustomize may respell this number as it makes text of it; put it in quotes");
    return typeof value.value === "string"
      ? field
      : { ...field, value: { ...value, value: value.text, style: "quoted" as const } };
  });
  return fields.length > 0 ? mapOf(fields, pairs.at) : undefined;
}

/** Except for one of `patches` with no target, Kustomize copies a patch, and so makes text of its labels and annotations. */
type MergeOptions = { copiesMetadata: boolean; mayRename: boolean };

function mergeById(patch: Value, list: ResourceList, options: MergeOptions): void {
  const id = objectIdOf(patch);
  if (id.kind === "" || id.kind === "List" || id.name === "") refuseBuild(patch.at, NEEDS_HEADING);
  const [item, other] = list
    .named(id.name)
    .filter((each) => [...each.previous, each.id].some((known) => keyOfId(known) === keyOfId(id)));
  if (isOurs(patch) && (!item || other)) {
    const what = `${id.kind} ${quote(id.name)} with this apiVersion and namespace`;
    refuseBuild(
      patch.at,
      `this patch fits ${item ? "more than one" : "no"} ${what} among the kustomization's resources`,
    );
  }
  if (item) list.change(item, patch.at, () => mergeInto(item, patch, options));
}

const NEEDS_HEADING =
  "a patch must be a list of JSON operations, or have a kind and a metadata.name, even with a target";

function mergeInto(item: Item, written: Value, { copiesMetadata, mayRename }: MergeOptions): Value | undefined {
  const { at } = written;
  const { kind, name } = objectIdOf(written);
  if (kind === "" || kind.endsWith("List") || name === "") refuseBuild(at, NEEDS_HEADING);
  if (directiveOf(written) === "delete") return undefined;
  const metadata = valueAt(written, "metadata");
  const annotations = fieldsOf(metadata).find(({ key }) => key === "annotations")?.value;
  // Kustomize ignores the first, and with the others it would lose the notes that it keeps in annotations.
  const wiped = [written, metadata, annotations].find(
    (each) => each && (isEmpty(each) || directiveOf(each) !== "merge"),
  );
  if (wiped) refuseBuild(wiped.at, "Kustomize cannot replace or delete this map in a merge; use a JSON patch");
  item.problems.push(...rewrittenIn(withoutDeletions(written), "1.2"));

  refuseUntyped(item.value, written);

  let patch = written;
  for (const { key, value } of copiesMetadata ? fieldsOf(metadata) : []) {
    if (key === "labels" || key === "annotations") patch = withValueAt(patch, ["metadata", key], asTexts(value), at);
  }
  // The heading only chooses the object.
  patch = withValueAt(withValueAt(patch, ["apiVersion"], undefined, at), ["kind"], undefined, at);
  patch = withValueAt(patch, ["metadata", "namespace"], undefined, at);
  if (mayRename) item.previous.push(item.id);
  else patch = withValueAt(patch, ["metadata", "name"], undefined, at);
  return mergePatch(item.value, patch);
}

/** In a merge, an empty value only deletes its key. */
function withoutDeletions(patch: Value): Value {
  if (patch.kind !== "map") return patch;
  const kept = fieldsOf(patch).filter(({ value }) => !isEmpty(value));
  return mapOf(
    kept.map((field) => ({ ...field, value: withoutDeletions(field.value) })),
    patch.at,
  );
}
