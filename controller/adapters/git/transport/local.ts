import { type Command, type Environment, pipeProcess, runProcessForBytes, type Sink } from "../../os/process.ts";
import { type GitLimits, quoteOutput, type Service, type Transport } from "./transport.ts";

/** Enough to find git and its settings. The likes of GIT_DIR would point it at another repository. */
const PASSED_ON = [
  "PATH",
  "HOME",
  "TMPDIR",
  "XDG_CONFIG_HOME",
  "GIT_EXEC_PATH",
  "GIT_CONFIG_GLOBAL",
  "GIT_CONFIG_SYSTEM",
  "GIT_CONFIG_NOSYSTEM",
];

const configured = (...settings: string[]): string[] => settings.flatMap((setting) => ["-c", setting]);

/** Options that have git stream large files, and map only a little of a pack at a time. */
export const LITTLE_MEMORY = configured(
  "core.bigFileThreshold=4m",
  "core.packedGitWindowSize=4m",
  "core.packedGitLimit=32m",
  "core.deltaBaseCacheLimit=32m",
  "pack.threads=1",
);
/** This server is a child of ours, so we choose what it allows. A search for deltas would save only a pipe's time. */
const SERVING = [
  ...LITTLE_MEMORY,
  ...configured("uploadpack.allowFilter=true", "uploadpack.allowReachableSHA1InWant=true", "pack.window=0"),
];

/** Goes through git's own server programs, so that locks, hooks and every storage format work as they do for git. */
export function localTransport(path: string, environment: Environment, limits: GitLimits): Transport {
  const env = { ...Object.fromEntries(PASSED_ON.map((name) => [name, environment[name]])), LC_ALL: "C" };

  function command(service: Service, flags: string[]): Command {
    // A hook of the repository's must not inherit our settings.
    const settings = service === "git-upload-pack" ? SERVING : [];
    return { program: "git", args: [...settings, service.replace("git-", ""), "--stateless-rpc", ...flags, path], env };
  }

  function check({ code, stderr }: { code: number; stderr: string }): void {
    if (code !== 0) throw new Error(quoteOutput(stderr.replaceAll("fatal: ", "")) || `git exited with code ${code}`);
  }

  async function run(service: Service, flags: string[], timeoutMs: number, input?: Buffer): Promise<Buffer> {
    const maxOutputBytes = limits.maxAnswerBytes;
    const { stdout, ...ended } = await runProcessForBytes({
      ...command(service, flags),
      input,
      timeoutMs,
      maxOutputBytes,
    });
    check(ended);
    return Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length);
  }

  return {
    advertise: (service: Service): Promise<Buffer> => run(service, ["--advertise-refs"], limits.listTimeoutMs),
    exchange: (service: Service, request: Buffer): Promise<Buffer> =>
      run(service, [], limits.transferTimeoutMs, request),
    stream: async (input: Buffer, sink: Sink): Promise<void> =>
      check(await pipeProcess({ ...command("git-upload-pack", []), input, timeoutMs: limits.transferTimeoutMs }, sink)),
  };
}
