import type { Lease } from "../../api/ports/cluster.ts";
import { type Wait, waitsIn } from "../../api/record/conditions.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import type { Asker, PoolStatus, Reason } from "../../api/status.ts";
import { oneLine, printable } from "../../base/text.ts";
import { formatDuration, formatInstant, type Instant } from "../../base/time.ts";
import { counted } from "../../base/words.ts";
import { type Bar, barsOf, renderBars } from "./bars.ts";
import { byWhom } from "./pause.ts";
import { templatesOf } from "./templates.ts";

/** A Lease is renewed on its holder's clock, which may be off by this much. */
const SKEW_MS = 30_000;

/** For the reasons where nothing is broken, or where the message does not say it all. */
const ADVICE: Partial<Record<Reason, string>> = {
  AwaitingApproval: "Check the new nodes, and approve the rollout or abort it.",
  AwaitingControlPlane:
    "Wait for the control plane, or see its status. If repool does not run it, upgrade it yourself.",
  AwaitingPromotion:
    "Wait for the pool named above, or see its status. To go ahead of it, take it out of rollout.after for one commit.",
  AwaitingSlot: "Wait for the other rollouts, or raise the Cluster's maxConcurrentRollouts.",
  AwaitingStack: "Wait for the stack, or see its status.",
  AwaitingWindow: "Wait for the window, or change the Cluster's windows.",
  Blocked: "Deal with each pod or budget named above. The drain then goes on.",
  EngineUnavailable: "Wait. repool goes on trying. If it lasts, see to what is named above.",
  InsufficientCapacity: "Wait. repool goes on trying. If it lasts, choose another machine type or zone.",
  MetricUnavailable: "Fix Prometheus or the gate's query, and the rollout goes on. Or abort it.",
  NetworkError: "Wait. repool goes on trying. If it lasts, check the address that is named above.",
  QuotaExceeded: "Raise the quota, or free some of it. repool goes on trying.",
  Throttled: "Wait. repool goes on trying.",
  LocalData: "Move the data named above, or mark it as disposable. repool then goes on.",
  Paused: "Resume it, once whoever paused it is done.",
  StackInUse: "Wait for the pools named above to leave it, or see their status.",
  Suspended: "Remove spec.suspend when it is to go on.",
};

export type Choice = { command: string; effect: string };

export type Explanation = PoolStatus & {
  /** The holder of the cluster's Lease, if it is alive. */
  controller: string | null;
  running: { task: string; generation: string; since: string } | null;
  progress: Bar[];
  /** Everything that holds it up, of which the status leads with one. */
  conditions: Wait[];
  /** Set from the moment of the request, and whatever the status leads with. */
  clusterPause: (Asker & { since: string }) | null;
  unpublished: number;
  advice: string;
  choices: Choice[];
};

function adviceOn({ kstatus, status, requests }: AnyRecord, controlled: boolean): string {
  if (!controlled)
    return 'No controller holds this cluster, so nothing will change. Start "repool run", or see its log.';
  if (requests.forget) return "Nothing. Its record goes once the status branch has its last word.";
  const advice = status && ADVICE[status.reason];
  if (advice) return advice;
  if (kstatus === "Stalled") return "repool cannot go on by itself. Fix or wait for what is named above.";
  if (kstatus === "Reconciling") return "Wait. repool is at work, and goes on by itself.";
  return status?.reason === "AsDesired" ? "Nothing. It is as git asks." : "Nothing is urgent. See the message above.";
}

export function explanationOf(
  record: AnyRecord,
  status: PoolStatus,
  { lease, choices, now }: { lease: Lease | undefined; choices: Choice[]; now: Instant },
): Explanation {
  const controller = (lease && now < lease.renewedAt + lease.durationMs + SKEW_MS && lease.holder) || null;
  const { operation, outbox, requests } = record;
  const pause = requests.cluster?.kind === "pause" ? requests.cluster : undefined;
  return {
    ...status,
    controller,
    running: operation && {
      task: operation.task.kind,
      generation: operation.generation,
      since: formatInstant(operation.startedAt),
    },
    progress: barsOf(record),
    conditions: waitsIn(record.conditions),
    clusterPause: pause ? { since: formatInstant(pause.at), by: pause.by, reason: pause.reason } : null,
    unpublished: outbox.length,
    advice: adviceOn(record, controller !== null),
    choices,
  };
}

export function renderExplanation(explanation: Explanation, now: Instant): string {
  const { cluster, pool, phase, reason, message, since, running, progress, unpublished, choices } = explanation;
  const dated = (time: string): string => `since ${time}, for ${formatDuration(now - Date.parse(time))}`;
  const width = Math.max(0, ...choices.map(({ command }) => command.length));
  const [templates, { clusterPause }] = [templatesOf(explanation), explanation];
  const others = explanation.conditions.filter((each) => each.reason !== reason && !message.includes(each.message));
  const facts = [
    ...(templates ? [`Template: ${templates}`] : []),
    ...renderBars(progress),
    ...(running ? [`Task: ${running.task} of ${running.generation}, ${dated(running.since)}`] : []),
    ...others.map((other) => `Also ${other.reason}: ${oneLine(other.message)}`),
    ...(clusterPause ? [`Cluster: paused${byWhom(clusterPause)}, ${dated(clusterPause.since)}`] : []),
    ...(unpublished > 0 ? [`Git lacks ${counted(unpublished, "status change")}.`] : []),
    `Controller: ${explanation.controller ?? "none"}`,
  ];
  const indented = (lines: string[]): string => lines.map((line) => `  ${line}`).join("\n");
  const paragraphs = [
    `${cluster}/${pool} is ${phase} (${reason}) ${dated(since)}`,
    indented(message.split("\n")),
    indented(facts),
    `What to do: ${explanation.advice}`,
    indented(choices.map(({ command, effect }) => `${command.padEnd(width)}  ${effect}`)),
  ];
  return `${printable(paragraphs.filter(Boolean).join("\n\n"))}\n`;
}
