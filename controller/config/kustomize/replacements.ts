import type { Position } from "../../api/config/manifest.ts";
import { isSameJson } from "../../base/json.ts";
import { toData } from "../manifest/data.ts";
import { quote } from "../manifest/problem.ts";
import {
  childrenOf,
  isEmpty,
  itemsOf,
  mapOf,
  quotedText,
  type Scalar,
  scalarAt,
  type Value,
  valueAt,
  withValueAt,
} from "../manifest/yaml/value.ts";
import type { ShapeChecker } from "./kustomization.ts";
import { type Stage, sourceAt, valuesIn } from "./patches.ts";
import { Refusal, refuseBuild } from "./refusal.ts";
import type { Item, ObjectId, ResourceList } from "./resource-list.ts";
import { needsQuotes, settingAt, whyRewritten } from "./scalars.ts";
import { candidatesFor, metadataMatcher } from "./select.ts";

/** `live` is where it is, unless it is only a part of what is there. */
type ReplacementSource = { value: Value; live?: { item: Item; path: Scalar } };

const ID_KEYS = ["kind", "group", "version", "name", "namespace"] as const;
const MATCH = /^\[([\w-]+)=([\w./-]+)\]$/;

export function applyReplacements(stage: Stage, check: ShapeChecker): void {
  const { kustomization, list } = stage;
  for (const entry of itemsOf(valueAt(kustomization.value, "replacements"))) {
    const path = settingAt(entry, "path");
    if (path && (valueAt(entry, "source") || valueAt(entry, "targets")))
      refuseBuild(entry.at, 'a replacement has either "path", or a source and targets');
    const written = path && (valuesIn(sourceAt(path, stage))[0] ?? refuseBuild(path.at, "this file is empty"));
    for (const replacement of written?.kind === "list" ? written.items : [written ?? entry]) {
      const problems = written ? check("replacement", replacement) : [];
      if (problems.length > 0) throw new Refusal(problems);
      replace(replacement, list);
    }
  }
}

function replace(replacement: Value, list: ResourceList): void {
  const targets = valueAt(replacement, "targets") ?? refuseBuild(replacement.at, "a replacement needs targets");
  // Any other is looked up only once it is needed, since a replacement may be between another tool's objects.
  const isOurs = scalarAt(replacement, "source", "group")?.text === "repool.dev";
  let source = isOurs ? sourceOf(replacement, list) : undefined;
  for (const target of itemsOf(targets)) {
    const paths = itemsOf(valueAt(target, "fieldPaths")) as Scalar[];
    const options = valueAt(target, "options");
    for (const item of targetsOf(target, list)) {
      list.change(item, target.at, (manifest) => {
        source ??= sourceOf(replacement, list);
        const { value, live } = source;
        return (paths.length > 0 ? paths : [quotedText("metadata.name", target.at)]).reduce((edited, path) => {
          const result = write(edited, path, value, options);
          list.budget.weigh(result, target.at);
          // Kustomize does not copy the source first, so later fields would get the changed one.
          if (live?.item === item && !isSameValue(read(result, live.path), value))
            refuseBuild(path.at, "this replacement changes its own source; use a patch");
          return result;
        }, manifest);
      });
    }
  }
}

/** Newer releases of Kustomize take these for regular expressions, and older ones do not. */
function hasId(selector: Value, { previous, id }: Item): boolean {
  const fits = (known: ObjectId): boolean =>
    ID_KEYS.every((key) => {
      const wanted = settingAt(selector, key);
      if (wanted && !/^[\w.-]+$/.test(wanted.text))
        refuseBuild(
          wanted.at,
          `releases of Kustomize differ on whether ${quote(wanted.text)} is a pattern; use a labelSelector`,
        );
      return !wanted || wanted.text === known[key];
    });
  return [...previous, id].some(fits);
}

