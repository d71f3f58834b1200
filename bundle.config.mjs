// The second half of `npm run build`. Node.js takes over half a second to find and link the program's modules, at every
// start of the controller, of a command and of an apply's runner. So this bundles them, and points the two programs that
// tsc wrote at their bundles. Each `import()` stays lazy, as a chunk of its own.
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, posix, relative, sep } from "node:path";
import { build } from "esbuild";

const PROGRAMS = ["cli/main", "cli/wiring/runner"];
/** Large, and seldom loaded. */
const NOT_BUNDLED = ["@kubernetes/client-node", "@peculiar/*", "age-encryption", "openpgp", "socks", "undici"];
const OUT = "dist/bundle";
/** The libraries that are CommonJS need it for Node.js's own modules. */
const REQUIRE = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url);`;

/** Keeps each module's `import.meta.url` that of its own file in dist, since some find other files by it. */
const ownUrls = {
  name: "own-urls",
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const built = posix.join("..", ...relative("controller", path).split(sep)).replace(/ts$/, "js");
      const url = `new URL(${JSON.stringify(built)}, import.meta.url).href`;
      return { contents: (await readFile(path, "utf8")).replaceAll("import.meta.url", url), loader: "ts" };
    });
  },
};

/** The comment that a source file opens with, if it is a copyright notice. */
async function noticeIn(file) {
  const comment = /^\s*(\/\*[\s\S]*?\*\/|(?:\/\/.*\r?\n)+)/.exec(await readFile(file, "utf8"))?.[1] ?? "";
  return /copyright/i.test(comment) ? [comment.trimEnd()] : [];
}

/** Some packages ship no licence file. Bundling strips their comments, so the notices in those are kept here. */
async function creditsOf({ author, contributors = [], repository }, sources) {
  const authors = [author ?? [], contributors].flat().map((person) => person.name ?? person);
  const lines = [
    "This package ships no licence file.",
    ...authors.map((each) => `Author: ${each}`),
    ...(repository ? [`Source: ${repository.url ?? repository}`] : []),
  ];
  const notices = (await Promise.all(sources.map(noticeIn))).flat();
  return `${[lines.join("\n"), ...new Set(notices)].join("\n\n")}\n`;
}

async function licenseOf(directory, inputs) {
  const manifest = JSON.parse(await readFile(join(directory, "package.json"), "utf8"));
  const file = (await readdir(directory)).find((each) => /^licen[cs]e/i.test(each));
  const sources = inputs.filter((input) => libraryOf(input) === directory);
  const text = file ? await readFile(join(directory, file), "utf8") : await creditsOf(manifest, sources);
  return `${manifest.name} ${manifest.version} (${manifest.license})\n\n${text}`;
}

function libraryOf(file) {
  return /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0];
}

await rm(OUT, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: PROGRAMS.map((program) => `controller/${program}.ts`),
  outdir: OUT,
  entryNames: "[name]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: NOT_BUNDLED,
  // The same code, without the debugging switch that its build for Node.js looks up in the environment at every token.
  alias: { yaml: "./node_modules/yaml/browser/index.js" },
  banner: { js: REQUIRE },
  plugins: [ownUrls],
  metafile: true,
  logLevel: "warning",
});
for (const program of PROGRAMS) {
  const bundle = posix.relative(posix.dirname(`dist/${program}`), `${OUT}/${posix.basename(program)}.js`);
  await writeFile(`dist/${program}.js`, `#!/usr/bin/env node\nimport "${bundle}";\n`);
}
const inputs = Object.keys(metafile.inputs).sort();
const libraries = new Set(inputs.flatMap((file) => libraryOf(file) ?? []));
const licenses = await Promise.all([...libraries].sort().map((library) => licenseOf(library, inputs)));
await writeFile(join(OUT, "LICENSES.txt"), licenses.join("\n\n"));
