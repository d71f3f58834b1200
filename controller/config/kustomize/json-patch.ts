import { isSameJson } from "../../base/json.ts";
import { toData } from "../manifest/data.ts";
import { quote } from "../manifest/problem.ts";
import { type Scalar, scalarAt, type Value, withValueAt } from "../manifest/yaml/value.ts";
import { refuseBuild } from "./refusal.ts";
import type { Budget } from "./resource-list.ts";

// RFC 6902, as Kustomize's library has it. The libraries on npm take plain data, which knows no file or line.

type Edit = "add" | "replace" | "remove";

export function applyOperation(manifest: Value, operation: Value, budget: Budget): Value {
  const required = (key: string): Scalar =>
    scalarAt(operation, key) ?? refuseBuild(operation.at, `this operation of a JSON patch needs ${quote(key)}`);
  const given = (): Value =>
    (operation.kind === "map" && operation.fields.get("value")?.value) ||
    refuseBuild(operation.at, 'this operation of a JSON patch needs "value"');
  const [op, path] = [required("op"), required("path")];
  switch (op.text) {
    case "add":
    case "replace":
      return edit(manifest, path, op.text, given());
    case "remove":
      return edit(manifest, path, "remove");
    case "copy":
    case "move": {
      const from = required("from");
      const value = lookUp(manifest, from);
      const result = edit(op.text === "move" ? edit(manifest, from, "remove") : manifest, path, "add", value);
      budget.weigh(result, operation.at);
      return result;
    }
    case "test":
      if (isSameJson(toData(lookUp(manifest, path), undefined), toData(given(), undefined))) return manifest;
      return refuseBuild(operation.at, `this test of ${quote(path.text)} fails for ${titleOf(manifest)}`);
    default:
      return refuseBuild(op.at, `op must be add, remove, replace, move, copy or test, not ${quote(op.text)}`);
  }
}

function titleOf(manifest: Value): string {
  return `the ${scalarAt(manifest, "kind")?.text} ${quote(scalarAt(manifest, "metadata", "name")?.text ?? "")}`;
}

function keysOf({ text, at }: Scalar): string[] {
  if (!text.startsWith("/")) refuseBuild(at, `the path ${quote(text)} must start with "/"`);
  const keys = text.split("/").slice(1);
  return keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** A negative index counts from the end. */
function indexIn(length: number, key: string): number | undefined {
  const index = /^(0|-?[1-9]\d*)$/.test(key) ? Number(key) : Number.NaN;
  return index >= -length && index < length ? (index + length) % length : undefined;
}

function childOf(parent: Value, key: string): Value | undefined {
  if (parent.kind === "list") return parent.items[indexIn(parent.items.length, key) ?? -1];
  return parent.kind === "map" ? parent.fields.get(key)?.value : undefined;
}

function missing(manifest: Value, path: Scalar, depth: number): never {
  const part = path.text.split("/", depth + 2).join("/");
  return refuseBuild(path.at, `${titleOf(manifest)} has no ${quote(part)}`);
}

function lookUp(manifest: Value, path: Scalar): Value {
  if (/^\/metadata(\/annotations)?$/.test(path.text))
    refuseBuild(path.at, `Kustomize keeps notes of its own in ${quote(path.text)}; name one field in it`);
  return keysOf(path).reduce((parent, key, depth) => childOf(parent, key) ?? missing(manifest, path, depth), manifest);
}

function edit(manifest: Value, path: Scalar, kind: Edit, value?: Value): Value {
  const keys = keysOf(path);
  function within(parent: Value, depth: number): Value {
    const key = keys[depth] as string;
    const isLast = depth === keys.length - 1;
    const old = childOf(parent, key);
    // Unlike the RFC, the library lets `replace` add a key to a map.
    const mayBeNew = isLast && (kind === "add" || (kind === "replace" && parent.kind === "map"));
    if (parent.kind === "scalar" || !(old || mayBeNew)) return missing(manifest, path, depth);
    const child = isLast || !old ? value : within(old, depth + 1);
    if (parent.kind === "map") return withValueAt(parent, [key], child, path.at);
    const inserts = isLast && kind === "add";
    const index = inserts && key === "-" ? parent.items.length : indexIn(parent.items.length + Number(inserts), key);
    if (index === undefined) return missing(manifest, path, depth);
    return { ...parent, items: parent.items.toSpliced(index, inserts ? 0 : 1, ...(child ? [child] : [])) };
  }
  return within(manifest, 0);
}
