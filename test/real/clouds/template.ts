import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { changesOf } from "../../../controller/adapters/engine/changes.ts";
import { straysIn } from "../../../controller/adapters/engine/strays/inventory.ts";
import { removalState } from "../../../controller/adapters/engine/strays/removal-state.ts";
import { writeFiles } from "../../../controller/adapters/engine/workdir/files.ts";
import { readDirectoryTree } from "../../../controller/adapters/os/directory.ts";
import type { Variables } from "../../../controller/api/record/outputs.ts";
import { BUILT_IN_TEMPLATES } from "../../../controller/cli/release.ts";
import { type Selection, selectModule } from "../../../controller/config/template/select.ts";
import { scratchDirectory } from "../../support/git.ts";
import { testPrograms } from "../../support/programs.ts";
import { requireIsolation } from "../isolation/isolate.ts";
import { condaPrefix } from "../programs.ts";
import type { StandIn } from "./stand-in.ts";

export async function builtIn(path: string): Promise<Selection> {
  return selectModule(await readDirectoryTree(BUILT_IN_TEMPLATES), path, "opentofu");
}

/** Exactly the files that repool would give the engine, with the real providers and none of this machine's credentials. */
export async function initTemplate(path: string, env: Record<string, string> = {}) {
  // Without credentials, a provider would ask a metadata address.
  requireIsolation();
  const [{ module }, toolbox, directory, home] = [
    await builtIn(path),
    await testPrograms(),
    scratchDirectory(),
    scratchDirectory(),
  ];
  await writeFiles(directory, module.files);
  const plugins = join(condaPrefix(path.startsWith("aws/") ? "aws" : "clouds"), "plugins", "registry.terraform.io");
  await execa`cp --recursive --symbolic-link ${plugins} ${join(home, "registry.opentofu.org")}`;
  const cwd = join(directory, module.root);
  const tofu = execa({ cwd, env: { ...env, PATH: toolbox.env.PATH, HOME: home }, extendEnv: false });
  await tofu`tofu init -no-color -plugin-dir=${home}`;
  return { cwd, tofu };
}

/** Runs a template on a local state, and reads its plans and its inventory as the controller does. */
export async function openTemplate(path: string, { env, override = {} }: Omit<StandIn, "resources">) {
  const { cwd, tofu } = await initTemplate(path, env);
  await writeFile(join(cwd, "override.tf.json"), JSON.stringify(override));
  const state = join(cwd, "terraform.tfstate");

  async function show(variables: Variables, ...flags: string[]) {
    await writeFile(join(cwd, "terraform.tfvars.json"), JSON.stringify(variables));
    await tofu`tofu plan -no-color -out=plan ${flags}`;
    return JSON.parse((await tofu`tofu show -json plan`).stdout);
  }

  const plan = async (variables: Variables, ...flags: string[]) => changesOf(await show(variables, ...flags));
  const findStrays = async (variables: Variables) =>
    straysIn(await show({ ...variables, repool_inventory: true }, "-refresh=false"));

  async function apply(variables: Variables, ...flags: string[]) {
    const changes = await plan(variables, ...flags);
    await tofu`tofu apply -no-color plan`;
    return changes;
  }

  async function outputs(): Promise<Variables> {
    const all: Record<string, { value: string }> = JSON.parse((await tofu`tofu output -json`).stdout);
    return Object.fromEntries(Object.entries(all).map(([name, { value }]) => [name, value]));
  }

  async function destroyWithoutState(variables: Variables): Promise<void> {
    await rm(state);
    const { text, targets } = removalState(await findStrays(variables));
    await writeFile(state, text);
    await apply(variables, "-destroy", ...targets.map((target) => `-target=${target}`));
  }

  return { plan, apply, findStrays, outputs, destroyWithoutState };
}
