// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are HCL's
import { expect, test } from "vitest";
import { readBuiltInTemplates } from "../../controller/cli/release.ts";
import { steeringVariable } from "../../controller/config/template/flow/plan-effects.ts";
import { secretArgumentsOf } from "../../controller/config/template/flow/secret-arguments.ts";
import { selectModule } from "../../controller/config/template/select.ts";
import { whyUntrusted } from "../../controller/controllers/preview/resources/trust.ts";
import { acceptedSpec } from "../policy/records.ts";

const moduleOf = (files) => ({
  root: ".",
  files: Object.entries(typeof files === "string" ? { "main.tf": files } : files).map(([path, text]) => ({
    path,
    executable: false,
    content: Buffer.from(text),
  })),
});
const steered = (module, name = "x", isLarge = false) => steeringVariable(module, [{ path: [name], isLarge }])?.what;
const CHILD = 'module "m" {\n source = "./m"\n y = var.x\n}\n';

test.each([
  ['provider "aws" {\n endpoints {\n ec2 = var.x\n }\n}', 'provider "aws" at main.tf:3'],
  ['locals {\n a = "https://${var.x}"\n}\ndata "http" "d" {\n url = local.a\n}', 'data "http"'],
  ['data "external" "d" {\n for_each = var.x\n program = [each.key]\n}', 'data "external"'],
  ['data "aws_secretsmanager_secret_version" "d" {\n secret_id = var["x"]\n}', "aws_secretsmanager"],
  ['resource "helm_release" "r" {\n repository = var.x\n}', "helm_release"],
  ['resource "aws_eip" "r" {\n address = var.x\n}\nprovider "helm" {\n host = aws_eip.r.address\n}', "helm"],
  ['resource "aws_instance" "r" {\n user_data = filebase64(var.x)\n}', "filebase64()"],
  ['resource "aws_instance" "r" {\n for_each = var.x\n user_data = file(each.value)\n}', "file()"],
  ['resource "aws_instance" "r" {\n a = var.x\n lifecycle {\n b = fileexists(self.a)\n }\n}', "fileexists()"],
  ["locals {\n a = [for p in var.x : file(p)]\n}", "file()"],
  ['locals {\n a = "%{ for p in var.x }${file(p)}%{ endfor }"\n}', "file()"],
  ["locals {\n a = templatestring(var.x, {})\n}", "templatestring()"],
  ["locals {\n a = provider::local::direxists(var.x)\n}", "a provider's function"],
  ["import {\n to = aws_instance.r\n id = var.x\n}", "import"],
  ['check "c" {\n data "http" "d" {\n url = var.x\n }\n}', "check"],
  ['module "m" {\n source = "registry/m/aws"\n y = var.x\n}', 'module "m"'],
  ['module "m" {\n source = "git::${var.x}"\n}', 'module "m"'],
  [{ "main.tf": CHILD, "m/main.tf": 'data "http" "d" {\n url = var.y\n}' }, "m/main.tf:2"],
  [
    { "main.tf": `${CHILD}provider "aws" {\n region = module.m.o\n}`, "m/main.tf": 'output "o" {\n value = var.y\n}' },
    "provider",
  ],
  [{ "main.tf": 'locals {\n a = templatefile("t", { p = var.x })\n}', t: "${file(p)}" }, "templatefile()"],
  [{ "main.tf.json": '{"import": {"to": "a.b", "id": "${var.x}"}}' }, "cannot follow"],
  ['locals { a = "', "cannot parse"],
])("an input can steer the plan of %j", (files, what) => {
  expect(steered(moduleOf(files))).toContain(what);
});

test("an input is mere data in a machine, an image's lookup or a template file, and a count is until it is huge", () => {
  const module = moduleOf({
    "main.tf": `${CHILD}provider "aws" {\n region = var.region\n}
      data "aws_ami" "image" {\n filter {\n values = [var.x]\n }\n}
      resource "aws_instance" "r" {\n count = var.n\n ami = data.aws_ami.image.id\n user_data = templatefile("t", { x = var.x })\n}`,
    "m/main.tf": 'resource "hcloud_server" "r" {\n image = var.y\n}',
    t: "${x}",
  });
  expect([steered(module), steered(module, "n")]).toEqual([undefined, undefined]);
  expect(steered(module, "n", true)).toContain("count");
});

test.each([
  ["aws/pool", "ami", "aws_instance.machine", "ami", "user_data"],
  ["aws/eks-pool", "ami", "aws_launch_template.nodes", "image_id"],
  ["azure/pool", "image", "azurerm_linux_virtual_machine.machine", "source_image_reference", "custom_data"],
  ["gcp/pool", "image", "google_compute_instance.machine", "boot_disk", "metadata"],
  ["hetzner/pool", "image", "hcloud_server.machine", "image", "user_data"],
  ["sandbox/pool", "image", "local_file.machine", "content"],
])(
  "%s shows a new %s with no approval, and hides what holds the token",
  async (path, input, resource, shown, hidden) => {
    const { module, contract } = await selectModule(await readBuiltInTemplates(), path, "opentofu");
    expect(contract.variables.map(({ name }) => name)).toContain(input);
    expect(steered(module, input)).toBeUndefined();
    const mayBeSecret = secretArgumentsOf(module, [["repool_join"], ["repool_secrets"]]);
    expect(mayBeSecret(resource, shown)).toBe(false);
    if (hidden) expect(mayBeSecret(resource, hidden)).toBe(true);
  },
);

test.each([
  "md5(var.key)",
  "data.cloudinit_config.c.rendered",
  "data.external.e.result.a",
  "data.aws_ssm_parameter.p.value",
  "random_password.p.bcrypt_hash",
  'file("/run/credentials")',
  "nonsensitive(var.other)",
])("%s may be a secret", (value) => {
  const module = moduleOf(`resource "aws_instance" "r" {\n a = ${value}\n b = file("\${path.module}/b")\n}
    data "cloudinit_config" "c" {\n part {\n content = var.key\n }\n}
    data "external" "e" {}\ndata "aws_ssm_parameter" "p" {}\nresource "random_password" "p" {}`);
  const mayBeSecret = secretArgumentsOf(module, [["key"]]);
  expect(["a", "b", "computed"].map((name) => mayBeSecret("aws_instance.r", name))).toEqual([true, false, true]);
});

test("only the code that runs is trusted, and only with the same credentials", () => {
  const at = (content, spec = {}, pin = {}) => {
    const { spec: defaults, template, ...rest } = acceptedSpec();
    const place = { repository: "https://git.example.com/templates.git", content };
    return { ...rest, spec: { ...defaults, ...spec }, template: { ...template, ...place, ...pin } };
  };
  const why = (asked, trusted = at("running")) =>
    whyUntrusted(trusted, asked, moduleOf('provider "aws" {\n region = var.region\n}'));

  expect(why(at("running", { inputs: { image: "b" } }, { ref: "a-tag-with-the-same-files" }))).toBeUndefined();
  expect(why(at("later"))).toBe("it changes the template's code");
  expect(why(at("later", {}, { path: "other" }))).toContain("another template");
  expect(why(at("running"), null)).toContain("it is new");
  expect(why(at("running", { inputs: { region: null } }))).toContain("var.region changes");
  for (const field of ["env", "secretInputs", "uses", "engine"])
    expect(why(at("running", { [field]: ["other"] }))).toBe(`it changes spec.${field}`);
});
