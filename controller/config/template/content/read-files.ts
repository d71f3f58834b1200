import type { FileContent } from "../../../api/config/files.ts";
import { isLfsPointer, parseLfsPointer } from "../../../api/config/lfs.ts";
import { Failure } from "../../../base/failure.ts";
import type { FileEntry } from "../locate.ts";
import type { LfsFile, TemplateTree } from "./template-tree.ts";

/** `inGit` is the pointer of an LFS file, and the very same bytes as `content` of any other. */
export type SelectedFile = FileContent & { inGit: Uint8Array };

const MAX_BYTES = 8 * 2 ** 20;

/** In the order of their paths. A pointer says how large its file is, so nothing is downloaded for too large a template. */
export async function readSelected(
  tree: TemplateTree,
  entries: ReadonlyMap<string, FileEntry>,
): Promise<SelectedFile[]> {
  const files: FileContent[] = [];
  const inLfs: LfsFile[] = [];
  let bytes = 0;
  for (const [path, entry] of [...entries].sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (((await entry.size?.()) ?? 0) > MAX_BYTES) tooLarge(path);
    const content = await tree.read(entry);
    const pointer = parseLfsPointer(content);
    if (pointer) inLfs.push({ path, entry, pointer });
    else if (isLfsPointer(content)) refuse(`"${path}" is an LFS pointer that is damaged, or needs an extension`);
    bytes += pointer?.size ?? content.length;
    if (bytes > MAX_BYTES) tooLarge(path);
    files.push({ path, executable: entry.executable, content });
  }
  const fetched = await tree.readLfs(inLfs);
  for (const [path, content] of fetched) {
    if (isLfsPointer(content)) refuse(`the LFS file "${path}" is itself a pointer: commit the real file again`);
  }
  return files.map((file) => ({ ...file, content: fetched.get(file.path) ?? file.content, inGit: file.content }));
}

function tooLarge(path: string): never {
  refuse(`the template is larger than ${MAX_BYTES / 2 ** 20} MiB, counting up to "${path}"`);
}

function refuse(message: string): never {
  throw new Failure("TemplateInvalid", message);
}
