import posix from "node:path/posix";
import type { FileContent, Tree } from "../../api/config/files.ts";
import type { EngineName } from "../../api/config/spec.generated.ts";
import type { Contract, Hash, Module } from "../../api/config/template.ts";
import { Failure } from "../../base/failure.ts";
import { alternatives } from "../../base/suggest.ts";
import { contentHash } from "./fingerprint.ts";
import { CONFIGURATION_FILE, declaredVariables, hasImportBlock } from "./hcl/declarations.ts";
import { type Directory, type FileEntry, type Locate, locator } from "./locate.ts";
import { isLeftOut } from "./reads/left-out.ts";
import { leftOutOf } from "./reads/missed-files.ts";
import { parseSettings, SETTINGS_FILE, type Settings } from "./settings.ts";

export type Selection = { module: Module; content: Hash; contract: Contract };

const MAX_ENTRIES = 2000;
const MAX_BYTES = 8 * 2 ** 20;

/** The root module at a path, with what it includes. Throws `TemplateNotFound` or `TemplateInvalid`. */
export async function selectModule(tree: Tree, path: string, engine: EngineName): Promise<Selection> {
  const locate = locator(tree);
  const home = findModule(tree, locate, path);
  const { include, ...settings } = await readSettings(locate, home);
  const places = [home.path, ...include.map((included) => placeOf(included, home, locate))];
  const files = await readFiles(listFiles(locate, places));

  const prefix = home.path === "." ? "" : `${home.path}/`;
  const own = files
    .filter((file) => file.path.startsWith(prefix))
    .map((file) => ({ ...file, path: file.path.slice(prefix.length) }));
  // A module that reaches outside itself may do so by any route, so it keeps the repository's layout.
  const module = own.length === files.length ? { root: ".", files: own } : { root: home.path, files };
  const topLevel = own.filter((file) => !file.path.includes("/"));
  const leftOut = leftOutOf(module, home.path, tree);
  return {
    module: { ...module, ...(leftOut && { leftOut }) },
    content: contentHash(module),
    contract: {
      ...settings,
      variables: declaredVariables(topLevel, engine),
      ...(hasImportBlock(topLevel, engine) && { imports: true }),
    },
  };
}

function findModule(tree: Tree, locate: Locate, path: string): Directory {
  const found = locate(path);
  const isConfiguration = (name: string): boolean =>
    CONFIGURATION_FILE.test(name) && locate(`${path}/${name}`)?.kind !== "directory";
  if (found?.kind === "directory" && found.children.some(isConfiguration)) return found;

  const configuration = [...tree.keys()].filter((file) => CONFIGURATION_FILE.test(posix.basename(file)));
  const modules = configuration.filter((file) => !file.split("/").some(isLeftOut)).map(posix.dirname);
  const existing = alternatives(path, "modules", [...new Set(modules)].sort());
  if (found === undefined) throw new Failure("TemplateNotFound", `the path "${path}" does not exist${existing}`);
  const fault = found.kind === "file" ? "is a file, not a directory" : "holds no .tf, .tf.json or .tofu file";
  throw new Failure("TemplateInvalid", `the path "${path}" ${fault}${existing}`);
}

async function readSettings(locate: Locate, home: Directory): Promise<Settings> {
  const nearMiss = home.children.find((name) => name !== SETTINGS_FILE && /^repool\.ya?ml$/i.test(name));
  if (nearMiss !== undefined) refuse(`${nearMiss} would not be read: name it ${SETTINGS_FILE}`);
  const found = locate(posix.join(home.path, SETTINGS_FILE));
  return parseSettings(found?.kind === "file" ? await found.read() : new Uint8Array());
}

function placeOf(included: string, home: Directory, locate: Locate): string {
  const place = posix.join(/^\.\.?(\/|$)/.test(included) ? home.path : ".", included, ".");
  const subject = `${SETTINGS_FILE} includes "${included}"`;
  if (included.startsWith("/") || place.split("/")[0] === "..") refuse(`${subject}, which leaves the repository`);
  if (place.split("/").some(isLeftOut)) refuse(`${subject}, but such files are never part of a template`);
  if (locate(place) !== undefined) return place;
  const parent = locate(posix.dirname(place));
  const siblings = parent?.kind === "directory" ? parent.children : [];
  const existing = siblings.length > 0 ? alternatives(posix.basename(place), "beside it", siblings) : "";
  throw new Failure("TemplateNotFound", `${subject}, but "${place}" does not exist${existing}`);
}

/** Links become copies, under the link's own path. */
function listFiles(locate: Locate, places: readonly string[]): Map<string, FileEntry> {
  const files = new Map<string, FileEntry>();
  const seen = new Set<string>();
  const visit = (path: string, above: readonly string[]): void => {
    if (seen.has(path)) return;
    if (seen.add(path).size > MAX_ENTRIES) refuse(`the template has more than ${MAX_ENTRIES} files and directories`);
    const found = locate(path) ?? refuse(`the symbolic link "${path}" points to nothing`);
    if (found.kind === "file") {
      files.set(path, found);
      return;
    }
    if (above.includes(found.path)) refuse(`"${path}" is a symbolic link to a directory that holds it`);
    for (const name of found.children) {
      if (!isLeftOut(name)) visit(posix.join(path, name), [...above, found.path]);
    }
  };
  for (const place of places) visit(place, []);
  return files;
}

async function readFiles(entries: ReadonlyMap<string, FileEntry>): Promise<FileContent[]> {
  const files: FileContent[] = [];
  let bytes = 0;
  for (const [path, entry] of [...entries].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const content = await entry.read();
    bytes += content.length;
    if (bytes > MAX_BYTES) refuse(`the template is larger than ${MAX_BYTES / 2 ** 20} MiB, counting up to "${path}"`);
    files.push({ path, executable: entry.executable, content });
  }
  return files;
}

function refuse(message: string): never {
  throw new Failure("TemplateInvalid", message);
}
