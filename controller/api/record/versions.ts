import { isControlPlaneSpec, type KubernetesVersion, versionIn } from "../config/kubernetes-version.ts";
import type { Generation } from "./generation.ts";
import type { AnyRecord } from "./record.ts";

// What a record says of Kubernetes versions.

/** A control-plane pool, or a stack that takes its Cluster's version, which is how a managed control plane is upgraded. */
export function runsControlPlane({ kind, accepted, lifecycle }: AnyRecord): boolean {
  if (!accepted?.versionFrom || lifecycle !== "Listed") return false;
  return kind === "NodePool" ? isControlPlaneSpec(accepted.spec) : accepted.versionFrom === "Cluster";
}

/** Every version that it runs, or may be about to because work on it has begun. */
export function versionsOf(record: AnyRecord): KubernetesVersion[] {
  if (record.kind === "NodePool")
    return record.generations.flatMap(({ phase, spec }) => (phase !== "Deleted" && versionIn(spec)) || []);
  const { generations, operation, accepted } = record;
  const isUnfinished = generations.some(({ conditions }) =>
    accepted?.fingerprints.includes(conditions.PartiallyApplied?.updatingTo ?? ""),
  );
  return [
    // An earlier generation stays until its users have left it, so they must not wait for it to go.
    generations.findLast(({ phase }) => phase === "Provisioned")?.spec,
    operation?.task.kind === "update" ? operation.task.spec : undefined,
    isUnfinished ? accepted?.spec : undefined,
  ].flatMap((spec) => versionIn(spec) ?? []);
}

/** Whether going back to this generation would take the control plane below a minor version that has served. */
export function isDowngrade(record: AnyRecord, generation: Generation): boolean {
  const minor = versionIn(generation.spec)?.minor;
  if (record.kind !== "NodePool" || !runsControlPlane(record) || generation.name === record.target) return false;
  return record.generations.some(({ spec, memberServed }) => {
    const isNewer = minor !== undefined && (versionIn(spec)?.minor ?? minor) > minor;
    return isNewer && memberServed;
  });
}
