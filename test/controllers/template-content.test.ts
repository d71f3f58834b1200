import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withAllowList } from "../../controller/config/template/allow.ts";
import { differingPaths } from "../../controller/config/template/merge.ts";
import { fitToBuildFrom, readSnapshot } from "../../controller/controllers/operation/snapshot.ts";
import { createFleet, notice } from "../git/fleet.ts";
import { serveGit, testRepositories } from "../git/server.ts";
import { createRepo } from "../support/git.ts";
import { pinSubmodule, pointerTo, storeInLfs } from "../support/lfs.ts";

const MAIN = { branch: "main" };
const textsOf = ({ files }) => Object.fromEntries(files.map(({ path, content }) => [path, `${Buffer.from(content)}`]));

/** `lib` is the submodule `vendor` of the templates, and has the submodule `deep`. */
function withSubmodules() {
  const fleet = createFleet();
  const [lib, deep] = [createRepo(join(fleet.root, "lib")), createRepo(join(fleet.root, "deep"))];
  pinSubmodule(lib, "deep", "../deep", deep.commit({ "join.sh": storeInLfs(deep, "joins") }));
  const pinned = lib.commit({
    "server/main.tf": 'module "disk" { source = "../disk" }',
    "disk/main.tf": "# disk",
    "whole/main.tf": "",
    "whole/repool.yaml": "include: [deep/join.sh]",
    "huge.iso": pointerTo("never stored", 2 ** 32),
  });
  pinSubmodule(fleet.templates, "vendor", "../lib", pinned);
  pinSubmodule(fleet.templates, "private", "../no-such-repo", "1".repeat(40));
  fleet.templates.commit({ dangling: { symlink: "nowhere" } });
  const module = async () => (await fleet.poll()).pools[0].template.module;
  return { ...fleet, lib, deep, module };
}

test.each([
  ["its path", "vendor/whole", {}, ["vendor/deep/join.sh", "vendor/whole/main.tf", "vendor/whole/repool.yaml"]],
  ["a link", "pool", { "pool/join": { symlink: "../vendor/deep/join.sh" } }, ["join", "main.tf"]],
  [
    "include",
    "pool",
    { "pool/repool.yaml": "include: [vendor/deep]" },
    ["pool/main.tf", "pool/repool.yaml", "vendor/deep/join.sh"],
  ],
  [
    "a module's source",
    "pool",
    { "pool/main.tf": 'module "server" { source = "../vendor/server" }' },
    ["pool/main.tf", "vendor/disk/main.tf", "vendor/server/main.tf"],
  ],
])("a template reaches submodules by %s, and gets only what it needs", async (_, path, files, paths) => {
  const { templates, deep, push, module } = withSubmodules();
  templates.commit(files);
  deep.commit({ "join.sh": "newer than the pin" });
  push({ ...MAIN, path });
  const texts = textsOf(await module());
  expect(Object.keys(texts)).toEqual(paths);
  for (const name of paths.filter((each) => each.includes("join"))) expect(texts[name]).toBe("joins");
});

test("a submodule's commit rolls the pool only if it changes the template's files, and is a change to review", async () => {
  const { templates, lib, push, accepted } = withSubmodules();
  const first = templates.commit({ "pool/repool.yaml": "include: [vendor/disk]" });
  push(MAIN);
  const { fingerprints } = await accepted();
  const bump = (files) => {
    pinSubmodule(templates, "vendor", "../lib", lib.commit(files));
    return templates.commit({});
  };
  const second = bump({ "server/main.tf": "# unused" });
  expect(await accepted()).toMatchObject({ fingerprints, template: { commit: second } });
  bump({ "disk/main.tf": "# larger" });
  expect((await accepted()).fingerprints).not.toEqual(fingerprints);

  const repository = testRepositories().open(templates.path);
  const treeAt = async (commit) => repository.readTree(commit, await repository.listRefs());
  expect(await differingPaths(await treeAt(first), await treeAt(second))).toEqual(["vendor"]);
});

test("a submodule that is away, or lacks its commit, is asked again, and one that was read is not", async () => {
  const { templates, lib, push, accepted, resolution } = withSubmodules();
  templates.commit({ "pool/repool.yaml": "include: [vendor/disk]" });
  push(MAIN);
  renameSync(lib.path, `${lib.path}-away`);
  expect(await resolution()).toEqual(notice("invalid", "GitUnavailable", 'the submodule "vendor": cannot read'));
  renameSync(`${lib.path}-away`, lib.path);
  await accepted();

  lib.git("checkout", "--quiet", "--detach");
  const unmerged = lib.commit({ "disk/main.tf": "# from a fork" });
  lib.git("update-ref", "refs/pull/1/head", unmerged);
  pinSubmodule(templates, "vendor", "../lib", unmerged);
  templates.commit({});
  expect(await resolution()).toEqual(notice("invalid", "TemplateNotFound", "on any branch or tag"));
  lib.tag("merged");
  const taken = await accepted();
  renameSync(lib.path, `${lib.path}-away`);
  expect(await accepted()).toBe(taken);
});

