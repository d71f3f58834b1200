import { join } from "node:path";
import { openStatusLog, originOf, type StatusLog } from "../../adapters/git/log/status-log.ts";
import { type GitAddress, parseAddress } from "../../adapters/git/transport/address.ts";
import type { Environment } from "../../adapters/os/process.ts";
import type { HistoryEntry } from "../../api/history.ts";
import { STATUS_BRANCH } from "../../api/names.ts";
import type { Redactor } from "../../api/ports/log.ts";
import { Failure } from "../../base/failure.ts";
import { printable } from "../../base/text.ts";
import { formatInstant, type Instant } from "../../base/time.ts";
import { commitsUntil, entriesFrom, linesAbout } from "../../render/history/entries.ts";
import { runningAfter } from "../../render/history/running.ts";
import { renderEntries, renderRunning } from "../../render/history/text.ts";
import { poolPath, renderJson } from "../../render/status/files.ts";
import { POOL_NAME, type PoolName } from "../flags.ts";
import { withScratch } from "../scratch.ts";
import { workDirectory } from "../wiring/directories.ts";
import type { GitSettings } from "../wiring/git-settings.ts";
import { thisHost } from "../wiring/host.ts";
import { formatLocal } from "./time.ts";

type Options = GitSettings & { repo?: string; statusRepo?: string; at?: Instant; json?: boolean };
/** `later` are the first few that come after the time. */
type Read = { entries: HistoryEntry[]; later: HistoryEntry[]; warnings: string[] };

/** Each costs the reading of a YAML file. A rollout makes about ten. */
const MOST_ENTRIES = 5000;
/** An edited branch could lead in a circle. */
const MOST_MOVES = 10;

/** Git gets tokens through files in the directory, and so a password never reaches its command line. */
async function credentialsFor(
  repo: string,
  address: GitAddress,
  options: Options & { redactor: Redactor },
  directory: string,
): Promise<Environment> {
  if (address.kind === "local") return {};
  const { wireGit } = await import("../wiring/git.ts");
  const password = address.kind === "http" && address.password;
  const environment = { ...process.env, ...(password && { REPOOL_GIT_TOKEN: password }) };
  const git = wireGit({ ...options, repo, cacheDir: directory, environment });
  const { env, problems } = await git.passGitCredentials(directory);
  if (problems[0]) throw new Failure("GitUnavailable", problems[0]);
  return env;
}

async function openLog(options: Options): Promise<StatusLog> {
  const { environment, redactor } = thisHost();
  const repo = options.statusRepo ?? options.repo ?? (await originOf(process.cwd(), environment));
  if (!repo) throw new Failure("GitUnavailable", "name the repo with --repo, or run this in a checkout of it");
  const address = parseAddress(repo);
  return withScratch("history", async (directory) =>
    openStatusLog({
      address,
      environment,
      cacheDir: join(workDirectory(environment.REPOOL_WORK_DIR, environment), "history"),
      credentials: await credentialsFor(repo, address, { ...options, redactor }, directory),
      redact: (text) => redactor.redact(text),
    }),
  );
}

async function readName(log: StatusLog, target: PoolName, at: Instant): Promise<Read> {
  const all = await log.commitsWith(linesAbout(target));
  const count = commitsUntil(all, at).length;
  const skipped = Math.max(0, count - MOST_ENTRIES);
  // A few more, which show whether statuses are missing or a move is to come.
  const commits = all.slice(skipped, count + 20);
  const laterIds = new Set(all.slice(count).map(({ id }) => id));
  const entries = entriesFrom(target, commits, await log.filesAt(commits, poolPath(target)));
  return {
    entries: entries.filter(({ commit }) => !laterIds.has(commit)),
    later: entries.filter(({ commit }) => laterIds.has(commit)),
    warnings: skipped > 0 ? [`Only the last ${MOST_ENTRIES} statuses were read. Use --at for an earlier time.`] : [],
  };
}

/**
 * Goes on under the name that the pool had before it was renamed or moved. `isLeft` if `at` is when the pool left this
 * name, so that its later return is not followed.
 */
async function read(log: StatusLog, target: PoolName, at: Instant, moves = 0, isLeft = false): Promise<Read> {
  const own = await readName(log, target, at);
  const { entries, later } = own;
  const hasGenerations = ({ generations }: HistoryEntry): boolean => generations.length > 0;
  const coming = isLeft || entries.slice(-1).some(hasGenerations) ? undefined : later.find(hasGenerations);
  const arrival = coming?.movedFrom ? coming : entries.findLast(({ movedFrom }) => movedFrom);
  const [, cluster, pool] = POOL_NAME.exec(arrival?.movedFrom ?? "") ?? [];
  if (!arrival || !cluster || !pool || moves === MOST_MOVES) return own;
  const hasArrived = arrival !== coming;
  const before = await read(log, { cluster, pool }, hasArrived ? Date.parse(arrival.time) : at, moves + 1, hasArrived);
  if (before.entries.length === 0) return own;
  if (!hasArrived) return before;
  // The old name's last word, that it has nothing, may be dated in the same second.
  const kept = before.entries.findLastIndex(hasGenerations) + 1;
  return {
    entries: [...before.entries.slice(0, kept), ...entries.slice(entries.indexOf(arrival))],
    later,
    warnings: [...new Set([...before.warnings, ...own.warnings])],
  };
}

/** `repool history`. It reads the status branch, and no cluster. */
export async function history(target: PoolName, options: Options): Promise<number> {
  const { at, json } = options;
  const log = await openLog(options);
  const { entries, later, warnings } = await read(log, target, at ?? Number.POSITIVE_INFINITY);
  const [next] = later;
  if (log.staleBecause)
    warnings.push(`The branch could not be fetched, so this is an earlier copy: ${log.staleBecause}`);
  if (next?.afterGap) warnings.push(`Statuses are missing before ${next.time}, so something else may have run.`);
  const last = entries.at(-1);
  const when = at === undefined ? "" : [...new Set([formatLocal(at), formatInstant(at)])].join(", which is ");
  if (!json || !last) for (const warning of warnings) console.error(`warning: ${printable(warning)}`);
  if (!last) {
    const why = next ? ` as early as ${when}. Its first is of ${next.time}` : "";
    throw new Failure("ConfigNotFound", `${STATUS_BRANCH} has no status of ${target.cluster}/${target.pool}${why}`);
  }
  if (at === undefined) {
    process.stdout.write(json ? renderJson({ ...target, entries, warnings }) : renderEntries(entries));
    return 0;
  }
  const generations = runningAfter(entries);
  const { generations: _, ...status } = last;
  const answer = { ...target, at: formatInstant(at), status, generations, warnings };
  process.stdout.write(json ? renderJson(answer) : renderRunning(last, generations, when));
  return 0;
}
