import {
  ACTIONS,
  type Change,
  type ClusterChange,
  type Machines,
  type Plan,
  type PlanProblem,
  type PodGroup,
  type Preflight,
  type TemplateChange,
  type TemplateVersion,
} from "../../api/plan.ts";
import type { Redactor } from "../../api/ports/log.ts";
import { sentence } from "../../base/text.ts";
import { counted, named } from "../../base/words.ts";
import { fieldLine, inputsFirst } from "./fields.ts";

// A plan's lines, the same in every format. They quote untrusted text, which each format must escape.

/** An `alarm` is something that will hurt or hold up the rollout. */
export type Line = { text: string; alarm?: boolean; under?: string[] };

const MAX_ITEMS = 20;

/** Redact before rendering, since an escaped secret would no longer be recognised. */
export function redacted<T extends object>(plan: T, redactor: Redactor): T {
  return JSON.parse(JSON.stringify(plan), (_, value) => (typeof value === "string" ? redactor.redact(value) : value));
}

function some(items: readonly string[]): string[] {
  const rest = items.length - MAX_ITEMS;
  return rest > 0 ? [...items.slice(0, MAX_ITEMS), `and ${rest} more`] : [...items];
}

function listed(text: string, items: readonly string[], alarm = false): Line[] {
  return items.length > 0 ? [{ text, alarm, under: some(items) }] : [];
}

export function titleOf({ cluster, kind, name }: Change): string {
  return `${cluster}/${name}${kind === "SharedStack" ? " (stack)" : ""}`;
}

export function machinesIn({ before, after, added, removed, peak, exact }: Machines): string {
  const moves = [
    added > 0 && `+${added}`,
    removed > 0 && `-${removed}`,
    peak > Math.max(before, after) && `peak ${peak}`,
  ];
  const detail = moves.filter(Boolean).join(", ");
  return `${exact ? "" : "at most "}${detail ? `${before} → ${after} (${detail})` : `${before}, untouched`}`;
}

function versionOf({ repository, path, ref, commit }: TemplateVersion, other?: TemplateVersion): string {
  const id = commit?.slice(0, 7);
  const at = ref === commit ? id : `${ref}${id ? ` (${id})` : ""}`;
  const same = other !== undefined && other.repository === repository && other.path === path;
  return same ? `${at}` : `${path} in ${repository ?? "the built-in templates"} at ${at}`;
}

function templateLines({ before, after, files = [], commits }: TemplateChange): Line[] {
  const { gained = 0, lost = 0, latest = [] } = commits ?? {};
  const subjects = latest.map(({ id, subject }) => `${id.slice(0, 7)} ${subject}`);
  const earlier = gained > latest.length ? [`and ${gained - latest.length} more`] : [];
  return [
    { text: `Template: ${before ? `${versionOf(before)} → ` : ""}${versionOf(after, before)}` },
    ...listed(
      "Template files:",
      files.map(({ path, change }) => `${path} (${change})`),
    ),
    ...listed("Template commits:", [...subjects, ...earlier]),
    ...(lost > 0 ? [{ text: `The template goes back: it loses ${counted(lost, "commit")}.` }] : []),
  ];
}

export function countPods(groups: readonly PodGroup[]): number {
  return groups.reduce((sum, { pods }) => sum + pods.length, 0);
}

function preflightLines({ nodes, pods, data, blocked, unfit, gaps, surges, jobs }: Preflight): Line[] {
  const trouble = (groups: PodGroup[], what: string): Line[] =>
    listed(
      `${counted(countPods(groups), "pod")} ${what}:`,
      groups.map((group) => `${named(group.pods, 10)}: ${group.reason}`),
      true,
    );
  const clear = data.length + blocked.length + unfit.length === 0 ? " Nothing would block." : "";
  return [
    { text: `Drain: ${counted(pods, "pod")} on ${counted(nodes, "node")}.${clear}` },
    ...listed(
      "Data on the machines would block this change:",
      data.map(({ node, reason }) => `${node}: ${reason}`),
      true,
    ),
    ...trouble(blocked, "would block the drain"),
    ...trouble(unfit, "would fit on no node, and block the drain"),
    ...trouble(gaps, "would be down while moving"),
    ...(surges.length > 0 ? [{ text: `Single replicas that surge, with no gap: ${named(surges, 10)}` }] : []),
    ...(jobs.length > 0 ? [{ text: `Pods of Jobs that are waited for: ${named(jobs, 10)}` }] : []),
  ];
}

export function changeLines(change: Change): Line[] {
  const { action, reasons, fields, template, machines, waits, notes, mayRoll = [], preflight } = change;
  const fate = machines ? "Its machines are drained and destroyed" : "Everything in it is destroyed";
  return [
    ...(action === "Delete" ? [{ text: `${fate}. Nothing takes their place.`, alarm: true }] : []),
    ...(reasons.length > 0 ? [{ text: `Why: ${reasons.join("; ")}.` }] : []),
    ...(machines ? [{ text: `Machines: ${machinesIn(machines)}` }] : []),
    ...(mayRoll.length > 0
      ? [{ text: `If an output changes, these pools are replaced: ${named(mayRoll, MAX_ITEMS)}.`, alarm: true }]
      : []),
    ...listed("Fields:", inputsFirst(fields).map(fieldLine)),
    ...(template ? templateLines(template) : []),
    ...listed("Waits for:", waits),
    ...notes.map((note) => ({ text: sentence(note) })),
    ...(preflight ? preflightLines(preflight) : []),
  ];
}

/** One item for each step. A single pool has no order to speak of. */
export function orderLines({ order = [] }: Plan): string[] {
  return order.flat().length > 1 ? some(order.map((step) => named(step, MAX_ITEMS))) : [];
}

export function clusterLine({ name, change, fields }: ClusterChange): Line {
  return {
    text: `The Cluster ${name} is ${change}${fields.length > 0 ? ":" : "."}`,
    under: some(fields.map(fieldLine)),
  };
}

export function problemLine({ file, line, column, message }: PlanProblem): Line {
  const [first = "", ...rest] = message.split("\n");
  return { text: file === undefined ? first : `${file}:${line}:${column}: ${first}`, under: some(rest) };
}

/** One line with no untrusted text, fit for a commit status. */
export function summarizePlan({ changes, clusters, problems }: Plan): string {
  const actions = ACTIONS.flatMap((action) => {
    const count = changes.filter((change) => change.action === action).length;
    return count > 0 ? `${count} to ${action.toLowerCase()}` : [];
  });
  const total = (figure: "added" | "removed"): number =>
    changes.reduce((sum, { machines }) => sum + (machines?.[figure] ?? 0), 0);
  const [added, removed] = [total("added"), total("removed")];
  const bound = changes.some(({ machines }) => machines?.exact === false) ? "At most " : "";
  return [
    problems.length > 0 && `${counted(problems.length, "problem")}.`,
    actions.length > 0 && `${actions.join(", ")}.`,
    added + removed > 0 && `${bound}${counted(added, "machine")} created, ${removed} destroyed.`,
    changes.length + problems.length === 0 && (clusters.length > 0 ? "No pool or stack changes." : "No changes."),
  ]
    .filter(Boolean)
    .join(" ");
}
