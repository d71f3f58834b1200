import type { Problem } from "../../api/config/manifest.ts";
import { type Conform, conformTo } from "../manifest/conform.ts";
import type { FileSource } from "../manifest/parsed-files.ts";
import { problemAt, quote, startOf } from "../manifest/problem.ts";
import type { Schema } from "../manifest/schema.ts";
import {
  fieldOf,
  fieldsOf,
  itemsOf,
  quotedText,
  type Scalar,
  scalarAt,
  type Value,
  valueAt,
} from "../manifest/yaml/value.ts";

// What one kustomization file says, before any path in it is followed.

export const KUSTOMIZATION_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/** A `mention` is any word of a file that is too broken to say what it includes. */
export type PathRole = "resource" | "component" | "patch" | "mention";
export type NamedPath = { role: PathRole; scalar: Scalar };

const text: Schema = { type: "string" };
const flag: Schema = { type: "boolean" };
const anyMap: Schema = { type: "object" };
const anyList: Schema = { type: "array" };
const listOf = (items: Schema): Schema => ({ type: "array", items });
const texts: Schema = { type: "object", additionalProperties: text };
const only = (properties: Record<string, Schema>): Schema => ({
  type: "object",
  properties,
  additionalProperties: false,
});

const ID = { group: text, version: text, kind: text, name: text, namespace: text };
const TARGET = only({ ...ID, labelSelector: text, annotationSelector: text });
const PATCH = only({ path: text, patch: text, target: TARGET, options: anyMap });
const FIELD_OPTIONS = only({ delimiter: text, index: { type: "integer" }, create: flag });
const REPLACEMENT = {
  source: only({ ...ID, fieldPath: text, options: FIELD_OPTIONS }),
  sourceValue: text,
  targets: listOf(only({ select: TARGET, reject: listOf(TARGET), fieldPaths: listOf(text), options: FIELD_OPTIONS })),
};
const IMAGES = listOf(only({ name: text, newName: text, newTag: text, tagSuffix: text, digest: text }));

const PLUGIN = "it runs plugins, which could change any manifest";
const CHART = "it runs Helm, which could give any manifest";
const RULES = "it changes the rules by which Kustomize edits manifests";
const UNSUPPORTED: Record<string, string> = {
  generators: PLUGIN,
  transformers: PLUGIN,
  validators: PLUGIN,
  helmCharts: CHART,
  helmChartInflationGenerator: CHART,
  openapi: RULES,
  configurations: RULES,
  crds: RULES,
  vars: "Kustomize has deprecated it in favour of replacements",
  buildMetadata: "what it adds depends on the release of Kustomize",
};

const SCHEMAS = {
  kustomization: only({
    apiVersion: text,
    kind: { type: "string", enum: ["Kustomization", "Component"] },
    metadata: only({ name: text, namespace: text, labels: texts, annotations: texts }),
    resources: listOf(text),
    bases: listOf(text),
    components: listOf(text),
    patches: listOf(PATCH),
    patchesStrategicMerge: listOf(text),
    patchesJson6902: listOf(PATCH),
    namespace: text,
    namePrefix: text,
    nameSuffix: text,
    labels: listOf(only({ pairs: texts, includeSelectors: flag, includeTemplates: flag, fields: anyList })),
    commonLabels: texts,
    commonAnnotations: texts,
    images: IMAGES,
    imageTags: IMAGES,
    replacements: listOf(only({ ...REPLACEMENT, path: text })),
    // These touch only Kubernetes' own kinds, or the order of the output.
    configMapGenerator: anyList,
    secretGenerator: anyList,
    generatorOptions: anyMap,
    replicas: anyList,
    helmGlobals: anyMap,
    sortOptions: anyMap,
    ...Object.fromEntries(Object.keys(UNSUPPORTED).map((key) => [key, key === "openapi" ? anyMap : anyList])),
  }),
  replacement: only(REPLACEMENT),
};

/** Checks a value against one of Kustomize's own shapes. Each is compiled on first use. */
export type ShapeChecker = (shape: keyof typeof SCHEMAS, value: Value) => Problem[];

export function shapeChecker(): ShapeChecker {
  const compiled: Partial<Record<keyof typeof SCHEMAS, Conform>> = {};
  return (shape, value) => {
    compiled[shape] ??= conformTo(SCHEMAS[shape]);
    return compiled[shape](value).problems;
  };
}

