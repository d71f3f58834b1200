import posix from "node:path/posix";
import type { Tree } from "../../api/config/files.ts";
import type { EngineName } from "../../api/config/spec.generated.ts";
import type { Contract, Hash, Module } from "../../api/config/template.ts";
import { Failure } from "../../base/failure.ts";
import { alternatives } from "../../base/suggest.ts";
import { modulesInSubmodules } from "./content/called-modules.ts";
import { readSelected, type SelectedFile } from "./content/read-files.ts";
import { TemplateTree, type TreeSource } from "./content/template-tree.ts";
import { contentHash } from "./fingerprint.ts";
import { CONFIGURATION_FILE, declaredVariables, hasImportBlock } from "./hcl/declarations.ts";
import type { Directory, FileEntry } from "./locate.ts";
import { isLeftOut } from "./reads/left-out.ts";
import { leftOutOf } from "./reads/missed-files.ts";
import { parseSettings, SETTINGS_FILE, type Settings } from "./settings.ts";

export type Selection = { module: Module; content: Hash; plainContent?: Hash; contract: Contract };

const MAX_ENTRIES = 2000;

/**
 * The root module at a path, with what it includes. Throws `TemplateNotFound`, `TemplateInvalid`, or what the source
 * throws. With no source, a submodule or an LFS file among them is refused.
 */
export async function selectModule(
  top: Tree,
  path: string,
  engine: EngineName,
  source?: TreeSource,
): Promise<Selection> {
  const tree = new TemplateTree({ tree: top, source });
  const home = await findModule(tree, path);
  const { include, ...settings } = await readSettings(tree, home);
  const places = [home.path];
  for (const included of include) places.push(await placeOf(included, home, tree));
  const files = await readWithModules(tree, home, places, engine);

  const prefix = home.path === "." ? "" : `${home.path}/`;
  const own = files
    .filter((file) => file.path.startsWith(prefix))
    .map((file) => ({ ...file, path: file.path.slice(prefix.length) }));
  // A module that reaches outside itself may do so by any route, so it keeps the repository's layout.
  const [root, placed] = own.length === files.length ? [".", own] : [home.path, files];
  const module = { root, files: placed.map(({ inGit, ...file }) => file) };
  const topLevel = own.filter((file) => !file.path.includes("/"));
  const leftOut = leftOutOf(module, home.path, tree.entries);
  return {
    module: { ...module, ...(leftOut && { leftOut }) },
    content: contentHash({ root, files: placed.map((file) => ({ ...file, content: file.inGit })) }),
    ...(files.some(({ content, inGit }) => content !== inGit) && { plainContent: contentHash(module) }),
    contract: {
      ...settings,
      variables: declaredVariables(topLevel, engine),
      ...(hasImportBlock(topLevel, engine) && { imports: true }),
    },
  };
}

async function findModule(tree: TemplateTree, path: string): Promise<Directory> {
  const found = await tree.locate(path);
  if (found?.kind === "directory") {
    for (const name of found.children.filter((child) => CONFIGURATION_FILE.test(child))) {
      if ((await tree.locate(`${path}/${name}`))?.kind !== "directory") return found;
    }
  }

  const configuration = [...tree.entries.keys()].filter((file) => CONFIGURATION_FILE.test(posix.basename(file)));
  const modules = configuration.filter((file) => !file.split("/").some(isLeftOut)).map(posix.dirname);
  const existing = alternatives(path, "modules", [...new Set(modules)].sort());
  if (found === undefined) throw new Failure("TemplateNotFound", `the path "${path}" does not exist${existing}`);
  const fault = found.kind === "file" ? "is a file, not a directory" : "holds no .tf, .tf.json or .tofu file";
  throw new Failure("TemplateInvalid", `the path "${path}" ${fault}${existing}`);
}

async function readSettings(tree: TemplateTree, home: Directory): Promise<Settings> {
  const nearMiss = home.children.find((name) => name !== SETTINGS_FILE && /^repool\.ya?ml$/i.test(name));
  if (nearMiss !== undefined) refuse(`${nearMiss} would not be read: name it ${SETTINGS_FILE}`);
  const path = posix.join(home.path, SETTINGS_FILE);
  const found = await tree.locate(path);
  const [file] = found?.kind === "file" ? await readSelected(tree, new Map([[path, found]])) : [];
  return parseSettings(file?.content ?? new Uint8Array());
}

async function placeOf(included: string, home: Directory, tree: TemplateTree): Promise<string> {
  // A template in a submodule was written for that repository, wherever it is now.
  const place = posix.join(/^\.\.?(\/|$)/.test(included) ? home.path : tree.topOf(home.path), included, ".");
  const subject = `${SETTINGS_FILE} includes "${included}"`;
  if (included.startsWith("/") || place.split("/")[0] === "..") refuse(`${subject}, which leaves the repository`);
  if (place.split("/").some(isLeftOut)) refuse(`${subject}, but such files are never part of a template`);
  if ((await tree.locate(place)) !== undefined) return place;
  const parent = await tree.locate(posix.dirname(place));
  const siblings = parent?.kind === "directory" ? parent.children : [];
  const existing = siblings.length > 0 ? alternatives(posix.basename(place), "beside it", siblings) : "";
  throw new Failure("TemplateNotFound", `${subject}, but "${place}" does not exist${existing}`);
}

/** A module that is found in a submodule may call further ones. */
async function readWithModules(
  tree: TemplateTree,
  home: Directory,
  places: readonly string[],
  engine: EngineName,
): Promise<SelectedFile[]> {
  const files = await readSelected(tree, await listFiles(tree, places));
  const more = (await modulesInSubmodules(tree, home.path, files, engine)).filter((each) => !places.includes(each));
  return more.length === 0 ? files : readWithModules(tree, home, [...places, ...more], engine);
}

/** Links become copies, under the link's own path. */
async function listFiles(tree: TemplateTree, places: readonly string[]): Promise<Map<string, FileEntry>> {
  const files = new Map<string, FileEntry>();
  const seen = new Set<string>();
  const visit = async (path: string, above: readonly string[]): Promise<void> => {
    if (seen.has(path)) return;
    if (seen.add(path).size > MAX_ENTRIES) refuse(`the template has more than ${MAX_ENTRIES} files and directories`);
    const found = (await tree.locate(path)) ?? refuse(`the symbolic link "${path}" points to nothing`);
    if (found.kind === "file") {
      files.set(path, found);
      return;
    }
    if (above.includes(found.path)) refuse(`"${path}" is a symbolic link to a directory that holds it`);
    for (const name of found.children) {
      if (!isLeftOut(name)) await visit(posix.join(path, name), [...above, found.path]);
    }
  };
  for (const place of places) await visit(place, []);
  return files;
}

function refuse(message: string): never {
  throw new Failure("TemplateInvalid", message);
}
