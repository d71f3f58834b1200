import { access, constants, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { parseAddress } from "../../adapters/git/transport/address.ts";
import { quoteOutput } from "../../adapters/git/transport/transport.ts";
import { runProcess } from "../../adapters/os/process.ts";
import { curlEnvironment } from "../../adapters/proxy/settings.ts";
import { STATUS_BRANCH } from "../../api/names.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import type { GitAccess } from "../wiring/git.ts";
import type { Host } from "../wiring/host.ts";
import type { CheckOutput } from "./diagnosis.ts";

const TIMEOUT_MS = 60_000;
const PASSED_ON = /^(PATH|HOME|TMPDIR|SSH_AUTH_SOCK)$/;

/**
 * Begins a push from an empty repository, with the controller's credentials and none of the user's git settings. A host
 * decides who may write before it lists its refs to a pusher. Rules for one branch apply only to a real push.
 */
export async function checkPush(git: GitAccess, address: string, scratch: string, host: Host): Promise<CheckOutput> {
  const parsed = parseAddress(address);
  const { url } = parsed;
  // The git program would show it on a command line.
  if (parsed.kind === "http" && parsed.password) {
    return { result: "warning", message: "not checked, since the address holds a password. Use --git-token-file" };
  }
  const [repository, credentialsDir] = [join(scratch, "empty.git"), join(scratch, "lent")];
  try {
    if (parsed.kind === "local") await access(url, constants.W_OK);
    await mkdir(credentialsDir, { mode: 0o700 });
    const credentials = await git.passGitCredentials(credentialsDir);
    const env = {
      ...Object.fromEntries(Object.entries(host.environment).filter(([name]) => PASSED_ON.test(name))),
      ...(parsed.kind === "http" && curlEnvironment(new URL(url), host.environment)),
      GIT_SSL_CAINFO: host.environment.NODE_EXTRA_CA_CERTS,
      ...credentials.env,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_TERMINAL_PROMPT: "0",
      LC_ALL: "C",
    };
    for (const args of [
      ["init", "--bare", repository],
      // Git fails a push that names no ref. This one has no effect in a dry run, and repool has no such branch.
      ["--git-dir", repository, "push", "--dry-run", "--", url, ":refs/heads/repool/doctor-dry-run"],
    ]) {
      const { code, stderr } = await runProcess({ program: "git", args, env, timeoutMs: TIMEOUT_MS });
      if (code !== 0) throw new Error([quoteOutput(stderr), ...credentials.problems].join("; "));
    }
  } catch (error) {
    throw new Failure("GitUnavailable", `cannot push to ${url}: ${messageOf(error)}`);
  }
  return `may push to ${url}. A rule that protects ${STATUS_BRANCH} shows only at the first push`;
}
