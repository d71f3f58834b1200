import { JOIN_VARIABLE, REPOOL_VARIABLE, SECRETS_VARIABLE } from "../../../api/names.ts";
import type { Snapshot } from "../../../api/ports/engine.ts";
import type { AnyGeneration } from "../../../api/record/generation.ts";
import { type Outputs, secretOutputs, sortedOutputs } from "../../../api/record/outputs.ts";
import { formsOf } from "../../../base/secret-forms.ts";
import { partsOf, SHORTEST_DISTINCTIVE } from "../../../base/secret-parts.ts";
import { textsIn } from "../../../base/text.ts";
import { ENV_PREFIX } from "../../../config/template/inputs.ts";
import { outputsFedBy, type VariablePath } from "../../../config/template/secret-flow.ts";
import type { Env } from "../workspace.ts";
import { isGivenSecrets } from "./secrecy.ts";

type Given = Pick<Snapshot, "module" | "variables" | "secretNames">;

export function needsCheck(outputs: Outputs, generation: AnyGeneration): boolean {
  return outputs.exposed === undefined && Object.keys(outputs.plain).length > 0 && isGivenSecrets(generation);
}

/**
 * Notes the plain outputs that may hold a secret. The template's references show them however the secret was
 * transformed, and their values show those that it reached unseen, as through a file or a cloud.
 */
export function checkOutputs(outputs: Outputs, generation: AnyGeneration, given: Given, env: Env): Outputs {
  if (!needsCheck(outputs, generation)) return outputs;
  const names = Object.keys(outputs.plain);
  const fed = outputsFedBy(given.module, secretVariables(generation), names);
  const needles = credentialForms(generation, given, env);
  const holdsSecret = (name: string): boolean => {
    const text = [JSON.stringify(outputs.plain[name]), ...textsIn(outputs.plain[name])].join("\n");
    return needles.some((needle) => text.includes(needle));
  };
  return { ...outputs, exposed: names.filter((name) => fed.includes(name) || holdsSecret(name)) };
}

function secretVariables({ spec, join, stackOutputs }: AnyGeneration): VariablePath[] {
  const fromEnv = spec.env.filter(({ name, value }) => value === undefined && name.startsWith(ENV_PREFIX));
  return [
    ...spec.secretInputs.map(({ name }) => [name]),
    ...fromEnv.map(({ name }) => [name.slice(ENV_PREFIX.length)]),
    ...(join ? [[JOIN_VARIABLE, "token"]] : []),
    ...(join?.certificateKey ? [[JOIN_VARIABLE, "certificate_key"]] : []),
    ...Object.entries(stackOutputs).flatMap(([stack, given]) => [
      ...Object.keys(sortedOutputs(given).sensitive).map((name) => [SECRETS_VARIABLE, stack, name]),
      ...(given.givenPlain ?? []).map((name) => [REPOOL_VARIABLE, "shared", stack, name]),
    ]),
  ];
}

/** Only passwords, tokens and keys count: a project or an account beside them is in the id of every resource. */
function credentialForms(
  { spec, join, stackOutputs }: AnyGeneration,
  { variables, secretNames }: Given,
  env: Env,
): string[] {
  const fromEnv = spec.env.filter(({ value }) => value === undefined).map(({ name }) => ({ [name]: env[name] }));
  const named = JSON.stringify([fromEnv, Object.values(stackOutputs).map(secretOutputs)]);
  const whole = textsIn([secretNames.map((name) => variables[name]), join?.token.split("."), join?.certificateKey]);
  // What git holds already is no secret, even if a Secret holds it too.
  const inGit = JSON.stringify(spec.inputs);
  return [...whole, named]
    .flatMap(partsOf)
    .filter(({ text, credential }) => credential && text.length >= SHORTEST_DISTINCTIVE && !inGit.includes(text))
    .flatMap(({ text }) => formsOf(text));
}
