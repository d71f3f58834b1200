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

export function findingsIn(changes: readonly Change[], wanted: readonly PlanFinding[]): Found[] {
  return FINDINGS.filter((finding) => wanted.includes(finding)).flatMap((finding) => {
    const { applies, say } = TESTS[finding];
    const names = changes
      .filter(applies)
      .map(({ cluster, kind, name }) => `${cluster}/${kind === "SharedStack" ? stackKey(name) : name}`);
    return names.length > 0 ? { finding, message: say(named(names)) } : [];
  });
}

/** The clusters that would be drained and were not read. That nothing was found there proves nothing. */
export function uncheckedDrains({ changes, observed }: Plan, wanted: readonly PlanFinding[]): string[] {
  const draining = wanted.some(needsPreflight) ? changes.filter(({ drains }) => drains) : [];
  return [...new Set(draining.map(({ cluster }) => cluster))].filter((cluster) => !observed.includes(cluster));
}
