import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { Binary } from "../../adapters/engine/binary.ts";
import { explainErrors } from "../../adapters/engine/diagnostics.ts";
import { engineEnvironment, followingKubeconfig } from "../../adapters/engine/environment.ts";
import { forceBackend, locateIn } from "../../adapters/engine/state/backend.ts";
import type { Api } from "../../adapters/kubernetes/client/api.ts";
import { type Environment, runProcess } from "../../adapters/os/process.ts";
import { NAMESPACE } from "../../api/names.ts";
import type { ConfiguredBackend } from "../../api/ports/engine.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import type { Host } from "../wiring/host.ts";
import { hasNamespace } from "./permissions.ts";

export type BackendCheck = {
  backend: ConfiguredBackend;
  binary: Binary;
  env: Environment;
  kubeconfig: string;
  scratch: string;
};

const TIMEOUT_MS = 120_000;

/** A dry run is checked against quotas and admission rules, which an access review is not. */
export async function checkDefaultBackend(api: Api): Promise<string> {
  if (!(await hasNamespace(api))) return `Secrets in ${NAMESPACE}, which the first run will create`;
  const [body, options] = [{ metadata: { generateName: "tfstate-default-" } }, { query: { dryRun: "All" } }];
  await api.create(`/api/v1/namespaces/${NAMESPACE}/secrets`, body, options);
  await api.create(`/apis/coordination.k8s.io/v1/namespaces/${NAMESPACE}/leases`, body, options);
  return `${NAMESPACE} takes a state and its lock`;
}

/** Runs `init` on a module that holds only the backend, as a pool's first run would. It makes no workspace. */
export async function checkBackend(backendCheck: BackendCheck, { environment, redactor }: Host): Promise<string> {
  const { backend, binary } = backendCheck;
  const rootDir = await mkdtemp(join(backendCheck.scratch, "backend-"));
  const places = { rootDir, kubeconfigFile: join(rootDir, "kubeconfig") };
  await forceBackend(locateIn(backend, places), backendCheck.kubeconfig, binary, places);
  const env = followingKubeconfig(engineEnvironment(environment, backendCheck.env, rootDir), backendCheck.kubeconfig);
  const args = ["init", "-no-color", "-input=false"];
  const refuse = (why: string): never => {
    throw new Failure("EngineFailed", `${binary.program} cannot use the ${backend.type} backend: ${why}`);
  };
  const run = await runProcess({ program: binary.path, args, env, cwd: rootDir, timeoutMs: TIMEOUT_MS }).catch(
    (error: unknown) => refuse(messageOf(error)),
  );
  if (run.code !== 0) refuse(explainErrors(run.stdout, run.stderr, (text) => redactor.redact(text)));
  return `${binary.program} can read the ${backend.type} backend`;
}
