import { type Dirent, existsSync } from "node:fs";
import { lstat, readdir, readFile, readlink } from "node:fs/promises";
import { isAbsolute, join, relative, sep } from "node:path";
import { LARGE_FILE_MIB, type Tree, type TreeEntry } from "../../api/config/files.ts";

/** True of the directory itself too. No link is followed. */
export function isInside(directory: string, path: string): boolean {
  const way = relative(directory, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/**
 * A directory as git would see it: links are not followed, `.git` is left out, and contents are read on demand.
 * `wanted` is asked about each path, and a directory that it turns down is not entered. Nor is a repository inside a
 * repository, which is a submodule.
 */
export async function readDirectoryTree(root: string, wanted: (path: string) => boolean = () => true): Promise<Tree> {
  const isRepository = existsSync(join(root, ".git"));

  async function list(directory: string): Promise<TreeEntry[]> {
    const children = await readdir(join(root, directory), { withFileTypes: true });
    if (isRepository && directory && children.some(({ name }) => name === ".git"))
      return [{ kind: "submodule", path: directory }];
    const entries = children.map((child) => describe(child, directory ? `${directory}/${child.name}` : child.name));
    return (await Promise.all(entries)).flat();
  }

  async function describe(child: Dirent, path: string): Promise<TreeEntry[]> {
    if (child.name === ".git" || !wanted(path)) return [];
    if (child.isDirectory()) return list(path);
    const location = join(root, path);
    if (child.isSymbolicLink()) return [{ kind: "symlink", path, target: await readlink(location) }];
    // Git holds no sockets, pipes or devices, and reading one could hang.
    if (!child.isFile()) return [];
    const { mode, size } = await lstat(location);
    const isLarge = async (): Promise<boolean> => size > LARGE_FILE_MIB * 2 ** 20;
    const read = (): Promise<Uint8Array> => readFile(location);
    return [
      { kind: "file", path, executable: (mode & 0o100) !== 0, isLarge, size: async (): Promise<number> => size, read },
    ];
  }

  const entries = await list("");
  entries.sort((a, b) => (a.path < b.path ? -1 : 1));
  return new Map(entries.map((entry) => [entry.path, entry]));
}
