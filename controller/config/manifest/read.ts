import { withDefaults } from "../../api/config/defaults.ts";
import type { Tree } from "../../api/config/files.ts";
import type { Manifest, ManifestSet, Problem } from "../../api/config/manifest.ts";
import type { ClusterSpec, NodePoolSpec } from "../../api/config/spec.generated.ts";
import { stackKey } from "../../api/record/keys.ts";
import { readDocuments } from "./documents.ts";
import { findFiles } from "./files.ts";
import { problemAt, sortProblems, startOf } from "./problem.ts";
import { type ResourceId, referenceChecker } from "./references.ts";
import { type Resource, resourcesIn, type Validators } from "./resource.ts";
import { moveChecker, movedFromIn } from "./rules/moves.ts";
import { normalizeTemplate } from "./rules/template.ts";
import { skewChecker } from "./rules/version-skew.ts";
import { listUnread, type Skipped } from "./unread.ts";

export { allProblems } from "./problem.ts";

type Copies = [Resource, ...Resource[]];

/** Pass the same one to each read, which then parses only the files that have changed. */
export type ManifestCache = {
  parsed: Map<string, { id: string | undefined; resources: Resource[]; skipped?: Skipped }>;
  validators: Validators;
};

/**
 * Reads the manifests at or under the paths as one set. Bad content gives problems, never an exception; a file that
 * cannot be read throws, because it must not look like a removed pool. `nameOf` says how problems spell a tree path.
 */
export async function readManifests(
  tree: Tree,
  path: string | readonly string[],
  nameOf: (path: string) => string = (same): string => same,
  { parsed = new Map(), validators = new Map() }: Partial<ManifestCache> = {},
): Promise<ManifestSet> {
  const { files, obstacles, skipped } = findFiles(tree, [path].flat());
  for (const known of parsed.keys()) if (!tree.has(known)) parsed.delete(known);
  for (const file of files) {
    if (file.id !== undefined && file.id === parsed.get(file.path)?.id) continue;
    const { documents, ...rest } = await readDocuments(tree, file, nameOf(file.path), validators);
    const resources = documents.flatMap((document) => resourcesIn(document, validators));
    parsed.set(file.path, { ...rest, resources });
  }
  const resources = files.flatMap((file) => parsed.get(file.path)?.resources ?? []);
  const unreadable = obstacles.map((obstacle) => problemAt(startOf(nameOf(obstacle.path)), obstacle.message));
  const unread = listUnread([...skipped, ...files.flatMap((file) => parsed.get(file.path)?.skipped ?? [])], nameOf);
  return { ...assemble(resources, unreadable), unread };
}

function assemble(resources: Resource[], unreadable: Problem[]): ManifestSet {
  const checkReferences = referenceChecker(resources);
  const checkSkew = skewChecker(resources);
  const checkMove = moveChecker(resources);
  const anonymous: Resource[] = [];
  const identified = new Map<string, { identity: ResourceId; copies: Copies }>();
  for (const alone of resources) {
    const resource = { ...alone, problems: [...alone.problems, ...checkReferences(alone), ...checkSkew(alone)] };
    resource.problems.push(...checkMove(alone));
    const { identity } = resource;
    const known = identity && identified.get(describe(identity));
    if (known) known.copies.push(resource);
    else if (identity) identified.set(describe(identity), { identity, copies: [resource] });
    else anonymous.push(resource);
  }

  const unattributed = sortProblems([...unreadable, ...anonymous.flatMap(({ problems }) => problems)]);
  const set: ManifestSet = { clusters: [], pools: [], unattributed };
  for (const { identity, copies } of identified.values()) {
    if (identity.kind === "Cluster") {
      set.clusters.push(toManifest<ClusterSpec>(identity, copies));
    } else {
      const pool = toManifest<NodePoolSpec>(identity, copies);
      if (pool.kind === "valid") pool.spec = { ...pool.spec, template: normalizeTemplate(pool.spec.template) };
      // The manifest may not say it, and all that counts machines needs to know.
      if (pool.kind === "valid" && pool.spec.role === "ControlPlane")
        pool.spec.rollout = { ...pool.spec.rollout, maxSurge: 1 };
      if (identity.kind === "SharedStack") {
        pool.name = stackKey(pool.name);
        if (pool.kind === "valid") pool.spec = withDefaults({ ...pool.spec, count: 0 });
      }
      set.pools.push({ ...pool, cluster: identity.cluster, ...movedFromIn(copies) });
    }
  }
  return set;
}

function toManifest<Spec>(identity: ResourceId, copies: Copies): Manifest<Spec> {
  const [{ at, spec }] = copies;
  // Each duplicate gets the error, since someone may be looking at either file.
  const problems = copies.flatMap((copy, index) => {
    const other = copies[index === 0 ? 1 : 0]?.at;
    if (!other) return copy.problems;
    const message = `duplicate ${describe(identity)}, also defined at ${other.file}:${other.line}`;
    return [...copy.problems, problemAt(copy.at, message)];
  });
  if (problems.length > 0) return { kind: "invalid", name: identity.name, at, problems: sortProblems(problems) };
  // The schema that passed it is the source of the type.
  return { kind: "valid", name: identity.name, at, spec: spec as Spec };
}

function describe(identity: ResourceId): string {
  return `${identity.kind} "${identity.name}"${identity.kind === "Cluster" ? "" : ` in cluster "${identity.cluster}"`}`;
}
