import type { Plan } from "../../api/plan.ts";
import { oneLine } from "../../base/text.ts";
import { diffHeading, diffLines } from "./diff.ts";
import { quotedLine } from "./escape.ts";
import { changeLines, clusterLine, type Line, orderLines, problemLine, summarizePlan, titleOf } from "./outline.ts";

function render({ text, alarm, under = [] }: Line, indent: string): string[] {
  const margin = alarm ? "! " : indent;
  return [margin + oneLine(text), ...under.map((item) => `${indent}  ${oneLine(item)}`)];
}

/** For a terminal. */
export function renderPlanText(plan: Plan): string {
  const steps = orderLines(plan).map((step, index) => `  ${index + 1}. ${oneLine(step)}`);
  const blocks = [
    ...plan.changes.map((change) => [
      `${change.action === "Delete" ? "DELETE" : change.action} ${oneLine(titleOf(change))}`,
      ...changeLines(change).flatMap((line) => render(line, "  ")),
    ]),
    ...(plan.diffs ?? []).map((diff) => [
      `${oneLine(diffHeading(diff))}:`,
      ...diff.files.flatMap(diffLines).map((line) => `  ${quotedLine(line)}`),
    ]),
    steps.length > 0 ? ["Order:", ...steps] : [],
    plan.clusters.flatMap((cluster) => render(clusterLine(cluster), "")),
    plan.warnings.map((warning) => `Warning: ${oneLine(warning)}`),
    plan.problems.flatMap((problem) => render(problemLine(problem), "")),
    [summarizePlan(plan)],
  ];
  return `${blocks.flatMap((lines) => lines.join("\n") || []).join("\n\n")}\n`;
}
