import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { readDirectoryTree } from "../../controller/adapters/os/directory.ts";
import { BUILT_IN_TEMPLATES } from "../../controller/cli/release.ts";
import { checkFiles, checkInputs, inputNames, missingInputs } from "../../controller/config/template/check/files.ts";
import { selectModule } from "../../controller/config/template/select.ts";
import { testPrograms } from "../support/programs.ts";

const tree = await readDirectoryTree(BUILT_IN_TEMPLATES);
const templates = [...tree.keys()].filter((path) => path.endsWith("/repool.yaml")).map(dirname);

// A first install can outlast a test's time limit.
beforeAll(testPrograms);

test.each(["tofu", "terraform"] as const)("%s parses every file, and would format none", async (program) => {
  const toolbox = await testPrograms();
  const fmt = execa({ env: { ...toolbox.env, CHECKPOINT_DISABLE: "1" }, reject: false });
  const { exitCode, stdout, stderr } = await fmt`${toolbox.path(program)} fmt -check -recursive ${BUILT_IN_TEMPLATES}`;
  expect({ exitCode, stdout, stderr }).toEqual({ exitCode: 0, stdout: "", stderr: "" });
});

test.each(templates)("%s keeps the contract, and its schema describes exactly its inputs", async (path) => {
  const { module, contract } = await selectModule(tree, path, "opentofu");
  expect(checkFiles(module, contract, path === "aws/eks-cluster").map(({ level }) => level)).toEqual(["ok"]);
  expect(contract.variables).toContainEqual({ name: "repool_inventory", required: false });
  const { properties, required = [] } = contract.inputSchema as { properties: object; required?: string[] };
  expect(Object.keys(properties).sort()).toEqual(inputNames(contract));
  expect(required.toSorted()).toEqual(missingInputs(contract, []));
});

test.each(templates.filter((path) => path !== "sandbox/pool"))("the README of %s names every input", async (path) => {
  const { contract } = await selectModule(tree, path, "opentofu");
  const readme = readFileSync(join(BUILT_IN_TEMPLATES, path, "README.md"), "utf8");
  expect(inputNames(contract).filter((name) => !readme.includes(`| \`${name}\` |`))).toEqual([]);
});

test("the examples in the docs fit their templates", async () => {
  const page = readFileSync(join(BUILT_IN_TEMPLATES, "../../docs/reference/built-in-templates.md"), "utf8");
  const documents = [...page.matchAll(/```yaml\n(.*?)```/gs)].flatMap(([, text]) => parseAllDocuments(text));
  const specs = documents.map((document) => document.toJS().spec).filter((spec) => spec?.template);
  expect(specs).toHaveLength(7);
  for (const { template, inputs, secretInputs = [] } of specs) {
    const { contract } = await selectModule(tree, template.path, "opentofu");
    const secretNames = secretInputs.map(({ name }) => name);
    expect(checkInputs(contract, inputs, secretNames)).toEqual([]);
  }
});
