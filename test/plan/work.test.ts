import fc from "fast-check";
import { expect, test } from "vitest";
import { preview } from "../../controller/controllers/preview/preview.ts";
import { memoryGit } from "../support/memory-git.ts";
import { commits, poolText, publish, TEMPLATES, USUAL_FILES } from "../support/random-config.ts";

const RUNS = Number(process.env.REPOOL_TEST_PLAN_RUNS ?? 40);
const CONFIG = "https://git.example.com/config.git";
const validators = new Map();

/** The last of the versions is the head, and the one before it the base. */
function scene(...versions) {
  const git = memoryGit();
  publish(git.at(TEMPLATES));
  const config = git.at(CONFIG);
  const commit = versions
    .slice(0, -1)
    .map((files) => config.commit(files))
    .at(-1);
  const [base, head] = [{ commit, tree: git.treeOf(versions.at(-2)) }, { tree: git.treeOf(versions.at(-1)) }];
  return { git, options: { repositories: git, config, base, head, path: ".", release: "1.0.0", now: 0, validators } };
}

const pools = (count: number, spec = {}) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`p${index}.yaml`, poolText(`p${index}`, spec)]));

test("a plan reads a file or template once, however many commits have it", async () => {
  const base = { ...USUAL_FILES, ...pools(20) };
  const { git, options } = scene(base, { ...base, "p7.yaml": poolText("p7", { count: 4 }) });
  expect((await preview(options)).changes).toMatchObject([{ name: "p7", action: "Scale" }]);
  const { trees, files } = git.work();
  expect(trees).toBe(1);
  expect(files.sort()).toEqual([...Object.keys(base), "p7.yaml", "main.tf", "repool.yaml"].sort());
});

test("a pool that the change leaves alone is still a problem if it does not fit its template", async () => {
  const base = { ...USUAL_FILES, "p.yaml": poolText("p", { inputs: { image: "0" } }) };
  const { problems } = await preview(scene(base, { ...base, "q.yaml": poolText("q") }).options);
  expect(problems).toMatchObject([{ file: "p.yaml", message: expect.stringContaining("inputs.image must match") }]);
});

test("each of many replacements is told who is ahead of it, and has a step", async () => {
  const head = { ...USUAL_FILES, ...pools(8, { inputs: { image: "new" } }) };
  const { changes, order } = await preview(scene({ ...USUAL_FILES, ...pools(8) }, head).options);
  expect(changes.at(-1).waits).toContain("its turn after p0, p1, p2, p3, p4 and 2 more (maxConcurrentRollouts is 1)");
  expect(order).toEqual(changes.map(({ name }) => [`prod/${name}`]));
});

test("passing over untouched pools changes nothing in a plan", async () => {
  const property = fc.asyncProperty(commits(2), async (all) => {
    const { options } = scene(USUAL_FILES, ...all);
    // Under another release the base is read afresh, so no pool counts as untouched. No template here depends on it.
    expect(await preview(options)).toEqual(await preview({ ...options, baseRelease: "0.9.0" }));
  });
  await fc.assert(property, { numRuns: RUNS, seed: 1 });
});

test("nor does passing over those whose template is on the config branch", async () => {
  const template = fc.record({
    "own/main.tf": fc.constantFrom(...["1", "1", "1", "2"].map((n) => `# ${n}\nvariable "repool" {}\n`)),
    "own/repool.yaml": fc.constantFrom("unit: machine", "unit: machine", "unit: group", "unit: nonsense"),
  });
  const own = { "own.yaml": poolText("own", { template: { repository: CONFIG, path: "own", branch: "main" } }) };
  const actions = new Set();
  const property = fc.asyncProperty(commits(2), template, template, async (all, ...templates) => {
    const { options } = scene(...all.map((files, at) => ({ ...files, ...own, ...templates[at] })));
    const plan = await preview(options);
    expect(plan).toEqual(await preview({ ...options, baseRelease: "0.9.0" }));
    actions.add(plan.changes.find(({ name }) => name === "own")?.action);
  });
  await fc.assert(property, { numRuns: RUNS, seed: 1 });
  expect([...actions]).toEqual(expect.arrayContaining([undefined, "Replace"]));
});
