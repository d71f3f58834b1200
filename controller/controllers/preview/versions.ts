import type { DeprecatedApi } from "../../api/cluster/api-servers.ts";
import type { ClusterView } from "../../api/cluster/cluster-view.ts";
import type { Desired } from "../../api/config/desired.ts";
import { type KubernetesVersion, parseKubernetesVersion } from "../../api/config/kubernetes-version.ts";
import type { Plan, RemovedApi } from "../../api/plan.ts";
import type { Cluster } from "../../api/ports/cluster.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { Failure } from "../../base/failure.ts";
import { listedPool } from "../../config/template/listed.ts";
import { forecastVersions, needsServers } from "../../policy/versions/forecast.ts";

/** They are asked only if a change concerns the Kubernetes version. */
export type ServerInfo = Pick<Cluster, "readServerVersions" | "readDeprecatedApis">;

const FROM_GIT_ALONE = "If the base commit does not show what runs, plan with --preflight.";

type VersionPreview = {
  cluster: string;
  base: Desired;
  head: Desired;
  stored: readonly AnyRecord[];
  records: readonly AnyRecord[];
  observed: { view: ClusterView; servers: ServerInfo } | undefined;
};

function versionOfCluster({ clusters }: Desired, name: string): KubernetesVersion | undefined {
  const manifest = clusters.find((each) => each.name === name);
  return manifest?.kind === "valid" ? parseKubernetesVersion(manifest.spec.kubernetesVersion) : undefined;
}

/** The plan goes on without the answer, and says so. */
async function unlessUnread<T>(reading: Promise<T>, warn: (why: string) => void): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    warn(error.message);
    return undefined;
  }
}

function removedBy({ minor }: KubernetesVersion, cluster: string, apis: readonly DeprecatedApi[]): RemovedApi[] {
  const removed = apis.filter(({ removedIn }) => (parseKubernetesVersion(removedIn)?.minor ?? minor + 1) <= minor);
  const byName = new Map(removed.map((api) => [`${api.apiVersion} ${api.resource}`, { cluster, ...api }]));
  return [...byName].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, api]) => api);
}

async function noteRemovedApis(version: KubernetesVersion, preview: VersionPreview, plan: Plan): Promise<void> {
  const { cluster, observed } = preview;
  const unknown = `It is not known whether ${cluster} still serves APIs that 1.${version.minor} removes`;
  if (!observed) return void plan.warnings.push(`${unknown}. A plan with --preflight asks the cluster.`);
  const apis = await unlessUnread(observed.servers.readDeprecatedApis(), (why) =>
    plan.warnings.push(`${unknown}. That takes "get" on the API server's /metrics: ${why}`),
  );
  for (const api of removedBy(version, cluster, apis ?? [])) {
    plan.removedApis = [...(plan.removedApis ?? []), api];
    plan.warnings.push(
      `${cluster} has served requests for ${api.resource} in ${api.apiVersion}, which ${api.removedIn} removes. Move its clients to a later version first.`,
    );
  }
}

/** Adds to the plan what the version skew policy refuses, and the removed APIs. Returns what each pool or stack waits for. */
export async function previewVersions(preview: VersionPreview, plan: Plan): Promise<ReadonlyMap<string, string>> {
  const { cluster, base, head, stored, records, observed } = preview;
  const scene = { before: versionOfCluster(base, cluster), after: versionOfCluster(head, cluster), stored, records };
  if (!needsServers(scene)) return new Map();
  const answers =
    observed &&
    (await unlessUnread(observed.servers.readServerVersions(), (why) =>
      plan.warnings.push(`The version of ${cluster} could not be read, so the skew is checked without it: ${why}`),
    ));
  const seen = observed && answers && { answers, nodes: observed.view.nodes };
  const { refusals, waits, upgradesTo } = forecastVersions({ ...scene, seen });
  const problems = refusals.map(({ record, message }) => {
    const manifest = record
      ? listedPool(head, cluster, record.name)
      : head.clusters.find(({ name }) => name === cluster);
    return { ...manifest?.at, message: seen ? message : `${message} ${FROM_GIT_ALONE}` };
  });
  // Every pool that takes the Cluster's version has the same objection.
  plan.problems.push(...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values());
  if (upgradesTo) await noteRemovedApis(upgradesTo, preview, plan);
  return waits;
}
