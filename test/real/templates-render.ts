import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { BUILT_IN_TEMPLATES } from "../../controller/cli/release.ts";
import { scratchDirectory } from "../support/git.ts";
import { testPrograms } from "../support/programs.ts";
import { CLOUD_INIT_ROOT, condaPrefix } from "./programs.ts";

export const MACHINE = "web-k3f2a-0";

/** Copies files of the built-in templates into a new module, at the same depth as a template. */
export function moduleWith(...paths: string[]): string {
  const root = scratchDirectory();
  const module = join(root, "any/pool");
  mkdirSync(module, { recursive: true });
  cpSync(join(BUILT_IN_TEMPLATES, "modules"), join(root, "modules"), { recursive: true });
  for (const path of paths) cpSync(join(BUILT_IN_TEMPLATES, path), join(module, path.replace(/.*\//, "")));
  return module;
}

export async function outputOf(cwd: string, name: string, variables: object, program = "tofu") {
  writeFileSync(join(cwd, "terraform.tfvars.json"), JSON.stringify(variables));
  const engine = execa({ cwd, env: (await testPrograms()).env });
  await engine`${program} init -no-color`;
  await engine`${program} apply -auto-approve -no-color`;
  return JSON.parse((await engine`${program} output -json ${name}`).stdout);
}

export async function renderModule(variables: object, program = "tofu"): Promise<string> {
  return (await outputOf(join(moduleWith(), "../../modules/cloud-init"), "user_data", variables, program))[MACHINE];
}

/** The user data of a template, from its own call of the module. That needs none of its providers. */
export async function renderTemplate(path: string, variables: object): Promise<string> {
  const module = moduleWith(`${path}/variables.tf`);
  const blocks = readFileSync(join(BUILT_IN_TEMPLATES, path, "main.tf"), "utf8").match(/^(locals|module) .*?^}$/gms);
  const output = 'output "user_data" {\n  value = module.cloud_init.user_data\n  sensitive = true\n}';
  writeFileSync(join(module, "main.tf"), [...(blocks ?? []), output].join("\n"));
  return (await outputOf(module, "user_data", variables))[MACHINE];
}

export function saved(text: string) {
  const file = join(scratchDirectory(), "file");
  writeFileSync(file, text);
  return file;
}

export async function cloudInitSchema(text: string) {
  const env = { PYTHONPATH: join(CLOUD_INIT_ROOT, "usr/lib/python3/dist-packages") };
  const python = join(condaPrefix("cloudInit"), "bin/python");
  return (await execa({ env })`${python} ${CLOUD_INIT_ROOT}/usr/bin/cloud-init schema --config-file ${saved(text)}`)
    .stdout;
}

export const kubeadmValidate = (text: string) =>
  execa`${condaPrefix("node")}/bin/kubeadm config validate --config ${saved(text)}`;

export function fileIn(cloudConfig: string, name: string): string {
  return parse(cloudConfig).write_files.find(({ path }) => path.endsWith(name)).content;
}
