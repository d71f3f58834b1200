import { boundsOf, within } from "../../api/config/amount.ts";
import { mainWait } from "../../api/record/conditions.ts";
import { allUnits, generationsOf, holdsSlot } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { isLeaving, machinesOf } from "../../api/record/unit.ts";
import type { KStatus, Phase } from "../../api/status.ts";
import { sentence } from "../../base/text.ts";
import { counted, named } from "../../base/words.ts";
import { duringMove } from "./move.ts";
import { haltsOf } from "./pause.ts";
import { type Progress, progressOf } from "./progress.ts";

export type Headline = Progress & { kstatus: KStatus };

/** Those in which a rollout is over. */
export const ENDINGS: readonly Phase[] = ["Ready", "Failed", "Deleted"];

function kstatusOf({ conditions, operation }: AnyRecord, progress: Progress): KStatus {
  const main = mainWait(conditions);
  // A pool that waits to roll may be scaling meanwhile.
  const wait = main?.type === "Queued" && progress.phase !== "Waiting" ? undefined : main;
  if (operation || wait?.needs === "time") return "Reconciling";
  if (wait || progress.phase === "Failed") return "Stalled";
  return progress.phase === "Ready" ? "Ready" : "Reconciling";
}

/** What a pool that left git in the middle of a rollout still has. */
function leftovers(record: AnyRecord): string {
  const remaining = generationsOf(record).filter(({ phase }) => phase !== "Deleted");
  const cordoned = record.kind === "NodePool" ? machinesOf(allUnits(record).filter(isLeaving)) : [];
  const running = remaining.length > 1 ? ` Both ${remaining.map(({ name }) => name).join(" and ")} keep running.` : "";
  const nodes = `${counted(cordoned.length, "node")} that it was draining ${cordoned.length === 1 ? "stays" : "stay"}`;
  return cordoned.length > 0 ? `${running} ${nodes} cordoned.` : running;
}

function afterRemoval(record: AnyRecord): Headline | undefined {
  const wait = mainWait(record.conditions);
  const reason = "RemovedFromGit";
  if (record.lifecycle === "Listed") return undefined;
  if (record.generations.length === 0) {
    return {
      phase: "Deleted",
      reason,
      summary: "deleted",
      message: "It has left git, and nothing of it is left.",
      kstatus: "Ready",
    };
  }
  if (record.lifecycle === "Deleting" && wait?.reason !== reason) return undefined;
  const why =
    wait?.message ?? "Put its manifest back to manage them again, with deletionPolicy: Delete to remove them.";
  return {
    phase: "Orphaned",
    reason,
    summary: "orphaned, its manifest has left git",
    message: `Its manifest has left git, and its machines are left as they are.${leftovers(record)} ${why}`,
    kstatus: record.operation ? "Reconciling" : wait ? "Stalled" : "Ready",
  };
}

function whileSuspended(record: AnyRecord, headline: Headline | undefined): Headline | undefined {
  const { accepted } = record;
  const halts = haltsOf(record);
  const [first] = halts;
  if (!accepted || !first) return headline;
  const paused = first.reason === "Paused";
  const remedy = sentence(`${halts.map((each) => each.remedy).join(" and ")} to go on`);
  const slot = holdsSlot(record) ? " It keeps its rollout slot, so other pools may have to wait." : "";
  const only = record.rollout ? undefined : record.generations[0];
  const size = only && "size" in only ? only.size : 0;
  const settled = headline?.kstatus === "Ready" && only !== undefined && size === within(boundsOf(accepted.spec), size);
  return {
    phase: "Suspended",
    reason: first.reason,
    summary: first.summary,
    message: [...halts.flatMap(({ who }) => who || []), `Nothing new starts, and no pod moves.${slot}`, remedy].join(
      " ",
    ),
    kstatus: record.operation
      ? "Reconciling"
      : settled && !paused && accepted.fingerprints.includes(only.fingerprint)
        ? "Ready"
        : "Stalled",
  };
}

/** What git shows and the pool does not follow. */
function withSpecProblem(
  { specProblem: notice, accepted }: AnyRecord,
  headline: Headline | undefined,
): Headline | undefined {
  if (!notice) return headline;
  const { reason } = notice;
  const message = notice.reason === "ManifestInvalid" ? notice.message : sentence(notice.message);
  if (!notice.refused) {
    if (headline?.reason !== "AsDesired") return headline;
    return {
      ...headline,
      reason,
      summary: `${headline.summary}: ${reason}`,
      message: `${headline.message} ${message}`,
    };
  }
  if (accepted && !headline) return undefined;
  const phase = reason === "GitUnavailable" ? "Waiting" : "Invalid";
  const meanwhile = headline && `It keeps its last accepted spec, and is ${headline.phase}: ${headline.message}`;
  return {
    phase,
    reason,
    summary: `${phase.toLowerCase()} (${reason})${headline ? `, meanwhile ${headline.summary}` : ""}`,
    message: `${message}\n${meanwhile ?? "Nothing has been built."}`,
    kstatus: headline?.kstatus === "Reconciling" ? "Reconciling" : "Stalled",
  };
}

function withLeak({ leaks, cluster, name }: AnyRecord, headline: Headline): Headline {
  if (leaks.length === 0) return headline;
  const leak =
    `These machines may exist though no state knows them: ${named(
      leaks.map((leak) => leak.name),
      100,
    )}. ` + `Remove any that do at your provider, then run "repool retry ${cluster}/${name}".`;
  const settled = headline.kstatus === "Ready";
  return {
    ...headline,
    ...(settled && { reason: "PossibleLeak", kstatus: "Stalled" }),
    message: `${headline.message}\n${leak}`,
  };
}

function withStrays({ strays = [], cluster, name }: AnyRecord, headline: Headline): Headline {
  const list = (mayDelete: boolean): string =>
    named(
      strays.flatMap((each) => (each.mayDelete === mayDelete ? `${each.resource} ${each.id} (${each.madeFor})` : [])),
      100,
    );
  const [going, staying] = [list(true), list(false)];
  const lines = [
    going && `Destroying what was left half made, and is in no state: ${going}.`,
    staying &&
      `These carry its tag and are in no state, but may be in use: ${staying}. Remove them or their tags at your ` +
        `provider, then run "repool retry ${cluster}/${name}".`,
  ];
  const isSettled = headline.kstatus === "Ready";
  return {
    ...headline,
    ...(isSettled && going && { reason: "Destroying", kstatus: "Reconciling", summary: "destroying strays" }),
    ...(isSettled && !going && staying && { reason: "PossibleLeak", kstatus: "Stalled", summary: "strays found" }),
    message: [headline.message, ...lines].filter(Boolean).join("\n"),
  };
}

/** The one place where phases come from. Undefined in the moment between two steps. */
export function headlineOf(record: AnyRecord): Headline | undefined {
  const moving = duringMove(record);
  if (moving) return moving;
  const progress = progressOf(record);
  const working = progress && { ...progress, kstatus: kstatusOf(record, progress) };
  const headline = afterRemoval(record) ?? withSpecProblem(record, whileSuspended(record, working));
  return headline && withLeak(record, record.strays ? withStrays(record, headline) : headline);
}
