import type {
  AttributeChange,
  ResourceDiff,
  ResourceOutcome,
  ResourceReport,
  ShownValue,
} from "../../api/resources.ts";
import { groupBy } from "../../base/collections.ts";
import { counted, named } from "../../base/words.ts";
import { escapeForForge, fenced } from "./escape.ts";

type Planned = Extract<ResourceOutcome, { resources: ResourceDiff[] }>;

const MOST_ATTRIBUTES = 20;
const MOST_LINES = 100;
/** Enough for the last line, which says what was left out. */
const RESERVE = 80;

const WORDS = { unset: "unset", unknown: "(known after apply)", hidden: "(hidden)", long: "(long text)" };
const SIGNS: Record<ResourceDiff["action"], string> = {
  create: "+",
  import: "+",
  update: "~",
  move: "~",
  replace: "-/+",
  delete: "-",
  forget: "-",
};
/** A pool's resources are all built anew, so the engine's verbs would mislead. */
const BETWEEN_GENERATIONS: Partial<Record<ResourceDiff["action"], string>> = {
  create: "only in the new generation",
  update: "differs",
  delete: "only in the old generation",
};

function attributeLine({ path, before, after, forcesReplacement }: AttributeChange): string {
  const show = (side: ShownValue): string => (side.kind === "value" ? JSON.stringify(side.value) : WORDS[side.kind]);
  const values = show(before) === show(after) ? `changes ${show(after)}` : `${show(before)} → ${show(after)}`;
  return `    ${path}: ${values}${forcesReplacement ? "  # forces replacement" : ""}`;
}

function resourceLines({ address, instances, action, attributes }: ResourceDiff, kind: Planned["kind"]): string[] {
  const verb = (kind === "generations" && BETWEEN_GENERATIONS[action]) || action;
  const rest = attributes.length - MOST_ATTRIBUTES;
  return [
    `${SIGNS[action]} ${address} (${verb}${instances > 1 ? `, ${instances} instances` : ""})`,
    ...attributes.slice(0, MOST_ATTRIBUTES).map(attributeLine),
    ...(rest > 0 ? [`    and ${counted(rest, "more attribute")}`] : []),
  ];
}

function plannedText({ kind, resources, outputs }: Planned, room: number): string {
  const changed = outputs.length > 0 ? ` Outputs that may change: ${escapeForForge(named(outputs, 10))}.` : "";
  const isPair = kind === "generations";
  if (resources.length === 0)
    return `${isPair ? "The new generation is built just as the old one is" : "The engine changes no resource"}.${changed}`;
  const lines = resources.flatMap((resource) => resourceLines(resource, kind));
  const intro = `${isPair ? "How the new generation differs from the one that runs" : "The engine's plan"}.${changed}`;
  for (let count = Math.min(lines.length, MOST_LINES); ; count = Math.floor(count * 0.8)) {
    const rest = count < lines.length ? [`and ${counted(lines.length - count, "more line")}`] : [];
    const text = `${intro}\n\n${fenced([...lines.slice(0, count), ...rest])}`;
    if (text.length <= room || count === 0) return text;
  }
}

function outcomeText(outcome: ResourceOutcome, room: number): string {
  switch (outcome.kind) {
    case "pending":
      return "The engine has yet to plan this.";
    case "none":
      return `Not planned. ${escapeForForge(outcome.why)}`;
    case "failed":
      return `⚠️ No plan could be made. ${escapeForForge(outcome.why)}`;
    default:
      return plannedText(outcome, room);
  }
}

/** One cluster's section of a request's comment. Pools with the same outcome share a block. */
export function renderResources(cluster: string, reports: readonly ResourceReport[], maxChars: number): string {
  let text = `#### Resources in ${escapeForForge(cluster)}`;
  if (reports.length === 0) return `${text}\n\nThis request no longer changes any.`;
  const groups = [...groupBy(reports, ({ outcome }) => JSON.stringify(outcome)).values()];
  let missing = 0;
  for (const [index, group] of groups.entries()) {
    const titles = group.map(({ of }) => of);
    const title = `\n\n**${escapeForForge(named(titles, 10))}**: `;
    const room = maxChars - RESERVE - text.length - title.length;
    const body = outcomeText((group[0] as ResourceReport).outcome, room / Math.min(groups.length - index, 3));
    if (body.length <= room) text += title + body;
    else missing += group.length;
  }
  return missing > 0 ? `${text}\n\nLeft out to fit: ${missing} more.` : text;
}
