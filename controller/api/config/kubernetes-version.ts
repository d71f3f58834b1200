import { VERSION_VARIABLE } from "../names.ts";
import type { NodePoolSpec } from "./spec.generated.ts";

/** `patch` is undefined where only the minor version is chosen, as on EKS. */
export type KubernetesVersion = { text: string; minor: number; patch: number | undefined };

/** Takes `1.34`, `v1.34.3`, `1.34.3+k3s1` and `v1.34.1-eks-3cfe0ce`. YAML makes a number of the first. */
export function parseKubernetesVersion(value: unknown): KubernetesVersion | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const [text, minor, patch] = /^v?1\.(\d{1,3})(?:\.(\d{1,4}))?(?:[-+][\w.+-]{1,64})?$/.exec(String(value)) ?? [];
  if (text === undefined) return undefined;
  return { text, minor: Number(minor), patch: patch === undefined ? undefined : Number(patch) };
}

/** Undefined if its inputs do not say, as when an image decides. */
export function versionIn(spec: NodePoolSpec | undefined): KubernetesVersion | undefined {
  return parseKubernetesVersion(spec?.inputs[VERSION_VARIABLE]);
}

/** Patch versions count only if both have one. */
export function isOlder(version: KubernetesVersion, than: KubernetesVersion): boolean {
  if (version.minor !== than.minor) return version.minor < than.minor;
  return version.patch !== undefined && than.patch !== undefined && version.patch < than.patch;
}

/** The version skew policy lets a kubelet be three minor versions behind an API server, and two before 1.25. */
export function isTooFarBehind(kubelet: KubernetesVersion, server: KubernetesVersion): boolean {
  return server.minor - kubelet.minor > (kubelet.minor < 25 ? 2 : 3);
}

export function isControlPlaneSpec(spec: object): boolean {
  return "role" in spec && spec.role === "ControlPlane";
}
