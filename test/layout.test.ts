import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../", import.meta.url));
const PURE = ["config", "policy", "render"];
const INNER = ["base", "api", ...PURE, "controllers"];
/** Besides itself. */
const MAY_IMPORT = {
  base: [],
  api: ["base"],
  ...Object.fromEntries(PURE.map((folder) => [folder, ["base", "api"]])),
  controllers: ["base", "api", ...PURE],
  adapters: ["base", "api"],
  server: ["base", "api", "render", "controllers", "adapters"],
  sandbox: ["base", "api", "adapters"],
  cli: [...INNER, "adapters", "server", "sandbox"],
};
/** These compute, and touch nothing. */
const PURE_LIBRARIES =
  /^(node:(crypto|util|vm|zlib|path\/posix)|(@exodus\/bytes|ajv|diff|fastest-levenshtein|node-cron|node-diff3|p-limit|p-queue|semver|yaml)(\/.*)?)$/;

const read = (path) => readFileSync(ROOT + path, "utf8");
const sourcesIn = (top) =>
  readdirSync(ROOT + top, { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => `${top}/${file}`);
const folderOf = (path) => (path.startsWith("controller/") ? path.split("/")[1] : undefined);

/** `when` is `always`, `lazily` for `import()`, or `never` for types, which are erased. */
function importsOf(file) {
  const text = read(file);
  const statements = [...text.matchAll(/^(?:import|export)( type)? (?:[\w\s{},*$]+ from )?"([^"]+)";/gm)];
  return [
    ...statements.map(([, type, target]) => ({ target, when: type ? "never" : "always" })),
    ...[...text.matchAll(/\bimport\("([^"]+)"\)/g)].map(([, target]) => ({ target, when: "lazily" })),
  ].map(({ target, when }) => ({
    file,
    when,
    target: target.startsWith(".") ? posix.join(file, "..", target) : target,
  }));
}

const SOURCES = sourcesIn("controller");
const IMPORTS = SOURCES.flatMap(importsOf);
const named = (imports) => imports.map(({ file, target }) => `${file} imports ${target}`);

/** Every file and library that a command can load. The program itself lazily loads only the command that was asked for. */
function loadedBy(command) {
  const loaded = new Set(["controller/cli/main.ts", `controller/cli/${command}.ts`]);
  for (const each of loaded) {
    for (const { file, target, when } of IMPORTS) {
      const loads = when === "always" || (when === "lazily" && file !== "controller/cli/program.ts");
      if (file === each && loads) loaded.add(target);
    }
  }
  return [...loaded];
}

/** The shortest cycle through each group that is on one. `groupOf` gives undefined for a file that does not count. */
function cyclesBetween(groupOf) {
  const edges = new Map();
  for (const { file, target } of IMPORTS.filter(({ target }) => target.endsWith(".ts"))) {
    const [from, to] = [groupOf(file), groupOf(target)];
    if (from && to && from !== to) edges.set(from, (edges.get(from) ?? new Set()).add(to));
  }
  return [...edges.keys()].flatMap((start) => {
    const paths = new Map([[start, [start]]]);
    for (const [group, path] of paths) {
      for (const next of edges.get(group) ?? []) {
        if (next === start) return [...path, start].join(" -> ");
        if (!paths.has(next)) paths.set(next, [...path, next]);
      }
    }
    return [];
  });
}

/** Each key that has more than `most` values, with them. */
function crowded(pairs, most) {
  const groups = new Map();
  for (const [key, value] of pairs) groups.set(key, (groups.get(key) ?? new Set()).add(value));
  return [...groups]
    .filter(([, values]) => values.size > most)
    .map(([key, values]) => `${key}: ${[...values].join(", ")}`);
}

test("imports run one way", () => {
  const wrong = IMPORTS.filter(({ file, target }) => {
    const [from, to] = [folderOf(file), folderOf(target)];
    return target.endsWith(".ts") && from !== to && !MAY_IMPORT[from]?.includes(to);
  });
  expect(new Set(SOURCES.map(folderOf))).toEqual(new Set(Object.keys(MAY_IMPORT)));
  expect(named(wrong)).toEqual([]);
});

test("no files import each other in a cycle, even for types", () => {
  expect(cyclesBetween((file) => file)).toEqual([]);
});

test("no folders of the policy import each other in a cycle, even for types", () => {
  expect(cyclesBetween((file) => /^controller\/policy\/([^/]+)/.exec(file)?.[1])).toEqual([]);
});

test("no folder of the program holds more than 16 files", () => {
  expect(
    crowded(
      SOURCES.map((file) => [posix.dirname(file), posix.basename(file)]),
      16,
    ),
  ).toEqual([]);
});

test("no two files export a type, class or function of the same name", () => {
  const declaration = /^export (?:abstract |async )?(?:type|interface|class|function\*?) (\w+)/gm;
  const exported = SOURCES.flatMap((file) => [...read(file).matchAll(declaration)].map(([, name]) => [name, file]));
  expect(exported).toContainEqual(["decide", "controller/policy/decide.ts"]);
  expect(crowded(exported, 1)).toEqual([]);
});

test("the rules, the controllers and all below them import no I/O", () => {
  const inner = IMPORTS.filter(({ file }) => INNER.includes(folderOf(file)));
  const libraries = inner.filter(({ target }) => !target.endsWith(".ts"));
  expect(libraries.map(({ target }) => target)).toContain("yaml");
  expect(named(libraries.filter(({ target }) => !PURE_LIBRARIES.test(target)))).toEqual([]);
});

test("run never loads the sandbox", () => {
  const loaded = loadedBy("run/run");
  expect(loaded).toEqual(expect.arrayContaining(["isomorphic-git", "controller/policy/decide.ts"]));
  expect(loaded.filter((each) => folderOf(each) === "sandbox")).toEqual([]);
});

test("validate loads no Kubernetes or git client", () => {
  const loaded = loadedBy("validate");
  expect(loaded).toContain("controller/config/manifest/read.ts");
  expect(
    loaded.filter((each) =>
      /^(controller\/adapters\/(git|engine|kubernetes|forge)\/|@kubernetes|isomorphic-git|execa)/.test(each),
    ),
  ).toEqual([]);
});

test("the program imports only libraries that are installed with it", () => {
  const { dependencies } = JSON.parse(read("package.json"));
  const libraries = IMPORTS.filter(({ target, when }) => when !== "never" && !/^node:|\.ts$/.test(target));
  expect(named(libraries.filter(({ target }) => !dependencies[/^(@[^/]+\/)?[^/]+/.exec(target)[0]]))).toEqual([]);
});

test("no file that is written by hand has over 350 lines", () => {
  const files = ["controller", "schemas", "test"].flatMap(sourcesIn).filter((file) => !file.includes(".generated."));
  expect(files.filter((file) => read(file).trimEnd().split("\n").length > 350)).toEqual([]);
});
