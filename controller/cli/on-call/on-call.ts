import { systemClock as clock } from "../../adapters/os/clock.ts";
import { readableRecords } from "../../api/ports/cluster.ts";
import { usersOfStack } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { MOST_REASON_CHARS } from "../../api/requests.ts";
import { Failure } from "../../base/failure.ts";
import { printable } from "../../base/text.ts";
import { formatDuration, formatInstant } from "../../base/time.ts";
import { named } from "../../base/words.ts";
import {
  abort,
  approve,
  forget,
  pause,
  type RequestHandler,
  type RequestResult,
  resume,
  retry,
} from "../../policy/lifecycle/requests.ts";
import { type Choice, explanationOf, renderExplanation } from "../../render/status/explanation.ts";
import { renderJson } from "../../render/status/files.ts";
import { describeClusterPause, pauseEffects } from "../../render/status/pause.ts";
import type { PoolName } from "../flags.ts";
import { requestOfCluster } from "./cluster-pause.ts";
import { openPool, type PoolAccess } from "./pool-access.ts";
import { REQUESTS, type RequestName, type RequestTarget } from "./settings.ts";

type Options = { context?: string; json?: boolean; reason?: string };

const EDITS: Record<RequestName, RequestHandler> = { approve, retry, resume, abort, pause, forget };
/** How long `forget` waits to see the record go. */
const FORGET_MS = 10_000;

/** A stack that pools use is not forgotten: they would wait for it for ever. */
async function poolsUsing({ cluster, record }: PoolAccess): Promise<string[]> {
  if (record.kind !== "SharedStack") return [];
  const records = readableRecords(await cluster.store.readRecords());
  return record.generations.flatMap(({ name }) => usersOfStack(name, records));
}

async function awaitForgetting({ cluster, record }: PoolAccess): Promise<string> {
  for (const deadline = clock.now() + FORGET_MS; clock.now() < deadline; await clock.sleep(250))
    if (!(await cluster.store.readRecord(record.name))) return "Its record is gone.";
  return "Its record goes once a controller has written this to the status branch.";
}

/** Whoever asks something of one pool may not know that its whole cluster is paused. */
function tellOfCluster(name: RequestName, record: AnyRecord, tell: (text: string) => void): void {
  const { cluster, requests } = record;
  if (requests.cluster?.kind !== "pause") return;
  if (name === "abort" && requests.abort) tell("It goes back though its cluster is paused, and then stops again.");
  tell(printable(describeClusterPause(cluster, requests.cluster)));
}

export async function request(name: RequestName, target: RequestTarget, options: Options): Promise<number> {
  // Not refused by commander, which would quote the text, and so any secret in it.
  if ((options.reason?.length ?? 0) > MOST_REASON_CHARS) {
    console.error(`error: --reason has ${options.reason?.length} characters. Give at most ${MOST_REASON_CHARS}.`);
    return 2;
  }
  const { cluster, pool } = target;
  if (pool !== undefined) return requestOfPool(name, { cluster, pool }, options);
  if (name !== "pause" && name !== "resume") throw new Error(`${name} needs a pool`);
  return requestOfCluster(name, cluster, options);
}

async function requestOfPool(name: RequestName, target: PoolName, { context, reason }: Options): Promise<number> {
  const pool = await openPool(target, context);
  const title = `${target.cluster}/${target.pool}`;
  const users = name === "forget" ? await poolsUsing(pool) : [];
  const reply = await pool.ask(
    users.length > 0 ? (): RequestResult => ({ kind: "refused", why: `is used by ${named(users)}` }) : EDITS[name],
    reason,
  );
  if (reply.kind === "refused") {
    const { status } = pool.record;
    console.error(printable(`${title} ${reply.why}.${status ? ` It is ${status.phase} (${status.reason}).` : ""}`));
    tellOfCluster(name, pool.record, console.error);
    return 1;
  }
  console.log(`${title}: ${reply.summary}`);
  const { operation, status } = reply.record;
  if (name === "pause" && operation)
    console.log(
      `The ${operation.task.kind} of ${operation.generation} may still finish. "repool explain ${title}" shows it.`,
    );
  if (name === "pause") {
    const records = readableRecords(await pool.cluster.store.readRecords());
    for (const effect of pauseEffects(reply.record, records)) console.log(printable(effect));
  }
  tellOfCluster(name, reply.record, console.log);
  if (name === "forget") console.log(`${printable(status?.message ?? "")}\n${await awaitForgetting(pool)}`);
  return 0;
}

/** The requests that would be granted now. */
function choicesFor(record: AnyRecord): Choice[] {
  const title = `${record.cluster}/${record.name}`;
  const granted = (Object.keys(EDITS) as RequestName[]).filter(
    (name) => EDITS[name](record, clock.now()).kind === "granted",
  );
  return [
    ...(record.requests.cluster?.kind === "pause"
      ? [{ command: `repool resume ${record.cluster}`, effect: "End the pause of the whole cluster" }]
      : []),
    ...granted.map((name) => ({ command: `repool ${name} ${title}`, effect: REQUESTS[name] })),
    { command: `repool logs ${title}`, effect: "Show the engine's last runs" },
  ];
}

export async function explain(target: PoolName, { context, json }: Options): Promise<number> {
  const { cluster, record } = await openPool(target, context);
  if (!record.status) throw new Failure("StoreUnreadable", "the pool has no status yet. Ask again in a moment");
  const [lease, now] = [await cluster.store.readLease(), clock.now()];
  const explanation = explanationOf(record, record.status, { lease, choices: choicesFor(record), now });
  process.stdout.write(json ? renderJson(explanation) : renderExplanation(explanation, now));
  return 0;
}

export async function logs(target: PoolName, options: Options & { generation?: string }): Promise<number> {
  const { cluster } = await openPool(target, options.context);
  const kept = await cluster.journal.readLogs(target.pool);
  const chosen = kept.filter(({ generation }) => generation === (options.generation ?? generation));
  if (options.generation !== undefined && chosen.length === 0) {
    const known = named(kept.map(({ generation }) => generation)) || "none";
    throw new Failure("StoreUnreadable", `there is no log of ${options.generation}; the pool has logs of ${known}`);
  }
  const runs = chosen
    .flatMap(({ generation, runs }) => runs.map((operation) => ({ generation, ...operation })))
    .sort((a, b) => a.startedAt - b.startedAt);
  if (options.json) {
    const dated = runs.map((operation) => ({
      ...operation,
      startedAt: formatInstant(operation.startedAt),
      endedAt: formatInstant(operation.endedAt),
    }));
    process.stdout.write(renderJson({ runs: dated }));
    return 0;
  }
  const texts = runs.map(({ generation, task, startedAt, endedAt, failed, text }) => {
    const ending = `${failed ? "failed after" : "took"} ${formatDuration(endedAt - startedAt)}`;
    return `== ${generation}: ${task} at ${formatInstant(startedAt)}, ${ending}\n${text}\n`;
  });
  process.stdout.write(printable(texts.join("\n")) || "No engine run of this pool has ended yet.\n");
  return 0;
}
