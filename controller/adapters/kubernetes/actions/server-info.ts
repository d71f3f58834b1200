import type { DeprecatedApi } from "../../../api/cluster/api-servers.ts";
import { parseKubernetesVersion } from "../../../api/config/kubernetes-version.ts";
import { Failure } from "../../../base/failure.ts";
import type { Api } from "../client/api.ts";

// Each API server answers these for itself, and a load balancer picks one for each connection. So they are asked
// several times, each on a new connection. If it picks at random, 16 tries miss one of three members once in 650 polls.

const VERSION_TRIES = 16;
/** The metrics run to megabytes. */
const METRICS_TRIES = 5;
const DEPRECATED = /^apiserver_requested_deprecated_apis\{(.*)\} 1$/gm;

async function askAfresh<T>(tries: number, ask: () => Promise<T>): Promise<T[]> {
  const answers: T[] = [];
  while (answers.length < tries) answers.push(await ask());
  return answers;
}

export async function readServerVersions(api: Api): Promise<string[]> {
  const answers = await askAfresh(VERSION_TRIES, async () => {
    const { gitVersion } = await api.get<{ gitVersion?: unknown }>("/version", { newConnection: true });
    const version = parseKubernetesVersion(gitVersion);
    if (version) return version.text;
    throw new Failure(
      "ClusterUnavailable",
      `GET /version: "${String(gitVersion).slice(0, 80)}" is no Kubernetes version`,
    );
  });
  return [...new Set(answers)];
}

function deprecatedIn(metrics: string): DeprecatedApi[] {
  return [...metrics.matchAll(DEPRECATED)].flatMap(([, pairs = ""]) => {
    const labels = Object.fromEntries([...pairs.matchAll(/(\w+)="([^"]*)"/g)].map(([, name, value]) => [name, value]));
    const { group, version, resource, removed_release: removedIn } = labels;
    // Some are deprecated with no end set, as Endpoints is.
    return removedIn ? { apiVersion: group ? `${group}/${version}` : version, resource, removedIn } : [];
  });
}

/** The same API may be listed more than once. */
export async function readDeprecatedApis(api: Api): Promise<DeprecatedApi[]> {
  const read = async (): Promise<DeprecatedApi[]> => {
    const metrics = await api.getText("/metrics", { newConnection: true, accept: "text/plain" });
    // With no deprecated request there is no such line, so a proxy's page would pass for good news.
    if (!/^apiserver_request_total\{/m.test(metrics))
      throw new Failure("ClusterUnavailable", "GET /metrics: the answer does not hold an API server's metrics");
    return deprecatedIn(metrics);
  };
  return (await askAfresh(METRICS_TRIES, read)).flat();
}
