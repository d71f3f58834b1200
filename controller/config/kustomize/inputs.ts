import type { Tree } from "../../api/config/files.ts";
import { findFiles } from "../manifest/files.ts";
import { ParsedFiles } from "../manifest/parsed-files.ts";
import { filesOf, kustomizationsUnder, loadGraph } from "./graph.ts";
import type { ShapeChecker } from "./kustomization.ts";

/** Two trees give the same manifests if they have the same `layout`, and the same content in the `files`. */
export type ManifestInputs = { files: string[]; layout: unknown };

/** What the manifests under the path are made from, wherever it is. Only kustomizations are read. */
export async function manifestInputs(tree: Tree, path: string, check: ShapeChecker): Promise<ManifestInputs> {
  const { files: found, ...passedOver } = findFiles(tree, [path]);
  const { directories } = kustomizationsUnder(tree, [path], found);
  const parsed = new ParsedFiles(new Map(), new Map(), (same) => same);
  const all = directories.length > 0 ? [...(await loadGraph(tree, directories, parsed, check)).values()] : [];
  const files = [...found, ...all.map(({ file }) => file), ...filesOf(all)].map((file) => file.path);
  const shape = all.map(({ links, problems }) => [[...links.values()].map(({ base }) => base?.directory), problems]);
  return { files, layout: [files, passedOver, shape] };
}
