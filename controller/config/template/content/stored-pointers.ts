import { isLfsPointer, matchesPointer, parseLfsPointer } from "../../../api/config/lfs.ts";
import type { Module } from "../../../api/config/template.ts";

// Release 0.1.0 stored pointers in snapshots, in place of LFS files.

export function pointersIn({ files }: Module): string[] {
  return files.flatMap(({ path, content }) => (isLfsPointer(content) ? path : []));
}

/** Replaces each pointer whose file one of the other modules has. */
export function withLfsFilesFrom(others: readonly Module[], module: Module): Module {
  const known = others.flatMap(({ files }) => files);
  const files = module.files.map((file) => {
    const pointer = parseLfsPointer(file.content);
    const real = pointer && known.find(({ content }) => matchesPointer(content, pointer));
    return real ? { ...file, content: real.content } : file;
  });
  return { ...module, files };
}

/** A template that never reads them works as before, and the engine fails on one that does. */
export function withoutPointers(module: Module): Module {
  return { ...module, files: module.files.filter(({ content }) => !isLfsPointer(content)) };
}
