import { readdir, readFile, realpath, rm, stat } from "node:fs/promises";
import { join, posix, relative, resolve, sep } from "node:path";
import type { FileContent } from "../../../api/config/files.ts";
import type { Module } from "../../../api/config/template.ts";
import type { ReadModuleLfs } from "../../../api/ports/engine.ts";
import { Failure } from "../../../base/failure.ts";
import { isInside } from "../../os/directory.ts";
import { unlessNoFile, writeFiles } from "./files.ts";
import { readLfsFiles } from "./lfs-files.ts";
import { LOCK_FILE } from "./providers.ts";

const FETCHED_DIR = ".terraform/modules";
const INDEX_FILE = "modules.json";
const CONFIGURATION_FILE = /\.(tf|tofu)(\.json)?$/;
const MODULE_SOURCE = /\bsource"?\s*[=:]\s*"\.\.?\/[^"]*"/g;
const MODULE_CALL = /(?<!path\.)\bmodule\b/;
const PARENT_PATH = /["/]\.\.["/]/;

type ModuleIndex = { Modules: { Key: string; Dir: string }[] };

/**
 * The module with what `init` added to it. Call it before any plan, which may write secrets beside the module. Fetched
 * files that are left out are deleted too, so that a generation is built from the same files that will destroy it.
 */
export async function freezeModule(module: Module, moduleDir: string, readLfs?: ReadModuleLfs): Promise<Module> {
  const rootDir = join(moduleDir, module.root);
  const fromTop = (file: FileContent): FileContent => ({ ...file, path: posix.join(module.root, file.path) });
  const fetchedDir = join(rootDir, FETCHED_DIR);
  const found = await readFetched(moduleDir, rootDir);
  // A snapshot must open without git, whatever it holds. But `init` fetches again if a variable has changed a source.
  const stored = new Map(module.files.map(({ path, content }) => [path, content]));
  const isNew = (file: FileContent): boolean => {
    const before = stored.get(fromTop(file).path);
    return !before || Buffer.compare(before, file.content) !== 0;
  };
  const real = await readLfsFiles(found.filter(isNew), { rootDir, fetchedDir }, readLfs);
  const fetched = found.map((file) => ({ ...file, content: real.get(file.path) ?? file.content }));
  await rm(fetchedDir, { recursive: true, force: true });
  await writeFiles(rootDir, fetched);

  const lock = await unlessNoFile(readFile(join(rootDir, LOCK_FILE)));
  const added = [...fetched, ...(lock ? [{ path: LOCK_FILE, executable: false, content: lock }] : [])];
  const byPath = new Map([...module.files, ...added.map(fromTop)].map((file) => [file.path, file]));
  return { root: module.root, files: [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1)) };
}

/** False if the module calls no other, or already holds the modules that it calls. */
export function mayFetchModules({ root, files }: Module): boolean {
  if (files.some(({ path }) => path === posix.join(root, FETCHED_DIR, INDEX_FILE))) return false;
  return files.some(
    ({ path, content }) => CONFIGURATION_FILE.test(path) && MODULE_CALL.test(Buffer.from(content).toString()),
  );
}

async function readFetched(moduleDir: string, rootDir: string): Promise<FileContent[]> {
  const fetchedDir = join(rootDir, FETCHED_DIR);
  const index = await unlessNoFile(readFile(join(fetchedDir, INDEX_FILE), "utf8"));
  if (index === undefined) return [];
  const modules = (JSON.parse(index) as ModuleIndex).Modules.sort((a, b) => (a.Key < b.Key ? -1 : 1));
  const content = Buffer.from(JSON.stringify({ Modules: modules }));
  const files: FileContent[] = [{ path: `${FETCHED_DIR}/${INDEX_FILE}`, executable: false, content }];

  for (const { Key, Dir } of modules) {
    const directory = resolve(rootDir, Dir);
    if (!isInside(moduleDir, await realpath(directory))) {
      throw new Failure(
        "EngineFailed",
        `The module "${Key}" is a directory outside the template, which cannot be kept with the generation. ` +
          "Move it into the template, or fetch it from git or a registry.",
      );
    }
    if (!isInside(fetchedDir, directory)) continue;
    // A package is one download, such as a whole git repository, of which a module may be a small part.
    const packageDir = join(fetchedDir, relative(fetchedDir, directory).split(sep)[0] ?? "");
    const own = await readTree(directory, { rootDir, packageDir });
    files.push(...(own.some(reachesUpwards) ? await readTree(packageDir, { rootDir, packageDir }) : own));
  }
  return files;
}

/** True if the file may read one beside its module, as `"${path.module}/../scripts/join.sh"` does. */
function reachesUpwards({ path, content }: FileContent): boolean {
  return CONFIGURATION_FILE.test(path) && PARENT_PATH.test(Buffer.from(content).toString().replace(MODULE_SOURCE, ""));
}

/** Symlinks become copies. One that dangles, loops or leaves its package is left out. */
async function readTree(
  path: string,
  places: { rootDir: string; packageDir: string },
  ancestors: readonly string[] = [],
): Promise<FileContent[]> {
  const real = await realpath(path).catch(() => undefined);
  if (real === undefined || !isInside(places.packageDir, real) || ancestors.includes(real)) return [];
  if (relative(places.packageDir, real).split(sep).includes(".git")) return [];
  const entry = await stat(real);
  if (entry.isFile()) {
    return [
      { path: relative(places.rootDir, path), executable: (entry.mode & 0o100) !== 0, content: await readFile(real) },
    ];
  }
  const files: FileContent[] = [];
  for (const name of await readdir(real))
    files.push(...(await readTree(join(path, name), places, [...ancestors, real])));
  return files;
}
