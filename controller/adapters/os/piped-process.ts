import type { Readable } from "node:stream";
import { execa } from "execa";
import { type Command, ProcessError } from "./process.ts";

/** Takes a stream piece by piece. The next piece waits until it has returned, and if it throws, the stream ends. */
export type Sink = (chunk: Uint8Array) => Promise<void> | void;

export type PipeOptions = Command & { input?: Uint8Array | Readable; timeoutMs?: number; signal?: AbortSignal };

const MAX_STDERR_BYTES = 2 ** 20;

/** As `runProcess`, for output that must not be held in memory. */
export async function pipeProcess(options: PipeOptions, sink: Sink): Promise<{ code: number; stderr: string }> {
  const { program, input, timeoutMs } = options;
  const subprocess = execa(program, options.args, {
    env: options.env,
    cwd: options.cwd,
    extendEnv: false,
    reject: false,
    ...(input === undefined ? { stdin: "ignore" } : { input }),
    encoding: "buffer",
    buffer: { stdout: false },
    maxBuffer: MAX_STDERR_BYTES,
    timeout: timeoutMs,
    cancelSignal: options.signal,
  });
  // A grandchild that holds the pipes open must not keep a killed run waiting.
  subprocess.once("exit", () => {
    if (!subprocess.killed) return;
    subprocess.stdout?.destroy();
    subprocess.stderr?.destroy();
  });
  const failure = await drain(subprocess.stdout, sink);
  if (failure) subprocess.kill();
  const result = await subprocess;
  if (result.timedOut) throw new ProcessError("timedOut", program, `did not finish within ${(timeoutMs ?? 0) / 1000}s`);
  if (result.isCanceled) throw new ProcessError("aborted", program, "was cancelled");
  if (result.exitCode === undefined && result.signal === undefined)
    throw new ProcessError("notStarted", program, `could not be started (${result.code ?? "unknown cause"})`);
  if (failure) throw failure.error;
  if (result.exitCode === undefined) throw new ProcessError("killed", program, `was ended by ${result.signal}`);
  return { code: result.exitCode, stderr: new TextDecoder().decode(result.stderr) };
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
