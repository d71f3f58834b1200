import type { Tree, TreeEntry } from "../../api/config/files.ts";
import { identityOf, type Merge, mergeTrees } from "../template/merge.ts";
import { findRenames, type Renames } from "./renames.ts";

/** The renames on one side of a merge, of the files that the other side has changed or deleted. */
async function renamesThatMatter(base: Tree, side: Tree, other: Tree): Promise<Renames> {
  const wanted: string[] = [];
  for (const [path, entry] of base) {
    if (!side.has(path) && (await identityOf(entry)) !== (await identityOf(other.get(path)))) wanted.push(path);
  }
  return findRenames(base, side, wanted.sort());
}

function move(tree: Map<string, TreeEntry>, from: string, path: string): void {
  const entry = tree.get(from);
  if (tree.delete(from) && entry) tree.set(path, { ...entry, path });
}

/**
 * Makes the change between two trees in a third, and takes an edit along to the name that the other side gave its file.
 * A new file stays where it was added, even if the other side renamed that directory.
 */
export async function mergeWithRenames(onto: Tree, from: Tree, to: Tree): Promise<Merge> {
  const [base, ours, theirs] = [new Map(from), new Map(onto), new Map(to)];
  const [byUs, byThem] = [await renamesThatMatter(from, onto, to), await renamesThatMatter(from, to, onto)];
  const sides = [
    { renames: byUs, other: theirs, otherRenames: byThem },
    { renames: byThem, other: ours, otherRenames: byUs },
  ];
  for (const { renames, other, otherRenames } of sides) {
    for (const [old, path] of renames) {
      // Otherwise the other side deleted the file, gave it another name, or has another file by this one.
      const agrees = otherRenames.get(old) === path || (other.has(old) && !other.has(path));
      if (!agrees) return { kind: "conflict", path };
      move(base, old, path);
      move(other, old, path);
    }
  }
  return mergeTrees(ours, base, theirs);
}
