import { spawn } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { obtain } from "../../controller/base/collections.ts";
import { MIB } from "./monorepo.ts";

export const SAMPLE_MS = 25;
/** A program that passes one of these is stopped, and has failed. */
export const CAPS = { mib: 3072, ms: 420_000 };

export type Outcome = { ms: number; peakMib: number; failure?: string };
export type Watched = {
  /** Waits for the program to end well, or for `verdict` to say true, or why it has failed, of what it has printed. */
  until(verdict?: (output: string) => boolean | string): Promise<Outcome>;
  stop(): Promise<void>;
};

function procFile(pid: string | number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return ""; // It has just ended.
  }
}

/** Starts a program in a session of its own, so that its children's memory is counted with its own. */
export function startWatched(program: string, args: string[], env: NodeJS.ProcessEnv, cwd?: string): Watched {
  const child = spawn(program, args, { env, cwd, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const leader = child.pid as number;
  let output = "";
  let ending: string | number | undefined;
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  child.on("close", (code, signal) => (ending = code ?? signal ?? undefined));
  const members = new Map<string, boolean>();

  /** Each process counts with the most that it has held, so a peak between two samples is not missed. */
  function mib(): number {
    const pids = readdirSync("/proc").filter(
      (pid) =>
        /^\d+$/.test(pid) &&
        obtain(members, pid, () => procFile(pid, "stat").split(") ").at(-1)?.split(" ")[3] === `${leader}`),
    );
    const kibibytes = pids.map((pid) => {
      const status = procFile(pid, "status");
      // A child that has forked and not yet become git shows its parent's memory.
      const isCopy = pid !== `${leader}` && !status.startsWith("Name:\tgit");
      return isCopy ? 0 : Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? 0);
    });
    return Math.round((kibibytes.reduce((sum, each) => sum + each, 0) * 1024) / MIB);
  }

  return {
    async until(verdict): Promise<Outcome> {
      const began = performance.now();
      // Starts the process's peak afresh.
      if (ending === undefined) writeFileSync(`/proc/${leader}/clear_refs`, "5");
      output = "";
      for (let peakMib = 0; ; await sleep(SAMPLE_MS)) {
        peakMib = Math.max(peakMib, mib());
        const outcome = { ms: performance.now() - began, peakMib };
        const said = verdict?.(output) ?? ending === 0;
        if (said) return said === true ? outcome : { ...outcome, failure: said };
        const why = /^.*error.*$/im.exec(output)?.[0] ?? output.split("\n", 1)[0];
        if (ending !== undefined) return { ...outcome, failure: `ended with ${ending}: ${why?.trim().slice(0, 120)}` };
        if (peakMib > CAPS.mib || outcome.ms > CAPS.ms) return { ...outcome, failure: "stopped at the cap" };
      }
    },
    async stop(): Promise<void> {
      if (ending === undefined && child.exitCode === null && child.signalCode === null)
        process.kill(-leader, "SIGKILL");
      while (ending === undefined) await sleep(SAMPLE_MS);
    },
  };
}
