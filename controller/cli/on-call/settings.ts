import { InvalidArgumentError, Option } from "commander";
import { MOST_REASON_CHARS } from "../../api/requests.ts";
import { type PoolName, poolName, setting } from "../flags.ts";
import { gitOptions } from "../wiring/git-settings.ts";
import { parseTime } from "./time.ts";

/** The commands that edit a pool's record, and what each does. */
export const REQUESTS = {
  approve: "Let a rollout past the manual gate that it waits at",
  retry: "Try a failed pool again, and acknowledge a possible leak",
  pause: "Start nothing new and move no more pods",
  resume: "Go on after a pause",
  abort: "Roll back to the old generation, and mark the pool Failed",
  forget: "Drop an orphan's record, and leave its machines and state",
} as const;

export type RequestName = keyof typeof REQUESTS;

/** With no pool, it is the whole cluster. */
export type RequestTarget = Partial<PoolName> & { cluster: string };

export function clusterOrPool(text: string): RequestTarget {
  if (text.includes("/")) return poolName(text);
  if (/^[a-z0-9-]+$/.test(text)) return { cluster: text };
  throw new InvalidArgumentError("Give CLUSTER, as in prod, or CLUSTER/POOL, as in prod/web, or CLUSTER/stack.NAME.");
}

export function reasonOption(): Option {
  return new Option("--reason <text>", `why, for the status history; at most ${MOST_REASON_CHARS} characters`);
}

export function historyOptions(): Option[] {
  return [
    new Option(
      "--at <time>",
      'tell what ran then, as in "2027-03-01 14:30" or "2h ago"; local unless it has a zone',
    ).argParser((text) => parseTime(text, Date.now())),
    setting("--repo <url>", "the repo that has the status branch (default: this checkout's origin)"),
    setting("--status-repo <url>", "the same, and preferred to --repo"),
    ...gitOptions(),
  ];
}
