// biome-ignore-all lint/suspicious/noTemplateCurlyInString: HCL
import { expect, test } from "vitest";
import { resolveSpec } from "../../controller/config/template/accept.ts";
import { checkFiles } from "../../controller/config/template/check/files.ts";
import { fingerprint } from "../../controller/config/template/fingerprint.ts";
import { select, specOf } from "./samples.ts";

const REPO = { "hardening.sh": "", "scripts/a.sh": "", "scripts/b.txt": "", "pool/own.sh": "", "pool/README.md": "" };
const SOURCE = { repository: "config", branch: "main", path: ".", commit: "c" };
const EXISTS = 'locals { a = fileexists("${path.module}/../hardening.sh") }';

async function resolutionOf(main: string, { files = {}, fields = {}, previous = null, pinned = {} } = {}) {
  const { module, content, contract } = await select({ ...REPO, "pool/main.tf": main, ...files }, "pool");
  const pin = { repository: "templates", path: "pool", ref: "main", commit: "t", fixed: false, content, contract };
  const template = { kind: "found", pin: { ...pin, ...pinned }, module };
  const pool = {
    kind: "valid",
    name: "web",
    cluster: "prod",
    at: { file: "web.yaml" },
    spec: specOf(fields),
    template,
  };
  return resolveSpec("web", "prod", { source: SOURCE, history: new Set(["c"]), pools: [pool] }, previous);
}

const local = (value: string) => `locals { a = ${value} }`;

test.each([
  [EXISTS, "hardening.sh"],
  [local('fileexists("../hardening.sh")'), "hardening.sh"],
  [local('try(file("${path.root}/../hardening.sh"), "")'), "hardening.sh"],
  [local('can(filesha256(abspath("${path.cwd}/../hardening.sh")))'), "hardening.sh"],
  [local('try(templatefile(format("%s/../%s.sh", path.module, "hardening"), {}), "")'), "hardening.sh"],
  [local('fileexists(join("/", [path.module, "..", "hardening.sh"]))'), "hardening.sh"],
  [local('fileexists("${dirname(abspath(path.module))}/hardening.sh")'), "hardening.sh"],
  [local('fileset("${path.module}/../scripts", "*.sh")'), "scripts/a.sh"],
  [local('fileset(path.module, "../**/[a-c].{txt,md}")'), "scripts/b.txt"],
  [local('[for name in ["none", "../hardening.sh"] : name if fileexists(name)]'), "hardening.sh"],
  [local('fileexists("../scripts/${terraform_data.a.id}.sh")'), "scripts/a.sh"],
  [local('fileexists("../pool/own.sh")'), "pool/own.sh"],
  [local('try(file("${path.module}/README.md"), "")'), "pool/README.md"],
  ['locals {\n top = "${path.module}/.."\n a = fileexists("${local.top}/hardening.sh")\n}', "hardening.sh"],
  ['variable "hook" { default = "../hardening.sh" }\nlocals { a = fileexists(var.hook) }', "hardening.sh"],
  ['resource "a" "b" {\n for_each = toset(["../hardening.sh"])\n c = fileexists(each.key)\n}', "hardening.sh"],
  ['data "archive_file" "a" { source_dir = "${path.module}/../scripts" }', "scripts/a.sh"],
  ['resource "a" "b" {\n provisioner "local-exec" { command = "sh \\"../hardening.sh\\" || true" }\n}', "hardening.sh"],
  ['module "far" {\n source = "example/far/cloud"\n hook = "${path.module}/../hardening.sh"\n}', "hardening.sh"],
])("refuses %s, naming %s", async (main, path) => {
  expect(await resolutionOf(main)).toMatchObject({
    kind: "invalid",
    notice: { reason: "TemplateInvalid", message: expect.stringMatching(`main.tf:\\d reads "${path}"`) },
  });
});

test.each([
  ["an input", 'variable "hook" {}\nlocals { a = fileexists(var.hook) }', {}, { inputs: { hook: "../hardening.sh" } }],
  [
    "a variable file",
    'variable "a" {}\nlocals { a = fileexists(var.a) }',
    { "pool/a.auto.tfvars": 'a = "../hardening.sh"' },
  ],
  ["JSON", "", { "pool/a.tf.json": JSON.stringify({ locals: { a: '${fileexists("../hardening.sh")}' } }) }],
  [
    "a rendered file",
    local('templatefile("a.tftpl", { top = ".." })'),
    { "pool/a.tftpl": '%{ if fileexists("${top}/hardening.sh") }a%{ endif }' },
  ],
  [
    "an included module",
    'module "a" {\n source = "../modules/a"\n name = "hardening"\n}',
    {
      "pool/repool.yaml": "include: [../modules]",
      "modules/a/main.tf": 'variable "name" {}\nlocals { a = fileexists("${path.module}/../../${var.name}.sh") }',
    },
  ],
])("follows the path through %s", async (_, main, files, fields = {}) => {
  expect((await resolutionOf(main, { files, fields })).notice?.message).toContain('reads "hardening.sh"');
});

test.each([
  [EXISTS, { "pool/repool.yaml": "include: [hardening.sh]" }],
  [local('fileset("../scripts", "*.sh")'), { "pool/repool.yaml": "include: [scripts/a.sh]" }],
  [local('fileexists("linked/a.sh")'), { "pool/linked": { symlink: "../scripts" } }],
  [local('fileexists("${path.module}/../absent.sh")'), {}],
  [local('fileexists("/hardening.sh") || fileexists("../../hardening.sh")'), {}],
  [local('fileexists("${path.module}/${terraform_data.a.id}")'), {}],
  [local('fileset(path.module, "*.sh")'), {}],
  [`# ${EXISTS}\n${local('"see ../hardening.sh"')}`, {}],
  ['variable "hook" { default = "own.sh" }\nlocals { a = fileexists(var.hook) }', {}],
])("accepts %s with %j, which finds what it would by hand", async (main, files) => {
  expect(await resolutionOf(main, { files })).toEqual({ kind: "accepted", accepted: expect.anything() });
});

test("a pool that runs without the file keeps its fingerprint and can be scaled, but builds nothing new", async () => {
  const { content, contract } = await select({ "pool/main.tf": EXISTS, "pool/own.sh": "" }, "pool");
  const [spec, template] = [specOf(), { repository: "templates", path: "pool", ref: "main", content, contract }];
  const previous = { spec, template, source: SOURCE, fingerprints: [fingerprint(spec, content)] };
  expect(await resolutionOf(EXISTS, { previous, fields: { count: 5 } })).toMatchObject({
    accepted: { spec: { count: 5 }, fingerprints: previous.fingerprints },
    notice: { message: expect.stringContaining('"hardening.sh"') },
  });
  const movedToLfs = { content: "by pointers", plainContent: content };
  expect(await resolutionOf(EXISTS, { previous, pinned: movedToLfs })).toMatchObject({ kind: "accepted" });
  expect(await resolutionOf(EXISTS, { previous, fields: { restartedAt: "now" } })).toMatchObject({ kind: "invalid" });
});

test("template check names the file too", async () => {
  const { module, contract } = await select({ ...REPO, "pool/main.tf": EXISTS }, "pool");
  expect(checkFiles(module, contract, true)).toEqual([
    { level: "problem", message: expect.stringContaining('main.tf:1 reads "hardening.sh"') },
  ]);
});
