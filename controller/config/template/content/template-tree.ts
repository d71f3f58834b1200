import type { Tree, TreeEntry } from "../../../api/config/files.ts";
import { LFS_CONFIG_FILE, type LfsPointer } from "../../../api/config/lfs.ts";
import type { LfsResult } from "../../../api/ports/git.ts";
import { groupBy, obtain } from "../../../base/collections.ts";
import { Failure } from "../../../base/failure.ts";
import { decodeText } from "../../../base/text.ts";
import { type Directory, type FileEntry, InSubmodule, type Locate, locator, type SubmoduleEntry } from "../locate.ts";
import { SUBMODULES_FILE } from "./submodule-address.ts";

/** Where a tree's submodules and LFS files come from. Each method gets the text of the file that says where. */
export interface TreeSource {
  openSubmodule(entry: SubmoduleEntry, gitmodules: string): Promise<SourcedTree>;
  readLfs(pointers: readonly LfsPointer[], lfsconfig: string): Promise<LfsResult>;
}

export type SourcedTree = { tree: Tree; source: TreeSource | undefined };

/** `path` is the file's in the template, and `entry` may be elsewhere, behind a link. */
export type LfsFile = { path: string; entry: FileEntry; pointer: LfsPointer };

/** A submodule or an LFS file could not be had. Unlike a fault in a commit, that can end while the commit stays. */
export class ContentFailure extends Failure {}

/** `prefix` is empty, or a submodule's path and a slash. */
type Mount = SourcedTree & { prefix: string; objects: Map<string, Uint8Array> };

const MAX_SUBMODULES = 32;
const MAX_SETTINGS_BYTES = 2 ** 20;

/** A commit as a recursive checkout would show it. A submodule is fetched only once a path leads into it. */
export class TemplateTree {
  /** With the files of the submodules that have been fetched, in place of those. */
  entries: Tree;
  #locate: Locate;
  /** The innermost first. */
  readonly #mounts: Mount[];
  readonly #contents = new Map<FileEntry, Promise<Uint8Array>>();

  constructor(top: SourcedTree) {
    this.entries = top.tree;
    this.#locate = locator(top.tree);
    this.#mounts = [{ ...top, prefix: "", objects: new Map() }];
  }

  async locate(path: string): Promise<FileEntry | Directory | undefined> {
    for (;;) {
      try {
        return this.#locate(path);
      } catch (error) {
        if (!(error instanceof InSubmodule)) throw error;
        await this.#fetch(error);
      }
    }
  }

  hasSubmodules(): boolean {
    return this.#mounts.length > 1 || [...this.entries.values()].some(({ kind }) => kind === "submodule");
  }

  /** The top of the repository or submodule that holds a path which has no link in it. */
  topOf(path: string): string {
    return this.#mountOf(path).prefix.slice(0, -1) || ".";
  }

  /** As git has it, so perhaps a pointer. */
  read(entry: FileEntry): Promise<Uint8Array> {
    return obtain(this.#contents, entry, () => entry.read());
  }

  /** The files' contents, by path. Each repository is asked once, for all of its own. */
  async readLfs(files: readonly LfsFile[]): Promise<Map<string, Uint8Array>> {
    const contents = new Map<string, Uint8Array>();
    for (const [mount, own] of groupBy(files, ({ entry }) => this.#mountOf(entry.path))) {
      const wanted = own.filter(({ pointer }) => !mount.objects.has(pointer.oid));
      if (wanted.length > 0) await download(mount, wanted);
      for (const file of own) contents.set(file.path, objectOf(mount, file));
    }
    return contents;
  }

  #mountOf(path: string): Mount {
    return this.#mounts.find(({ prefix }) => `${path}/`.startsWith(prefix)) as Mount;
  }

  async #fetch(reached: InSubmodule): Promise<void> {
    const { path } = reached.entry;
    const parent = this.#mountOf(path);
    const { source } = parent;
    if (!source) throw reached;
    if (this.#mounts.length > MAX_SUBMODULES) {
      throw new Failure("TemplateInvalid", `the template reaches into more than ${MAX_SUBMODULES} submodules`);
    }
    const opened = await explaining(`the submodule "${path}"`, async () => {
      const entry = { ...reached.entry, path: path.slice(parent.prefix.length) };
      return source.openSubmodule(entry, await settingsIn(parent.tree, SUBMODULES_FILE));
    });
    if (opened.tree.size === 0) throw new Failure("TemplateInvalid", `the submodule "${path}" holds no file`);
    const prefix = `${path}/`;
    const entries = new Map(this.entries);
    entries.delete(path);
    for (const entry of opened.tree.values()) entries.set(prefix + entry.path, movedUnder(prefix, entry));
    this.#mounts.unshift({ ...opened, prefix, objects: new Map() });
    this.entries = entries;
    this.#locate = locator(entries);
  }
}

async function download({ tree, source, objects }: Mount, files: readonly LfsFile[]): Promise<void> {
  const found = await explaining(`the LFS file "${files[0]?.path}"`, async () => {
    if (!source) throw new Failure("TemplateInvalid", "it is a pointer, and is in no repository to fetch it from");
    const pointers = files.map(({ pointer }) => pointer);
    return source.readLfs(pointers, await settingsIn(tree, LFS_CONFIG_FILE));
  });
  const lacking = files.find(({ pointer }) => pointer.oid === found.missing?.oid);
  if (lacking) missing(lacking);
  for (const [oid, content] of found.objects) objects.set(oid, content);
}

function objectOf({ objects }: Mount, file: LfsFile): Uint8Array {
  const content = objects.get(file.pointer.oid);
  // Two pointers may give one hash different sizes.
  return content?.length === file.pointer.size ? content : missing(file);
}

function movedUnder(prefix: string, entry: TreeEntry): TreeEntry {
  const path = prefix + entry.path;
  if (entry.kind !== "file") return { ...entry, path };
  const [size, read] = [entry.size?.bind(entry), entry.read.bind(entry)];
  return { kind: "file", path, executable: entry.executable, size, read };
}

/** Empty if there is no such file. */
async function settingsIn(tree: Tree, name: string): Promise<string> {
  const entry = tree.get(name);
  if (entry?.kind !== "file") return "";
  const content = (await entry.isLarge?.()) ? undefined : await entry.read();
  if (content && content.length <= MAX_SETTINGS_BYTES) return decodeText(content);
  throw new Failure("TemplateInvalid", `${name} is larger than ${MAX_SETTINGS_BYTES / 2 ** 20} MiB`);
}

async function explaining<T>(subject: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof Failure ? new ContentFailure(error.code, `${subject}: ${error.message}`) : error;
  }
}

function missing({ path, pointer: { oid } }: LfsFile): never {
  const remedy = 'Send it with "git lfs push --all", or in a clone get it with "git lfs fetch"';
  throw new ContentFailure("TemplateNotFound", `the LFS file "${path}" has no object ${oid}. ${remedy}`);
}
