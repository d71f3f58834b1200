import type { Socket } from "node:net";
import { join } from "node:path";
import type { Engine, SavedPlan, Workspace } from "../../../api/ports/engine.ts";
import type { Log, Redactor } from "../../../api/ports/log.ts";
import { Failure } from "../../../base/failure.ts";
import type { Environment } from "../../os/process.ts";
import { createRedactor } from "../../os/redaction.ts";
import type { EngineLimits } from "../limits.ts";
import { createPreviewEngine } from "../preview.ts";
import { useAccess } from "./access.ts";
import { ageMs, Channel } from "./channel.ts";
import {
  decodeModule,
  encodeError,
  encodeModule,
  type FromRun,
  type OpenCall,
  type PreviewCall,
  type RunMethods,
  type SentPlan,
  type ToRun,
} from "./protocol.ts";
import { ProviderMirror } from "./providers.ts";

export type ServeOptions = {
  socket: Socket;
  workDir: string;
  release: string;
  /** The pod's own. */
  environment: Environment;
  /** Aborts when the pod is told to stop. */
  terminating: AbortSignal;
  createEngine(options: { environment: Environment; log: Log; redactor: Redactor; limits: EngineLimits }): Engine;
};

/** What the engine inherits, and what the pool adds. */
type RunVariables = { environment: Environment; env: OpenCall["request"]["env"] };

/** The controller checks the cluster just before it approves, and what it saw does not stay true for long. */
const APPROVAL_MS = 15_000;

function forwardingLog(channel: Channel<FromRun, ToRun>): Log {
  const at =
    (level: keyof Log): Log[keyof Log] =>
    (message, fields): void =>
      void channel.send({ kind: "log", level, message, fields });
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

/** Serves one workspace. Resolves once the connection has ended, or the pod is told to stop, and no apply is running. */
export async function serveRun(options: ServeOptions): Promise<void> {
  const { workDir, terminating } = options;
  const channel = new Channel<FromRun, ToRun>(options.socket);
  const [cancelled, ended] = [new AbortController(), new AbortController()];
  const mirror = new ProviderMirror(join(workDir, "mirror"));
  const secrets = createRedactor();
  const redactor: Redactor = {
    redact: secrets.redact,
    add(secret, lifetime): void {
      secrets.add(secret, lifetime);
      void channel.send({ kind: "secret", secret, lifetime });
    },
  };
  const plans: SavedPlan[] = [];
  const keep = (plan: SavedPlan): SentPlan => ({ plan: plans.push(plan) - 1, changes: plan.changes });
  let workspace: Workspace | undefined;
  const opened = (): Workspace => {
    if (!workspace) throw new Error("the workspace is not open");
    return workspace;
  };

  const log = forwardingLog(channel);

  async function setUp({ release, request, providers, ...call }: OpenCall | PreviewCall): Promise<RunVariables> {
    if (release !== options.release) {
      const remedy = "Give the image a tag that does not move";
      const message = `The run's pod has repool ${options.release}, and the controller ${release}. ${remedy}.`;
      throw new Failure("EngineUnavailable", message);
    }
    const environment = {
      ...call.environment,
      NODE_EXTRA_CA_CERTS: options.environment.NODE_EXTRA_CA_CERTS,
      ...(providers && { TF_CLI_CONFIG_FILE: await mirror.finish(providers) }),
    };
    // A CLI file that the pool inherits is the controller's, which has used it to fetch these providers.
    const { TF_CLI_CONFIG_FILE, ...rest } = request.env;
    return { environment, env: providers ? rest : request.env };
  }

  const methods: RunMethods = {
    async preview(call): ReturnType<RunMethods["preview"]> {
      const { environment, env } = await setUp(call);
      const request = { ...call.request, env, module: decodeModule(call.module), kubeconfig: "" };
      const preview = createPreviewEngine({ workDir, environment, log, redactor });
      const found = await preview({ ...request, signal: cancelled.signal });
      return { ...found, module: encodeModule(found.module) };
    },
    async open(call): Promise<string> {
      const { request, module, access, limits } = call;
      const { environment, env } = await setUp(call);
      const kubeconfig = await useAccess(access, { workDir, redactor, log, signal: ended.signal });
      const engine = options.createEngine({ environment, log, redactor, limits });
      workspace = await engine.open({
        ...request,
        env,
        module: decodeModule(module),
        kubeconfig,
        signal: cancelled.signal,
      });
      return workspace.engineVersion;
    },
    freeze: async () => encodeModule(await opened().freeze()),
    plan: async ({ variables, mode, targets }) => keep(await opened().plan(variables, mode, targets)),
    findStrays: ({ variables }) => opened().findStrays(variables),
    planStrayRemoval: async ({ variables, strays }) => keep(await opened().planStrayRemoval(variables, strays)),
    async apply({ plan, creating, approvedAfter }): Promise<void> {
      if (!approvedAfter || ageMs(approvedAfter) > APPROVAL_MS) {
        throw new Failure("Conflict", "The approval of the plan took too long to reach the run's pod.");
      }
      await (plans[plan] as SavedPlan).apply(creating, (text) => void channel.send({ kind: "output", text }));
    },
    outputs: () => opened().outputs(),
    discard: () => opened().discard(),
  };

  async function answer({ method, call, secrets: given }: Extract<ToRun, { kind: "call" }>): Promise<void> {
    for (const secret of given) secrets.add(secret);
    try {
      const value = await methods[method](call as never);
      await channel.send({ kind: "reply", lost: workspace?.lost, value });
    } catch (error) {
      // An engine that was interrupted fails, and the template is not to blame.
      const stopped = new Failure("EngineUnavailable", "The run's pod was told to stop.");
      const sent = encodeError(terminating.aborted ? stopped : error);
      await channel.send({ kind: "reply", lost: workspace?.lost, error: sent });
    }
  }

  let answering = Promise.resolve();
  const stop = (): void => {
    cancelled.abort();
    void answering.then(() => channel.close());
  };
  terminating.addEventListener("abort", stop);
  if (terminating.aborted) stop();
  for await (const frame of channel.receive()) {
    // Reading goes on during a call, since the end of the connection must cancel it.
    if (!Buffer.isBuffer(frame) && frame.kind === "call") answering = answering.then(() => answer(frame));
    else await mirror.receive(frame);
  }
  cancelled.abort();
  await answering;
  await workspace?.close();
  ended.abort();
}
