import type { GateApproval, HistoryEntry, RunningGeneration } from "../../api/history.ts";
import { isStack } from "../../api/record/keys.ts";
import type { AcceptedChange, CommitReview, TemplateStatus } from "../../api/status.ts";
import { oneLine } from "../../base/text.ts";
import { byWhom } from "../status/pause.ts";

const NO_APPROVAL = "No approval was recorded.";

const short = (commit: string): string => commit.slice(0, 7) || "unknown";

/** Each line is made one line here, so that no text from the branch can pass for another. */
function joined(lines: readonly string[]): string {
  return lines.map((line) => `${/^ */.exec(line)?.[0]}${oneLine(line)}\n`).join("");
}

function reviewLine({ commit, request, approvers = [], signer }: CommitReview): string {
  const facts = [
    ...(request ? [`came from ${request}`] : []),
    ...(approvers.length > 0 ? [`was approved by ${approvers.join(", ")}`] : []),
    ...(signer ? [`was signed by ${signer}`] : []),
  ];
  return `Commit ${short(commit)} ${facts.join(" and ") || "passed the review rules"}.`;
}

function whatChanged({ fields }: AcceptedChange): string {
  return fields.length > 0 ? fields.join(", ") : "its first manifest";
}

function templateLine({ repository, path, ref, commit }: TemplateStatus): string {
  return `${path} of ${repository ?? "the built-in templates"} at ${ref}${commit && commit !== ref ? ` (${commit})` : ""}`;
}

function reviewLines(reviews: readonly CommitReview[] = [], otherwise = NO_APPROVAL): string[] {
  return (reviews.length > 0 ? reviews.map(reviewLine) : [otherwise]).map((line) => `    ${line}`);
}

function gateLines(approval: GateApproval): string[] {
  const start = `  Gate: ${approval.gate} approved at ${approval.time}`;
  if (approval.how === "command")
    return [`${start}${byWhom(approval)}`, ...(approval.by ? [] : ["    Who approved it was not recorded."])];
  const where = `${start} in the manifest, at config commit ${short(approval.commit)}`;
  return [where, ...reviewLines(approval.reviews, "Who approved it was not recorded.")];
}

function generationLines(generation: RunningGeneration, isOfStack: boolean): string[] {
  const { name, role, size, template, engine, began, changes, gates } = generation;
  return [
    "",
    `${name}, ${role === "goal" ? "the target" : "outgoing"}${isOfStack ? "" : `, of size ${size}`}`,
    `  Template: ${templateLine(template)}`,
    `  Engine: ${engine.name} ${engine.version ?? ""}`,
    `  Began: ${began ? `${began.time}, at config commit ${began.configCommit}` : "the history does not show when"}`,
    ...changes.flatMap((change) => [
      `  Change: ${whatChanged(change)}, accepted at ${change.time} from config commit ${short(change.commit)}`,
      ...reviewLines(change.reviews),
    ]),
    ...(changes.length === 0 ? ["  Change: not recorded", ...reviewLines()] : []),
    ...gates.flatMap(gateLines),
  ];
}

/** `when` is the time that was asked about, as it is to be shown. */
export function renderRunning(entry: HistoryEntry, generations: readonly RunningGeneration[], when: string): string {
  const { name, phase, reason, time, commit, summary, configCommit, request = {} } = entry;
  const isOfStack = isStack(name.split("/")[1] ?? "");
  // A forgotten pool's machines run on, and so may those of one whose record was lost.
  const nothing = phase === "Deleted" ? "Nothing of it ran." : "repool had no generation of it.";
  return joined([
    `${name} was ${phase} (${reason}) at ${when}`,
    `  Last status: ${summary}${byWhom(request)}`,
    `  Reported: ${time}, in status commit ${short(commit)}`,
    `  Config commit: ${configCommit || "unknown"}`,
    ...generations.flatMap((generation) => generationLines(generation, isOfStack)),
    ...(generations.length === 0 ? ["", nothing] : []),
  ]);
}

function entryLines(entry: HistoryEntry, before: HistoryEntry | undefined): string[] {
  const { name, time, summary, request = {}, change, configCommit, afterGap } = entry;
  const details = change
    ? [
        `    Accepted ${whatChanged(change)}, from config commit ${short(change.commit)}.`,
        ...reviewLines(change.reviews),
      ]
    : configCommit === before?.configCommit
      ? []
      : [`    Saw config commit ${short(configCommit)}. ${NO_APPROVAL}`];
  return [
    ...(name === before?.name ? [] : [`${name}, with times in UTC:`]),
    ...(afterGap ? ["(statuses are missing here)"] : []),
    `${time} ${summary}${byWhom(request)}`,
    ...details,
  ];
}

/** Oldest first. */
export function renderEntries(entries: readonly HistoryEntry[]): string {
  return joined(entries.flatMap((entry, index) => entryLines(entry, entries[index - 1])));
}
