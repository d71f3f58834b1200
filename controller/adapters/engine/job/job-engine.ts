import { writeFile } from "node:fs/promises";
import type { Backend, Engine, Workspace, WorkspaceRequest } from "../../../api/ports/engine.ts";
import { Failure } from "../../../base/failure.ts";
import { type Api, connect } from "../../kubernetes/client/api.ts";
import { prepareState, stateAccessRules } from "../../kubernetes/store/states.ts";
import { isInside } from "../../os/directory.ts";
import type { Environment } from "../../os/process.ts";
import { failureOf } from "../engine.ts";
import { engineEnvironment, runnerEnvironment } from "../environment.ts";
import { createDirectory, type WorkspaceDirectory } from "../workdir/directory.ts";
import { grantAccess } from "./access.ts";
import { Channel } from "./channel.ts";
import { createFetcher, type FetchOptions, fetchesItself } from "./fetch.ts";
import type { JobSettings, RunPod } from "./job-spec.ts";
import { explainSilence, type StartedRun, startRun } from "./pods.ts";
import { encodeModule, type FromRun, type ToRun } from "./protocol.ts";
import { sendProviders } from "./providers.ts";
import { followRun, type RemoteRun } from "./remote-workspace.ts";
import { Runs } from "./runs.ts";
import { pathsIn, volumesFor, type Withheld } from "./volumes.ts";

export type JobEngineOptions = FetchOptions & {
  workDir: string;
  release: string;
  /** The controller's own cluster. */
  api: Api;
  /** The node that the controller runs on. */
  node: string | undefined;
  settings: JobSettings;
  withheld: Withheld;
  /** Whether a manifest may inherit the variable. */
  isOffered(name: string): boolean;
  /** The files and directories that a manifest may read. */
  offeredPaths: readonly string[];
  /** For the states that no Job could reach. */
  childProcess: Engine;
};

/** As the chart names it. A cloud's webhook gives its pods an identity, if it has the annotation for one. */
const CONTROLLER_ACCOUNT = "repool";
/** As in AWS_WEB_IDENTITY_TOKEN_FILE and AZURE_FEDERATED_TOKEN_FILE. */
const IDENTITY_TOKEN = /_TOKEN_FILE$/;

/** A `local` state is on the controller's disk. The `kubernetes` backend lists and creates Secrets, which no role can narrow. */
export function worksInJob(backend: Backend): boolean {
  if (backend.kind === "kubernetes") return true;
  return backend.type === "kubernetes" ? Boolean(backend.config.host) : backend.type !== "local";
}

/** What an engine inherits. A run that is sent its providers needs neither the mirrors nor the tokens of the CLI's file. */
export function inherited(environment: Environment, isOwnFetch: boolean): Environment {
  const { HOME, TF_CLI_CONFIG_FILE, ...rest } = engineEnvironment(environment, {}, "");
  return isOwnFetch ? { ...rest, TF_CLI_CONFIG_FILE } : rest;
}

export function podFor(
  name: string,
  request: WorkspaceRequest,
  options: Omit<JobEngineOptions, "api" | "childProcess">,
): RunPod {
  const { environment, settings, isOffered, limits } = options;
  const { generation, backend } = request;
  const offered = Object.entries(request.env).filter(([key, value]) => isOffered(key) && environment[key] === value);
  const inheritsIdentity = offered.some(([key]) => IDENTITY_TOKEN.test(key));
  const env = runnerEnvironment(environment);
  // A volume may hold a credential, so a manifest gets none by naming a path that the operator has not offered.
  const paths = [
    ...pathsIn([env, inherited(environment, fetchesItself(request, environment)), offered]),
    ...pathsIn([request.env, backend]).filter((path) => options.offeredPaths.some((offer) => isInside(offer, path))),
  ];
  return {
    name,
    generation,
    env,
    serviceAccountName: settings.serviceAccountName || (inheritsIdentity ? CONTROLLER_ACCOUNT : "default"),
    // Once for the engine to stop, and once for its runner to store the state.
    graceMs: 2 * limits.graceMs,
    ...volumesFor(paths, settings, options.withheld),
  };
}

/** Runs each workspace in a Job of its own. */
export function createJobEngine(options: JobEngineOptions): Engine {
  const { api, workDir, environment, redactor, log, release, limits } = options;
  const fetch = createFetcher(options);
  const runs = new Runs(log);

  async function openIn(directory: WorkspaceDirectory, request: WorkspaceRequest): Promise<Workspace> {
    const { kubeconfig, module, signal, ...sent } = request;
    const { generation, backend } = request;
    await writeFile(directory.kubeconfigFile, kubeconfig, { mode: 0o600 });
    const managed = await connect({ kind: "file", path: directory.kubeconfigFile }, { redactor });
    const clusters = { own: api, managed };
    const earlier = await runs.awaitEarlier(clusters, generation, signal);
    await prepareState(managed, generation, backend);

    const { id: runId, name } = runs.add(generation);
    const failed = new AbortController();
    const starting = AbortSignal.any([signal, failed.signal]);
    const cleanUp = async (mayBeApplying: boolean): Promise<void> => {
      if (mayBeApplying) runs.leave(name);
      else await runs.remove(clusters, generation, name, earlier);
      await directory.remove().catch(() => undefined);
    };
    let remote: RemoteRun | undefined;
    const follow = ({ socket, job }: StartedRun): Channel<ToRun, FromRun> => {
      const channel = new Channel<ToRun, FromRun>(socket);
      // The pod finishes an apply by itself, and stops anything else.
      const hangUp = (): void => channel.close();
      signal.addEventListener("abort", hangUp);
      socket.once("close", () => signal.removeEventListener("abort", hangUp));
      if (signal.aborted) hangUp();
      const explainLoss = async (): Promise<Failure> =>
        signal.aborted
          ? new Failure("EngineFailed", "The engine's run was cancelled.")
          : explainSilence(api, job, "stopped answering");
      remote = followRun({ channel, log, redactor, explainLoss, onClose: cleanUp });
      return channel;
    };

    try {
      const rules = stateAccessRules(generation, backend, runId);
      const access = await grantAccess(managed, { name, generation, rules }, { signal });
      const isOwnFetch = fetchesItself(request, environment);
      const steps = [
        startRun(options, podFor(name, request, options), starting).then(follow),
        isOwnFetch ? Promise.resolve(module) : fetch({ ...request, signal: starting }, directory),
      ] as const;
      // The first failure is the one to report, and it cancels the other step, which must end before the cleanup.
      const [channel, fetched] = await Promise.all(steps).catch(async (error: unknown) => {
        failed.abort();
        await Promise.allSettled(steps);
        throw error;
      });
      return await (remote as RemoteRun).open({
        release,
        request: { ...sent, runId },
        module: encodeModule(fetched),
        access,
        environment: inherited(environment, isOwnFetch),
        providers: isOwnFetch ? undefined : await sendProviders(channel, directory.rootDir),
        limits,
      });
    } catch (error) {
      await (remote ? remote.close() : cleanUp(false));
      throw error;
    }
  }

  return {
    async open(request: WorkspaceRequest): Promise<Workspace> {
      if (!worksInJob(request.backend)) return options.childProcess.open(request);
      let directory: WorkspaceDirectory | undefined;
      try {
        request.signal.throwIfAborted();
        directory = await createDirectory(workDir, request.generation, request.module.root);
        return await openIn(directory, request);
      } catch (error) {
        await directory?.remove().catch(() => undefined);
        throw failureOf(error, request.signal, (text) => redactor.redact(text));
      }
    },
  };
}
