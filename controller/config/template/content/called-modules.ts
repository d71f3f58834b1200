import posix from "node:path/posix";
import type { FileContent } from "../../../api/config/files.ts";
import type { EngineName } from "../../../api/config/spec.generated.ts";
import { groupBy } from "../../../base/collections.ts";
import { isFailure } from "../../../base/failure.ts";
import { bodyOf } from "../hcl/body.ts";
import { literalOf, valuesOf } from "../hcl/configuration.ts";
import { loadedBy, OVERRIDE_FILE } from "../hcl/declarations.ts";
import { isLeftOut } from "../reads/left-out.ts";
import { ContentFailure, type TemplateTree } from "./template-tree.ts";

const LOCAL_SOURCE = /^\.\.?(\/|$)/;

/**
 * The directories in submodules that the selected files call as local modules, and that are not selected yet. Any other
 * local module needs an `include`: adding it unasked could change the fingerprint of a pool that runs.
 */
export async function modulesInSubmodules(
  tree: TemplateTree,
  home: string,
  files: readonly FileContent[],
  engine: EngineName,
): Promise<string[]> {
  if (!tree.hasSubmodules()) return [];
  const byDirectory = groupBy(files, ({ path }) => posix.dirname(path));
  const called = new Set([home]);
  const wanted: string[] = [];
  for (const directory of called) {
    const beside = (byDirectory.get(directory) ?? []).map((file) => ({ ...file, path: posix.basename(file.path) }));
    const configuration = loadedBy(engine, beside);
    for (const source of localSourcesIn(configuration)) called.add(posix.join(directory, source, "."));
    if (configuration.length === 0 && (await isInSubmodule(tree, directory))) wanted.push(directory);
  }
  return wanted;
}

function localSourcesIn(configuration: readonly FileContent[]): string[] {
  const isOverride = ({ path }: FileContent): number => Number(OVERRIDE_FILE.test(path));
  const sources = new Map<string | undefined, string>();
  try {
    for (const file of configuration.toSorted((a, b) => isOverride(a) - isOverride(b))) {
      for (const block of bodyOf(file).blocks.filter(({ header }) => header[0] === "module")) {
        const source = valuesOf([block], "source");
        if (source.length > 0) sources.set(block.header[1], literalOf(source) ?? "");
      }
    }
  } catch (error) {
    // The engine will refuse the file too, and say better why.
    if (!isFailure(error, "TemplateInvalid")) throw error;
  }
  return [...sources.values()].filter((source) => LOCAL_SOURCE.test(source));
}

async function isInSubmodule(tree: TemplateTree, directory: string): Promise<boolean> {
  if (directory.split("/").some(isLeftOut)) return false;
  try {
    const found = await tree.locate(directory);
    return found?.kind === "directory" && tree.topOf(found.path) !== ".";
  } catch (error) {
    // A source that leaves the repository is the engine's to refuse, as it is where there is no submodule.
    if (error instanceof ContentFailure || !isFailure(error, "TemplateInvalid")) throw error;
    return false;
  }
}
