import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { parseDuration } from "../../controller/base/time.ts";
import { pool, read } from "./samples.ts";

const RUNS = { seed: 20_261, numRuns: 400 };
const RICH = pool({
  template: "{ path: aws/pool, tag: 1.10 }",
  more: "inputs:\n  a: &a [1, b]\n  c: *a\ntaints:\n  - { key: a, effect: NoSchedule }\nenv: [{ name: A, value: 'b' }]",
});
const from = (alphabet) => fc.string({ unit: fc.constantFrom(...alphabet), minLength: 1, maxLength: 8 });
const noise = fc.constantFrom(..."\t\n :-#\"'[]{},&*!|>%?\\\0\u001b\u00A0x", "", "\n---\n", "<<: ", "? ");
const edit = fc.record({ at: fc.nat(RICH.length), cut: fc.nat(3), insert: noise });
const apply = (text, { at, cut, insert }) => text.slice(0, at) + insert + text.slice(at + cut);

test("any inputs survive any way of saving them", async () => {
  const saved = fc.record({
    value: fc
      .jsonValue({ maxDepth: 3, stringUnit: "grapheme-composite" })
      .map((value) => JSON.parse(JSON.stringify(value))),
    json: fc.boolean(),
    newline: fc.constantFrom("\n", "\r\n"),
    mark: fc.constantFrom("", "\uFEFF"),
    encoding: fc.constantFrom("utf8", "utf16le"),
  });
  const property = fc.asyncProperty(saved, async ({ value, json, newline, mark, encoding }) => {
    const manifest = parse(pool());
    manifest.spec.inputs = { value };
    const text = json ? JSON.stringify(manifest, null, 2) : stringify(manifest);
    fc.pre(!text.includes("\uFFFD"));
    const bytes = Buffer.from((encoding === "utf8" ? mark : "\uFEFF") + text.replaceAll("\n", newline), encoding);
    const { spec } = await read({ [json ? "web.json" : "web.yaml"]: bytes });
    expect(JSON.stringify(spec.inputs)).toBe(JSON.stringify({ value }));
  });
  await fc.assert(property, RUNS);
});

test("whatever looks like a number prints as it was typed", async () => {
  const property = fc.asyncProperty(fc.tuple(fc.nat(9), from("0019.e+-x_")), async (parts) => {
    const text = parts.join("");
    const { spec } = await read(pool({ more: `restartedAt: ${text}\ninputs:\n  a: ${text}` }));
    expect([spec.restartedAt, String(spec.inputs.a)]).toEqual([text, text]);
  });
  await fc.assert(property, RUNS);
});

test("the schema accepts exactly the durations that the clock can read", async () => {
  const property = fc.asyncProperty(from("0115.mmshd"), async (text) => {
    const { problems } = await read(pool({ more: `rollout: { minReady: "${text}" }` }));
    expect(problems.length === 0).toBe(parseDuration(text) !== undefined);
  });
  await fc.assert(property, RUNS);
});

test("one slip never makes a pool vanish in silence", async () => {
  const property = fc.asyncProperty(edit, async (slip) => {
    const { pools, problems } = await read(apply(RICH, slip));
    expect(pools.length + problems.length).toBeGreaterThan(0);
  });
  await fc.assert(property, { ...RUNS, numRuns: 3000 });
});

test("any damage gives one-line problems inside the file, and leaves other files alone", async () => {
  const damaged = fc.array(edit, { maxLength: 12 }).map((edits) => edits.reduce(apply, RICH));
  const property = fc.asyncProperty(damaged, fc.constantFrom("web.yaml", "web.json"), async (text, file) => {
    const { problems, states } = await read({ [file]: text, "other.yaml": pool({ name: "other" }) });
    expect(states).toContain("prod/other valid");
    for (const problem of problems) {
      expect(problem).toMatch(/^web\.\w+:[1-9]\d*:[1-9]\d*: \P{C}+$/u);
      expect(Number(problem.split(":")[1])).toBeLessThanOrEqual(text.split("\n").length);
    }
  });
  await fc.assert(property, { ...RUNS, numRuns: 1500 });
});
