import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { readDirectoryTree } from "../adapters/os/directory.ts";
import type { Tree } from "../api/config/files.ts";
import { formatProblem, type ManifestSet, type Problem } from "../api/config/manifest.ts";
import { API_VERSION } from "../api/names.ts";
import { isStack } from "../api/record/keys.ts";
import { messageOf } from "../base/failure.ts";
import { listSome } from "../base/suggest.ts";
import { counted } from "../base/words.ts";
import { escapeInvisible } from "../config/manifest/problem.ts";
import { allProblems, readManifests } from "../config/manifest/read.ts";
import { formatUnread } from "../config/manifest/unread.ts";
import { renderJson } from "../render/status/files.ts";

type Summary = { clusters: number; pools: number; stacks: number; problems: Problem[] };

/** Tools fill these with other people's files, and nobody commits them. */
const CACHE_NAME = /^(node_modules|\.terraform|\.terragrunt-cache|\.venv|\.direnv|\.cache)$/;

/** Checks the files and directories as one set, prints what it finds, and returns the exit code. */
export async function validate(paths: string[], options: { json?: boolean }): Promise<number> {
  const given = paths.length > 0 ? paths : ["."];
  const missing = given.filter((path) => !existsSync(path));
  for (const path of missing) console.error(escapeInvisible(`${path}: no such file or directory`));
  if (missing.length > 0) return 2;

  let summary: Summary;
  try {
    summary = await check(given);
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    console.error(escapeInvisible(`Cannot read the manifests: ${messageOf(error)}`));
    return 1;
  }
  const { clusters, pools, stacks, problems } = summary;
  const valid = problems.length === 0 && clusters + pools + stacks > 0;
  if (options.json) process.stdout.write(renderJson({ valid, ...summary }));
  else if (valid)
    console.log(
      `${counted(clusters, "cluster")}${stacks > 0 ? `, ${counted(stacks, "stack")}` : ""} and ${counted(pools, "pool")}, no problems.`,
    );
  else if (problems.length > 0) {
    console.log(problems.map((problem) => escapeInvisible(formatProblem(problem))).join("\n"));
    console.error(`${counted(problems.length, "problem")} found.`);
  }
  if (!valid && problems.length === 0) {
    const rule = `repool reads .yaml, .yml and .json files that have "apiVersion: ${API_VERSION}".`;
    console.error(escapeInvisible(`No manifests found in ${given.join(", ")}. ${rule}`));
  }
  return valid ? 0 : 1;
}

async function check(given: string[]): Promise<Summary> {
  const root = rootOf(given);
  const paths = given.map((path) => treePath(root, path));
  const set = await read(root, paths);
  if (set.unread?.length) console.error(listSome(set.unread.map(formatUnread), "\n"));
  const stacks = set.pools.filter(({ name }) => isStack(name)).length;
  const summary = {
    clusters: set.clusters.length,
    pools: set.pools.length - stacks,
    stacks,
    problems: allProblems(set),
  };
  const clusters = set.pools.map((pool) => pool.cluster);
  if (given.some(isDirectory) || defines(set, clusters)) return summary;

  // A pre-commit hook passes only the files that changed. They belong to the nearest directory that has their Clusters.
  const files = new Set([...set.clusters, ...set.pools].map(({ at }) => at.file));
  for (const { file } of summary.problems) files.add(file);
  for (let directory = commonDirectory(given); ; directory = dirname(directory)) {
    const wider = await read(root, [...paths, treePath(root, directory)]);
    if (directory === root || defines(wider, clusters)) {
      return { ...summary, problems: allProblems(wider).filter(({ file }) => files.has(file)) };
    }
  }
}

function defines(set: ManifestSet, clusters: string[]): boolean {
  return clusters.every((cluster) => set.clusters.some(({ name }) => name === cluster));
}

async function read(root: string, paths: string[]): Promise<ManifestSet> {
  const tree = await listWithLinks(root, paths);
  // An empty directory is in no tree, and has no manifests to miss.
  const present = paths.filter((path) => [...tree.keys()].some((entry) => holds(path, entry) || holds(entry, path)));
  return readManifests(tree, present, (path) => relative(".", join(root, path)) || ".");
}

/** Only the paths and what their symlinks lead to, since the rest of a repository may be huge. */
async function listWithLinks(root: string, paths: string[]): Promise<Tree> {
  const tree = await readDirectoryTree(root, (entry) =>
    paths.some((path) => holds(entry, path) || (holds(path, entry) && !CACHE_NAME.test(posix.basename(entry)))),
  );
  const targets = [...tree.values()]
    .flatMap((entry) => (entry.kind === "symlink" ? [resolve(root, dirname(entry.path), entry.target)] : []))
    .map((target) => treePath(root, target))
    .filter((target) => !holds("..", target) && !paths.includes(target));
  return targets.length > 0 ? listWithLinks(root, [...paths, ...targets]) : tree;
}

/** The git repository around the paths. Without one, as little as will do. */
function rootOf(given: string[]): string {
  const common = commonDirectory(given);
  for (let directory = common; directory !== dirname(directory); directory = dirname(directory)) {
    if (existsSync(join(directory, ".git"))) return directory;
  }
  const filesBelow =
    !given.some((path) => isAbsolute(path) || isDirectory(path)) && !holds("..", treePath(".", common));
  return filesBelow ? resolve(".") : common;
}

function commonDirectory(given: string[]): string {
  const directories = given.map((path) => (isDirectory(path) ? resolve(path) : dirname(resolve(path))));
  return directories.reduce((common, directory) => {
    let ancestor = common;
    while (holds("..", treePath(ancestor, directory))) ancestor = dirname(ancestor);
    return ancestor;
  });
}

function treePath(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, "/") || ".";
}

function holds(directory: string, path: string): boolean {
  return directory === "." || path === directory || path.startsWith(`${directory}/`);
}

function isDirectory(path: string): boolean {
  return statSync(path).isDirectory();
}