test("a submodule obeys the allow-list, and that of a remote repo is never a local path", async () => {
  const { root, config, templates, lib, push, restart, resolution } = withSubmodules();
  const server = await serveGit(root, null);
  const repository = `${server.origin}/templates`;
  const allowing = (...allowTemplates) =>
    restart({ repositories: withAllowList(testRepositories(), { repo: config.path, allowTemplates }) });
  templates.commit({ "pool/repool.yaml": "include: [vendor/disk]" });
  push({ ...MAIN, repository });
  allowing(repository);
  expect(await resolution()).toEqual(notice("invalid", "TemplateNotAllowed", `${server.origin}/lib is not allowed`));
  expect(server.requests.filter(({ url }) => url.startsWith("/lib"))).toEqual([]);
  const { pools } = await allowing(server.origin, root).poll();
  expect(pools[0].template.module.addresses).toEqual([`${server.origin}/lib`]);

  pinSubmodule(templates, "vendor", lib.path, lib.git("rev-parse", "HEAD"));
  templates.commit({});
  expect(await resolution()).toEqual(notice("invalid", "TemplateNotAllowed", "its url is a local path"));
});

test("an LFS file rolls the pool by its content alone, and a pool of release 0.1.0 keeps its fingerprint", async () => {
  const { templates, push, accepted } = createFleet();
  push(MAIN);
  templates.commit({ "pool/data": "one" });
  const [plain] = (await accepted()).fingerprints;
  templates.commit({ "pool/data": storeInLfs(templates, "one") });
  // The second is what release 0.1.0 computed for these files, with the pointer among them.
  expect((await accepted()).fingerprints).toEqual([
    plain,
    "1-4143c5db6d14bb2cc0cc609894c69e03d31db481c646a9e74c31004beb8067ba",
  ]);
  templates.commit({ "pool/data": storeInLfs(templates, "two") });
  expect((await accepted()).fingerprints).not.toContain(plain);
});

test("an LFS file that cannot be had is refused, until it can", async () => {
  const { templates, push, resolution, accepted } = createFleet();
  push(MAIN);
  const refusalOf = (data) => {
    templates.commit({ "pool/data": data });
    return resolution();
  };
  const invalid = (message) => notice("invalid", "TemplateInvalid", message);
  expect(await refusalOf(pointerTo("large", 2 ** 23))).toEqual(invalid("larger than 8 MiB"));
  expect(await refusalOf(pointerTo("a").replace("oid", "ext-0-crypt sha256:1\noid"))).toEqual(invalid("an extension"));
  expect(await refusalOf(storeInLfs(templates, pointerTo("a")))).toEqual(invalid("is itself a pointer"));
  expect(await refusalOf(storeInLfs(templates, "whole", "rotten").replaceAll("\n", "\r\n"))).toEqual(
    notice("invalid", "TemplateNotFound", 'the LFS file "pool/data" has no object'),
  );
  storeInLfs(templates, "whole");
  await accepted();
});

test("a stored pointer gives way to its file, and no machine is built from one that cannot", async () => {
  const { templates, push, poll } = createFleet();
  templates.commit({ "pool/data": storeInLfs(templates, "one") });
  push(MAIN);
  const desired = await poll();
  const fileOf = (path, text) => ({ path, executable: false, content: Buffer.from(text) });
  const contextWith = (...files) => ({
    desired,
    record: { cluster: "prod", name: "web" },
    generation: { name: "web-a" },
    cluster: { store: { readSnapshot: async () => ({ module: { root: ".", files } }) } },
  });
  const [known, gone] = [fileOf("data", pointerTo("one")), fileOf("old", pointerTo("gone"))];
  const whole = await readSnapshot(contextWith(known));
  expect([whole.isRepaired, textsOf(whole.module)]).toEqual([true, { data: "one" }]);

  const context = contextWith(known, gone);
  const partial = await readSnapshot(context);
  expect([partial.isRepaired, textsOf(partial.module)]).toEqual([false, { data: "one", old: pointerTo("gone") }]);
  expect(textsOf(fitToBuildFrom(context, partial.module))).toEqual({ data: "one" });
  expect(() => fitToBuildFrom({ ...context, desired: undefined }, partial.module)).toThrow(
    expect.objectContaining({ code: "GitUnavailable" }),
  );
});
