import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { FileContent } from "../../../api/config/files.ts";
import { parseGitConfig } from "../../../api/config/git-config.ts";
import { isLfsPointer, LFS_CONFIG_FILE, type LfsPointer, parseLfsPointer } from "../../../api/config/lfs.ts";
import type { ReadModuleLfs } from "../../../api/ports/engine.ts";
import { groupBy } from "../../../base/collections.ts";
import { Failure } from "../../../base/failure.ts";
import { unlessNoFile } from "./files.ts";

/** `fetchedDir` holds a directory for each download, and the files' paths count from `rootDir`. */
type Places = { rootDir: string; fetchedDir: string };
/** `clone` is the top of the git work tree that it came in. */
type Wanted = { path: string; pointer: LfsPointer; clone: string };

/** A snapshot can hold no more. */
const MAX_BYTES = 64 * 2 ** 20;

/** By path, the LFS files for the pointers that the engine's `git clone` left among the files of fetched modules. */
export async function readLfsFiles(
  files: readonly FileContent[],
  places: Places,
  readLfs: ReadModuleLfs | undefined,
): Promise<Map<string, Uint8Array>> {
  const wanted: Wanted[] = [];
  let bytes = 0;
  for (const file of new Map(files.map((each) => [each.path, each])).values()) {
    const { path, content } = file;
    if (!isLfsPointer(content)) continue;
    const pointer = parseLfsPointer(content) ?? refuse(path, "is damaged, or needs an extension");
    bytes += pointer.size;
    if (bytes > MAX_BYTES)
      refuse(path, `takes the modules past the ${MAX_BYTES / 2 ** 20} MiB that a generation keeps`);
    const clone = (await cloneOf(file, places)) ?? refuse(path, "came without its repository: use a git:: source");
    wanted.push({ path, pointer, clone });
  }
  const contents = new Map<string, Uint8Array>();
  for (const [clone, own] of groupBy(wanted, (each) => each.clone)) {
    const first = own[0]?.path ?? "";
    if (!readLfs) refuse(first, "was left by git: a run that fetches for itself needs git-lfs in its image");
    const lfsconfig = (await unlessNoFile(readFile(join(clone, LFS_CONFIG_FILE), "utf8"))) ?? "";
    const origin = (await originOf(clone)) ?? refuse(first, "is in a repository that has no origin");
    const pointers = own.map(({ pointer }) => pointer);
    const { objects, missing } = await readLfs(origin, { pointers, lfsconfig }).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      const code = error.code === "GitUnavailable" ? "NetworkError" : "EngineFailed";
      throw new Failure(code, `The LFS file ${first} could not be fetched: ${error.message}`);
    });
    const lacking = own.find(({ pointer }) => pointer.oid === missing?.oid);
    for (const { path, pointer } of lacking ? [lacking] : own) {
      const content = objects.get(pointer.oid);
      if (content?.length !== pointer.size) refuse(path, `is to the object ${pointer.oid}, which its server lacks`);
      if (isLfsPointer(content)) refuse(path, "is to another pointer");
      contents.set(path, content);
    }
  }
  return contents;
}

/** The engine downloads a source once, and copies it, without `.git`, for each further module that has it. */
async function cloneOf(file: FileContent, { rootDir, fetchedDir }: Places): Promise<string | undefined> {
  const [own = "", ...inside] = relative(fetchedDir, await realpath(join(rootDir, file.path))).split(sep);
  for (const download of new Set([own, ...(await readdir(fetchedDir))])) {
    const twin = join(fetchedDir, download, ...inside);
    const size = await stat(twin).then((found) => found.size, nothing);
    if (size !== file.content.length || !(await readFile(twin)).equals(file.content)) continue;
    for (let directory = dirname(twin); directory !== fetchedDir; directory = dirname(directory)) {
      if (await stat(join(directory, ".git")).catch(nothing)) return directory;
    }
  }
  return undefined;
}

async function originOf(clone: string): Promise<string | undefined> {
  // In a submodule, `.git` is a file that says where the directory is.
  const link = await readFile(join(clone, ".git"), "utf8").catch(nothing);
  const directory = resolve(clone, /^gitdir: (.+)/.exec(link ?? "")?.[1] ?? ".git");
  const config = await unlessNoFile(readFile(join(directory, "config"), "utf8"));
  return parseGitConfig(".git/config", config ?? "").get("remote.origin.url");
}

function nothing(): undefined {
  return undefined;
}

function refuse(path: string, why: string): never {
  throw new Failure("EngineFailed", `The LFS pointer ${path} ${why}.`);
}
