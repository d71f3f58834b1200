import type {
  Accepted,
  ConfigSource,
  Desired,
  DesiredPool,
  Resolution,
  SpecProblem,
  TemplateLookup,
} from "../../api/config/desired.ts";
import { formatProblem, type Problem } from "../../api/config/manifest.ts";
import type { NodePoolSpec, TemplateSpec } from "../../api/config/spec.generated.ts";
import type { CommitId, Hash, TemplatePin } from "../../api/config/template.ts";
import { VERSION_VARIABLE } from "../../api/names.ts";
import { isSameJson } from "../../base/json.ts";
import { listSome } from "../../base/suggest.ts";
import { underKustomize } from "../kustomize/hold.ts";
import { rememberingUnread } from "../manifest/unread.ts";
import { isSameRelease, needsRepository } from "./choose.ts";
import { withClusterVersion } from "./cluster-version.ts";
import { attempt, fingerprintsOf } from "./fingerprint.ts";
import { inputProblems } from "./inputs.ts";
import { listedPool, namesakesIn } from "./listed.ts";
import { missedFile } from "./reads/missed-files.ts";
import type { TimeLimit } from "./schema/time-limit.ts";

type Invalid = Extract<Resolution, { kind: "invalid" }>;
type Pinning = { kind: "pinned"; pin: TemplatePin; notice?: SpecProblem } | Invalid;
/** A manifest that passes every check. `unchanged` is what was accepted before, if it has this very spec and pin. */
type Fitting = Pick<Accepted, "spec" | "versionFrom"> & {
  kind: "fitting";
  pin: TemplatePin;
  notice?: SpecProblem;
  unchanged?: Accepted;
};

/** What git asks of one pool. When that is nothing new, `accepted` is the very object passed as `previous`. */
export function resolveSpec(
  name: string,
  cluster: string,
  desired: Desired,
  previous: Accepted | null,
  limit?: TimeLimit,
): Resolution {
  return underKustomize(resolveManifest(name, cluster, desired, previous, limit), name, cluster, desired, previous);
}

/** Whether `resolveSpec` would accept a pool that has no record, with no notice. It spares the hashes that a record needs. */
export function isPlainlyAcceptable(pool: DesiredPool, desired: Desired, limit?: TimeLimit): boolean {
  const checked = checkManifest(pool, desired, null, limit);
  return checked.kind === "fitting" && !checked.notice;
}

function resolveManifest(
  name: string,
  cluster: string,
  desired: Desired,
  previous: Accepted | null,
  limit?: TimeLimit,
): Resolution {
  const pool = listedPool(desired, cluster, name);
  if (pool === undefined) return resolveMissing(name, desired);
  const checked = checkManifest(pool, desired, previous, limit);
  if (checked.kind === "invalid") return checked;
  const accepted = rememberingUnread(toAccepted(checked, pool.at.file, desired, previous), desired);
  return { kind: "accepted", accepted, ...(checked.notice && { notice: checked.notice }) };
}

/** Every check of a manifest belongs here, so that `isPlainlyAcceptable` makes it too. */
function checkManifest(
  pool: DesiredPool,
  desired: Desired,
  previous: Accepted | null,
  limit?: TimeLimit,
): Fitting | Invalid {
  if (pool.kind === "invalid") return invalid("ManifestInvalid", formatProblems(pool.problems));

  const { file } = pool.at;
  if (previous && previous.spec.role !== pool.spec.role) {
    const why = `its machines were built with the role ${previous.spec.role}. Put that back, and add another pool`;
    return invalid("ManifestInvalid", `${file}: spec.role cannot change, because ${why}`);
  }
  const pinning = choosePin(pool.spec.template, pool.template, previous?.template);
  if (pinning.kind === "invalid") return pinning;
  const { pin } = pinning;
  const { spec, versionFrom, problem } = withClusterVersion(pool.spec, pin.contract, desired, previous);
  if (problem) return invalid("ManifestInvalid", `${file}: ${problem}`);
  const missed = missedBy(pool.template, pin, spec);
  // Machines that were built without the file stay and can be scaled, but no new ones are accepted.
  if (missed && !(previous && fingerprintsOf(spec, pin).some((each) => previous.fingerprints.includes(each))))
    return { kind: "invalid", notice: missed };
  const notice = pinning.notice ?? missed;
  const fitting: Fitting = { kind: "fitting", spec, pin, versionFrom, notice };

  if (
    previous !== null &&
    previous.versionFrom === versionFrom &&
    isSameJson([spec, pin], [previous.spec, previous.template])
  )
    return { ...fitting, unchanged: previous };
  const problems = inputProblems(spec, pin.contract, limit);
  if (problems.length > 0) {
    if (versionFrom === "Cluster" && problems.some((each) => each.includes(VERSION_VARIABLE)))
      problems.push(`inputs.${VERSION_VARIABLE} is the Cluster's spec.kubernetesVersion`);
    const heading = `${file} does not fit the template "${pin.path}" at ${pin.ref}:`;
    return invalid("TemplateInvalid", `${heading}\n${listSome(problems, "\n")}${notice ? `\n${notice.message}` : ""}`);
  }
  return fitting;
}

