import { posix } from "node:path";
import { blobsUnder, type TreeLeaf, type TreeNode } from "./trees.ts";

// A file that is asked for by its id is sent whatever its size, and a request for each would be slow. So a missing file
// is fetched by asking for the small files of a directory around it. These functions choose which.

/** A directory is fetched whole once this many under it have been fetched singly. */
const WIDEN_AFTER = 2;
/** The root holds everyone's files, so a few unrelated directories are no reason to fetch it. */
const WIDEN_TO_ROOT_AFTER = 6;
/** A smaller directory costs less to fetch than a second request for it would. */
const FEWEST_FILES_TO_SKIP = 16;
const MOST_SKIPPED = 2000;
/** The search for manifests reads every one of these. */
const ALWAYS_LIKELY = [".yaml", ".yml", ".json"];

const holds = (outer: TreeNode, inner: TreeNode): boolean => inner.path.startsWith(outer.path);
const extensionOf = ({ path }: TreeLeaf): string => posix.extname(path).toLowerCase();

/**
 * The directories to fetch `now` for these files, and all that will have been `fetched` then. For a reader that takes
 * files one by one, the requests grow with the depth of the tree, not with the number of files or directories.
 */
export function chooseDirectories(
  missing: readonly TreeLeaf[],
  before: readonly TreeNode[],
): { now: TreeNode[]; fetched: TreeNode[] } {
  const parents = [...new Set(missing.map(({ parent }) => parent))];
  // One that was fetched and yet lacks a file had a part skipped, or has left the cache.
  let fetched = before.filter((each) => !parents.some((parent) => holds(each, parent)));
  const kept = new Set(fetched);
  for (const parent of parents) {
    if (fetched.some((each) => holds(each, parent))) continue;
    const chosen = widened(parent, fetched);
    fetched = [...fetched.filter((each) => !holds(chosen, each)), chosen];
  }
  return { now: fetched.filter((each) => !kept.has(each)), fetched };
}

function widened(start: TreeNode, fetched: readonly TreeNode[]): TreeNode {
  for (let node: TreeNode | undefined = start; node !== undefined; node = node.parent) {
    const outer = node;
    const enough = outer.parent ? WIDEN_AFTER : WIDEN_TO_ROOT_AFTER;
    if (fetched.filter((each) => holds(outer, each)).length >= enough) return outer;
  }
  return start;
}

/** The directories under these that hold neither a manifest's kind of file nor the kind of one that is missing. */
export function chooseSkipped(directories: readonly TreeNode[], missing: readonly TreeLeaf[]): TreeNode[] {
  const extensions = new Set([...ALWAYS_LIKELY, ...missing.map(extensionOf)]);
  // By id, since a server leaves out every copy of what a skipped directory holds.
  const likely = new Set(
    directories.flatMap(blobsUnder).flatMap((blob) => (extensions.has(extensionOf(blob)) ? blob.oid : [])),
  );
  const skipped: { node: TreeNode; files: number }[] = [];
  /** How many files it has, or undefined if one of them is likely to be read. */
  function visit(node: TreeNode): number | undefined {
    const counts = node.entries.map((entry) =>
      entry.kind === "tree" ? visit(entry) : likely.has(entry.oid) ? undefined : 1,
    );
    if (counts.every((count) => count !== undefined)) return counts.reduce((sum, count) => sum + count, 0);
    for (const [index, entry] of node.entries.entries()) {
      const files = counts[index] ?? 0;
      if (entry.kind === "tree" && files >= FEWEST_FILES_TO_SKIP) skipped.push({ node: entry, files });
    }
    return undefined;
  }
  for (const directory of directories) visit(directory);
  return skipped
    .sort((a, b) => b.files - a.files)
    .slice(0, MOST_SKIPPED)
    .map(({ node }) => node);
}
