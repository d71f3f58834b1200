import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { formatProblem } from "../../controller/api/config/manifest.ts";
import { ParsedFiles } from "../../controller/config/manifest/parsed-files.ts";
import { gatherManifests } from "../../controller/config/manifest/read.ts";
import { isOurs } from "../../controller/config/manifest/recognize.ts";
import { parseStream } from "../../controller/config/manifest/yaml/excerpt.ts";
import { printValue } from "../../controller/config/manifest/yaml/print.ts";
import { fieldsOf, type Value } from "../../controller/config/manifest/yaml/value.ts";
import { treeOf } from "../manifest/samples.ts";
import { condaPrefix, installEnvironment } from "../real/programs.ts";
import { type Files, validators } from "./samples.ts";

/** Not the one on PATH, whose release of Kustomize could be any. */
export const installKubectl = () => installEnvironment("kubectl");

const overlays = {};

/** Text and type both count, since repool reads `1.10` and `1.1` differently. */
function asTyped(value: Value): unknown {
  if (value.kind === "list") return value.items.map(asTyped);
  if (value.kind === "map")
    return Object.fromEntries(fieldsOf(value).map((field) => [field.key, asTyped(field.value)]));
  return value.value === null ? null : `${typeof value.value} ${value.text}`;
}

/** repool's manifests in a stream, in an order that does not depend on the stream's. */
export function manifestsIn(yaml: string) {
  const values = parseStream("output", yaml).flatMap((each) => (each.kind === "parsed" ? each.value : []));
  const manifests = values.filter(isOurs).map(asTyped);
  const key = ({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.namespace}`;
  return manifests.sort((a, b) => (key(a) < key(b) ? -1 : 1));
}

export async function writeTree(files: Files) {
  const root = await mkdtemp(join(tmpdir(), "repool-kustomize-"));
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
  return root;
}

export function kubectlKustomize(directory: string) {
  const options = { reject: false, extendEnv: false, stripFinalNewline: false, env: { KUBECONFIG: "/" } };
  return execa(join(condaPrefix("kubectl"), "bin/kubectl"), ["kustomize", directory], options);
}

/** What the real program gives, or its error. */
export async function byKubectl(files: Files, directory: string) {
  const root = await writeTree(files);
  try {
    const { failed, stdout, stderr } = await kubectlKustomize(join(root, directory));
    return failed ? { error: stderr } : manifestsIn(stdout);
  } finally {
    await rm(root, { recursive: true });
  }
}

/** What `repool render` would print, or the problems. */
export async function byRepool(files: Files, directory: string) {
  const parsed = new ParsedFiles(new Map(), validators, (path) => path);
  const { resources } = await gatherManifests(treeOf(files), [directory], parsed, overlays);
  const problems = resources.flatMap((each) => each.problems).map(formatProblem);
  return problems.length > 0
    ? { problems }
    : manifestsIn(resources.map(({ value }) => printValue(value)).join("---\n"));
}
