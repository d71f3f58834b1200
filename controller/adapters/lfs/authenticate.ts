import type { SshAddress } from "../git/transport/address.ts";
import { withPrivateFiles } from "../git/transport/private-files.ts";
import { narrowestFirst, repoScopeOf } from "../git/transport/scope.ts";
import { hostChecking, identity, quoteForShell, type SshSettings } from "../git/transport/ssh.ts";
import { quoteOutput } from "../git/transport/transport.ts";
import { type Environment, runProcess } from "../os/process.ts";

const COMMAND = "git-lfs-authenticate";
const PASSED_ON = ["PATH", "HOME", "SSH_AUTH_SOCK"];
const COMMAND_NOT_FOUND = 127;
/** How Gerrit says it, with an exit code that tells nothing. */
const NO_SUCH_COMMAND = /git-lfs-authenticate: .*not found/i;
const MAX_ANSWER_BYTES = 2 ** 20;

/** Asks an SSH server where its LFS server is, and for a token. Empty if it has no such command. */
export async function authenticateOverSsh(
  { user, host, port, path }: SshAddress,
  options: { ssh: SshSettings; env: Environment; timeoutMs: number },
): Promise<unknown> {
  const { ssh, timeoutMs } = options;
  const env = { ...Object.fromEntries(PASSED_ON.map((name) => [name, options.env[name]])), LC_ALL: "C" };
  const key = narrowestFirst(ssh.keys, ({ scope }) => scope).find(({ scope }) =>
    repoScopeOf(host, path).startsWith(scope),
  );
  const [checking, login] = [await hostChecking(ssh), key && (await identity(key, "key"))];
  const destination = [...(port ? ["-p", port] : []), ...(user ? ["-l", user] : []), "--", host];
  // git-lfs quotes no path, so a forge need not understand quotes here.
  const word = /^[\w./-]+$/.test(path) ? path : quoteForShell(path);
  const args = [...checking.args, ...(login?.args ?? []), ...destination, `${COMMAND} ${word} download`];
  const { code, stdout, stderr } = await withPrivateFiles({ ...checking.files, ...login?.files }, (cwd) =>
    runProcess({ program: "ssh", args, env, cwd, timeoutMs, maxOutputBytes: MAX_ANSWER_BYTES }),
  );
  if (code === COMMAND_NOT_FOUND || (code !== 0 && NO_SUCH_COMMAND.test(stderr))) return {};
  if (code !== 0) throw new Error(`${COMMAND} failed: ${quoteOutput(stderr) || `ssh exited with code ${code}`}`);
  try {
    return JSON.parse(stdout);
  } catch {
    // The parser's own message would quote the token.
    throw new Error(`${COMMAND} did not answer in JSON`);
  }
}
