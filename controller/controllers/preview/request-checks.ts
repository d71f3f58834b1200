import type { Plan, PlanFinding } from "../../api/plan.ts";
import type { CommitStatus } from "../../api/ports/forge.ts";
import { sentence } from "../../base/text.ts";
import { doubtIn, findingsIn, needsPreflight, uncheckedDrains } from "../../policy/preview/findings.ts";
import { checkName, checkOf, planCheck } from "../../render/plan/comment.ts";
import type { MayQuote } from "./template.ts";

// What the controller's plan of a request has that `repool plan` lacks: commit statuses, and readers who may not see all.

/**
 * `repool/plan` first. Only the holder of a cluster's Lease sees its pods, so each `held` cluster's drains have a status
 * of their own. In a shared one, a replica that had found nothing would overwrite the one that had.
 */
export function requestChecks(
  plan: Plan | undefined,
  { path, failOn, held }: { path: string; failOn: readonly PlanFinding[]; held: readonly string[] },
): [CommitStatus, ...CommitStatus[]] {
  const changes = plan?.changes ?? [];
  const plain = planCheck(checkName("plan", path), plan);
  const ofActions = failOn.filter((each) => !needsPreflight(each));
  const found = findingsIn(changes, ofActions)[0]?.message ?? (plan && doubtIn(plan, ofActions));
  const ofDrains = failOn.filter(needsPreflight);
  const drains = (ofDrains.length > 0 ? held : []).map((cluster) => {
    const name = checkName(`drain/${cluster}`, path);
    const own = changes.filter((change) => change.cluster === cluster);
    const finding = findingsIn(own, ofDrains)[0]?.message ?? (plan && doubtIn(plan, ofDrains, cluster));
    if (finding) return checkOf(name, "failure", sentence(finding));
    if (plan && uncheckedDrains(plan, ofDrains).includes(cluster))
      return checkOf(
        name,
        "failure",
        "No preflight: the request is an outsider's or has a conflict, or the cluster cannot be read now.",
      );
    return checkOf(name, "success", own.some((change) => change.drains) ? "The preflight passes." : "No drain.");
  });
  return [found && plain.state === "success" ? checkOf(plain.name, "failure", `${found}.`) : plain, ...drains];
}

/**
 * The controller's token may read repositories that a request's author may not. So of those, the comment quotes only
 * how the pool's own template changes, and for an outsider nothing.
 */
export function quotingFor(configUrl: string, outsider: boolean): MayQuote {
  return (before, after) =>
    [before, after].every(({ repository = configUrl }) => repository === configUrl) ||
    (!outsider && before.repository === after.repository && before.path === after.path);
}
