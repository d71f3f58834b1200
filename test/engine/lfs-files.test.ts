import { join } from "node:path";
import { expect, test } from "vitest";
import { freezeModule } from "../../controller/adapters/engine/workdir/freeze.ts";
import { wireModuleLfs } from "../../controller/cli/wiring/module-lfs.ts";
import { withAllowList } from "../../controller/config/template/allow.ts";
import { listen, testRepositories } from "../git/server.ts";
import { createRepo, scratchDirectory, writeFiles } from "../support/git.ts";
import { pointerTo } from "../support/lfs.ts";
import { failure } from "../template/samples.ts";

const INDEX = JSON.stringify({ Modules: [{ Key: "a", Dir: ".terraform/modules/a" }] });
const fileOf = (path: string, text: string) => ({ path, executable: false, content: Buffer.from(text) });
const MAIN = fileOf("main.tf", 'module "a" {}');

/** Freezes what `init` left of a module. Its origin, if it has one, is down. */
async function freeze(files: Record<string, string>, { isClone = true, stored = [] } = {}) {
  const { origin } = await listen((_, response) => response.writeHead(503).end());
  const root = scratchDirectory();
  const directory = join(root, ".terraform/modules");
  if (isClone) createRepo(join(directory, "a")).git("remote", "add", "origin", `${origin}/a.git`);
  writeFiles(directory, { "modules.json": INDEX });
  writeFiles(join(directory, "a"), files);
  const all = testRepositories();
  return freezeModule(
    { root: ".", files: [MAIN, ...stored] },
    root,
    wireModuleLfs(all, withAllowList(all, { repo: root })),
  );
}

test.each([
  ["whose server is down", { data: pointerTo("a") }, {}, "NetworkError", "HTTP 503"],
  ["past the snapshot's limit", { data: pointerTo("a", 2 ** 27) }, {}, "EngineFailed", "past the 64 MiB"],
  ["from an archive", { data: pointerTo("a") }, { isClone: false }, "EngineFailed", "came without its repository"],
  [
    "on a server that is not allowed",
    { data: pointerTo("a"), ".lfsconfig": "[lfs]\nurl = http://127.0.0.1:1/other" },
    {},
    "EngineFailed",
    "is not allowed",
  ],
])("a fetched module's LFS file %s never stays a pointer", async (_, files, options, code, message) => {
  await expect(freeze(files, options)).rejects.toMatchObject(failure(code, message));
});

test("a snapshot opens without git, whatever it holds", async () => {
  const data = fileOf(".terraform/modules/a/data", pointerTo("a"));
  const stored = [fileOf(".terraform/modules/modules.json", INDEX), data];
  expect((await freeze({ data: pointerTo("a") }, { isClone: false, stored })).files).toContainEqual(data);
});

test("a pointer that `init` fetched over a snapshot's file, for a source that has changed, does not stay", async () => {
  const stored = [fileOf(".terraform/modules/modules.json", INDEX), fileOf(".terraform/modules/a/data", "older")];
  await expect(freeze({ data: pointerTo("a") }, { stored })).rejects.toMatchObject(failure("NetworkError", "HTTP 503"));
});
