import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { type Api, hasStatus } from "../../adapters/kubernetes/client/api.ts";
import { NAMESPACE } from "../../api/names.ts";
import { groupBy } from "../../base/collections.ts";
import { ROLES, type Role } from "../bootstrap/chart.ts";
import type { CheckOutput } from "./diagnosis.ts";

type Permission = { verb: string; group: string; resource: string; name?: string; namespace?: string };

const REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
const AT_ONCE = 8;

function permissionsOf({ namespace, rules }: Role): Permission[] {
  // Only a plan reads a path that is no resource, and it says so itself if it may not.
  const onResources = rules.filter((rule) => "resources" in rule);
  return onResources.flatMap(({ apiGroups: [group = ""], resources, resourceNames = [undefined], verbs }) =>
    resources.flatMap((resource) =>
      resourceNames.flatMap((name) => verbs.map((verb) => ({ verb, group, resource, name, namespace }))),
    ),
  );
}

const FOR_CONTROL_PLANE = ROLES.filter(({ when }) => when === "controlPlane").flatMap(permissionsOf);

async function isAllowed(api: Api, permission: Permission): Promise<boolean> {
  const [resource, subresource] = permission.resource.split("/");
  const spec = { resourceAttributes: { ...permission, resource, subresource } };
  return (await api.create<{ status: { allowed: boolean } }>(REVIEWS, { spec })).status.allowed;
}

function describe(lacking: readonly Permission[]): string {
  const target = ({ resource, name, namespace }: Permission): string =>
    `${resource}${name ? `/${name}` : ""}${namespace ? ` in ${namespace}` : ""}`;
  return [...groupBy(lacking, target)].map(([on, all]) => `${all.map(({ verb }) => verb).join(", ")} ${on}`).join("; ");
}

export async function hasNamespace(api: Api): Promise<boolean> {
  return api.get(`/api/v1/namespaces/${NAMESPACE}`).then(
    () => true,
    (error: unknown) => {
      if (hasStatus(error, 403, 404)) return error.status === 403;
      throw error;
    },
  );
}

/** Asks the API server about each verb of the chart's roles. */
export async function checkPermissions(
  api: Api,
  uses: { joinTokens: boolean; controlPlane: boolean; jobs: boolean },
): Promise<CheckOutput> {
  const needed = ROLES.filter(({ when }) => !when || (when !== "metricsAuth" && uses[when])).flatMap(permissionsOf);
  if (!(await hasNamespace(api))) needed.push({ verb: "create", group: "", resource: "namespaces" });
  const limit = pLimit(AT_ONCE);
  const allowed = await Promise.all(needed.map((permission) => limit(isAllowed, api, permission)));
  const lacking = needed.filter((_, index) => !allowed[index]);
  if (lacking.length === 0) return `has all ${needed.length} that it needs`;
  const forJoining = lacking.some(({ namespace, resource }) => namespace === "kube-system" && resource === "secrets");
  const forControlPlane = lacking.some((each) => FOR_CONTROL_PLANE.some((own) => isDeepStrictEqual(own, each)));
  const remedy = `Bind the roles in docs/reference/clusters.md${forJoining ? "; in the chart, join.kubeadm needs joinTokens: true" : ""}${forControlPlane ? "; in the chart, a control-plane pool needs controlPlane: true" : ""}`;
  // Rollouts work without Events.
  const result = lacking.every(({ resource }) => resource === "events") ? "warning" : "failed";
  return { result, message: `may not ${describe(lacking)}. ${remedy}` };
}
