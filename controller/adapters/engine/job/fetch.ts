import pLimit from "p-limit";
import type { Module } from "../../../api/config/template.ts";
import type { PassGitCredentials, ReadModuleLfs, WorkspaceRequest } from "../../../api/ports/engine.ts";
import type { Log, Redactor } from "../../../api/ports/log.ts";
import { messageOf } from "../../../base/failure.ts";
import type { Environment } from "../../os/process.ts";
import { createBinaryFinder, supports } from "../binary.ts";
import { createEngineCli, type EngineCliOptions } from "../commands.ts";
import { engineEnvironment } from "../environment.ts";
import type { EngineLimits } from "../limits.ts";
import { checkBackendCanBeForced } from "../state/backend.ts";
import type { WorkspaceDirectory } from "../workdir/directory.ts";
import { writeFiles } from "../workdir/files.ts";
import { freezeModule, mayFetchModules } from "../workdir/freeze.ts";
import { withGitCredentials } from "../workdir/git-credentials.ts";
import { cacheProviders, linkCachedProviders, pruneProviders } from "../workdir/providers.ts";

export type FetchOptions = {
  environment: Environment;
  redactor: Redactor;
  log: Log;
  limits: EngineLimits;
  passGitCredentials?: PassGitCredentials;
  readModuleLfs?: ReadModuleLfs;
};

/** Resolves to the frozen module, and leaves its providers in the directory. */
export type Fetcher = (request: WorkspaceRequest, directory: WorkspaceDirectory) => Promise<Module>;

// A pool's `env` can make git or the engine run any program, so little of it is used in the controller.

/** For registries and archives. */
const SAFE_FOR_FETCHING =
  /^(TF_(TOKEN|VAR|REGISTRY)_.*|NETRC|HTTPS_PROXY|NO_PROXY|https_proxy|no_proxy|AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|(DEFAULT_)?REGION)|GOOGLE_OAUTH_ACCESS_TOKEN)$/;
/** A pool that sets one of these has its own way to fetch. */
const CHANGES_FETCHING = /^(GIT_.*|SSH_.*|SSL_CERT_.*|PATH|TF_CLI_CONFIG_FILE)$/;
/** Each is an engine in the controller's pod, however many workers there are. */
const AT_ONCE = 8;

const NO_APPLIES: Pick<EngineCliOptions, "applier" | "destination" | "mayEncrypt"> = {
  applier: { warmUp: (): void => {}, apply: (): Promise<never> => Promise.reject(new Error("only the pod applies")) },
  destination: "none",
  mayEncrypt: false,
};

/** Whether the pool's pod has to fetch for itself, with none of the controller's credentials. */
export function fetchesItself({ env }: WorkspaceRequest, controller: Environment): boolean {
  return Object.entries(env).some(([name, value]) => CHANGES_FETCHING.test(name) && controller[name] !== value);
}

/** Fetches in the controller, so that its git credentials stay there. With no backend, `init` runs no provider. */
export function createFetcher(options: FetchOptions): Fetcher {
  const { environment, redactor, log, limits } = options;
  const findBinary = createBinaryFinder(environment);
  const inTurn = pLimit(AT_ONCE);

  async function fetch(request: WorkspaceRequest, directory: WorkspaceDirectory): Promise<Module> {
    const { generation, module, signal } = request;
    const { rootDir, scratchDir, homeDir, providerCacheDir } = directory;
    const safe = Object.entries(request.env).filter(
      ([name, value]) => SAFE_FOR_FETCHING.test(name) || environment[name] === value,
    );
    const binary = await findBinary(request.engine, request.version ?? {}, homeDir);
    checkBackendCanBeForced(module);
    await writeFiles(directory.moduleDir, module.files);
    await linkCachedProviders(rootDir, providerCacheDir);
    const redact = (text: string): string => directory.anonymise(redactor.redact(text));
    const flags = ["-input=false", "-backend=false", `-get=${mayFetchModules(module)}`];
    await withGitCredentials({ ...options, module, env: request.env, scratchDir }, (gitEnv) => {
      const env = engineEnvironment(environment, { ...gitEnv, ...Object.fromEntries(safe) }, homeDir);
      const cli = createEngineCli({
        ...NO_APPLIES,
        binary,
        generation,
        env,
        variables: request.variables,
        rootDir,
        scratchDir,
        limits,
        signal,
        log,
        redact,
      });
      return cli.runOrThrow("init", [...flags, ...(supports(binary, "jsonInit") ? ["-json"] : [])]);
    });
    await cacheProviders(rootDir, providerCacheDir);
    await pruneProviders(providerCacheDir).catch((error: unknown) =>
      log.warn("the provider cache could not be pruned", { error: messageOf(error) }),
    );
    return freezeModule(module, directory.moduleDir, options.readModuleLfs);
  }

  return (request, directory) => inTurn(fetch, request, directory);
}
