import { randomUUID } from "node:crypto";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Log } from "../../api/ports/log.ts";
import type { Variables } from "../../api/record/outputs.ts";
import { Failure, type FailureCode } from "../../base/failure.ts";
import { QuotingFailure } from "../../base/quoting-failure.ts";
import { formatDuration } from "../../base/time.ts";
import type { Environment, Exit } from "../os/process.ts";
import { type Binary, supports } from "./binary.ts";
import { explainErrors, outline, transientErrorIn } from "./diagnostics.ts";
import type { EngineLimits } from "./limits.ts";
import type { Applied, Applier } from "./runner/apply.ts";
import { type GroupOptions, startGroup } from "./runner/process-group.ts";
import type { StateDestination } from "./runner/save-state.ts";
import { unsavedState } from "./workdir/directory.ts";
import { withEarlyVariables } from "./workdir/early-variables.ts";

export type CommandOutput = Exit & Partial<Applied> & { command: string; stdout: string; stderr: string };

export type EngineCliOptions = {
  binary: Binary;
  generation: string;
  env: Environment;
  /** For every command but `plan` and `apply`, which are given their own. */
  variables: Variables | undefined;
  mayEncrypt: boolean;
  rootDir: string;
  scratchDir: string;
  applier: Pick<Applier, "apply" | "warmUp">;
  destination: StateDestination;
  limits: EngineLimits;
  signal: AbortSignal;
  log: Log;
  redact(text: string): string;
};

export interface EngineCli {
  readonly binary: Binary;
  /** For a command that changes no machine. It ends with this process, and on the signal. */
  run(command: string, flags: readonly string[], env?: Environment): Promise<CommandOutput>;
  /** Like `run`, but throws unless it worked. */
  runOrThrow(command: string, flags: readonly string[], env?: Environment): Promise<void>;
  /** Call it when an apply is likely to follow. */
  expectApply(): void;
  /**
   * An apply outlives this process, since killing it would leave machines that are in no state. `planned` are the
   * variables of its plan.
   */
  apply(flags: readonly string[], creating: readonly string[], planned?: Variables): Promise<CommandOutput>;
  failure(run: CommandOutput): Failure;
}

export function createEngineCli(options: EngineCliOptions): EngineCli {
  const { binary, generation, applier, limits, signal, log } = options;

  async function capture(
    command: string,
    flags: readonly string[],
    variables: Variables | undefined,
    execute: (group: GroupOptions) => Promise<Exit>,
  ): Promise<CommandOutput> {
    const stem = join(options.scratchDir, randomUUID());
    const [outputFile, errorFile] = [`${stem}.out`, `${stem}.err`];
    const group = {
      program: binary.path,
      args: [...command.split(" "), "-no-color", ...flags],
      env: options.env,
      cwd: options.rootDir,
      outputFile,
      errorFile,
      timeoutMs: limits.runMs,
      graceMs: limits.graceMs,
    };
    const exit = await withEarlyVariables(options.rootDir, variables ?? {}, () => execute(group));
    log.debug("engine ended", { generation, command, code: exit.code, signal: exit.signal });
    const [stdout, stderr] = await Promise.all([readFile(outputFile, "utf8"), readFile(errorFile, "utf8")]);
    await Promise.all([rm(outputFile), rm(errorFile)]);
    return { ...exit, command, stdout, stderr };
  }

  const cli: EngineCli = {
    binary,

    run: (command: string, flags: readonly string[], env = options.env): Promise<CommandOutput> =>
      capture(command, flags, command === "plan" ? undefined : options.variables, async (group) => {
        signal.throwIfAborted();
        const engine = await startGroup({ ...group, env });
        signal.addEventListener("abort", engine.kill);
        if (signal.aborted) engine.kill();
        log.debug("engine started", { generation, command, pid: engine.pid });
        const exit = await engine.exited;
        signal.removeEventListener("abort", engine.kill);
        signal.throwIfAborted();
        return exit;
      }),

    async runOrThrow(command: string, flags: readonly string[], env?: Environment): Promise<void> {
      const run = await cli.run(command, flags, env);
      if (run.code !== 0 || run.timedOut) throw cli.failure(run);
    },

    expectApply: applier.warmUp,

    apply(flags: readonly string[], creating: readonly string[], planned?: Variables): Promise<CommandOutput> {
      // OpenTofu before 1.11 refuses `-var-file` beside a saved plan, though it may need a variable to decrypt that.
      const early = options.mayEncrypt && !supports(binary, "variablesAtApply") ? planned : undefined;
      return capture("apply", flags, early, (group) => applier.apply(group, creating, options.destination));
    },

    failure(run: CommandOutput): Failure {
      const kept = stateNote(run);
      if (run.code === 0 && run.state === "unsaved") return new Failure("EngineFailed", kept.trim());
      const explanation = explainErrors(run.stdout, run.stderr, options.redact) || "it gave no reason";
      const heading = `${kept}${binary.program} ${run.command} ${ending(run, limits)}`;
      const places = options.redact(outline(run.stdout, run.stderr, generation));
      return new QuotingFailure(codeOf(run), `${heading}: ${explanation}`, `${heading}: ${places}`);
    },
  };
  return cli;
}

function codeOf(run: CommandOutput): FailureCode {
  // A run that was cut short has not told all its errors.
  if (run.timedOut || run.signal !== undefined || run.isLost) return "EngineFailed";
  return transientErrorIn(run.stdout, run.stderr, run.state === "pushed" || run.state === "pending") ?? "EngineFailed";
}

function stateNote({ state, keptState }: CommandOutput): string {
  if (keptState !== undefined) return `${unsavedState(keptState)}\n`;
  if (state === "unsaved") return "The state could not be saved, so machines may exist that it does not know.\n";
  if (state === "pushed") return "The backend took the state at a later attempt, so nothing is lost.\n";
  return state === "pending" ? "The cluster holds the state until the backend takes it, so nothing is lost.\n" : "";
}

function ending({ timedOut, signal }: Exit, limits: EngineLimits): string {
  const limit = `its time limit of ${formatDuration(limits.runMs)}`;
  if (signal !== undefined) return `was ended by ${signal}${timedOut ? ` after ${limit}` : ""}`;
  return timedOut ? `was interrupted at ${limit}` : "failed";
}
