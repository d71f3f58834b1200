import type { GateApproval, HistoryEntry, RunningGeneration } from "../../api/history.ts";
import { isStack } from "../../api/record/keys.ts";
import type { GenerationStatus } from "../../api/status.ts";
import { isInFleet } from "../status/table.ts";

// What ran as of a pool's last entry, and who approved it. A change counts only for machines that have its fingerprint.

type Entries = readonly HistoryEntry[];

const APPROVAL = /^(beforeDrain|beforeDestroy) approved for (\S+)$/;

function generationAt(entry: HistoryEntry | undefined, name: string): GenerationStatus | undefined {
  return entry?.generations.find((each) => each.name === name);
}

/** The first entry that has this build. A stack is updated in place, so there its fingerprint tells builds apart. */
function startOf(entries: Entries, { name, fingerprint }: GenerationStatus): { index: number; isSure: boolean } {
  const inPlace = isStack(entries.at(-1)?.name.split("/")[1] ?? "");
  const isEarlier = (entry: HistoryEntry): boolean => {
    const found = generationAt(entry, name);
    return !found || (inPlace && found.fingerprint !== fingerprint);
  };
  const index = entries.findLastIndex(isEarlier) + 1;
  const updated = generationAt(entries[index - 1], name);
  const isUntold = inPlace && (!fingerprint || (updated !== undefined && !updated.fingerprint));
  return { index, isSure: !entries[index]?.afterGap && !isUntold };
}

/** The change that asked for this fingerprint, and those before it that its predecessor did not have yet. */
function changesFor(entries: Entries, start: number, generation: GenerationStatus): RunningGeneration["changes"] {
  const { name, fingerprint } = generation;
  const predecessor =
    entries[start]?.generations.find((each) => each.name !== name) ?? generationAt(entries[start - 1], name);
  const born = entries.slice(0, start).findLastIndex((entry) => !isInFleet(entry)) + 1;
  const changes = entries.slice(born, start + 1).flatMap(({ change }) => (change?.fingerprint ? change : []));
  const last = changes.findLastIndex((change) => change.fingerprint === fingerprint);
  // New machines of the same kind, as when a group is healed, were asked for by the change that brought that kind.
  if (predecessor?.fingerprint === fingerprint) return changes.slice(Math.max(last, 0), last + 1);
  const first = changes.slice(0, last + 1).findLastIndex((change) => change.fingerprint === predecessor?.fingerprint);
  return changes.slice(first + 1, last + 1);
}

function gatesFor(entries: Entries, name: string): GateApproval[] {
  return entries.flatMap(({ summary, time, request, change }): GateApproval[] => {
    const [, gate, generation] = APPROVAL.exec(summary) ?? [];
    if (gate && generation === name) return [{ gate, time, how: "command", ...request }];
    if (!change) return [];
    const { commit, reviews = [], gates = [] } = change;
    return gates.flatMap((each) =>
      each.generation === name ? { gate: each.gate, time: change.time, how: "manifest", commit, reviews } : [],
    );
  });
}

export function runningAfter(entries: Entries): RunningGeneration[] {
  return (entries.at(-1)?.generations ?? []).map((generation) => {
    const { index, isSure } = startOf(entries, generation);
    const first = entries[index];
    return {
      ...generation,
      began: first && isSure ? { time: first.time, configCommit: first.configCommit } : null,
      changes: changesFor(entries, index, generation),
      gates: gatesFor(entries, generation.name),
    };
  });
}
