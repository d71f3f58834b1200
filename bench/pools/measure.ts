import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { messageOf } from "../../controller/base/failure.ts";
import { median, seconds } from "../benchmark.ts";
import type { Build } from "../builds.ts";
import { type Churn, startChurn } from "./churn.ts";
import { TooSlow } from "./limit.ts";
import { startProbe } from "./probe.ts";
import { roll } from "./rollouts.ts";
import { type Inventory, inventoryFile } from "./seed.ts";
import type { Site } from "./site.ts";
import { type Activity, INTERVAL_MS, Subject } from "./subject.ts";
import { watchUsage } from "./usage.ts";

export const PHASES = ["upgrade", "restart", "idle", "push", "rollouts", "secrets"] as const;
export type Phase = (typeof PHASES)[number];

export const TRIES = 3;
/** A push is so quick that one collection of the heap can double it. */
const SETTLED_PUSHES = 9;

/** For the status commit and the backup of one change to be over before the next. */
const PUSH_GAP_MS = { settled: 3000, rolling: 500 };
const UPGRADE = { limitMs: 1_200_000, runs: 3 };
const REDACTOR = fileURLToPath(new URL("redactor.mjs", import.meta.url));

/** Times are in milliseconds. */
export type Figure =
  | "upgrade"
  | "restartEmpty"
  | "restartKept"
  | "percent"
  | "megabytes"
  | "eventRate"
  | "scrape"
  | "series"
  | keyof Activity
  | "push"
  | "rollingPush"
  | "rollingRestart"
  | "rollouts"
  | "peakMegabytes"
  | "secretsMegabytes"
  | "redact";

/** A text says why there is no number. What was not asked for is absent. */
export type Figures = Partial<Record<Figure, number | string>>;

export type Options = { phases: readonly Phase[]; profiles: string | undefined };

/**
 * The first run of this build on what the release stored. It must roll nothing. `--once` gives up if it loses its
 * watches, as it may on a starved machine, and then the next run goes on from there.
 */
export async function upgrade(site: Site, build: Build, profiles: string | undefined): Promise<Figures> {
  const subject = new Subject(site, build, profiles);
  const began = performance.now();
  try {
    for (let runs = 1; ; runs++) {
      await subject.start("kept", "--once");
      const code = await subject.exitCode(UPGRADE.limitMs);
      const ms = performance.now() - began;
      await subject.keepProfile("upgrade");
      const { engineRuns } = await subject.activity();
      if (code === 0 && engineRuns === 0) return { upgrade: runs === 1 ? ms : `${seconds(ms)}, in ${runs} runs` };
      console.error(`The upgrade exited with ${code}, after ${engineRuns} engine runs:\n${subject.logTail()}`);
      if (engineRuns > 0 || runs === UPGRADE.runs) throw new Error(`${site.pools} pools could not be upgraded.`);
    }
  } finally {
    await subject.stop();
    await rm(join(site.root, "work"), { recursive: true, force: true });
  }
}

async function idle(subject: Subject, churn: Churn): Promise<Figures> {
  await subject.calm();
  await subject.cutProfile();
  const [before, events, began] = [await subject.activity(), churn.events(), performance.now()];
  const scraping = sleep(INTERVAL_MS / 3).then(() => subject.scrape());
  const [usage, scrape] = await Promise.all([watchUsage(subject.pid, INTERVAL_MS), scraping.catch(messageOf)]);
  const eventRate = ((churn.events() - events) * 1000) / (performance.now() - began);
  const after = await subject.activity();
  await subject.cutProfile("idle");
  return {
    ...usage,
    ...(typeof scrape === "string" ? { scrape } : { scrape: scrape.ms, series: scrape.series }),
    eventRate,
    engineRuns: after.engineRuns - before.engineRuns,
    pushes: after.pushes - before.pushes,
    writes: after.writes - before.writes,
  };
}

/** Only a drift check of each pool, with the engine, would bring a controller to know them all. So this is apart. */
async function secrets({ root }: Site, { main }: Build): Promise<Figures> {
  const places = ["adapters/os", "system"].map((folder) => join(main, "../..", folder, "redaction.js"));
  const args = ["--expose-gc", REDACTOR, places.find(existsSync) as string, inventoryFile(root)];
  const { megabytes, messageMs } = JSON.parse((await execa(process.execPath, args)).stdout);
  return { secretsMegabytes: megabytes, redact: messageMs };
}

async function medianOf(tries: number, time: () => Promise<number>, gapMs = 0): Promise<number> {
  const times = [await time()];
  while (times.length < tries) times.push(await sleep(gapMs).then(time));
  return median(times);
}

/** Never rejects for what the build does: a figure that could not be had says why. */
export async function measure(site: Site, build: Build, { phases, profiles }: Options): Promise<Figures> {
  const { nodes }: Inventory = JSON.parse(await readFile(inventoryFile(site.root), "utf8"));
  const subject = new Subject(site, build, profiles);
  const over = new AbortController();
  const probe = await startProbe(site, subject, nodes[0] as string, over.signal);
  const churn = await startChurn(site.api, nodes);
  const figures: Figures = {};
  let hasFailed = false;

  async function run(phase: Phase, gives: Figure[], work: () => Promise<Figures>): Promise<void> {
    if (!phases.includes(phase)) return;
    try {
      // What a failure left behind would spoil the figures, and each further try could take its whole limit.
      if (hasFailed) for (const figure of gives) figures[figure] = "Not reached";
      else Object.assign(figures, await work());
    } catch (error) {
      console.error(`${build.name}, ${site.pools} pools, ${phase}: ${messageOf(error)}\n${subject.logTail()}`);
      for (const figure of gives) figures[figure] ??= error instanceof TooSlow ? error.message : "Failed";
      hasFailed = true;
    }
  }
  const restart = async (disk: "empty" | "kept"): Promise<number> => {
    const ms = await probe.restart(disk);
    await subject.cutProfile(`restart-${disk}`);
    return ms;
  };
  const started = async (): Promise<unknown> => subject.isRunning || probe.restart("empty");
  const restarts = profiles ? 1 : TRIES;

  try {
    if (phases.includes("secrets")) Object.assign(figures, await secrets(site, build));
    await run("restart", ["restartEmpty", "restartKept"], async () => {
      figures.restartEmpty = await medianOf(restarts, () => restart("empty"));
      return { restartKept: await medianOf(restarts, () => restart("kept")) };
    });
    const whenIdle: Figure[] = ["eventRate", "percent", "megabytes", "writes", "pushes", "engineRuns"];
    await run("idle", whenIdle, () => started().then(() => idle(subject, churn)));
    await run("push", ["push"], async () => {
      if (!phases.includes("idle")) await started().then(() => subject.calm());
      await subject.cutProfile();
      const push = await medianOf(SETTLED_PUSHES, probe.push, PUSH_GAP_MS.settled);
      await subject.cutProfile("push");
      return { push };
    });
    await run("rollouts", ["rollingPush", "rollingRestart", "rollouts"], async () => {
      await started();
      const rollouts = await roll(site, subject, async () => {
        figures.rollingPush = await medianOf(TRIES, probe.push, PUSH_GAP_MS.rolling);
        await subject.cutProfile("rollouts");
        figures.rollingRestart = await probe.restart("empty");
      });
      return { rollouts };
    });
  } finally {
    await subject.stop();
    over.abort();
    await churn.stop();
  }
  return subject.peakMegabytes > 0 ? { ...figures, peakMegabytes: subject.peakMegabytes } : figures;
}
