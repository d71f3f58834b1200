import type { Module } from "../../api/config/template.ts";
import { INVENTORY_VARIABLE, JOIN_VARIABLE, NAMESPACE } from "../../api/names.ts";
import { serverOf } from "../../api/ports/cluster.ts";
import { type Backend, defaultBackend, type Snapshot } from "../../api/ports/engine.ts";
import { hasInventory } from "../../api/record/generation.ts";
import type { Variables } from "../../api/record/outputs.ts";
import { Failure } from "../../base/failure.ts";
import { listedModule } from "../../config/template/listed.ts";
import type { EngineContext } from "./context.ts";
import { readSecretInputs } from "./secrets/credentials.ts";

export function backendOf({ record, generation: { name, backend: state, builtAs } }: EngineContext): Backend {
  if (!state) return defaultBackend(name);
  const { cluster } = builtAs ?? record;
  return { kind: "configured", type: state.backend, config: state.config, cluster, generation: name };
}

/** Undefined if no apply can have begun, since the snapshot is written before the first. */
export async function readSnapshot({ cluster, generation }: EngineContext): Promise<Snapshot | undefined> {
  const snapshot = await cluster.store.readSnapshot(generation.name);
  if (snapshot || generation.engineVersion === null) return snapshot;
  const message = `the snapshot of ${generation.name} is missing from ${NAMESPACE}. Restore its Secrets from a backup`;
  throw new Failure("StoreUnreadable", message);
}

/** From git, or, where a tag has moved or a release has gone, from the other generation. */
async function findModule({ cluster, desired, record, generation }: EngineContext): Promise<Module> {
  const { content, path, ref } = generation.template;
  const listed = desired && listedModule([desired], content);
  if (listed) return listed;
  const twin = record.generations.find((other) => other.engineVersion && other.template.content === content);
  const snapshot = twin && (await cluster.store.readSnapshot(twin.name));
  if (snapshot) return snapshot.module;
  const code = desired ? "TemplateNotFound" : "GitUnavailable";
  throw new Failure(code, `the files of the template "${path}" at ${ref} cannot be read from git now`);
}

async function joinVariable({ deps, cluster, generation }: EngineContext): Promise<Variables> {
  const { join } = generation;
  if (!join) return {};
  // A cluster has no CA until its first machine has made one.
  const authority = deps.creation ? { caCert: "", caCertHash: "" } : await cluster.readAuthority();
  const endpoint = join.endpoint ?? serverOf(authority);
  const given = { endpoint, token: join.token, ca_cert: authority.caCert, ca_cert_hash: authority.caCertHash };
  return { [JOIN_VARIABLE]: join.certificateKey ? { ...given, certificate_key: join.certificateKey } : given };
}

/** What a generation's first run starts from. */
export async function draftSnapshot(context: EngineContext): Promise<Omit<Snapshot, "engineVersion">> {
  const { generation } = context;
  const secrets = await readSecretInputs(context);
  const inventory: Variables = hasInventory(generation) ? { [INVENTORY_VARIABLE]: false } : {};
  return {
    module: await findModule(context),
    variables: { ...generation.spec.inputs, ...secrets, ...(await joinVariable(context)), ...inventory },
    secretNames: Object.keys(secrets),
    backend: backendOf(context),
  };
}
