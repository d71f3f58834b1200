import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createBinaryFinder } from "../../adapters/engine/binary.ts";
import { changesOf } from "../../adapters/engine/changes.ts";
import { explainErrors } from "../../adapters/engine/diagnostics.ts";
import { type ShownInventory, straysIn } from "../../adapters/engine/strays/inventory.ts";
import { withEarlyVariables } from "../../adapters/engine/workdir/early-variables.ts";
import { writeFiles } from "../../adapters/engine/workdir/files.ts";
import { freezeModule } from "../../adapters/engine/workdir/freeze.ts";
import { type Environment, runProcess } from "../../adapters/os/process.ts";
import type { EngineName, Json } from "../../api/config/spec.generated.ts";
import type { Module } from "../../api/config/template.ts";
import type { PlannedChange, ReadModuleLfs, Stray } from "../../api/ports/engine.ts";
import type { Variables } from "../../api/record/outputs.ts";
import { Failure } from "../../base/failure.ts";
import type { SamplePlan, SamplePlanner } from "../../config/template/check/plans.ts";

export type PlannerOptions = {
  engine: EngineName;
  /** For `init` and `validate`. */
  variables: Variables;
  readLfs: ReadModuleLfs;
  /** With no link in its path. */
  scratch: string;
  environment: Environment;
  signal: AbortSignal;
};

type Shown = ShownInventory & {
  resource_changes?: { address: string; mode: string; change: { after: Record<string, Json> | null } }[];
  configuration: { root_module: { variables?: Record<string, { sensitive?: boolean }> } };
};

const TIMEOUT_MS = 10 * 60_000;
/** These could point the engine at a real state, or change what a command does. */
const STEERING = /^TF_(CLI_ARGS(_.*)?|WORKSPACE|DATA_DIR)$/;
const LOCAL_BACKEND = { terraform: { backend: { local: {} } } };

/** Initialises and validates a copy of the module, on an empty state of its own. Throws `EngineFailed` if that fails. */
export async function openPlanner(
  module: Module,
  { engine, variables: early, readLfs, scratch, environment, signal }: PlannerOptions,
): Promise<SamplePlanner> {
  const { program, path } = await createBinaryFinder(environment)(engine, {}, scratch);
  const cwd = join(scratch, "module", module.root);
  const inherited = Object.fromEntries(Object.entries(environment).filter(([name]) => !STEERING.test(name)));
  const env = { ...inherited, CHECKPOINT_DISABLE: "1", TF_IN_AUTOMATION: "1", TF_INPUT: "0" };

  async function run(command: string, ...flags: string[]): Promise<string> {
    const args = [command, "-no-color", ...flags];
    const { code, stdout, stderr } = await runProcess({ program: path, args, env, cwd, signal, timeoutMs: TIMEOUT_MS });
    if (code === 0) return stdout;
    throw new Failure("EngineFailed", `${program} ${command} failed: ${explainErrors(stdout, stderr, (text) => text)}`);
  }

  async function show(variables: Variables): Promise<Shown> {
    const [variablesFile, planFile] = [join(scratch, "trial.tfvars.json"), join(scratch, "trial.tfplan")];
    await writeFile(variablesFile, JSON.stringify(variables));
    await run("plan", "-json", `-var-file=${variablesFile}`, `-out=${planFile}`);
    const shown = await withEarlyVariables(cwd, variables, () => run("show", "-json", planFile));
    // Warnings about the CLI configuration can come before the JSON.
    return JSON.parse(/^\{.*/m.exec(shown)?.[0] ?? "");
  }

  async function plan(variables: Variables): Promise<SamplePlan> {
    const shown = await show(variables);
    const outputs = Object.entries(shown.output_changes ?? {});
    const declared = Object.entries(shown.configuration.root_module.variables ?? {});
    return {
      resources: (shown.resource_changes ?? [])
        .filter(({ mode }) => mode === "managed")
        .map(({ address, change }) => ({ address, values: change.after ?? {} })),
      plainVariables: declared.filter(([, { sensitive }]) => !sensitive).map(([name]) => name),
      outputs: outputs
        .filter(([, { after, after_unknown }]) => after_unknown || (after ?? null) !== null)
        .map(([name]) => name),
    };
  }

  await writeFiles(join(scratch, "module"), module.files);
  await writeFile(join(cwd, "~repool_override.tf.json"), JSON.stringify(LOCAL_BACKEND));
  await withEarlyVariables(cwd, early, async () => {
    await run("init");
    await freezeModule(module, join(scratch, "module"), readLfs);
    await run("validate");
  });
  const list = async (variables: Variables): Promise<Stray[]> =>
    straysIn(await show(variables)).map(({ entry }) => entry);
  return { plan, list, compare };
}

/** Puts the difference in the form of a plan, so that it is parsed exactly as the controller parses one. */
function compare(from: SamplePlan, to: SamplePlan): PlannedChange[] {
  const addresses = new Set([...from.resources, ...to.resources].map(({ address }) => address));
  const resource_changes = [...addresses].map((address) => {
    const [before, after] = [from, to].map(({ resources }) => resources.find((one) => one.address === address)?.values);
    const action = before && after ? "update" : before ? "delete" : "create";
    return { address, mode: "managed", change: { actions: [action], before, after } };
  });
  const changes = changesOf({ format_version: "1.0", resource_changes });
  return changes.filter(({ action, attributes }) => action !== "update" || attributes.length > 0);
}
