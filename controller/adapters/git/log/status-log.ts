import { mkdir } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import type { LogCommit } from "../../../api/history.ts";
import { STATUS_BRANCH } from "../../../api/names.ts";
import { Failure, messageOf } from "../../../base/failure.ts";
import { sha256 } from "../../../base/hash.ts";
import { oneLine, shortened } from "../../../base/text.ts";
import { type Environment, runProcessForBytes } from "../../os/process.ts";
import type { GitAddress } from "../transport/address.ts";

// The whole history of the status branch, through the `git` program. The controller only ever fetches that branch's tip.

export type StatusLogOptions = {
  address: GitAddress;
  /** Where the branch of a repository that is not on this machine is kept, so that a later look fetches only news. */
  cacheDir: string;
  environment: Environment;
  /** The variables that give git repool's credentials. */
  credentials: Environment;
  redact(text: string): string;
};

export type StatusLog = {
  /** Why it could not be fetched, if this is an earlier copy. */
  staleBecause?: string;
  /** Oldest first: those with a line that matches one of these extended regular expressions. */
  commitsWith(lines: readonly string[]): Promise<LogCommit[]>;
  /** The file as each commit has it. */
  filesAt(commits: readonly LogCommit[], path: string): Promise<(string | undefined)[]>;
};

type Git = (args: string[], input?: string) => Promise<Buffer>;

const REF = `refs/heads/${STATUS_BRANCH}`;
const TIMEOUT_MS = 900_000;
/** The likes of GIT_DIR, which a hook would have set, would point git at another repository. */
const FOREIGN = /^GIT_(?!(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH|SSL_CAINFO)$)/;

function gitIn(
  directory: string,
  environment: Environment,
  more: Environment = {},
  redact: StatusLogOptions["redact"] = String,
): Git {
  const own = Object.entries(environment).filter(([name]) => !FOREIGN.test(name));
  const env = { ...Object.fromEntries(own), ...more, GIT_TERMINAL_PROMPT: "0", LC_ALL: "C" };
  return async (args: string[], input?: string): Promise<Buffer> => {
    const run = { program: "git", args: ["-C", directory, ...args], env, input, timeoutMs: TIMEOUT_MS };
    const { code, stdout, stderr } = await runProcessForBytes(run).catch((error: unknown) => {
      throw new Failure("GitUnavailable", messageOf(error));
    });
    if (code === 0) return Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length);
    const said = shortened(oneLine(redact(stderr).replaceAll("fatal: ", "")), 500);
    throw new Failure("GitUnavailable", said || `git exited with code ${code}`);
  };
}

/** The address of `origin` for the checkout that holds the directory. */
export async function originOf(directory: string, environment: Environment): Promise<string | undefined> {
  const git = gitIn(directory, environment);
  return git(["remote", "get-url", "origin"]).then(
    (output) => output.toString().trim(),
    () => undefined,
  );
}

async function tipOf(git: Git): Promise<string | undefined> {
  return (await git(["for-each-ref", "--format=%(objectname)", REF])).toString().split("\n")[0] || undefined;
}

/** Searching messages reads no tree, so the number of pools does not slow it down. */
async function commitsWith(git: Git, tip: string, lines: readonly string[]): Promise<LogCommit[]> {
  const plain = ["--no-show-signature", "--no-notes", "--no-color", "--encoding=UTF-8", "--format=%H %at%n%B"];
  const search = ["--extended-regexp", ...lines.map((line) => `--grep=${line}`)];
  const output = await git(["log", "-z", "--first-parent", ...plain, ...search, tip, "--"]);
  const commits = output.toString().split("\0");
  return commits.reverse().flatMap((text): LogCommit[] => {
    const [head, id, seconds] = /^(\w+) (\d{1,11})\n/.exec(text) ?? [];
    return head && id ? [{ id, at: Number(seconds) * 1000, message: text.slice(head.length) }] : [];
  });
}

async function filesAt(git: Git, commits: readonly LogCommit[], path: string): Promise<(string | undefined)[]> {
  const output = await git(["cat-file", "--batch", "--buffer"], commits.map(({ id }) => `${id}:${path}\n`).join(""));
  let at = 0;
  return commits.map(() => {
    const start = output.indexOf("\n", at) + 1;
    const [, type, size] = output.toString("utf8", at, start - 1).split(" ");
    at = size === undefined ? start : start + Number(size) + 1;
    return type === "blob" ? output.toString("utf8", start, at - 1) : undefined;
  });
}

/** Returns why it failed, if it did. */
async function fetchInto(directory: string, options: StatusLogOptions): Promise<string | undefined> {
  const { address, environment, credentials, redact } = options;
  await mkdir(directory, { recursive: true, mode: 0o700 });
  await gitIn(directory, environment)(["init", "--quiet", "--bare", "--template=", "."]);
  // The user's own credential helper would be told to keep a token that was given to repool.
  const apart = credentials.GIT_CONFIG_COUNT ? { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" } : {};
  const git = gitIn(directory, environment, { ...credentials, ...apart }, redact);
  const fetch = ["-c", "gc.autoDetach=false", "fetch", "--quiet", "--no-tags", "--", address.url, `+${REF}:${REF}`];
  return git(fetch).then(() => undefined, messageOf);
}

/** A repository on this machine is read where it is. Throws `GitUnavailable`. */
export async function openStatusLog(options: StatusLogOptions): Promise<StatusLog> {
  const { address, cacheDir, environment } = options;
  const isLocal = address.kind === "local";
  const directory = isLocal ? address.url : join(cacheDir, `${sha256(address.url).slice(0, 32)}.git`);
  const failure = isLocal ? undefined : await fetchInto(directory, options);
  const git = gitIn(directory, environment);
  const tip = await tipOf(git);
  if (tip === undefined) {
    const why = failure ? `cannot be fetched: ${failure}` : "does not exist. Name the repo that repool pushes it to";
    throw new Failure("GitUnavailable", `the branch ${STATUS_BRANCH} of ${address.url} ${why}`);
  }
  return {
    staleBecause: failure,
    commitsWith: (lines): Promise<LogCommit[]> => commitsWith(git, tip, lines),
    filesAt: (commits, path): Promise<(string | undefined)[]> => filesAt(git, commits, path),
  };
}
