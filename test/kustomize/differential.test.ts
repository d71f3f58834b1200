import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { groupBy } from "../../controller/base/collections.ts";
import { byKubectl, byRepool, installKubectl } from "./oracle.ts";
import { doc, type Files, inline } from "./samples.ts";

// Random bases and overlays. repool may refuse one, but must never give anything that kubectl does not.

const RUNS = Number(process.env.REPOOL_TEST_KUSTOMIZE_RUNS ?? 40);
const SEED = Number(process.env.REPOOL_TEST_KUSTOMIZE_SEED ?? 1);

const one = fc.constantFrom;
const mostly = <T>(usual: fc.Arbitrary<T>, rare: fc.Arbitrary<T>, weight = 12) =>
  fc.oneof({ arbitrary: usual, weight, withCrossShrink: false }, { arbitrary: rare, weight: 1 });
const some = <T>(item: fc.Arbitrary<T>, maxLength: number, minLength = 0) => fc.array(item, { minLength, maxLength });

const scalar = mostly(
  one(
    "x",
    "a-b",
    "1",
    "25",
    "true",
    "null",
    '"5"',
    '"1.10"',
    "'q'",
    '""',
    "1.5",
    "25%",
    "1.34.3",
    '"yes"',
    "1000000",
    '"a\\nb"',
    "~",
  ),
  one(
    "1.10",
    "0123",
    "1e3",
    "0x1f",
    "0o17",
    "0b1",
    "1_0",
    "yes",
    "Off",
    "True",
    "2026-01-15",
    "2026-01-15T10:00:00Z",
    "",
    "-0",
    "+1",
    ".5",
    ".inf",
    "0.00001",
    "9007199254740993",
    "9007199254740991",
    "1:30",
    "=",
    "!!str 1",
    "é😀",
    '"null"',
    '" a"',
    '"2026-01-15"',
    "'<<'",
  ),
);
const key = mostly(one("a", "b", "c"), one("y", '"on"', "1", '"2"', "a.b", "null"), 40);
const mapOf = (value: fc.Arbitrary<string>, extra = one("")) =>
  fc
    .tuple(fc.uniqueArray(fc.tuple(key, value), { maxLength: 2, selector: ([name]) => name }), extra)
    .map(([pairs, more]) => `{ ${more}${pairs.map(([name, text]) => `${name}: ${text}`).join(", ")} }`);
const listOf = (item: fc.Arbitrary<string>) => some(item, 2).map((items) => `[${items.join(", ")}]`);
const anything = fc.oneof(scalar, scalar, mapOf(scalar), listOf(scalar), listOf(mapOf(scalar)));
const directive = mostly(one(""), one("$patch: replace, ", "$patch: delete, ", "$patch: merge, "), 3);
const block = one(
  "|\n      a\n       b",
  "|-\n      5",
  ">\n      a\n      b",
  ">-\n      a\n\n      b",
  "|+\n      a\n",
  "a\n      b",
);

/** Inputs in which `s` and `t` are mostly scalars, `m` a map and `l` a list, so that most patches fit. */
const inputs = (inMap: fc.Arbitrary<string>, requiredKeys: string[]) =>
  fc
    .record(
      {
        s: mostly(scalar, anything),
        t: mostly(scalar, block, 3),
        m: mapOf(mostly(scalar, mapOf(scalar, inMap), 3), inMap),
        l: listOf(fc.oneof(scalar, mapOf(scalar))),
        z: anything,
      },
      { requiredKeys },
    )
    .map((fields) =>
      Object.entries(fields)
        .map(([name, text]) => `\n    ${name}: ${text}`)
        .join(""),
    );
const metadata = mostly(
  one("", ", labels: { a: x }", ", annotations: { a: x }"),
  fc
    .tuple(one("labels", "annotations"), fc.oneof(mapOf(scalar, directive), one("null")))
    .map(([name, pairs]) => `, ${name}: ${pairs}`),
  4,
);
const pool = (name: string) =>
  fc
    .tuple(metadata, inputs(one(""), ["s", "m", "l"]))
    .map(([more, text]) =>
      doc("NodePool", name + more, `\n  cluster: prod\n  count: 1\n  template: { path: p }\n  inputs:${text}`),
    );

const name = mostly(one("web", "db"), one("p-web", "db-s", "www"), 6);
const target = fc.oneof(
  name.map((each) => `name: ${each}`),
  one(
    "kind: NodePool",
    "name: .*b",
    "name: p-.*|db",
    "labelSelector: a=x",
    "labelSelector: a!=x",
    "annotationSelector: a",
    "namespace: default",
    "namespace: ns",
    "group: repool.dev, version: v1.*",
  ),
);
const mergePatch = fc
  .tuple(name, metadata, inputs(directive, []), mostly(one(""), one("$patch: delete\n", "$patch: replace\n"), 20))
  .map(([who, more, text, top]) => doc("NodePool", who + more, text ? `\n  inputs:${text}` : "{ count: 2 }") + top);
