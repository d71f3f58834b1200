import type { Accepted, Desired, DesiredPool, Resolution } from "../../api/config/desired.ts";
import { formatProblem, type Overlay } from "../../api/config/manifest.ts";
import { readableRecords, type StoredRecord } from "../../api/ports/cluster.ts";
import { isStack, nameOf, stackKey } from "../../api/record/keys.ts";
import { isObject, isSameJson } from "../../base/json.ts";
import { listSome } from "../../base/suggest.ts";
import { listedPool } from "../template/listed.ts";

// Two things that the files alone cannot tell, and a pool's record can: that a kustomization was ignored when the
// pool was last accepted, and that one which no longer gives the pool used to build it.

export const ACCEPT_ANNOTATION = "repool.dev/kustomize";
export const ACCEPT_VALUE = "accepted";
export const ACCEPT_ADVICE = `To accept that, add "metadata: { annotations: { ${ACCEPT_ANNOTATION}: ${ACCEPT_VALUE} } }" to that file`;

/** The resolution, unless a kustomization would change or remove the pool without anyone having meant it to. */
export function underKustomize(
  resolution: Resolution,
  name: string,
  cluster: string,
  desired: Desired,
  previous: Accepted | null,
): Resolution {
  if (resolution.kind === "invalid") return resolution;
  const pool = desired.kustomize && listedPool(desired, cluster, name);
  const overlay = pool?.kind === "valid" ? pool.overlay : undefined;
  const next = resolution.kind === "accepted" ? resolution.accepted : undefined;

  if (previous && desired.kustomize) {
    const { beforeKustomize, kustomization } = previous;
    const { written, overlays } = desired.kustomize;
    const ignored =
      beforeKustomize && (next ? !overlay?.isAccepted && overlay?.file : written.get(`${cluster}/${name}`));
    if (ignored) {
      // What the release took for the manifest may be a patch, and then all that its base adds is new.
      const isOtherFile = next?.file !== previous.file && next?.attempt !== previous.attempt;
      const changes =
        next && specChanges(previous.spec, next.spec).filter((each) => isOtherFile || isDoneBy(overlay, name, each));
      if (changes?.length !== 0) {
        return held(
          `the release that last ran this pool ignored ${ignored}, which would now ${effectOf(changes)}. ` +
            `${ACCEPT_ADVICE}. To keep the pool as it is, take the change out`,
        );
      }
    }
    // A base that its overlay has lost is read by itself, and may give the same pool without the patches.
    const hasLeft = kustomization !== undefined && kustomization !== overlay?.file && overlays.has(kustomization);
    if (hasLeft && !isSameJson(previous.spec, next?.spec)) {
      const fault = overlays.get(kustomization);
      if (fault) return held(`${kustomization} built this pool, and is broken:\n${formatProblem(fault)}`);
      if (next?.file === previous.file) {
        const effect = effectOf(specChanges(previous.spec, next.spec));
        const fix = "Include it again, or make the file say what the pool runs, or delete the file to remove the pool";
        return held(`${kustomization} no longer includes ${next.file}, which without it would ${effect}. ${fix}`);
      }
    }
  }

  if (resolution.kind === "absent") return resolution;
  const { kustomization, beforeKustomize, ...rest } = resolution.accepted;
  if (kustomization === overlay?.file && !beforeKustomize) return resolution;
  return { ...resolution, accepted: { ...rest, ...(overlay && { kustomization: overlay.file }) } };
}

/** Leaves out each new pool that is a held one under another name. Building it would double the machines. */
export function withoutRenamesOfHeld(fresh: DesiredPool[], stored: readonly StoredRecord[]): DesiredPool[] {
  if (fresh.length === 0) return fresh;
  const unaccepted = readableRecords(stored).filter(
    (each) => each.lifecycle === "Listed" && each.accepted?.beforeKustomize,
  );
  const keys = new Set(unaccepted.map(({ name }) => name));
  return fresh.filter((pool) => {
    const overlay = pool.kind === "valid" ? pool.overlay : undefined;
    if (!overlay || overlay.isAccepted) return true;
    return !keys.has(isStack(pool.name) ? stackKey(overlay.writtenName) : overlay.writtenName);
  });
}

function held(message: string): Resolution {
  return { kind: "invalid", notice: { reason: "ManifestInvalid", message } };
}

type SpecChange = { field: string; before: unknown; after: unknown };

/** Down to single values and lists. */
export function specChanges(before: unknown, after: unknown, field = "spec"): SpecChange[] {
  if (isSameJson(before, after)) return [];
  const [old, fresh] = [before ?? {}, after ?? {}];
  const within =
    isObject(old) && isObject(fresh)
      ? Object.keys({ ...old, ...fresh }).flatMap((key) => specChanges(old[key], fresh[key], `${field}.${key}`))
      : [];
  return within.length > 0 ? within : [{ field, before, after }];
}

/** As opposed to an edit of the pool's own file, or a default that is new in this release. */
function isDoneBy(overlay: Overlay | undefined, key: string, { field }: SpecChange): boolean {
  const overlaps = (other: string): boolean => `${field}.`.startsWith(`${other}.`) || other.startsWith(`${field}.`);
  // Under another name or cluster, this is not the file that the pool used to have.
  return (
    overlay?.writtenName !== nameOf(key) || overlay.changed.some((each) => each === "spec.cluster" || overlaps(each))
  );
}

/** The message goes to git, and text may be a secret that was pasted, so only numbers are shown. */
function effectOf(changes: SpecChange[] | undefined): string {
  const shown = changes?.map(({ field, before, after }) =>
    typeof before === "number" && typeof after === "number" ? `${field} from ${before} to ${after}` : field,
  );
  return shown ? `change ${listSome(shown, ", ")}` : "rename or remove it";
}