function targetsOf(target: Value, list: ResourceList): Item[] {
  const select = valueAt(target, "select") ?? refuseBuild(target.at, 'a replacement\'s target needs "select"');
  const hasMetadata = metadataMatcher(select);
  // An entry of `reject` rejects by its id, and also by its selectors alone.
  const rejections = itemsOf(valueAt(target, "reject")).flatMap((reject) => [
    ...(ID_KEYS.some((key) => settingAt(reject, key)) ? [(item: Item): boolean => hasId(reject, item)] : []),
    ...(settingAt(reject, "labelSelector") || settingAt(reject, "annotationSelector") ? [metadataMatcher(reject)] : []),
  ]);
  return candidatesFor(select, list).filter(
    (item) => hasId(select, item) && hasMetadata(item) && !rejections.some((rejects) => rejects(item)),
  );
}

function sourceOf(replacement: Value, list: ResourceList): ReplacementSource {
  const [source, literal] = [valueAt(replacement, "source"), settingAt(replacement, "sourceValue")];
  if (literal && !source) return { value: literal };
  if (literal || !source) refuseBuild(replacement.at, 'a replacement needs either "source" or "sourceValue"');
  const [item, other] = candidatesFor(source, list).filter((each) => hasId(source, each));
  if (other) refuseBuild(source.at, "this source fits more than one object");
  if (!item)
    refuseBuild(
      source.at,
      "this source fits none of repool's manifests, and no ConfigMap in a file that is listed with them",
    );
  if (item.problems.length > 0) throw new Refusal(item.problems);

  const path = settingAt(source, "fieldPath") ?? quotedText("metadata.name", source.at);
  const value = read(item.value, path);
  if (!value || isEmpty(value) || (value.kind !== "scalar" && childrenOf(value).length === 0))
    refuseBuild(path.at, `the ${item.id.kind} ${quote(item.id.name)} has nothing at ${quote(path.text)}`);
  if (value.kind !== "scalar" && !path.text.includes(".") && path.text !== "data")
    refuseBuild(path.at, `name one field in ${quote(path.text)}`);
  // After a JSON patch, Kustomize has 1000000 as 1e+06.
  if (value.kind === "scalar" && typeof value.value === "number" && !/^-?\d{1,6}(\.\d{0,3}[1-9])?$/.test(value.text))
    refuseBuild(value.at, "Kustomize may respell this number as it copies it; put it in quotes");
  const delimiter = settingAt(source, "options", "delimiter");
  if (!delimiter) return { value, live: { item, path } };
  const part =
    value.kind === "scalar" ? value.text.split(delimiter.text)[indexIn(valueAt(source, "options"))] : undefined;
  if (part === undefined) refuseBuild(delimiter.at, `${quote(path.text)} has no part with this delimiter and index`);
  return { value: quotedText(part, value.at) };
}

function read(manifest: Value, path: Scalar): Value | undefined {
  return stepsOf(path).reduce<Value | undefined>((parent, step) => {
    if (parent?.kind !== "list") return /^\d+$/.test(step) ? undefined : valueAt(parent, step);
    return step === "*" ? undefined : parent.items[indexesOf(parent.items, step, path)[0] ?? -1];
  }, manifest);
}

function isSameValue(one: Value | undefined, other: Value): boolean {
  return one !== undefined && isSameJson(toData(one, undefined), toData(other, undefined));
}

function indexIn(options: Value | undefined): number {
  return Number(scalarAt(options, "index")?.value ?? 0);
}

/** Dots part the steps, except within brackets or after a backslash. */
function stepsOf({ text, at }: Scalar): string[] {
  const steps = text.match(/\[[^\]]*\]|(?:\\\.|[^.])+/g) ?? [];
  const isPlain = (step: string): boolean =>
    /^(\*|\w(?:[\w/-]|\\\.)*|\[[\w/-]+\.[\w./-]+\])$/.test(step) || MATCH.test(step);
  if (steps.join(".") !== text.replace(/^\./, "") || !steps.every(isPlain) || steps.length > 64 || text === "")
    refuseBuild(at, `the field path ${quote(text)} is wrong or not supported; use keys, indexes, * and [key=value]`);
  if (/^metadata\.annotations$/.test(steps.join(".")))
    refuseBuild(at, "Kustomize keeps notes of its own in metadata.annotations; name one of them");
  return steps.map((step) => (MATCH.test(step) ? step : step.replace(/^\[|\]$|\\/g, "")));
}