const pointer = mostly(
  one("s", "t", "z", "m", "m/a", "m/b", "l/0", "l/-", "l").map((path) => `/spec/inputs/${path}`),
  one(
    "/spec/inputs/l/-1",
    "/spec/inputs/l/1",
    "/spec/inputs/l/0/a",
    "/spec/inputs/m/1",
    "/metadata/name",
    "/metadata/labels",
    "/metadata/labels/a",
    "/metadata/annotations",
    "/metadata/annotations/a",
  ),
  3,
);
const operation = fc
  .tuple(one("add", "add", "add", "replace", "replace", "remove", "copy", "move", "test"), pointer, pointer, anything)
  .map(
    ([op, path, from, value]) =>
      `- { op: ${op}, path: ${path}${/copy|move/.test(op) ? `, from: ${from}` : op === "remove" ? "" : `, value: ${value}`} }`,
  );
// kubectl fails on .inf even in a patch that fits nothing, and repool does not look into such a patch.
const jsonPatch = some(operation, 2, 1).map((lines) => lines.join("\n").replaceAll(".inf", "1.10"));
const literal = (text: string) => `|\n${text.trimEnd().replace(/^/gm, "    ")}\n`;
const fieldPath = mostly(
  one("s", "s", "t", "z", "m", "m.a", "l.0", "l.*", "l.*.a", "l.[a=x].b").map((path) => `spec.inputs.${path}`),
  one("metadata.name", "spec.count", "metadata.labels.a", "metadata.annotations.a"),
  3,
);
const replacement = fc
  .tuple(
    name,
    fieldPath,
    mostly(one(""), one(", options: { delimiter: '-' }", ", options: { delimiter: '.', index: 1 }"), 4),
    one("kind: NodePool", "name: web", "name: db", "labelSelector: a=x"),
    fieldPath,
    one("", "create: true", "create: true", "delimiter: '.', index: 1", "delimiter: '-', index: -1, create: true"),
  )
  .map(
    ([from, path, part, select, to, options]) =>
      `- source: { group: repool.dev, name: ${from}, fieldPath: '${path}'${part} }\n  targets: [{ select: { ${select} }, fieldPaths: ['${to}'], options: { ${options} } }]\n`,
  );

const entry = (field: string, text: fc.Arbitrary<string>) => text.map((each) => ({ field, text: each }));
const setting = (field: string, text: string) => ({ field, text: ` ${text}\n` });
const rename = mostly(one(""), one("  options: { allowNameChange: true }\n"));
const edit = fc.oneof(
  entry(
    "patches",
    fc.tuple(target, mergePatch, rename).map(([to, text, options]) => inline(to, text) + options),
  ),
  entry(
    "patches",
    fc.tuple(target, jsonPatch).map(([to, text]) => inline(to, text)),
  ),
  entry(
    "patches",
    mergePatch.map((text) => `- patch: ${literal(text)}`),
  ),
  entry(
    "patchesStrategicMerge",
    mergePatch.map((text) => `- ${literal(text)}`),
  ),
  entry(
    "patchesJson6902",
    fc.tuple(name, jsonPatch).map(([who, text]) => inline(`name: ${who}`, text)),
  ),
  entry("replacements", replacement),
  entry("replacements", replacement),
  one(
    setting("namePrefix", "p-"),
    setting("nameSuffix", "-s"),
    setting("namespace", "ns"),
    setting("commonLabels", "{ a: x }"),
    setting("labels", "[{ pairs: { a: '1' } }]"),
    setting("commonAnnotations", "{ a: '2' }"),
  ),
);
const step = fc.tuple(one("base", "part", "top"), edit).map(([directory, each]) => ({ directory, ...each }));

function filesWith(pools: string[], steps: { directory: string; field: string; text: string }[]): Files {
  const settingsIn = (directory: string) =>
    [...groupBy(steps, (each) => (each.directory === directory ? each.field : undefined))]
      .map(([field, all]) => `${field}:\n${all.map(({ text }) => text).join("")}`)
      .join("");
  return {
    "base/pools.yaml": pools.join("---\n"),
    "base/kustomization.yaml": `resources: [pools.yaml]\n${settingsIn("base")}`,
    "part/kustomization.yaml": `kind: Component\nresources: []\n${settingsIn("part")}`,
    "top/kustomization.yaml": `resources: [../base]\ncomponents: [../part]\n${settingsIn("top")}`,
  };
}

beforeAll(installKubectl);

test("repool gives what kubectl gives, or refuses", async () => {
  const counts = { overlays: 0, taken: 0, refused: 0 };
  const isTaken = async (files: Files) => !("problems" in (await byRepool(files, "top")));
  await fc.assert(
    fc.asyncProperty(
      some(pool("web"), 3, 3),
      some(pool("db"), 3, 3),
      some(step, 12, 12),
      async (webs, dbs, offered) => {
        // Nearly every random overlay has some fault, so it is made of the parts that repool takes.
        const [pools, steps] = [[], []];
        for (const each of [...webs, ...dbs]) if (await isTaken(filesWith([...pools, each], []))) pools.push(each);
        if (pools.length === 0) return;
        for (const each of offered) if (await isTaken(filesWith(pools, [...steps, each]))) steps.push(each);
        const files = filesWith(pools, steps);
        expect(await byRepool(files, "top"), Object.values(files).join("\n")).toEqual(await byKubectl(files, "top"));
        counts.overlays++;
        counts.taken += steps.length;
        counts.refused += offered.length - steps.length;
      },
    ),
    { numRuns: RUNS, seed: SEED, endOnFailure: true },
  );
  console.log(
    `Compared ${counts.overlays} overlays with ${counts.taken} edits. repool refused ${counts.refused} more.`,
  );
  // Refusing everything would pass too.
  expect(counts.taken).toBeGreaterThan(RUNS * 3);
});
