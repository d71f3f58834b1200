import type { Accepted, Desired } from "../../api/config/desired.ts";
import { isControlPlaneSpec, versionIn } from "../../api/config/kubernetes-version.ts";
import type { NodePoolSpec } from "../../api/config/spec.generated.ts";
import type { Contract } from "../../api/config/template.ts";
import { VERSION_VARIABLE } from "../../api/names.ts";
import { ENV_PREFIX } from "./inputs.ts";

type Versioned = Pick<Accepted, "spec" | "versionFrom"> & { problem?: string };

function setsVersion({ inputs, secretInputs, env }: NodePoolSpec): boolean {
  return (
    Object.hasOwn(inputs, VERSION_VARIABLE) ||
    secretInputs.some(({ name }) => name === VERSION_VARIABLE) ||
    env.some(({ name }) => name === ENV_PREFIX + VERSION_VARIABLE)
  );
}

function withVersionInput(
  spec: NodePoolSpec,
  contract: Contract | undefined,
  { clusters }: Pick<Desired, "clusters">,
  previous: Accepted | null,
): Versioned {
  if (!contract?.variables.some(({ name }) => name === VERSION_VARIABLE)) return { spec };
  const cluster = clusters.find(({ name }) => name === spec.cluster);
  const before = previous?.spec.inputs[VERSION_VARIABLE];
  // A typo in the Cluster's manifest must not take the version away, and so put the template's default in its place.
  const version = cluster?.kind === "valid" ? cluster.spec.kubernetesVersion : previous?.versionFrom && before;
  if (version === undefined) {
    // The template's default could be any version, and nothing would check it.
    const problem = `its Cluster no longer has a kubernetesVersion. Put that back, or set inputs.${VERSION_VARIABLE}`;
    return previous?.versionFrom === "Cluster" && !setsVersion(spec) ? { spec, problem } : { spec };
  }
  if (setsVersion(spec)) return { spec, versionFrom: "Manifest" };
  // In `inputs`, 1.34 was a number. The same version as text would be another fingerprint.
  const value = typeof before === "number" && String(before) === version ? before : version;
  return { spec: { ...spec, inputs: { ...spec.inputs, [VERSION_VARIABLE]: value } }, versionFrom: "Cluster" };
}

/** A manifest's spec, with its Cluster's `kubernetesVersion` among the inputs if the template takes it. */
export function withClusterVersion(...given: Parameters<typeof withVersionInput>): Versioned {
  const versioned = withVersionInput(...given);
  const version = versionIn(versioned.spec);
  if (!isControlPlaneSpec(versioned.spec) || !version || version.patch !== undefined) return versioned;
  const problem = `its Kubernetes version is ${version.text}, but kubeadm needs a control plane's in full, such as 1.${version.minor}.0`;
  return { ...versioned, problem };
}
