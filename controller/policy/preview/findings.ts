import { type Change, FINDINGS, type Plan, type PlanFinding } from "../../api/plan.ts";
import { stackKey } from "../../api/record/keys.ts";
import { named } from "../../base/words.ts";

// What a check can be asked to fail on.

export type Found = { finding: PlanFinding; message: string };

const TESTS: Record<PlanFinding, { applies(change: Change): boolean; say(names: string): string }> = {
  blocked: {
    applies: ({ preflight }) => [preflight?.data, preflight?.blocked, preflight?.unfit].some((each) => each?.length),
    say: (names) => `the drain of ${names} would block`,
  },
  downtime: {
    applies: ({ preflight }) => Boolean(preflight?.gaps.length),
    say: (names) => `a workload would be down during the drain of ${names}`,
  },
  delete: { applies: ({ action }) => action === "Delete", say: (names) => `${names} would be deleted` },
  replace: { applies: ({ action }) => action === "Replace", say: (names) => `${names} would be replaced` },
};

export function needsPreflight(finding: PlanFinding): boolean {
  return finding === "blocked" || finding === "downtime";
}

/** As commands take it. */
export function titleOfChange({ cluster, kind, name }: Change): string {
  return `${cluster}/${kind === "SharedStack" ? stackKey(name) : name}`;
}

export function findingsIn(changes: readonly Change[], wanted: readonly PlanFinding[]): Found[] {
  return FINDINGS.filter((finding) => wanted.includes(finding)).flatMap((finding) => {
    const { applies, say } = TESTS[finding];
    const names = changes.filter(applies).map(titleOfChange);
    return names.length > 0 ? { finding, message: say(named(names)) } : [];
  });
}

/** Why finding nothing proves nothing, if the plan does not know the machines of a pool that changes in `cluster`, or in any. */
export function doubtIn(
  { changes, unsure = [] }: Plan,
  wanted: readonly PlanFinding[],
  cluster?: string,
): string | undefined {
  // The record of a pool that comes from another Cluster is only what git suggests, and names no real Node.
  const arriving = changes.filter(
    ({ drains, movedFrom, cluster: to }) => drains && movedFrom && movedFrom.cluster !== to,
  );
  const titles = new Set([...unsure, ...(wanted.some(needsPreflight) ? arriving.map(titleOfChange) : [])]);
  const own = [...titles].filter((title) => cluster === undefined || title.startsWith(`${cluster}/`));
  return wanted.length > 0 && own.length > 0
    ? `the machines of ${named(own)} are not known, so they cannot be checked`
    : undefined;
}

/** The clusters that would be drained and were not read. That nothing was found there proves nothing. */
export function uncheckedDrains({ changes, observed }: Plan, wanted: readonly PlanFinding[]): string[] {
  const draining = wanted.some(needsPreflight) ? changes.filter(({ drains }) => drains) : [];
  return [...new Set(draining.map(({ cluster }) => cluster))].filter((cluster) => !observed.includes(cluster));
}
