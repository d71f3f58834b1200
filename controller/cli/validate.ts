import { dirname, relative } from "node:path";
import type { ManifestSet, Problem } from "../api/config/manifest.ts";
import { isStack } from "../api/record/keys.ts";
import { listSome } from "../base/suggest.ts";
import { counted } from "../base/words.ts";
import { withoutNamespace } from "../config/kustomize/overlays.ts";
import { escapeInvisible, problemAt, startOf } from "../config/manifest/problem.ts";
import { allProblems, assembleManifests, type Gathered } from "../config/manifest/read.ts";
import { type Resource, resourcesIn, type Validators } from "../config/manifest/resource.ts";
import { formatUnread } from "../config/manifest/unread.ts";
import { decode } from "../config/manifest/yaml/decode.ts";
import { parseStream } from "../config/manifest/yaml/excerpt.ts";
import { renderJson } from "../render/status/files.ts";
import {
  commonDirectory,
  gatherFromDisk,
  isDirectory,
  kustomizationsAround,
  printNoManifests,
  printProblems,
  rootOfPaths,
  withPaths,
} from "./manifest-paths.ts";

type Summary = { clusters: number; pools: number; stacks: number; problems: Problem[] };

const STDIN = "<stdin>";
const MAX_STDIN_MIB = 64;

/** Checks the files and directories as one set, prints what it finds, and returns the exit code. `-` is the input. */
export function validate(
  paths: string[],
  options: { json?: boolean },
  input: () => AsyncIterable<Uint8Array> = (): AsyncIterable<Uint8Array> => process.stdin,
): Promise<number> {
  const given = paths.length > 0 ? paths : ["."];
  const onDisk = given.filter((path) => path !== "-");
  return withPaths(onDisk, async () => {
    const summary = given.includes("-") ? await checkStream(input(), onDisk) : await check(given);
    const { clusters, pools, stacks, problems } = summary;
    const valid = problems.length === 0 && clusters + pools + stacks > 0;
    if (options.json) process.stdout.write(renderJson({ valid, ...summary }));
    else if (valid)
      console.log(
        `${counted(clusters, "cluster")}${stacks > 0 ? `, ${counted(stacks, "stack")}` : ""} and ${counted(pools, "pool")}, no problems.`,
      );
    else if (problems.length > 0) printProblems(problems, console.log);
    if (!valid && problems.length === 0) printNoManifests(given.map((path) => (path === "-" ? STDIN : path)));
    return valid ? 0 : 1;
  });
}

/** Also tells of what was not read. */
function summarize(set: ManifestSet): Summary {
  if (set.unread?.length) console.error(listSome(set.unread.map(formatUnread), "\n"));
  const stacks = set.pools.filter(({ name }) => isStack(name)).length;
  return { clusters: set.clusters.length, pools: set.pools.length - stacks, stacks, problems: allProblems(set) };
}

/** The Clusters that the manifests name, and that are not among them. */
function missingClusters(named: readonly Resource[], { resources }: Gathered): Set<string> {
  const missing = new Set(
    named.flatMap(({ references = [] }) =>
      references.map((each) => (each.kind === "Cluster" ? each.name : each.cluster)),
    ),
  );
  for (const { identity } of resources) if (identity?.kind === "Cluster") missing.delete(identity.name);
  return missing;
}

async function check(given: string[]): Promise<Summary> {
  const [root, validators] = [rootOfPaths(given), new Map()];
  if (given.some(isDirectory)) return summarize(assembleManifests(await gatherFromDisk(root, given, validators)));

  // A pre-commit hook passes only the files that changed. A base or a patch means something only in its overlays.
  const overlays = await kustomizationsAround(root, given, validators);
  const paths = [...given, ...overlays];
  const own = await gatherFromDisk(root, paths, validators);
  const summary = summarize(assembleManifests(own));
  if (missingClusters(own.resources, own).size === 0) return summary;

  // They belong to the nearest directory that has their Clusters.
  const files = new Set([...given.map((path) => relative(".", path)), ...own.resources.map(({ at }) => at.file)]);
  for (const { file } of summary.problems) files.add(file);
  const isTheirs = ({ file, overlay }: Problem): boolean => (overlay ? overlays.includes(overlay) : files.has(file));
  for (let directory = commonDirectory(paths); ; directory = dirname(directory)) {
    const wider = await gatherFromDisk(root, [...paths, directory], validators);
    if (directory === root || missingClusters(own.resources, wider).size === 0)
      return { ...summary, problems: allProblems(assembleManifests(wider)).filter(isTheirs) };
  }
}

async function checkStream(input: AsyncIterable<Uint8Array>, paths: string[]): Promise<Summary> {
  const validators: Validators = new Map();
  const piped = await resourcesFrom(input, validators);
  const onDisk: Gathered =
    paths.length > 0
      ? await gatherFromDisk(rootOfPaths(paths), paths, validators)
      : { resources: [], plain: [], unreadable: [] };
  // The input is usually one environment, which may be promoted from another.
  const missing = missingClusters(piped, { ...onDisk, resources: [...piped, ...onDisk.resources] });
  const unchecked = new Set<string>();
  const resources = piped.map((resource) => ({
    ...resource,
    references: resource.references?.filter((each) => {
      const isElsewhere = each.kind === "NodePool" && missing.has(each.cluster);
      if (isElsewhere) unchecked.add(each.cluster);
      return !isElsewhere;
    }),
  }));
  if (unchecked.size > 0)
    console.error(
      escapeInvisible(`rollout.after is not checked against ${[...unchecked].join(", ")}, which the input lacks.`),
    );
  return summarize(assembleManifests({ ...onDisk, resources: [...resources, ...onDisk.resources] }));
}

async function resourcesFrom(input: AsyncIterable<Uint8Array>, validators: Validators): Promise<Resource[]> {
  const chunks: Uint8Array[] = [];
  let sizeBytes = 0;
  for await (const chunk of input) {
    chunks.push(chunk);
    sizeBytes += chunk.length;
    if (sizeBytes > MAX_STDIN_MIB * 2 ** 20) {
      const problem = problemAt(startOf(STDIN), `the input has over ${MAX_STDIN_MIB} MiB; check one part at a time`);
      return [{ identity: undefined, at: startOf(STDIN), problems: [problem] }];
    }
  }
  return parseStream(STDIN, decode(Buffer.concat(chunks))).flatMap((document) =>
    resourcesIn(
      document.kind === "parsed" ? { ...document, value: withoutNamespace(document.value) } : document,
      validators,
    ),
  );
}