function toAccepted(fitting: Fitting, file: string, desired: Desired, previous: Accepted | null): Accepted {
  const { spec, pin, versionFrom, unchanged } = fitting;
  if (unchanged) {
    const source = continues(unchanged.source, desired) ? unchanged.source : desired.source;
    return file === unchanged.file && source === unchanged.source ? unchanged : { ...unchanged, source, file };
  }
  return {
    spec,
    source: desired.source,
    file,
    template: pin,
    fingerprints: fingerprintsOf(spec, pin),
    attempt: attemptAfter(previous, spec, pin),
    ...(versionFrom && { versionFrom }),
  };
}

/** A stored hash may have been made under other defaults, so it is the specs that are compared. */
function attemptAfter(previous: Accepted | null, spec: NodePoolSpec, { content }: TemplatePin): Hash {
  const next = attempt(spec, content);
  return previous && attempt(previous.spec, previous.template.content) === next ? previous.attempt : next;
}

function missedBy(lookup: TemplateLookup, pin: TemplatePin, { inputs }: NodePoolSpec): SpecProblem | undefined {
  const problem = lookup.kind === "found" && lookup.pin.content === pin.content && missedFile(lookup.module, inputs);
  return problem
    ? { reason: "TemplateInvalid", message: `the template "${pin.path}" at ${pin.ref}: ${problem}` }
    : undefined;
}

/**
 * False after a force push or a take-over. The accepted source is then updated, since a later removal is checked
 * against it.
 */
function continues({ branch, path, commit }: ConfigSource, { source, history }: Desired): boolean {
  return branch === source.branch && path === source.path && history.has(commit);
}

/** A pool counts as removed from git only if no unreadable file could be its manifest. */
function resolveMissing(name: string, desired: Desired): Resolution {
  const { clusters, unattributed } = desired;
  const inUnknownCluster = namesakesIn(desired, name).flatMap((pool) =>
    pool.kind === "invalid" && !clusters.some((known) => known.name === pool.cluster) ? pool.problems : [],
  );
  const suspects = [...inUnknownCluster, ...unattributed];
  if (suspects.length === 0) return { kind: "absent" };
  const heading = "this pool's manifest was not found, but these problems may be hiding it:";
  return invalid("ManifestInvalid", `${heading}\n${formatProblems(suspects)}`);
}

function choosePin(wanted: TemplateSpec, lookup: TemplateLookup, pinned: TemplatePin | undefined): Pinning {
  switch (lookup.kind) {
    case "failed":
      return invalid(lookup.code, lookup.message);
    case "found": {
      const { pin } = lookup;
      const sameTag = pin.fixed && pinned?.fixed && pinned.repository === pin.repository;
      if (!sameTag || wanted.commit !== undefined) return { kind: "pinned", pin };
      if (pin.commit === undefined) return pinBuiltIn(wanted, pin, pinned);
      // The release's tag has two spellings, and swapping one for the other is a move too.
      const sameRef = wanted.tag === undefined ? isSameRelease(pinned.ref, pin.ref) : pinned.ref === pin.ref;
      return sameRef && pinned.commit !== pin.commit
        ? keepPin(wanted, pinned, pin.ref, pin.commit)
        : { kind: "pinned", pin };
    }
    case "disagrees": {
      const { repository, tag, expected, actual } = lookup;
      const wasThere = pinned?.repository === repository && pinned.ref === tag && pinned.commit === expected;
      if (wasThere) return keepPin(wanted, pinned, tag, actual);
      return invalid(
        "TagMoved",
        `the tag "${tag}" of ${repository} is at ${actual}, but template.commit is ${expected}`,
      );
    }
    case "otherRelease": {
      if (pinned !== undefined && isBuiltInAt(pinned, lookup.tag, wanted.path)) return { kind: "pinned", pin: pinned };
      const subject = `this is repool ${lookup.running}, so the tag "${lookup.tag}"`;
      return invalid("TemplateNotFound", needsRepository(subject));
    }
  }
}

/** Keeps the pool on its pinned commit, since nobody reviewed what the moved tag points to now. */
function keepPin(wanted: TemplateSpec, pinned: TemplatePin, tag: string, now: CommitId): Pinning {
  const moved = `the tag "${tag}" of ${pinned.repository} has moved from ${pinned.commit} to ${now}`;
  const remedy = `To accept the move, set template.tag: ${tag} and template.commit: ${now}; or move the tag back`;
  if (wanted.path !== pinned.path) {
    return invalid("TagMoved", `${moved}, so template.path cannot change. ${remedy}`);
  }
  const message = `${moved}, and the pool stays where it was. ${remedy}`;
  return { kind: "pinned", pin: pinned, notice: { reason: "TagMoved", message } };
}

/** Another build can carry the same version, as under --template-release. It must not roll a pinned pool either. */
function pinBuiltIn({ tag, path }: TemplateSpec, pin: TemplatePin, pinned: TemplatePin): Pinning {
  if (tag === undefined || !isBuiltInAt(pinned, tag, path) || pinned.content === pin.content)
    return { kind: "pinned", pin };
  const message =
    `this build's templates differ from those that the pool got as "${tag}", and the pool stays where it was. ` +
    "To accept them, remove template.tag";
  return { kind: "pinned", pin: pinned, notice: { reason: "TagMoved", message } };
}

function isBuiltInAt(pin: TemplatePin, release: string, path: string): boolean {
  return pin.repository === undefined && isSameRelease(pin.ref, release) && pin.path === path;
}

function formatProblems(problems: readonly Problem[]): string {
  return listSome(problems.map(formatProblem), "\n");
}

function invalid(reason: SpecProblem["reason"], message: string): Invalid {
  return { kind: "invalid", notice: { reason, message } };
}
