import type { Module } from "../../api/config/template.ts";
import { INVENTORY_VARIABLE, JOIN_VARIABLE, NAMESPACE } from "../../api/names.ts";
import { serverOf } from "../../api/ports/cluster.ts";
import { type Backend, defaultBackend, type Snapshot } from "../../api/ports/engine.ts";
import { hasInventory } from "../../api/record/generation.ts";
import type { Variables } from "../../api/record/outputs.ts";
import { Failure } from "../../base/failure.ts";
import { pointersIn, withLfsFilesFrom, withoutPointers } from "../../config/template/content/stored-pointers.ts";
import { listedModule, listedModules, listedPool } from "../../config/template/listed.ts";
import type { EngineContext } from "./context.ts";
import { readSecretInputs } from "./secrets/credentials.ts";

export function backendOf({ record, generation: { name, backend: state, builtAs } }: EngineContext): Backend {
  if (!state) return defaultBackend(name);
  const { cluster } = builtAs ?? record;
  return { kind: "configured", type: state.backend, config: state.config, cluster, generation: name };
}

/** `isRepaired` if it was stored with LFS pointers, and now has all their files. */
export type ReadSnapshot = Snapshot & { isRepaired?: boolean };

/** Undefined if no apply can have begun, since the snapshot is written before the first. */
export async function readSnapshot({ cluster, desired, generation }: EngineContext): Promise<ReadSnapshot | undefined> {
  const snapshot = await cluster.store.readSnapshot(generation.name);
  if (snapshot && desired && pointersIn(snapshot.module).length > 0) {
    const module = withLfsFilesFrom(listedModules(desired), snapshot.module);
    return { ...snapshot, module, isRepaired: pointersIn(module).length === 0 };
  }
  if (snapshot || generation.engineVersion === null) return snapshot;
  const message = `the snapshot of ${generation.name} is missing from ${NAMESPACE}. Restore its Secrets from a backup`;
  throw new Failure("StoreUnreadable", message);
}

/**
 * No machine is built from a pointer. Those that were must still be destroyed without git, and only the files that built
 * them are sure to plan, so a task that builds nothing keeps the pointers that could not be replaced.
 */
export function fitToBuildFrom({ desired, record }: EngineContext, module: Module): Module {
  const [pointer] = pointersIn(module);
  if (pointer === undefined) return module;
  const pool = desired && listedPool(desired, record.cluster, record.name);
  const lookup = pool?.kind === "valid" ? pool.template : undefined;
  if (desired && !(lookup?.kind === "failed" && lookup.code === "GitUnavailable")) return withoutPointers(module);
  throw new Failure(
    "GitUnavailable",
    `the snapshot lacks the LFS file "${pointer}", which cannot be read from git now`,
  );
}

/** From git, or, where a tag has moved or a release has gone, from the other generation. */
async function findModule(context: EngineContext): Promise<Module> {
  const { cluster, desired, record, generation } = context;
  const { content, path, ref } = generation.template;
  const listed = desired && listedModule([desired], content);
  if (listed) return listed;
  const twin = record.generations.find((other) => other.engineVersion && other.template.content === content);
  const snapshot = twin && (await cluster.store.readSnapshot(twin.name));
  if (snapshot)
    return fitToBuildFrom(context, withLfsFilesFrom(desired ? listedModules(desired) : [], snapshot.module));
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