function indexesOf(items: readonly Value[], step: string, path: Scalar): number[] {
  const [, key, wanted] = MATCH.exec(step) ?? [];
  return items.flatMap((item, index) => {
    if (!key || !wanted) return step === "*" || step === String(index) ? index : [];
    const text = scalarAt(item, key)?.text;
    // In a target, Kustomize takes it for a regular expression with no anchors.
    if (text !== undefined && text !== wanted && new RegExp(wanted).test(text))
      refuseBuild(path.at, `Kustomize may take ${step} to match ${quote(text)} too; use an index`);
    return text === wanted ? index : [];
  });
}

function write(manifest: Value, path: Scalar, value: Value, options: Value | undefined): Value {
  const creates = scalarAt(options, "create")?.value === true;
  const steps = stepsOf(path);
  let written = 0;
  const missing = (): never => {
    const hint = creates ? "repool creates only keys of maps" : "add it, or set options.create";
    return refuseBuild(
      path.at,
      `${quote(scalarAt(manifest, "metadata", "name")?.text ?? "")} has no ${quote(path.text)}; ${hint}`,
    );
  };
  function within(parent: Value | undefined, depth: number): Value {
    const step = steps[depth];
    if (step === undefined) {
      written++;
      return overwrite(parent, value, options, path.at);
    }
    if (/^(\d+|\*)$/.test(step) || MATCH.test(step)) {
      if (parent?.kind !== "list") return missing();
      const chosen = new Set(indexesOf(parent.items, step, path));
      if (chosen.size === 0) return missing();
      return {
        ...parent,
        items: parent.items.map((item, index) => (chosen.has(index) ? within(item, depth + 1) : item)),
      };
    }
    const map = parent ?? mapOf([], path.at);
    if (map.kind !== "map" || needsQuotes(step, "1.2")) return missing();
    const child = map.fields.get(step)?.value;
    return child || creates ? withValueAt(map, [step], within(child, depth + 1), path.at) : map;
  }
  const result = within(manifest, 0);
  return written > 0 ? result : missing();
}

/** Only a scalar's text is copied. The field keeps the type that it had, or is given whichever the text looks like. */
function overwrite(old: Value | undefined, value: Value, options: Value | undefined, at: Position): Value {
  const delimiter = settingAt(options, "delimiter")?.text;
  if (value.kind !== "scalar" || (old && old.kind !== "scalar")) {
    if (delimiter || (old && old.kind !== value.kind))
      refuseBuild(at, "this field and the source are not of the same kind");
    return value;
  }
  let { text } = value;
  if (delimiter) {
    const [parts, index] = [(old?.text ?? "").split(delimiter), indexIn(options)];
    text = parts.toSpliced(Math.max(0, index), index < 0 ? 0 : 1, text).join(delimiter);
  }
  const typed = /^(0|-?[1-9]\d{0,5})$/.test(text) ? Number(text) : /^(true|false)$/.test(text) ? text === "true" : text;
  if (typeof typed !== "string" && (!old || typeof old.value === typeof typed) && !old?.text.includes("."))
    return { kind: "scalar", at: value.at, value: typed, text, isMade: !old || old.isMade };
  // Text that an earlier step made has no type of its own in Kustomize, and so takes that of the next copy.
  const staysText = !needsQuotes(text, "1.1") || (old !== undefined && !old.isMade);
  const result: Scalar = { ...quotedText(text, value.at), style: old?.style ?? "quoted", isMade: !old || old.isMade };
  if (staysText && (!old || typeof old.value === "string") && !whyRewritten(result, "1.2")) return result;
  return refuseBuild(
    at,
    `Kustomize may change the type of ${quote(text)} here; give the field a first value of the type that you want`,
  );
}
