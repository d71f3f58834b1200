import { withDefaults } from "../../api/config/defaults.ts";
import type { Tree } from "../../api/config/files.ts";
import type { Manifest, ManifestSet, Problem } from "../../api/config/manifest.ts";
import type { ClusterSpec, NodePoolSpec } from "../../api/config/spec.generated.ts";
import { stackKey } from "../../api/record/keys.ts";
import type { BuiltResource } from "../kustomize/build.ts";
import { type Kustomized, kustomize, type OverlayCache } from "../kustomize/overlays.ts";
import { findFiles } from "./files.ts";
import { type Keep, type ParsedFile, ParsedFiles } from "./parsed-files.ts";
import { problemAt, sortProblems, startOf } from "./problem.ts";
import { type ResourceId, referenceChecker } from "./references.ts";
import type { Validators } from "./resource.ts";
import { moveChecker, movedFromIn } from "./rules/moves.ts";
import { normalizeTemplate } from "./rules/template.ts";
import { skewChecker } from "./rules/version-skew.ts";
import { listUnread } from "./unread.ts";

export { allProblems } from "./problem.ts";

type Copies = [BuiltResource, ...BuiltResource[]];

/** Pass the same one to each read, which then parses only the files that have changed. */
export type ManifestCache = { parsed: Map<string, ParsedFile>; validators: Validators; overlays: OverlayCache };

/** Each manifest checked on its own. `plain` are the files that no kustomization governs. */
export type Gathered = Kustomized & Pick<ManifestSet, "unread"> & { unreadable: Problem[] };

/**
 * Reads the manifests at or under the paths as one set. Bad content gives problems, never an exception; a file that
 * cannot be read throws, because it must not look like a removed pool. `nameOf` says how problems spell a tree path.
 */
export async function readManifests(
  tree: Tree,
  path: string | readonly string[],
  nameOf: (path: string) => string = (same): string => same,
  { parsed = new Map(), validators = new Map(), overlays = {} }: Partial<ManifestCache> = {},
): Promise<ManifestSet> {
  const files = new ParsedFiles(parsed, validators, nameOf);
  const gathered = await gatherManifests(tree, [path].flat(), files, overlays);
  files.prune();
  return assembleManifests(gathered);
}

export async function gatherManifests(
  tree: Tree,
  paths: readonly string[],
  files: ParsedFiles,
  overlays: OverlayCache = {},
  keep: Keep = "none",
): Promise<Gathered> {
  const { files: found, obstacles, skipped } = findFiles(tree, paths);
  const { resources, plain, notes } = await kustomize(tree, paths, found, files, overlays, keep);
  await files.load(tree, plain, keep);
  const unread = listUnread([...skipped, ...files.skipped()], files.nameOf);
  const unreadable = obstacles.map((obstacle) => problemAt(startOf(files.nameOf(obstacle.path)), obstacle.message));
  return {
    resources: [...plain.flatMap((file) => files.resourcesOf(file)), ...resources],
    plain,
    notes,
    unreadable,
    unread,
  };
}

export function assembleManifests({ resources, unreadable, unread, notes }: Gathered): ManifestSet {
  const checkReferences = referenceChecker(resources);
  const checkSkew = skewChecker(resources);
  const checkMove = moveChecker(resources);
  const anonymous: BuiltResource[] = [];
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

  const unattributed = sortProblems([...unreadable, ...anonymous.flatMap((each) => inOverlay(each.problems, each))]);
  const set: ManifestSet = { clusters: [], pools: [], unattributed, unread, ...(notes && { kustomize: notes }) };
  for (const { identity, copies } of identified.values()) {
    if (identity.kind === "Cluster") {
      const address = copies.length === 1 && copies[0].address;
      set.clusters.push({ ...toManifest<ClusterSpec>(identity, copies), ...(address && { address }) });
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
  const [{ at, spec, overlay }] = copies;
  // Each duplicate gets the error, since someone may be looking at either file.
  const problems = copies.flatMap((copy, index) => {
    const other = copies[index === 0 ? 1 : 0];
    if (!other) return inOverlay(copy.problems, copy);
    const where = `${other.at.file}:${other.at.line}${other.overlay ? ` through ${other.overlay.file}` : ""}`;
    const message = `duplicate ${describe(identity)}, also defined at ${where}`;
    return inOverlay([...copy.problems, problemAt(copy.at, message)], copy);
  });
  if (problems.length > 0) return { kind: "invalid", name: identity.name, at, problems: sortProblems(problems) };
  // The schema that passed it is the source of the type.
  return { kind: "valid", name: identity.name, at, spec: spec as Spec, ...(overlay && { overlay }) };
}

/** A line of a base may be wrong for one overlay and right for another. */
function inOverlay(problems: Problem[], { overlay }: BuiltResource): Problem[] {
  if (!overlay) return problems;
  return problems.map(({ message, ...at }) => ({
    ...problemAt(at, at.file === overlay.file ? message : `${message} (in the build of ${overlay.file})`),
    overlay: overlay.file,
  }));
}

function describe(identity: ResourceId): string {
  return `${identity.kind} "${identity.name}"${identity.kind === "Cluster" ? "" : ` in cluster "${identity.cluster}"`}`;
}
