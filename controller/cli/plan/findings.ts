import { InvalidArgumentError } from "commander";
import { FINDINGS, type PlanFinding } from "../../api/plan.ts";
import { didYouMean } from "../../base/suggest.ts";
import { commaList } from "../flags.ts";

/** An empty list is refused, since an unset variable in a pipeline would turn the check off. */
export function findingList(text: string, earlier: PlanFinding[] = []): PlanFinding[] {
  const names = commaList(text);
  const findings = (names.length > 0 ? names : [""]).map((name) => {
    const finding = FINDINGS.find((each) => each === name);
    if (finding) return finding;
    throw new InvalidArgumentError(`"${name}" is none of ${FINDINGS.join(", ")}${didYouMean(name, FINDINGS) || "."}`);
  });
  return [...earlier, ...findings];
}
