import type { ClusterManifest } from "../../api/config/manifest.ts";
import type { ClusterSpec } from "../../api/config/spec.generated.ts";
import { groupBy } from "../../base/collections.ts";
import { isSameJson } from "../../base/json.ts";
import { problemAt, quote } from "../manifest/problem.ts";
import type { Resource } from "../manifest/resource.ts";
import type { BuiltResource } from "./build.ts";
import { ACCEPT_ADVICE } from "./hold.ts";

// A pool's record tells whether it ran while Kustomize was ignored. But only its Cluster leads to that record, so for
// a Cluster the files must tell.

export function addressOf({ spec }: Resource): ClusterManifest["address"] {
  const { connection, uid, restoreFrom } = spec as Partial<ClusterSpec>;
  return { connection, uid, restoreFrom };
}

/** The Clusters that have pools if each file is read as it stands. */
function clustersInUse(written: readonly Resource[]): [name: string, cluster: Resource][] {
  const used = new Set(written.map(({ identity }) => identity && identity.kind !== "Cluster" && identity.cluster));
  const clusters = groupBy(written, ({ identity }) => (identity?.kind === "Cluster" ? identity.name : undefined));
  return [...clusters].flatMap(([name, [cluster, duplicate]]) =>
    name && used.has(name) && cluster?.problems.length === 0 && !duplicate ? [[name, cluster]] : [],
  );
}

/**
 * Puts back, as invalid, each Cluster in use that overlays would change, rename or remove without being accepted.
 * `unacceptedOf` gives such overlays of a manifest's file.
 */
export function keepingClustersInUse(
  built: BuiltResource[],
  written: readonly Resource[],
  unacceptedOf: (file: string) => string[],
): BuiltResource[] {
  let resources = built;
  for (const [name, cluster] of clustersInUse(written)) {
    const overlays = unacceptedOf(cluster.at.file);
    const isKept = ({ identity, overlay, spec }: BuiltResource): boolean =>
      identity?.kind === "Cluster" && identity.name === name && (overlay?.isAccepted || isSameJson(spec, cluster.spec));
    if (overlays.length === 0 || built.some(isKept)) continue;
    const isMadeOfIt = ({ identity, overlay }: BuiltResource): boolean =>
      identity?.kind === "Cluster" &&
      overlays.includes(overlay?.file ?? "") &&
      (identity.name === name || overlay?.writtenName === name);
    const problems = overlays.map((overlay) =>
      problemAt(
        cluster.at,
        `${overlay} does not give the Cluster ${quote(name)} as it is written here, and a release that ignored ` +
          `Kustomize may have left pools running in it. ${ACCEPT_ADVICE}`,
      ),
    );
    problems.push(...resources.filter(isMadeOfIt).flatMap((each) => each.problems));
    resources = [
      ...resources.filter((each) => !isMadeOfIt(each)),
      { ...cluster, problems, address: addressOf(cluster) },
    ];
  }
  return resources;
}
