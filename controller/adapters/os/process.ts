import { constants } from "node:fs";
import { access, stat } from "node:fs/promises";
import { basename, delimiter, isAbsolute, join } from "node:path";
import type { Readable } from "node:stream";
import { execa } from "execa";

export type Environment = Readonly<Record<string, string | undefined>>;

/** There is no shell, and nothing is inherited: `env` is the whole environment. */
export type Command = { program: string; args: readonly string[]; env: Environment; cwd?: string };

/** `code` is undefined when a signal ended the process. */
export type Exit = { code: number | undefined; signal: string | undefined; timedOut: boolean };

export type RunOptions = Command & {
  timeoutMs: number;
  input?: Uint8Array | string;
  signal?: AbortSignal;
  /** For each of stdout and stderr. The default is 256 MiB. */
  maxOutputBytes?: number;
};

/** Takes a stream piece by piece. The next piece waits until it has returned, and if it throws, the stream ends. */
export type Sink = (chunk: Uint8Array) => Promise<void> | void;

export type PipeOptions = Command & {
  input?: Uint8Array | string | Readable;
  timeoutMs?: number;
  signal?: AbortSignal;
};

export type Completed<Output> = { code: number; stdout: Output; stderr: string };

export type ProcessFault = "notStarted" | "timedOut" | "aborted" | "killed" | "tooMuchOutput";

/** Names the program and nothing else, because arguments and output may hold secrets. */
export class ProcessError extends Error {
  readonly fault: ProcessFault;

  constructor(fault: ProcessFault, program: string, what: string) {
    super(`${basename(program)} ${what}`);
    this.fault = fault;
  }
}

const DEFAULT_MAX_OUTPUT_BYTES = 256 * 2 ** 20;
const MAX_PIPED_STDERR_BYTES = 2 ** 20;

/** Runs a program to its end. Any exit code is a result; ending without one is a `ProcessError`. */
export async function runProcess(options: RunOptions): Promise<Completed<string>> {
  const completed = await runProcessForBytes(options);
  return { ...completed, stdout: new TextDecoder().decode(completed.stdout) };
}

export function runProcessForBytes(options: RunOptions): Promise<Completed<Uint8Array>> {
  return run(options, options.maxOutputBytes ?? DEFAULT_MAX_OUTPUT_BYTES);
}

/** As `runProcess`, for output that must not be held in memory. */
export function pipeProcess(options: PipeOptions, sink: Sink): Promise<{ code: number; stderr: string }> {
  return run(options, MAX_PIPED_STDERR_BYTES, sink);
}

async function run(options: PipeOptions, maxBuffer: number, sink?: Sink): Promise<Completed<Uint8Array>> {
  const { program, input, timeoutMs } = options;
  refuseNullBytes(options);
  const subprocess = execa(program, options.args, {
    env: options.env,
    cwd: options.cwd,
    extendEnv: false,
    reject: false,
    ...(input === undefined ? { stdin: "ignore" } : { input }),
    encoding: "buffer",
    stripFinalNewline: false,
    buffer: { stdout: sink === undefined },
    maxBuffer,
    timeout: timeoutMs,
    cancelSignal: options.signal,
  });
  // A grandchild that holds the pipes open must not keep a killed run waiting.
  subprocess.once("exit", () => {
    if (!subprocess.killed) return;
    subprocess.stdout?.destroy();
    subprocess.stderr?.destroy();
  });
  const failure = sink && (await drain(subprocess.stdout, sink));
  if (failure) subprocess.kill();
  const result = await subprocess;
  if (result.timedOut) throw new ProcessError("timedOut", program, `did not finish within ${(timeoutMs ?? 0) / 1000}s`);
  if (result.isCanceled) throw new ProcessError("aborted", program, "was cancelled");
  if (result.isMaxBuffer) throw new ProcessError("tooMuchOutput", program, "printed more than is allowed");
  if (result.exitCode === undefined && result.signal === undefined) throw notStarted(program, result.code);
  if (failure) throw failure.error;
  if (result.exitCode === undefined) throw new ProcessError("killed", program, `was ended by ${result.signal}`);
  const stdout = result.stdout ?? new Uint8Array();
  return { code: result.exitCode, stdout, stderr: new TextDecoder().decode(result.stderr) };
}

/** It must begin before anything is awaited, since output that nobody is reading is thrown away. */
async function drain(output: Readable, sink: Sink): Promise<{ error: unknown } | undefined> {
  try {
    for await (const chunk of output) await sink(chunk);
    return undefined;
  } catch (error) {
    return { error };
  }
}

/** Relative entries are left out, since they depend on where a program runs. */
export function pathDirectories(path: string | undefined): string[] {
  return (path ?? "").split(delimiter).filter(isAbsolute);
}

/** The first executable file of that name. */
export async function findOnPath(name: string, path: string | undefined): Promise<string | undefined> {
  for (const directory of pathDirectories(path)) {
    const candidate = join(directory, name);
    if (await isExecutableFile(candidate)) return candidate;
  }
  return undefined;
}

/** execa and Node.js would refuse these too, but quote the value. */
function refuseNullBytes({ program, args, env }: Command): void {
  if ([...args, ...Object.entries(env).flat()].some((text) => text?.includes("\0"))) {
    throw notStarted(program, "an argument or variable holds a null byte");
  }
}

function notStarted(program: string, cause: string | undefined): ProcessError {
  return new ProcessError("notStarted", program, `could not be started (${cause ?? "unknown cause"})`);
}

export async function isExecutableFile(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}
