import { isStack } from "../../api/record/keys.ts";
import type { PoolStatus } from "../../api/status.ts";
import { oneLine } from "../../base/text.ts";
import { poolPath } from "./files.ts";
import { templatesOf } from "./templates.ts";
import { renderTimeline } from "./timeline.ts";

const HEADINGS = ["Pool", "Phase", "Reason", "Template", "Generations", "Since"];

function cellsOf(status: PoolStatus): string[] {
  const { cluster, pool, phase, reason, generations, since } = status;
  const ref = templatesOf(status) ?? "-";
  const built = generations.map(({ name, size }) => (isStack(pool) ? name : `${name} (${size})`)).join(", ");
  return [`${cluster}/${pool}`, phase, reason, ref, built || "-", since].map(oneLine);
}

export function inOrder<Status extends PoolStatus>(statuses: readonly Status[]): Status[] {
  return statuses.toSorted((a, b) => (poolPath(a) < poolPath(b) ? -1 : 1));
}

/** Not deleted, moved or forgotten. */
export function isInFleet({ phase, generations }: Pick<PoolStatus, "phase" | "generations">): boolean {
  return phase !== "Deleted" && phase !== "Moved" && (phase !== "Orphaned" || generations.length > 0);
}

/** For a terminal. */
export function renderTable(statuses: readonly PoolStatus[]): string {
  const rows = [HEADINGS.map((heading) => heading.toUpperCase()), ...inOrder(statuses).map(cellsOf)];
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string => cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => `${row.map(pad).join("  ").trimEnd()}\n`).join("");
}

/** As entities, since a forge may still make a link or a mention of what a backslash escapes. */
export function escapeMarkdown(text: string): string {
  return oneLine(text).replace(/[\\`*_~$&<>[\]|!#@]|:(?=\/\/)|(?<=www)\./gi, (mark) => `&#${mark.charCodeAt(0)};`);
}

function linkTo(path: string, text: string): string {
  const target = path.split("/").map((part) => encodeURIComponent(part).replace(/[()]/g, escape));
  return `[${text}](${target.join("/")})`;
}

/** `troubles` are the paths of the files about clusters and manifests. */
export function renderReadme(statuses: readonly PoolStatus[], troubles: readonly string[]): string {
  const present = inOrder(statuses.filter(isInFleet));
  const timeline = renderTimeline(present);
  const rows = present.map((status) => {
    const [name = "", ...rest] = cellsOf(status).map(escapeMarkdown);
    return [linkTo(poolPath(status), name), ...rest];
  });
  const table = [HEADINGS, HEADINGS.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`);
  const links = troubles.toSorted().map((path) => `- ${linkTo(path, escapeMarkdown(path))}`);
  return [
    "# Node pools",
    "repool writes this branch, and never acts on it. Its history tells what happened, and each pool's file says why.",
    ...(links.length > 0 ? ["These need attention:", links.join("\n")] : []),
    ...(timeline ? ["## Latest rollouts", timeline, "## Pools"] : []),
    `${table.join("\n")}\n`,
  ].join("\n\n");
}
