import type { Bounds } from "../../api/config/amount.ts";
import type { Json } from "../../api/config/spec.generated.ts";
import { INVENTORY_VARIABLE, REPOOL_VARIABLE, SECRETS_VARIABLE } from "../../api/names.ts";
import type { Snapshot, Workspace } from "../../api/ports/engine.ts";
import { endpointMachines } from "../../api/record/control-plane.ts";
import { engineMachines, hasInventory, unitsOf } from "../../api/record/generation.ts";
import { nameOf } from "../../api/record/keys.ts";
import { secretOutputs, sortedOutputs, type Variables } from "../../api/record/outputs.ts";
import type { Machine } from "../../api/record/unit.ts";
import { textsIn } from "../../base/text.ts";
import { repoolVariable } from "../../config/template/variables.ts";
import type { EngineContext } from "./context.ts";
import { readEnv } from "./secrets/credentials.ts";

export type Draft = Omit<Snapshot, "engineVersion"> & { engineVersion?: string };
export type Env = Readonly<Record<string, string>>;

/** Everything that the template is given, by default with the machines that the generation has. */
export function variablesFor(
  { record, generation }: Pick<EngineContext, "record" | "generation">,
  { variables }: Draft,
  machines: Machine[] = engineMachines(generation),
  bounds: Bounds | null = "bounds" in generation ? generation.bounds : null,
): Variables {
  const { name, initialMetadata, template, stackOutputs } = generation;
  const outputs = (kind: "plain" | "sensitive"): Record<string, Json> =>
    Object.fromEntries(Object.entries(stackOutputs).map(([stack, given]) => [stack, sortedOutputs(given)[kind]]));
  // Another name would change the tags and user data of machines that run.
  const { cluster, name: key } = generation.builtAs ?? record;
  const facts = { cluster, pool: nameOf(key), generation: name, machines, ...initialMetadata };
  // After a stack's update has failed, the snapshot has the new template and the record the old.
  const owner = hasInventory(generation) || INVENTORY_VARIABLE in variables ? record.owner : undefined;
  const units = unitsOf(generation).filter((unit) => machines.some((machine) => machine.name === unit.name));
  const firstMachine = "firstMachine" in generation ? generation.firstMachine : undefined;
  const members = "controlPlane" in record ? record.controlPlane : undefined;
  // `kubeadm init` needs the endpoint to lead to its own machine.
  const endpoint = members
    ? endpointMachines(members, units)
    : firstMachine
      ? units.map(({ name }) => name)
      : undefined;
  const ours = {
    [INVENTORY_VARIABLE]: false,
    [REPOOL_VARIABLE]: repoolVariable({
      ...facts,
      owner,
      endpoint,
      firstMachine,
      bounds: bounds ?? undefined,
      shared: outputs("plain"),
    }),
    [SECRETS_VARIABLE]: outputs("sensitive"),
  };
  const declared = Object.entries(ours).filter(([key]) => template.contract.variables.some(({ name }) => name === key));
  return { ...variables, ...Object.fromEntries(declared) };
}

export async function openWorkspace(context: EngineContext, draft: Draft): Promise<{ workspace: Workspace; env: Env }> {
  const { deps, cluster, generation, signal } = context;
  const { name, spec, join, stackOutputs, outputs } = generation;
  const secrets = textsIn([outputs?.sensitive, ...Object.values(stackOutputs).map(secretOutputs)]);
  // A token is "id.secret", and its secret half is masked on its own too.
  for (const secret of [...secrets, ...(join ? [join.token, join.token.slice(7)] : [])]) deps.redactor.add(secret);
  if (join?.certificateKey) deps.redactor.add(join.certificateKey);
  const env = await readEnv(context);
  // Opening makes an empty state, which nobody would remove if a successor has discarded the generation meanwhile.
  await context.leader.confirm();
  const workspace = await deps.engine.open({
    engine: spec.engine.name,
    version: { allowed: spec.engine.version, built: generation.engineVersion ?? draft.engineVersion },
    generation: name,
    module: draft.module,
    variables: variablesFor(context, draft),
    backend: draft.backend,
    kubeconfig: cluster.kubeconfig(),
    env,
    signal,
  });
  return { workspace, env };
}

/** Opens the generation, and closes it again whatever comes of the work. */
export async function inWorkspace<T>(
  context: EngineContext,
  draft: Draft,
  work: (workspace: Workspace, env: Env) => Promise<T>,
): Promise<T> {
  const { workspace, env } = await openWorkspace(context, draft);
  try {
    return await work(workspace, env);
  } finally {
    await workspace.close();
  }
}
