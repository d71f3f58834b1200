import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { TRANSIENT_ERRORS } from "../../controller/base/failure.ts";
import { createProgram } from "../../controller/cli/program.ts";
import { commitMessage } from "../../controller/render/status/commits.ts";
import { event, status } from "../render/samples.ts";

const ROOT = new URL("../../", import.meta.url);
const pagesIn = (directory) =>
  readdirSync(new URL(directory, ROOT), { recursive: true })
    .filter((file) => file.endsWith(".md"))
    .map((file) => `${directory}/${file}`);
const PAGES = pagesIn("docs");

const read = (path) => readFileSync(new URL(path, ROOT), "utf8");
const all = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found).sort();
const section = (page, heading) => read(page).split(`\n## ${heading}\n`)[1]?.split("\n## ")[0] ?? "";
/** The code in the first column of a section's tables. */
const rowsOf = (page, heading) => all(all(section(page, heading), /^\| (`[^|]*)/gm).join(), /`([^`]+)`/g);
const unionOf = (file, type) => all(read(file).split(`export type ${type} =`)[1].split('";\n')[0], /\| "(\w+)/g);

function commandsOf(command, parents = []) {
  const path = [...parents, command.name()];
  if (command.commands.length === 0) return [{ name: path.join(" "), flags: command.options.map(({ long }) => long) }];
  return command.commands.flatMap((child) => commandsOf(child, path));
}

test("docs/reference/commands.md has every command and its flags, and no other", () => {
  const page = "docs/reference/commands.md";
  const documented = all(read(page), /^## (`.*`)$/gm).flatMap((heading) => {
    const shared = section(page, heading).includes("(#git-hosts)") ? rowsOf(page, "Git hosts") : [];
    // A command with few flags names them in a sentence, and has no table.
    const rows = rowsOf(page, heading);
    const own = rows.length > 0 ? rows : new Set(all(section(page, heading), /`(--[\w-]+)`/g));
    const flags = [...own, ...shared].filter((row) => row.startsWith("--")).sort();
    return all(heading, /`([^`]+)`/g).map((name) => [name, flags]);
  });
  const real = commandsOf(createProgram()).map(({ name, flags }) => [name, flags.sort()]);
  expect(Object.fromEntries(documented)).toEqual(Object.fromEntries(real));
});

test("every flag of run has its variable, and the default that the docs give", () => {
  const { options } = createProgram().commands.find((command) => command.name() === "run");
  for (const { long, envVar, defaultValue, defaultValueDescription = defaultValue } of options) {
    expect(envVar).toBe(`REPOOL_${long.slice(2).toUpperCase().replaceAll("-", "_")}`);
    if (defaultValue === undefined) continue;
    expect(read("docs/reference/commands.md").replaceAll("`", "")).toContain(
      `| ${long} | ${defaultValueDescription} |`,
    );
  }
});

test("docs/reference/status.md has every phase, reason, field and trailer, and no other", () => {
  const page = "docs/reference/status.md";
  const reasons = [
    ...unionOf("controller/api/status.ts", "Reason"),
    ...unionOf("controller/base/failure.ts", "FailureCode"),
    ...TRANSIENT_ERRORS,
  ];
  expect(rowsOf(page, "Phases")).toEqual(unionOf("controller/api/status.ts", "Phase"));
  expect(rowsOf(page, "Reasons")).toEqual([...new Set(reasons)].sort());
  expect(rowsOf(page, "Files").filter((row) => !/[./]/.test(row))).toEqual(
    [...Object.keys(status()), "rollout", "movedFrom", "movedTo", "lastChange"].sort(),
  );
  const trailers = /^(Repool-[\w-]+):/gm;
  expect(all(section(page, "Commits"), trailers)).toEqual(all(commitMessage(event(0, "ready")), trailers));
});

test("the manual's index has every page", () => {
  const index = "docs/README.md";
  const listed = new Set(all(read(index), /\]\(([\w/-]+\.md)\)/g).map((link) => `docs/${link}`));
  expect([...listed]).toEqual(PAGES.filter((page) => page !== index).sort());
});

test("every link between pages leads to a file, and to a heading in it", () => {
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const broken = ["README.md", "CHANGELOG.md", ...PAGES, ...pagesIn("examples")].flatMap((page) =>
    all(read(page), /\]\(([^):]+)\)/g).flatMap((link) => {
      const target = new URL(link, new URL(page, ROOT));
      const heading = target.hash.slice(1);
      // A forge shows a directory's README.
      const file = target.pathname.endsWith(".md") ? target : new URL(`${target.pathname}/README.md`, target);
      const found =
        existsSync(target) &&
        (!heading ||
          all(read(file).replace(/^```.*?^```/gms, ""), /^#+ (.*)/gm)
            .map(slug)
            .includes(heading));
      return found ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
