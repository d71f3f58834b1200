import { type ActionResult, type Cluster, serverOf } from "../../../api/ports/cluster.ts";
import type { ControlPlaneClient, ControlPlaneView } from "../../../api/ports/control-plane.ts";
import type { ControlPlaneAccess } from "../../../api/record/control-plane.ts";
import { Failure } from "../../../base/failure.ts";
import { offerRefusal } from "../../../config/template/allow-secrets.ts";
import type { Dependencies } from "../../runtime/dependencies.ts";

export type ControlPlaneSources = {
  deps: Pick<Dependencies, "connectControlPlane" | "secretRules">;
  cluster: Pick<Cluster, "readAuthority" | "readCertificates" | "readApiServers">;
};

/** Why the controller may not read that Secret; undefined if it may. */
export function certificatesRefusal({ deps }: Pick<ControlPlaneSources, "deps">, secret: string): string | undefined {
  return offerRefusal([secret], deps.secretRules ?? { allowSecrets: [] }, "the certificates");
}

export async function openControlPlane(
  sources: ControlPlaneSources,
  { endpoint: given, certificatesSecret }: ControlPlaneAccess,
): Promise<ControlPlaneClient> {
  const { deps, cluster } = sources;
  const refusal = certificatesRefusal(sources, certificatesSecret);
  if (refusal) throw new Failure("CredentialUnavailable", refusal);
  const certificates = await cluster.readCertificates(certificatesSecret);
  const endpoint = given ?? serverOf(await cluster.readAuthority());
  return deps.connectControlPlane({ certificates, apiServers: await cluster.readApiServers(), endpoint });
}

/** Never rejects. It is `denied` if the certificates are at fault. */
export async function observeControlPlane(
  sources: ControlPlaneSources,
  access: ControlPlaneAccess,
): Promise<{ kind: "observed"; view: ControlPlaneView } | ActionResult> {
  try {
    return { kind: "observed", view: await (await openControlPlane(sources, access)).observe() };
  } catch (error) {
    // The message of a bug could quote anything.
    if (!(error instanceof Failure)) return { kind: "refused", by: "error", message: "repool met an unexpected error" };
    return { kind: "refused", by: error.code === "CredentialUnavailable" ? "denied" : "error", message: error.message };
  }
}
