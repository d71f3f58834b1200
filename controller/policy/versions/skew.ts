import { isTooFarBehind, type KubernetesVersion } from "../../api/config/kubernetes-version.ts";
import { VERSION_VARIABLE } from "../../api/names.ts";
import { named } from "../../base/words.ts";

// Kubernetes' version skew policy, which counts minor versions. The controller and `repool plan` both ask here.

/** `who` begins a clause, as in "the Node cp-1". */
export type Running = { who: string; version: KubernetesVersion };

/** The API servers' versions: as they were `observed`, and as the control plane's pools and stacks have `recorded` them. */
export type Servers = { observed: readonly Running[]; recorded: readonly Running[] };

/** `AwaitingControlPlane` ends when an upgrade does. `VersionSkew` needs another commit. */
export type Objection = { reason: "AwaitingControlPlane" | "VersionSkew"; message: string };

export function describeRunning(running: readonly Running[]): string {
  return named(running.map(({ who, version }) => `${who} is at ${version.text}`));
}

function minorsOf(running: readonly Running[]): number[] {
  return running.map(({ version }) => version.minor);
}

function skew(message: string): Objection {
  return { reason: "VersionSkew", message };
}

export function objectionToDowngrade(
  wanted: KubernetesVersion,
  { observed, recorded }: Servers,
): Objection | undefined {
  const newer = [...observed, ...recorded].filter(({ version }) => version.minor > wanted.minor);
  if (newer.length === 0) return undefined;
  const remedy = `Ask for 1.${Math.max(...minorsOf(newer))} again. To take workers back, give them a ${VERSION_VARIABLE} of their own`;
  return skew(`The control plane cannot go down to ${wanted.text}: ${describeRunning(newer)}. ${remedy}.`);
}

export function objectionToUpgrade(
  wanted: KubernetesVersion,
  { observed, recorded }: Servers,
  kubelets: readonly Running[],
): Objection | undefined {
  // Nothing moves. A cloud may have upgraded the control plane by itself, by more than one minor version.
  if (observed.length > 0 && minorsOf(observed).every((minor) => minor === wanted.minor)) return undefined;
  const isFar = ({ version }: Running): boolean => version.minor < wanted.minor - 1;
  const far = [...observed, ...recorded].filter(isFar);
  if (far.length > 0) {
    const next = `1.${Math.min(...minorsOf(far)) + 1}`;
    if (recorded.length > 0 && !recorded.some(isFar)) {
      const message = `Waiting for every API server to run ${next}, before it goes on to ${wanted.text}: ${describeRunning(far)}.`;
      return { reason: "AwaitingControlPlane", message };
    }
    return skew(
      `The control plane cannot skip a minor version to reach ${wanted.text}: ${describeRunning(far)}. Upgrade to ${next} first.`,
    );
  }
  const behind = kubelets.filter(({ version }) => isTooFarBehind(version, wanted));
  if (behind.length === 0) return undefined;
  const remedy = "Take this change back, and upgrade or remove those first";
  return skew(
    `A control plane at ${wanted.text} would leave kubelets too far behind: ${describeRunning(behind)}. ${remedy}.`,
  );
}

/** Why the control plane may not be given this version now, if it may not. */
export function objectionToControlPlane(
  wanted: KubernetesVersion,
  servers: Servers,
  kubelets: readonly Running[],
): Objection | undefined {
  return objectionToDowngrade(wanted, servers) ?? objectionToUpgrade(wanted, servers, kubelets);
}

/** Why no kubelet of this version may be built now, if none may. */
export function objectionToKubelet(wanted: KubernetesVersion, { observed, recorded }: Servers): Objection | undefined {
  const far = [...observed, ...recorded].filter(({ version }) => isTooFarBehind(wanted, version));
  if (far.length > 0)
    return skew(
      `A kubelet at ${wanted.text} would be too far behind: ${describeRunning(far)}. Ask for a later version.`,
    );
  const older = observed.filter(({ version }) => version.minor < wanted.minor);
  if (older.length === 0) return undefined;
  const message = `A kubelet at ${wanted.text} would be newer than the control plane: ${describeRunning(older)}. Upgrade that first.`;
  return { reason: "AwaitingControlPlane", message };
}
