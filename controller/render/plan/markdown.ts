import type { Change, Plan, TemplateDiff } from "../../api/plan.ts";
import { counted } from "../../base/words.ts";
import { diffHeading, diffLines } from "./diff.ts";
import { escapeForForge, fenced } from "./escape.ts";
import {
  changeLines,
  clusterLine,
  countPods,
  type Line,
  machinesIn,
  orderLines,
  problemLine,
  summarizePlan,
  titleOf,
} from "./outline.ts";

/** A section whose blocks can be left out one by one. The heading is shown only if a block is. */
type Part = { heading: string; blocks: string[]; between: string; noun: string };

/** Enough for the last line, which says what was left out. */
const RESERVE = 260;

function item({ text, alarm, under = [] }: Line): string {
  return [
    `- ${alarm ? `**${escapeForForge(text)}**` : escapeForForge(text)}`,
    ...under.map((each) => `  - ${escapeForForge(each)}`),
  ].join("\n");
}

function row(change: Change): string {
  const { action, machines, preflight, mayRoll = [] } = change;
  const blocking = preflight ? countPods([...preflight.blocked, ...preflight.unfit]) : 0;
  const gaps = countPods(preflight?.gaps ?? []);
  const mind = [
    action === "Delete" && "destroyed for good",
    Boolean(preflight?.data.length) && "local data would block",
    blocking > 0 && `${counted(blocking, "pod")} would block`,
    gaps > 0 && `${counted(gaps, "pod")} would have a gap`,
    mayRoll.length > 0 && `may replace ${counted(mayRoll.length, "pool")}`,
  ];
  const cells = [
    action === "Delete" ? "⚠️ **Delete**" : action,
    escapeForForge(titleOf(change)),
    machines ? machinesIn(machines) : "",
  ];
  return `| ${[...cells, mind.filter(Boolean).join(", ")].join(" | ")} |`;
}

function details(change: Change): string {
  return `#### ${change.action} ${escapeForForge(titleOf(change))}\n\n${changeLines(change).map(item).join("\n")}`;
}

/** One block for each file, so that a long diff can be left out in part. */
function diffBlocks(diff: TemplateDiff): string[] {
  const heading = `#### ${escapeForForge(diffHeading(diff))}\n\n`;
  return diff.files.map((file, index) => `${index === 0 ? heading : ""}${fenced(diffLines(file))}`);
}

/** In the order in which they are shown, which is also that in which they get room. The diffs are last. */
function partsOf(plan: Plan): Part[] {
  const { problems, changes, warnings, clusters, diffs = [] } = plan;
  const steps = orderLines(plan).map((step, index) => `${index + 1}. ${escapeForForge(step)}`);
  const list = (heading: string, noun: string, lines: Line[]): Part => ({
    heading: `#### ${heading}\n\n`,
    blocks: lines.map(item),
    between: "\n",
    noun,
  });
  const table = "| Action | Name | Machines | Mind |\n| --- | --- | --- | --- |\n";
  return [
    list("Problems", "problem", problems.map(problemLine)),
    { heading: table, blocks: changes.map(row), between: "\n", noun: "change" },
    list(
      "Warnings",
      "warning",
      warnings.map((text) => ({ text })),
    ),
    { heading: "#### Order\n\n", blocks: steps, between: "\n", noun: "step" },
    list("Clusters", "Cluster", clusters.map(clusterLine)),
    { heading: "", blocks: changes.map(details), between: "\n\n", noun: "detailed section" },
    { heading: "", blocks: diffs.flatMap(diffBlocks), between: "\n\n", noun: "file diff" },
  ];
}

function textOf({ heading, blocks, between }: Part, count = blocks.length): string {
  return count > 0 ? `\n\n${heading}${blocks.slice(0, count).join(between)}` : "";
}

/** How many of its first blocks fit. */
function fitting({ heading, blocks, between }: Part, room: number): number {
  let used = heading.length + 2;
  const over = blocks.findIndex((block) => {
    used += block.length + between.length;
    return used > room;
  });
  return over < 0 ? blocks.length : over;
}

/** For a forge. Past `maxChars`, details go before rows, and deletions last; the text says what is missing. */
export function renderPlanMarkdown(
  plan: Plan,
  { maxChars = Number.POSITIVE_INFINITY }: { maxChars?: number } = {},
): string {
  const parts = partsOf(plan);
  let text = `### repool plan\n\n${summarizePlan(plan)}`;
  const whole = `${text}${parts.map((part) => textOf(part)).join("")}\n`;
  if (whole.length <= maxChars) return whole;

  const missing: string[] = [];
  for (const [index, part] of parts.entries()) {
    // A flood of problems must not hide a deletion.
    const share = index === 0 && plan.changes.length > 0 ? 0.5 : 1;
    const room = maxChars - RESERVE - text.length;
    // Nor may the details of many pools hide the one diff that they share.
    const kept = index === parts.length - 2 ? Math.min(room / 2, textOf(parts.at(-1) as Part).length + 2) : 0;
    const count = fitting(part, room * share - kept);
    text += textOf(part, count);
    if (count < part.blocks.length) missing.push(counted(part.blocks.length - count, part.noun));
  }
  return `${text}\n\nLeft out to fit: ${missing.join(", ")}. Run \`repool plan\` to see everything.\n`.slice(
    0,
    maxChars,
  );
}