export type KustomizationFile = {
  /** Undefined if it does not parse. */
  value: Value | undefined;
  paths: NamedPath[];
  problems: Problem[];
};

/** Flux's Kustomization, and any manifest, may be in a file of the same name. Kustomize's own has no `spec`. */
export function isKustomization({ documents }: FileSource): boolean {
  const has = (key: string): boolean => documents.some((each) => each.kind === "parsed" && fieldOf(each.value, key));
  return !has("spec") || ["resources", "bases", "components"].some(has);
}

export function isComponent(kustomization: Value | undefined): boolean {
  return scalarAt(kustomization, "kind")?.text === "Component";
}

/** An entry of `patchesStrategicMerge` is a path or a patch. */
export function isInline({ text }: Scalar): boolean {
  return /\n|: |^\{/.test(text);
}

export function readKustomization(file: string, source: FileSource, check: ShapeChecker): KustomizationFile {
  const [first, second] = source.documents.filter((each) => each.kind === "broken" || each.value.kind !== "scalar");
  const value = first?.kind === "parsed" ? first.value : undefined;
  const problems = source.documents.flatMap((document) => document.problems);
  if (value) problems.push(...check("kustomization", value));
  if (second) problems.push(problemAt(startOf(file), 'a kustomization is one document; remove the "---" line'));
  if (
    problems.length === 0 &&
    fieldsOf(value).every(({ key }) => /^(apiVersion|kind)$/.test(key) || !fieldOf(value, key))
  )
    problems.push(problemAt(startOf(file), "this kustomization is empty; list its resources, or delete it"));

  const words = problems.length > 0 ? new Set(source.text.match(/[\w./-]*\w[\w./-]*/g)) : [];
  const mentions = [...words].map((word): NamedPath => ({ role: "mention", scalar: quotedText(word, startOf(file)) }));
  return { value, paths: [...pathsIn(value), ...mentions], problems: [...problems, ...unsupportedIn(value)] };
}

function pathsIn(kustomization: Value | undefined): NamedPath[] {
  const entries = (...keys: string[]): Value[] => keys.flatMap((key) => itemsOf(valueAt(kustomization, key)));
  const named = (role: PathRole, values: (Value | undefined)[]): NamedPath[] =>
    values.flatMap((scalar) => (scalar?.kind === "scalar" ? { role, scalar } : []));
  const withPath = entries("patches", "patchesJson6902", "replacements").map((entry) => scalarAt(entry, "path"));
  return [
    ...named("resource", entries("resources", "bases")),
    ...named("component", entries("components")),
    ...named("patch", entries("patchesStrategicMerge")).filter(({ scalar }) => !isInline(scalar)),
    ...named("patch", withPath).filter(({ scalar }) => scalar.text !== ""),
  ];
}

function unsupportedIn(kustomization: Value | undefined): Problem[] {
  const problems = fieldsOf(kustomization).flatMap(({ key, at, value }) => {
    const isUsed = Object.hasOwn(UNSUPPORTED, key) && itemsOf(value).length + fieldsOf(value).length > 0;
    const fix = "Remove it, or keep repool's manifests in a kustomization that this one does not include";
    return isUsed ? problemAt(at, `repool does not support ${key}, because ${UNSUPPORTED[key]}. ${fix}`) : [];
  });
  const version = scalarAt(kustomization, "apiVersion");
  const wanted = `kustomize.config.k8s.io/${isComponent(kustomization) ? "v1alpha1" : "v1beta1"}`;
  if (version && version.text !== wanted)
    problems.push(problemAt(version.at, `apiVersion must be ${quote(wanted)}, not ${quote(version.text)}`));
  return problems;
}

/**
 * Whether a patch that is written in the kustomization itself is for one of our manifests. Other tools have a NodePool
 * too, so a kind alone counts only `byKind`.
 */
export function patchesOurs(kustomization: Value | undefined, byKind: boolean): boolean {
  return ["patches", "patchesJson6902", "patchesStrategicMerge"]
    .flatMap((key) => itemsOf(valueAt(kustomization, key)))
    .some((entry) => {
      const patch = entry.kind === "scalar" ? entry : scalarAt(entry, "patch");
      const [group, kind] = [scalarAt(entry, "target", "group")?.text, scalarAt(entry, "target", "kind")?.text];
      if (byKind && group === undefined && (kind === "NodePool" || kind === "SharedStack")) return true;
      return group === "repool.dev" || /\brepool\.dev\/v\d/.test(patch?.text ?? "");
    });
}
