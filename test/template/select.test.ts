import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readDirectoryTree } from "../../controller/adapters/os/directory.ts";
import { selectModule } from "../../controller/config/template/select.ts";
import { scratchDirectory, writeFiles } from "../support/git.ts";
import { failure, select } from "./samples.ts";

const pathsOf = ({ module }) => [module.root, ...module.files.map(({ path }) => path)];
const withSettings = (text, more = {}) => ({ "pool/main.tf": "", "pool/repool.yaml": text, ...more });

test("a module that stands alone is put at the top", async () => {
  const selection = await select({ "aws/pool/main.tf": "", "aws/pool/a/b": "", "aws/pool-2/c.tf": "" }, "aws/pool");
  expect(pathsOf(selection)).toEqual([".", "a/b", "main.tf"]);
  expect(selection.contract).toEqual({ unit: "group", variables: [] });
});

test("a module that includes others keeps the repository's layout", async () => {
  const others = { "lib/a.tf": 'variable "inner" {}', "scripts/a.sh": "", "scripts/b.sh": "" };
  const selection = await select(withSettings("unit: machine\ninclude: [../lib/, scripts/a.sh]", others), "pool");
  expect(pathsOf(selection)).toEqual(["pool", "lib/a.tf", "pool/main.tf", "pool/repool.yaml", "scripts/a.sh"]);
  expect(selection.contract).toEqual({ unit: "machine", variables: [] });
});

test("links are followed, and become copies", async () => {
  const files = {
    latest: { symlink: "v2" },
    "v2/main.tf": { symlink: "../common.tf" },
    "v2/lib": { symlink: "../lib" },
  };
  const selection = await select({ ...files, "common.tf": 'variable "a" {}', "lib/b": "" }, "latest");
  expect(pathsOf(selection)).toEqual([".", "lib/b", "main.tf"]);
  expect(selection.contract.variables).toEqual([{ name: "a", required: true }]);
});

test.each([
  ["aws/pol", "TemplateNotFound", 'does not exist (modules: aws/pool, gcp); did you mean "aws/pool"?'],
  ["aws", "TemplateInvalid", "holds no .tf, .tf.json or .tofu file (modules: aws/pool, gcp)"],
  ["gcp/main.tofu", "TemplateInvalid", "is a file, not a directory"],
  ["../aws", "TemplateInvalid", "leaves the repository"],
  ["vendor/pool", "TemplateInvalid", '"vendor" is a submodule'],
])("the path %s is refused", async (path, code, message) => {
  const files = {
    "aws/pool/main.tf": "",
    "gcp/main.tofu": "",
    "gcp/.terraform/m/a.tf": "",
    vendor: { submodule: true },
  };
  await expect(select(files, path)).rejects.toMatchObject(failure(code, message));
});

test.each([
  ["an absolute link", { "pool/a": { symlink: "/etc/hostname" } }, 'link "pool/a" leaves the repository'],
  ["a link past the root", { "pool/a": { symlink: "../../a" } }, "leaves the repository"],
  ["a dangling link", { "pool/a": { symlink: "b" } }, "points to nothing"],
  ["a loop", { "pool/a": { symlink: "b" }, "pool/b": { symlink: "a" } }, "round in a circle"],
  ["a link to its own directory", { "pool/a": { symlink: "." } }, "a directory that holds it"],
  ["a submodule", { "pool/a": { submodule: true } }, "is a submodule"],
  ["misnamed settings", { "pool/repool.yml": "" }, "name it repool.yaml"],
  ["too many bytes", { "pool/big": "x".repeat(2 ** 23 + 1) }, 'larger than 8 MiB, counting up to "pool/big"'],
  ["too many files", Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`pool/${n}`, ""])), "more than 2000"],
])("a module with %s is refused", async (_, files, message) => {
  await expect(select({ "pool/main.tf": "", ...files }, "pool")).rejects.toMatchObject(
    failure("TemplateInvalid", message),
  );
});

test.each([
  ["uint: machine", 'unknown field "uint"; did you mean "unit"?'],
  ["unit: machines", 'did you mean "machine"?'],
  ["- a", "must be a mapping"],
  ["unit: [", "repool.yaml: "],
  ["include: lib", "must be a list of paths"],
  ["include: [../../lib]", "leaves the repository"],
  ["include: [/lib]", "leaves the repository"],
  ["include: [../README.md]", "never part of a template"],
  ["include: [../libs]", '"libs" does not exist (beside it: lib, pool); did you mean "lib"?'],
  ["inputs: { type: thing }", "not a usable JSON Schema"],
  ["inputs: { $ref: other.json }", "not a usable JSON Schema"],
  ["inputs: { $ref: 'http://json-schema.org/draft-07/schema#' }", "not a usable JSON Schema"],
  ["inputs: &a { a: *a }", "repool.yaml: "],
])("the settings %j are refused", async (text, message) => {
  await expect(select(withSettings(text, { "lib/a": "" }), "pool")).rejects.toThrow(message);
});

test.each([
  ["a BOM and CRLF", "\uFEFFunit: machine\r\ninclude:\r\ninputs:\r\n"],
  ["JSON", '{ "unit": "machine" }'],
])("settings may have %s", async (_, text) => {
  expect((await select(withSettings(text), "pool")).contract).toEqual({ unit: "machine", variables: [] });
});

test("a file that is too large to be read at all is refused by its size", async () => {
  const root = scratchDirectory();
  writeFiles(root, { "main.tf": "", "disk.img": "" });
  truncateSync(join(root, "disk.img"), 2 ** 32);
  await expect(selectModule(await readDirectoryTree(root, () => true), ".", "opentofu")).rejects.toMatchObject(
    failure("TemplateInvalid", 'larger than 8 MiB, counting up to "disk.img"'),
  );
});
