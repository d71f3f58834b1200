import { connectCluster, listRecords } from "../../adapters/kubernetes/cluster.ts";
import { systemClock as clock } from "../../adapters/os/clock.ts";
import { type Cluster, readableRecords } from "../../api/ports/cluster.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { knownRequests } from "../../api/requests.ts";
import type { Asker, ClusterRequest } from "../../api/status.ts";
import { Failure, isFailure } from "../../base/failure.ts";
import { printable } from "../../base/text.ts";
import { formatInstant } from "../../base/time.ts";
import { named } from "../../base/words.ts";
import { withClusterRequest } from "../../policy/lifecycle/requests.ts";
import { byWhom, clusterPauseEffects, clusterResumeEffects } from "../../render/status/pause.ts";
import { thisHost } from "../wiring/host.ts";
import { askerOf } from "./asker.ts";
import { checkPlace, olderRelease } from "./pool-access.ts";

type Kind = ClusterRequest["kind"];

/** Only other people, and the controller once for each reviewed commit, write the same Secret. */
const TRIES = 5;

/**
 * Makes the one write, and returns the pause that held before it. A second pause is written too: a restore may yet
 * bring back the end of the first, and an abort may have lifted it for one pool.
 */
async function ask(
  cluster: Cluster,
  records: readonly AnyRecord[],
  kind: Kind,
  asker: Asker,
): Promise<{ isGranted: boolean; pause: ClusterRequest | undefined }> {
  const { store } = cluster;
  for (let tries = 1; tries <= TRIES; tries++) {
    const list = await store.readClusterRequests();
    const known = knownRequests(list?.requests ?? [], records);
    const pause = known.at(-1)?.kind === "pause" ? known.at(-1) : undefined;
    // Either request replaces a damaged list.
    if (kind === "resume" && !pause && !list?.damaged) return { isGranted: false, pause };
    try {
      if (!list) {
        // Someone has deleted the Secret that the controller made.
        await store.writeClusterRecord({ uid: await cluster.readUid() });
        continue;
      }
      await store.writeClusterRequests(withClusterRequest(known, kind, clock.now(), asker), list.version);
      return { isGranted: true, pause };
    } catch (error) {
      if (!isFailure(error, "Conflict")) throw error;
    }
  }
  throw new Failure("Conflict", `others keep changing the Cluster's Secret, so the ${kind} was not stored. Ask again`);
}

/** `repool pause CLUSTER` and `repool resume CLUSTER`. They need no git and no controller. */
export async function requestOfCluster(
  kind: Kind,
  name: string,
  { context, reason }: { context?: string; reason?: string },
): Promise<number> {
  const access = { ...thisHost(), connection: { context }, clock };
  const cluster = await connectCluster({ ...access, name });
  const stored = await cluster.store.readRecords();
  if (stored.length === 0 && !(await cluster.store.readClusterRequests())) {
    const others = named((await listRecords(access)).map((each) => each.cluster));
    const remedy = `Choose another cluster with --context, or name a pool as CLUSTER/${name}`;
    throw new Failure("StoreUnreadable", `this cluster has no Cluster ${name}; it has ${others || "none"}. ${remedy}`);
  }
  // That release's controller would never look at the pause.
  const old = stored.find((each) => each.kind === "readable" && each.migrated);
  if (old) throw olderRelease(`${name}/${old.pool}`);
  await checkPlace(cluster, name, stored, access);

  const asker = await askerOf(cluster, access.redactor, { reason });
  const { isGranted, pause } = await ask(cluster, readableRecords(stored), kind, asker);
  if (!isGranted) {
    console.error(
      printable([`The cluster ${name} is not paused.`, ...clusterResumeEffects(readableRecords(stored))].join("\n")),
    );
    return 1;
  }
  // Read again, since a task may have begun before the write.
  const records = readableRecords(await cluster.store.readRecords().catch(() => stored));
  const lines = [
    `${name}: cluster ${kind} requested`,
    ...(pause ? [`It had been paused at ${formatInstant(pause.at)}${byWhom(pause)}.`] : []),
    ...(kind === "pause" ? clusterPauseEffects(name, records) : clusterResumeEffects(records)),
  ];
  console.log(printable(lines.join("\n")));
  return 0;
}
