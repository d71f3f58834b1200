import type { ClusterSpec, Json } from "../../../api/config/spec.generated.ts";
import type { Module } from "../../../api/config/template.ts";
import { INVENTORY_VARIABLE, JOIN_VARIABLE, REPOOL_VARIABLE, SECRETS_VARIABLE } from "../../../api/names.ts";
import { type Cluster, serverOf } from "../../../api/ports/cluster.ts";
import { defaultBackend, type Snapshot } from "../../../api/ports/engine.ts";
import type { EnginePreview, PreviewEngine } from "../../../api/ports/engine-preview.ts";
import { type AnyGeneration, hasInventory } from "../../../api/record/generation.ts";
import { generationPrefix } from "../../../api/record/keys.ts";
import { secretOutputs, type Variables } from "../../../api/record/outputs.ts";
import type { ResourceOutcome } from "../../../api/resources.ts";
import { Failure } from "../../../base/failure.ts";
import { isObject } from "../../../base/json.ts";
import { textsIn } from "../../../base/text.ts";
import { secretArgumentsOf } from "../../../config/template/flow/secret-arguments.ts";
import { ENV_PREFIX } from "../../../config/template/inputs.ts";
import type { VariablePath } from "../../../config/template/secret-flow.ts";
import { newStackGeneration } from "../../../policy/lifecycle/generation.ts";
import { betweenGenerations, type IsHidden, inPlan } from "../../../policy/preview/resources.ts";
import { emptyContext, scopeOf } from "../../../policy/rules/scope.ts";
import { readEnv, readSecretInputs } from "../../operation/secrets/credentials.ts";
import { variablesFor } from "../../operation/workspace.ts";
import type { Dependencies } from "../../runtime/dependencies.ts";
import type { PreviewSubject } from "./subject.ts";

export type SubjectRun = {
  deps: Pick<Dependencies, "grants" | "redactor"> & { previewEngine: PreviewEngine };
  cluster: Cluster;
  /** As it is merged. */
  clusterSpec: ClusterSpec | undefined;
  subject: PreviewSubject;
  /** The one that was judged. */
  module: Module;
  /** Of the generation that runs. */
  snapshot: Snapshot | undefined;
  signal: AbortSignal;
};

type Side = { generation: AnyGeneration; module: Module; variables: Variables };

/** They have the right form, and let no machine join. */
const SAMPLE_JOIN = { token: "abcdef.0123456789abcdef", certificate_key: "0".repeat(64) };

async function sampleJoin({ cluster, clusterSpec, subject, snapshot }: SubjectRun): Promise<Variables> {
  const { token, certificate_key } = SAMPLE_JOIN;
  const sample = { token, ...(subject.asked.spec.role === "ControlPlane" && { certificate_key }) };
  const frozen = snapshot?.variables[JOIN_VARIABLE];
  // A stack keeps its generation, so another token would show as a change.
  if (isObject(frozen))
    return { [JOIN_VARIABLE]: subject.record.kind === "SharedStack" ? frozen : ({ ...frozen, ...sample } as Json) };
  if (!clusterSpec?.join || !declares(subject.asked, JOIN_VARIABLE)) return {};
  const authority = await cluster.readAuthority();
  const endpoint = clusterSpec.join.kubeadm.endpoint ?? serverOf(authority);
  return { [JOIN_VARIABLE]: { ...sample, endpoint, ca_cert: authority.caCert, ca_cert_hash: authority.caCertHash } };
}

function declares({ template }: Pick<AnyGeneration, "template">, variable: string): boolean {
  return template.contract.variables.some(({ name }) => name === variable);
}

/** It has the name of the generation that runs, so that names make no difference. */
function askedGeneration({ record, asked, present, stackOutputs }: PreviewSubject): AnyGeneration {
  const { spec, template } = asked;
  if (present && record.kind === "SharedStack") return { ...present, spec, template };
  const name = present?.name ?? `${generationPrefix(record.name)}xxxxx`;
  const firstMachine = present && "firstMachine" in present && { firstMachine: present.firstMachine };
  const units = present && "units" in present && { units: present.units };
  return {
    ...newStackGeneration(scopeOf(record, asked, emptyContext(0))),
    name,
    stackOutputs,
    ...firstMachine,
    ...units,
  };
}

