import { join } from "node:path";
import type {
  EnginePreview,
  EnginePreviewRequest,
  PlannedResource,
  PreviewEngine,
} from "../../api/ports/engine-preview.ts";
import { Failure } from "../../base/failure.ts";
import type { Environment } from "../os/process.ts";
import { createBinaryFinder, supports } from "./binary.ts";
import { createEngineCli } from "./commands.ts";
import { type EngineOptions, failureOf } from "./engine.ts";
import { engineEnvironment, followingKubeconfig } from "./environment.ts";
import { ENGINE_LIMITS } from "./limits.ts";
import { showPlan, withVariables } from "./plan.ts";
import { checkBackendCanBeForced, forceBackend, locateForRun, verifyBackend } from "./state/backend.ts";
import { createDirectory, type WorkspaceDirectory } from "./workdir/directory.ts";
import { writeFiles } from "./workdir/files.ts";
import { freezeModule } from "./workdir/freeze.ts";
import { withGitCredentials } from "./workdir/git-credentials.ts";
import { cacheProviders, linkCachedProviders } from "./workdir/providers.ts";
import { writeStateFile } from "./workdir/state-files.ts";

export type PreviewEngineOptions = Pick<
  EngineOptions,
  "workDir" | "environment" | "redactor" | "log" | "passGitCredentials" | "readModuleLfs"
>;

type Shown = {
  format_version: string;
  resource_changes?: (PlannedResource & { mode: string })[];
  output_changes?: Record<string, { actions: string[] }>;
};

const NO_APPLIER = {
  warmUp: (): void => {},
  apply: (): Promise<never> => Promise.reject(new Error("a preview applies nothing")),
};

function isChanging({ address, previous_address = address, change }: PlannedResource): boolean {
  return change.actions.join() !== "no-op" || change.importing !== undefined || previous_address !== address;
}

/** Unlike a workspace, it never contacts the cluster's store, so no apply can find it in the way. */
export function createPreviewEngine(options: PreviewEngineOptions): PreviewEngine {
  const { workDir, environment, redactor, log } = options;
  const findBinary = createBinaryFinder(environment);

  async function planIn(directory: WorkspaceDirectory, request: EnginePreviewRequest): Promise<EnginePreview> {
    const { generation, module, backend, variables, state, signal } = request;
    const { rootDir, scratchDir, homeDir, providerCacheDir } = directory;
    const binary = await findBinary(request.engine, request.version ?? {}, homeDir);
    checkBackendCanBeForced(module);
    await writeFiles(directory.moduleDir, module.files);
    const found = locateForRun(backend, directory);
    // This backend locks a workspace even to open it.
    const location = found.type === "consul" ? { ...found, settings: { ...found.settings, lock: false } } : found;
    await forceBackend(location, location.type === "kubernetes" ? request.kubeconfig : "{}", binary, directory);
    if (state !== undefined) await writeStateFile(directory.stateFile, Buffer.from(state));

    // `workspace select` would first open the default workspace, which some backends then create.
    const environmentWith = (more: Environment): Environment => ({
      ...followingKubeconfig(engineEnvironment(environment, { ...more, ...request.env }, homeDir), request.kubeconfig),
      ...(location.workspace && { TF_WORKSPACE: location.workspace }),
    });
    const cli = createEngineCli({
      ...{ binary, generation, variables, rootDir, scratchDir, signal, log },
      mayEncrypt: false,
      env: environmentWith({}),
      applier: NO_APPLIER,
      destination: "none",
      limits: ENGINE_LIMITS,
      redact: (text) => directory.anonymise(redactor.redact(text)),
    });
    const run = async (command: string, flags: string[], env?: Environment): Promise<void> => {
      const ran = await withVariables(variables, scratchDir, (given) =>
        cli.run(command, ["-input=false", "-lock=false", ...flags, ...given], env),
      );
      if (ran.code !== 0 || ran.timedOut) throw cli.failure(ran);
    };

    await linkCachedProviders(rootDir, providerCacheDir);
    await withGitCredentials({ ...options, module, env: request.env, scratchDir }, (gitEnv) =>
      run("init", supports(binary, "jsonInit") ? ["-json"] : [], environmentWith(gitEnv)),
    );
    await verifyBackend(location, directory);
    await cacheProviders(rootDir, providerCacheDir);
    const frozen = await freezeModule(module, directory.moduleDir, options.readModuleLfs);

    const planFile = join(scratchDir, "preview.tfplan");
    await run("plan", ["-json", `-out=${planFile}`]);
    const shown = await showPlan<Shown>(cli, planFile);
    if (!/^1\./.test(shown.format_version))
      throw new Failure("EngineFailed", `repool cannot read a plan in format ${shown.format_version}. Upgrade repool.`);
    const outputs = Object.entries(shown.output_changes ?? {}).filter(([, { actions }]) => actions.join() !== "no-op");
    return {
      resources: (shown.resource_changes ?? []).filter((each) => each.mode === "managed" && isChanging(each)),
      outputs: outputs.map(([name]) => name),
      module: frozen,
    };
  }

  return (request) => inPreviewDirectory(workDir, request, options, (directory) => planIn(directory, request));
}

/** The directory is removed whatever comes of the work. */
export async function inPreviewDirectory<T>(
  workDir: string,
  { generation, module, signal }: EnginePreviewRequest,
  { redactor }: Pick<EngineOptions, "redactor">,
  work: (directory: WorkspaceDirectory) => Promise<T>,
): Promise<T> {
  let directory: WorkspaceDirectory | undefined;
  try {
    signal.throwIfAborted();
    directory = await createDirectory(workDir, generation, module.root);
    return await work(directory);
  } catch (error) {
    throw failureOf(error, signal, (text) => redactor.redact(text));
  } finally {
    await directory?.remove();
  }
}
