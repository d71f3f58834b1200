import { devNull } from "node:os";
import { type Command, type Environment, pipeProcess, runProcessForBytes, type Sink } from "../../os/process.ts";
import type { SshAddress } from "./address.ts";
import { afterAdvertisement, FLUSH } from "./framing.ts";
import { type PrivateFiles, readKey, readSetting, withPrivateFiles } from "./private-files.ts";
import { narrowestFirst, repoScopeOf } from "./scope.ts";
import { type GitLimits, quoteOutput, type Service, type Transport } from "./transport.ts";

/** `scope` is as `scopeOf` spells it. */
export type SshKey = { scope: string; file: string };
/** What is not given here is left to the user's own agent and `~/.ssh`. */
export type SshSettings = { keys: readonly SshKey[]; knownHostsFile?: string };
/** Arguments for ssh, which must run in a directory that holds the files. */
export type SshPart = { args: string[]; files: PrivateFiles };

/** Options on the command line override any ssh configuration file. */
const ALWAYS = [
  "BatchMode=yes",
  "StrictHostKeyChecking=yes",
  // Each of these three is a way around the known hosts.
  "NoHostAuthenticationForLocalhost=no",
  "VerifyHostKeyDNS=no",
  "ControlPath=none",
  "UpdateHostKeys=no",
  "ForwardAgent=no",
  "ForwardX11=no",
  "ClearAllForwardings=yes",
  "RequestTTY=no",
  "ServerAliveInterval=15",
  "LogLevel=ERROR",
];
const PASSED_ON = ["PATH", "HOME", "SSH_AUTH_SOCK"];
const SSH_ITSELF_FAILED = 255;

const options = (...settings: string[]): string[] => settings.flatMap((setting) => ["-o", setting]);

export function quoteForShell(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

export async function hostChecking({ knownHostsFile }: SshSettings): Promise<SshPart> {
  if (knownHostsFile === undefined) return { args: options(...ALWAYS), files: {} };
  return {
    args: options(...ALWAYS, "UserKnownHostsFile=known_hosts", `GlobalKnownHostsFile=${devNull}`),
    files: { known_hosts: await readSetting("known hosts", knownHostsFile) },
  };
}

export async function identity({ file }: SshKey, name: string): Promise<SshPart> {
  return {
    args: options(`IdentityFile=${name}`, "IdentitiesOnly=yes", "IdentityAgent=none"),
    files: { [name]: await readKey(file) },
  };
}

/** A connection for each request, so that a rotated key is used at once and nothing is left open between polls. */
export function sshTransport(
  address: SshAddress,
  settings: SshSettings,
  environment: Environment,
  limits: GitLimits,
): Transport {
  const { user, host, port, path } = address;
  const env = { ...Object.fromEntries(PASSED_ON.map((name) => [name, environment[name]])), LC_ALL: "C" };
  const key = narrowestFirst(settings.keys, ({ scope }) => scope).find(({ scope }) =>
    repoScopeOf(host, path).startsWith(scope),
  );
  const destination = [...(port ? ["-p", port] : []), ...(user ? ["-l", user] : []), "--", host];

  async function connect<Ended extends { code: number; stderr: string }>(
    service: Service,
    start: (command: Command) => Promise<Ended>,
  ): Promise<Ended> {
    const checking = await hostChecking(settings);
    const login = key && (await identity(key, "key"));
    const args = [...checking.args, ...(login?.args ?? []), ...destination, `${service} ${quoteForShell(path)}`];
    const ended = await withPrivateFiles({ ...checking.files, ...login?.files }, (cwd) =>
      start({ program: "ssh", args, env, cwd }),
    );
    const { code, stderr } = ended;
    if (code === 0) return ended;
    const reply = quoteOutput(stderr.replace(/^(fatal|remote|ssh): |={4,}/gm, "")) || `ssh exited with code ${code}`;
    throw new Error(code === SSH_ITSELF_FAILED ? explainSsh(stderr, reply, host, key) : explainServer(reply));
  }

  async function run(service: Service, input: Buffer | string, timeoutMs: number): Promise<Buffer> {
    const { stdout } = await connect(service, (command) =>
      runProcessForBytes({ ...command, input, timeoutMs, maxOutputBytes: limits.maxAnswerBytes }),
    );
    return Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length);
  }

  return {
    advertise: (service: Service): Promise<Buffer> => run(service, FLUSH, limits.listTimeoutMs),
    exchange: async (service: Service, request: Buffer): Promise<Buffer> =>
      afterAdvertisement(await run(service, request, limits.transferTimeoutMs)),
    async stream(input: Buffer, sink: Sink): Promise<void> {
      const timeoutMs = limits.transferTimeoutMs;
      await connect("git-upload-pack", (command) => pipeProcess({ ...command, input, timeoutMs }, sink));
    },
  };
}

/** ssh has one exit code for all of these, so only its message tells them apart. */
function explainSsh(stderr: string, reply: string, host: string, key: SshKey | undefined): string {
  if (stderr.includes("Could not resolve hostname")) return `DNS failed: no address was found for ${host}`;
  if (/HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/.test(stderr)) {
    return `host key check failed: ${host} showed a key that is revoked or not its known one. Find out why before you trust it`;
  }
  if (stderr.includes("Host key verification failed")) {
    return `host key check failed: ${host} is not a known host. Add its key to the file of --git-known-hosts`;
  }
  if (/Permission denied \(|Too many authentication failures/.test(stderr)) {
    const hint = key
      ? `the key ${key.file} may be unknown there, or have a passphrase`
      : "no --git-ssh-key is set for it";
    return `authentication failed: ${reply} (${hint})`;
  }
  return `cannot reach the server: ${reply}`;
}

/** Each forge words these differently. A message that fits neither pattern is passed on as it is. */
function explainServer(reply: string): string {
  if (/not (be )?found|cannot find|not exist|not appear to be a git repo/i.test(reply))
    return `not found, or hidden from this key: ${reply}`;
  return /permission|denied|read.only|not (allowed|authori[sz]ed)|unauthori[sz]ed/i.test(reply)
    ? `permission denied: ${reply}`
    : reply;
}
