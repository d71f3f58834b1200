import { poolTitle } from "../../api/move.ts";
import { nameOf } from "../../api/record/keys.ts";
import { holdsSlot, isPausedWithCluster } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import type { Asker, ClusterRequest } from "../../api/status.ts";
import { oneLine } from "../../base/text.ts";
import { formatInstant } from "../../base/time.ts";
import { named } from "../../base/words.ts";

/** Follows a verb, as in `paused by alice: "the database is failing over"`. */
export function byWhom({ by, reason }: Asker): string {
  return `${by ? ` by ${oneLine(by)}` : ""}${reason ? `: "${oneLine(reason)}"` : ""}`;
}

export function describeClusterPause(cluster: string, pause: ClusterRequest): string {
  const remedy = `Run "repool resume ${cluster}" to go on.`;
  return `The cluster ${cluster} was paused at ${formatInstant(pause.at)}${byWhom(pause)}. ${remedy}`;
}

export type Halt = { reason: "Paused" | "Suspended"; summary: string; who: string; remedy: string };

/** Each thing that keeps a pool still. `who` is a sentence, or empty if the remedy says it all. */
export function haltsOf(record: AnyRecord): Halt[] {
  const { cluster, name, requests, accepted, clusterSuspended } = record;
  const halts: Halt[] = [];
  if (requests.cluster && isPausedWithCluster(record)) {
    const who = `The whole cluster was paused${byWhom(requests.cluster)}.`;
    halts.push({ reason: "Paused", summary: "paused with its cluster", who, remedy: `run "repool resume ${cluster}"` });
  }
  if (requests.pause) {
    const who = byWhom(requests.pause) && `It was paused${byWhom(requests.pause)}.`;
    halts.push({ reason: "Paused", summary: "paused", who, remedy: `run "repool resume ${cluster}/${name}"` });
  }
  if (clusterSuspended) {
    const remedy = "remove spec.suspend from the Cluster";
    halts.push({ reason: "Suspended", summary: "suspended with its cluster", who: "", remedy });
  }
  if (accepted?.spec.suspend)
    halts.push({ reason: "Suspended", summary: "suspended", who: "", remedy: "remove spec.suspend" });
  return halts;
}

/** What a pause holds up beside the pool itself. `records` are those of its Cluster. */
export function pauseEffects(paused: AnyRecord, records: readonly AnyRecord[]): string[] {
  const { cluster, name } = paused;
  const namesOf = (test: (record: AnyRecord) => boolean | undefined): string =>
    named(records.filter((record) => record.name !== name && test(record)).map((record) => record.name));
  if (paused.kind === "SharedStack") {
    const users = namesOf(({ accepted }) => accepted?.spec.uses.includes(nameOf(name)));
    return users ? [`While a change to it is not applied, no new generation begins for ${users}.`] : [];
  }
  const queue = namesOf(({ status }) => status?.reason === "AwaitingSlot");
  const followers = namesOf(({ accepted }) =>
    accepted?.spec.rollout.after.some((each) => each.pool === name && (each.cluster ?? cluster) === cluster),
  );
  const heldUp = queue ? `so it holds up ${queue}` : "so other pools may have to wait";
  const slot = `It keeps its rollout slot, ${heldUp}. Resume or abort it, or raise the Cluster's maxConcurrentRollouts.`;
  const later = `Any pool that has it in rollout.after${followers ? `, such as ${followers},` : ""}`;
  return [...(holdsSlot(paused) ? [slot] : []), `${later} waits for it, and its time as Ready starts again.`];
}

export function clusterPauseEffects(cluster: string, records: readonly AnyRecord[]): string[] {
  const busy = records.flatMap(({ name, operation }) => (operation ? `${name} (${operation.task.kind})` : []));
  const gone = records.flatMap(({ move, movedTo }) => {
    const to = move?.stage === "Leaving" ? move.other : movedTo;
    return to && to.cluster !== cluster ? poolTitle(to) : [];
  });
  return [
    ...(gone.length > 0
      ? [`These have moved to another Cluster, and are not paused by this: ${named(gone, 20)}.`]
      : []),
    `Every pool and stack stops, and so does any that is added, until you run "repool resume ${cluster}".`,
    ...(busy.length > 0 ? [`These tasks may still finish: ${named(busy, 20)}.`] : []),
    "Dead machines are not replaced, and pools in other clusters that have one of these in rollout.after wait.",
  ];
}

/** What resuming the cluster leaves stopped. */
export function clusterResumeEffects(records: readonly AnyRecord[]): string[] {
  const namesOf = (test: (record: AnyRecord) => unknown): string =>
    named(
      records.filter(test).map(({ name }) => name),
      20,
    );
  const [paused, suspended] = [
    namesOf(({ requests }) => requests.pause),
    namesOf(({ accepted }) => accepted?.spec.suspend),
  ];
  return [
    ...(records.some(({ clusterSuspended }) => clusterSuspended)
      ? ["The Cluster's manifest still says suspend: true."]
      : []),
    ...(paused ? [`These were paused on their own, and stay so: ${paused}.`] : []),
    ...(suspended ? [`These have suspend: true in their manifests: ${suspended}.`] : []),
  ];
}