async function plan(run: SubjectRun, { generation, module, variables }: Side): Promise<EnginePreview> {
  const { deps, cluster, subject, snapshot, signal } = run;
  const { name, spec, stackOutputs, outputs } = generation;
  for (const secret of textsIn([outputs?.sensitive, ...Object.values(stackOutputs).map(secretOutputs)]))
    deps.redactor.add(secret);
  const record = { ...subject.record, owner: subject.record.owner ?? "preview" };
  const machines = Array.from({ length: subject.machines }, (_, n) => ({ name: `${name}-${n}`, slot: n, ordinal: n }));
  // Only a stack is changed in place. A pool's plan starts from nothing, and so never sees a state.
  const stored = record.kind === "SharedStack" ? snapshot?.backend : undefined;
  const backend = stored ?? defaultBackend(name);
  const state = stored?.kind === "kubernetes" ? await cluster.store.readState(name) : undefined;
  const draft = { module, variables, secretNames: [], backend };
  const isSameEngine = subject.present?.spec.engine.name === spec.engine.name;
  const built = isSameEngine && subject.present?.spec.engine.version === spec.engine.version;
  return deps.previewEngine({
    ...{ module, backend, signal },
    engine: spec.engine.name,
    version: { allowed: spec.engine.version, built: built ? snapshot?.engineVersion : undefined },
    generation: name,
    kubeconfig: backend.kind === "configured" ? cluster.kubeconfig() : "",
    env: await readEnv({ deps, cluster, generation }),
    variables: variablesFor({ record, generation }, draft, machines, null),
    ...(state && { state: Buffer.from(state).toString() }),
  });
}

function secretsOf({ spec, stackOutputs }: AnyGeneration): VariablePath[] {
  const fromEnv = spec.env.filter(({ name }) => name.startsWith(ENV_PREFIX));
  const hasExposed = Object.values(stackOutputs).some(({ givenPlain = [] }) => givenPlain.length > 0);
  return [
    ...spec.secretInputs.map(({ name }) => [name]),
    ...fromEnv.map(({ name }) => [name.slice(ENV_PREFIX.length)]),
    [JOIN_VARIABLE],
    [SECRETS_VARIABLE],
    ...(hasExposed ? [[REPOOL_VARIABLE, "shared"]] : []),
  ];
}

/** A value is shown only if some side's template has its resource, and no side's lets a secret reach it. */
function hiddenIn(sides: readonly Omit<Side, "variables">[]): IsHidden {
  const secrets = sides.flatMap(({ generation }) => secretsOf(generation));
  const judges = sides.map(({ module }) => secretArgumentsOf(module, secrets));
  return (resource, argument) => {
    const answers = judges.map((judge) => judge(resource, argument));
    return answers.includes(true) || !answers.includes(false);
  };
}

/** Runs the engine with the pool's credentials, so the caller must have found that the request may have that. */
export async function planSubject(run: SubjectRun): Promise<ResourceOutcome> {
  const { deps, cluster, subject, snapshot, module } = run;
  const { record, present } = subject;
  if (present && !snapshot) throw new Failure("StoreUnreadable", `The snapshot of ${present.name} is missing.`);
  const generation = askedGeneration(subject);
  const [secrets, join] = [await readSecretInputs({ deps, cluster, generation }), await sampleJoin(run)];
  const variables = {
    ...generation.spec.inputs,
    ...secrets,
    ...(declares(generation, JOIN_VARIABLE) && join),
    ...(hasInventory(generation) && { [INVENTORY_VARIABLE]: false }),
  };
  const fresh = await plan(run, { generation, module, variables });
  const running = present && snapshot && { generation: present, module: snapshot.module };
  const isHidden = hiddenIn([{ generation, module: fresh.module }, ...(running ? [running] : [])]);
  if (!running || !snapshot || record.kind === "SharedStack")
    return { kind: "plan", resources: inPlan(fresh.resources, isHidden), outputs: running ? fresh.outputs : [] };

  // The snapshot has the real token, and perhaps secrets that have been revoked since.
  const renewed = Object.entries({ ...secrets, ...join }).filter(
    ([name]) => snapshot.secretNames.includes(name) || (name === JOIN_VARIABLE && name in snapshot.variables),
  );
  const old = await plan(run, { ...running, variables: { ...snapshot.variables, ...Object.fromEntries(renewed) } });
  return { kind: "generations", resources: betweenGenerations(old.resources, fresh.resources, isHidden), outputs: [] };
}
