import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { readDirectoryTree } from "../adapters/os/directory.ts";
import type { Tree } from "../api/config/files.ts";
import { formatProblem, type Problem } from "../api/config/manifest.ts";
import { API_VERSION } from "../api/names.ts";
import { messageOf } from "../base/failure.ts";
import { counted } from "../base/words.ts";
import { filesOf, hasKustomizationName, isBeneath, loadGraph, nearestTo, reaching } from "../config/kustomize/graph.ts";
import { KUSTOMIZATION_NAMES, readKustomization, shapeChecker } from "../config/kustomize/kustomization.ts";
import { type Keep, ParsedFiles } from "../config/manifest/parsed-files.ts";
import { escapeInvisible } from "../config/manifest/problem.ts";
import { type Gathered, gatherManifests } from "../config/manifest/read.ts";
import type { Validators } from "../config/manifest/resource.ts";

// What `validate` and `render` share: from paths on the command line to manifests.

/** Tools fill these with other people's files, and nobody commits them. */
const CACHE_NAME = /^(node_modules|\.terraform|\.terragrunt-cache|\.venv|\.direnv|\.cache)$/;

/** Runs a command on paths that exist, and gives its exit code. */
export async function withPaths(given: string[], command: () => Promise<number>): Promise<number> {
  const missing = given.filter((path) => !existsSync(path));
  for (const path of missing) console.error(escapeInvisible(`${path}: no such file or directory`));
  if (missing.length > 0) return 2;
  try {
    return await command();
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    console.error(escapeInvisible(`Cannot read the manifests: ${messageOf(error)}`));
    return 1;
  }
}

export function printProblems(problems: readonly Problem[], print: (text: string) => void): void {
  print(problems.map((problem) => escapeInvisible(formatProblem(problem))).join("\n"));
  console.error(`${counted(problems.length, "problem")} found.`);
}

export function printNoManifests(given: readonly string[]): void {
  const rule = `repool reads .yaml, .yml and .json files that have "apiVersion: ${API_VERSION}".`;
  console.error(escapeInvisible(`No manifests found in ${given.join(", ")}. ${rule}`));
}

function filesAt(root: string, validators: Validators): ParsedFiles {
  return new ParsedFiles(new Map(), validators, (path) => relative(".", join(root, path)) || ".");
}

export async function gatherFromDisk(
  top: string,
  given: readonly string[],
  validators: Validators,
  keep?: Keep,
): Promise<Gathered & { files: ParsedFiles }> {
  const paths = given.map((path) => treePath(top, path));
  const files = filesAt(top, validators);
  const { tree, leavesRoot } = await listWithLinks(top, paths, files);
  // With no repository to say how far a base may be, it is wherever Kustomize would find it.
  if (leavesRoot && !existsSync(join(top, ".git")) && top !== dirname(top))
    return gatherFromDisk(dirname(top), given, validators, keep);
  // An empty directory is in no tree, and has no manifests to miss.
  const entries = [...tree.keys()];
  const present = paths.filter(
    (path) => tree.has(path) || entries.some((entry) => isBeneath(path, entry) || isBeneath(entry, path)),
  );
  return { ...(await gatherManifests(tree, present, files, {}, keep)), files };
}

function list(root: string, paths: readonly string[]): Promise<Tree> {
  return readDirectoryTree(root, (entry) =>
    paths.some((path) => isBeneath(entry, path) || (isBeneath(path, entry) && !CACHE_NAME.test(posix.basename(entry)))),
  );
}

/** Only the paths and what their symlinks and kustomizations lead to, since the rest of a repository may be huge. */
async function listWithLinks(
  root: string,
  given: string[],
  files: ParsedFiles,
): Promise<{ tree: Tree; leavesRoot: boolean }> {
  const check = shapeChecker();
  for (let paths = given; ; ) {
    const tree = await list(root, paths);
    const entries = [...tree.values()];
    const kustomizations = entries.flatMap((entry) =>
      entry.kind === "file" && hasKustomizationName(entry.path) ? entry : [],
    );
    await files.load(tree, kustomizations, "all");
    const from = (path: string, target: string): string => treePath(root, resolve(root, dirname(path), target));
    const included = kustomizations.flatMap((file) =>
      readKustomization(file.path, files.sourceOf(file), check)
        .paths.filter(({ scalar }) => !isAbsolute(scalar.text))
        .map(({ scalar }) => from(file.path, scalar.text)),
    );
    const linked = entries.flatMap((entry) => (entry.kind === "symlink" ? from(entry.path, entry.target) : []));
    const isListed = (target: string): boolean =>
      paths.some((path) => isBeneath(path, target)) && !target.split("/").some((part) => CACHE_NAME.test(part));
    const more = [...new Set([...linked, ...included])].filter(
      (target) => !isBeneath("..", target) && !paths.includes(target) && !isListed(target),
    );
    if (more.length === 0) return { tree, leavesRoot: included.some((target) => isBeneath("..", target)) };
    paths = [...paths, ...more];
  }
}

/** The files of the kustomizations that these files are part of, however far away those are. */
export async function kustomizationsAround(
  root: string,
  given: readonly string[],
  validators: Validators,
): Promise<string[]> {
  const paths = new Set(given.map((path) => treePath(root, path)));
  const hasOneAbove = (path: string): boolean =>
    path !== "." &&
    (KUSTOMIZATION_NAMES.some((name) => existsSync(join(root, dirname(path), name))) || hasOneAbove(dirname(path)));
  if (![...paths].some(hasOneAbove)) return [];
  const [tree, files] = [await list(root, ["."]), filesAt(root, validators)];
  const directories = [...tree.keys()].filter(hasKustomizationName).map(posix.dirname);
  const graph = await loadGraph(tree, directories, files, shapeChecker());
  const nearest = [...paths].flatMap((path) => nearestTo(path, graph) ?? []);
  const users = [...graph.values()].filter((each) => filesOf([each]).some(({ path }) => paths.has(path)));
  return [...reaching([...nearest, ...users], graph.values())].map(({ file }) => files.nameOf(file.path));
}

/** The git repository around the paths. Without one, as little as will do. */
export function rootOfPaths(given: string[]): string {
  const common = commonDirectory(given);
  for (let directory = common; directory !== dirname(directory); directory = dirname(directory)) {
    if (existsSync(join(directory, ".git"))) return directory;
  }
  const filesBelow =
    !given.some((path) => isAbsolute(path) || isDirectory(path)) && !isBeneath("..", treePath(".", common));
  return filesBelow ? resolve(".") : common;
}

export function commonDirectory(given: string[]): string {
  const directories = given.map((path) => (isDirectory(path) ? resolve(path) : dirname(resolve(path))));
  return directories.reduce((common, directory) => {
    let ancestor = common;
    while (isBeneath("..", treePath(ancestor, directory))) ancestor = dirname(ancestor);
    return ancestor;
  });
}

function treePath(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, "/") || ".";
}

export function isDirectory(path: string): boolean {
  return statSync(path).isDirectory();
}
