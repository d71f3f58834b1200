import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { escapeCommands } from "../../controller/render/plan/comment.ts";
import { renderPlanMarkdown } from "../../controller/render/plan/markdown.ts";
import { renderPlanText } from "../../controller/render/plan/text.ts";
import { renderJson } from "../../controller/render/status/files.ts";

const machines = { before: 2, after: 2, added: 2, removed: 2, peak: 4, exact: true };
const change = (fields) => ({
  cluster: "prod",
  kind: "NodePool",
  name: "web",
  action: "Replace",
  reasons: [],
  fields: [],
  waits: [],
  notes: [],
  machines,
  ...fields,
});
const plan = (fields) => ({ base: "", changes: [], clusters: [], problems: [], warnings: [], observed: [], ...fields });

/** With the text in every place that a manifest, a template or a pod can fill. */
function saying(text: string) {
  const groups = [{ reason: text, pods: [text] }];
  const fields = [{ field: text, before: text, after: [text] }];
  const template = {
    after: { repository: text, path: text, ref: text },
    files: [{ path: text, change: "added" }],
    commits: { gained: 1, lost: 0, latest: [{ id: "abc", subject: text }] },
  };
  const data = [{ node: text, holder: text, reason: text }];
  const preflight = {
    nodes: 1,
    pods: 1,
    data,
    blocked: groups,
    unfit: groups,
    gaps: groups,
    surges: [text],
    jobs: [text],
  };
  return plan({
    changes: [
      change({
        name: text,
        reasons: [text],
        waits: [text],
        notes: [text],
        mayRoll: [text],
        fields,
        template,
        preflight,
      }),
    ],
    order: [[text], [text]],
    diffs: [{ of: [text], files: [{ path: "x", change: "changed", note: "x" }] }],
    clusters: [{ name: text, change: "changed", fields }],
    problems: [{ message: text.replaceAll("\n", " ") }],
    warnings: [text],
  });
}

const PIECES = [
  ..."*_`~|<>[]()!#@&\\-+=:.$ \n\r\t",
  "x",
  "1",
  "\u001b[2J",
  "\u009b",
  "\u202e",
  "https://",
  "www.",
  "example.com",
  "<img>",
  "&#64;",
  "/close",
  "---",
];
const hostile = fc
  .tuple(fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }), fc.constantFrom("x", "1", "-"))
  .map((parts) => parts.flat().join(""));
const tagsOf = (markdown) => marked.parse(markdown).match(/<[^>]+>/g);

test("other people's text makes no markup, mention or terminal escape", () => {
  const plain = tagsOf(renderPlanMarkdown(saying("x")));
  const check = (text) => {
    const found = saying(text);
    const markdown = renderPlanMarkdown(found);
    expect(tagsOf(markdown)).toEqual(plain);
    const decoded = markdown.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
    expect(decoded).not.toMatch(/[@#!]\w|:\/\/|^\//m);
    for (const output of [markdown, renderPlanText(found), renderJson(found)])
      expect(output.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    expect(JSON.parse(renderJson(found))).toEqual(found);
  };
  fc.assert(fc.property(hostile, check), {
    seed: 1,
    numRuns: 150,
    examples: [["@all see #1"], ["- x"], ["1. x"], ["---"], ["a@example.com"]],
  });
});

test("Markdown fits any limit, keeps deletions longest, and says what it left out", () => {
  const big = plan({
    changes: [
      change({ action: "Delete", name: "doomed" }),
      ...Array.from({ length: 200 }, (_, n) => change({ name: `pool-${n}` })),
    ],
    problems: Array.from({ length: 100 }, (_, n) => ({ message: `problem ${n}` })),
  });
  const whole = renderPlanMarkdown(big);
  expect(renderPlanMarkdown(big, { maxChars: whole.length })).toBe(whole);
  expect(renderPlanMarkdown(big, { maxChars: 10 })).toHaveLength(10);
  for (const maxChars of [700, 2000, 9000, whole.length - 1]) {
    const text = renderPlanMarkdown(big, { maxChars });
    expect(text.length).toBeLessThanOrEqual(maxChars);
    expect(text).toContain("100 problems. 1 to delete, 200 to replace.");
    expect(text).toContain("**Delete** | prod/doomed");
    expect(text).toMatch(/Left out to fit: .*\d+ detailed sections?\. Run `repool plan` to see everything\.\n$/);
  }
});

test("no file can end its fence, move a cursor, or pass for a marker or a command", () => {
  const runs = ["```", "````", "~~~", "`".repeat(255), "`".repeat(299), "<!-- repool plan x -->", "/approve"];
  const line = fc.array(fc.constantFrom(...PIECES, ...runs), { maxLength: 4 }).map((parts) => parts.join(""));
  const quoting = (lines) => {
    const file = {
      path: lines[0],
      change: "changed",
      patch: lines.map((each) => ` ${each}`).join("\n"),
      note: lines[0],
    };
    return plan({ diffs: [{ of: ["prod/web"], files: [file, file] }] });
  };
  const plain = tagsOf(renderPlanMarkdown(quoting(["x"])));
  const check = (lines) => {
    const markdown = escapeCommands(renderPlanMarkdown(quoting(lines)));
    expect(tagsOf(markdown)).toEqual(plain);
    expect(markdown).not.toMatch(/`{20}|^\s*\/|<!-- repool/m);
    expect(markdown + renderPlanText(quoting(lines))).not.toMatch(/[^\P{Cc}\n\t]|\p{Bidi_Control}/u);
  };
  fc.assert(fc.property(fc.array(line, { minLength: 1, maxLength: 5 }), check), { seed: 1, numRuns: 150 });
});

test("the details of many pools leave room for their diff, and a long diff is left out by whole files", () => {
  const files = Array.from({ length: 40 }, (_, n) => ({
    path: `${n}.tf`,
    change: "added",
    patch: "+image\n".repeat(200),
  }));
  const changes = Array.from({ length: 200 }, (_, n) => change({ name: `pool-${n}`, notes: ["word ".repeat(100)] }));
  const text = renderPlanMarkdown(plan({ changes, diffs: [{ of: ["prod/web"], files }] }), { maxChars: 39_000 });
  expect(text.length).toBeLessThanOrEqual(39_000);
  expect(text).toMatch(/#### Replace prod\/pool-0.*\+\+\+ b\/0\.tf.*```\n\nLeft out to fit: .*\d+ file diffs/s);
});

test("long values are shown where they differ, and inputs before other fields", () => {
  const image = (version) => `/subscriptions/${"x".repeat(200)}/images/node/versions/${version}`;
  const labels = Array.from({ length: 30 }, (_, n) => ({ field: `annotations.${n}`, after: "x" }));
  const fields = [...labels, { field: "inputs.image", before: image("1.4.0"), after: image("1.5.0") }];
  expect(renderPlanText(plan({ changes: [change({ fields })] }))).toMatch(/inputs.image: ….*1\.4\.0" → ….*1\.5\.0"/);
});
