import { hasStatus } from "../../adapters/kubernetes/client/api.ts";
import { connectCluster, listRecords } from "../../adapters/kubernetes/cluster.ts";
import { systemClock as clock } from "../../adapters/os/clock.ts";
import type { Cluster, StoredRecord } from "../../api/ports/cluster.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { Failure, isFailure } from "../../base/failure.ts";
import { named } from "../../base/words.ts";
import type { RequestHandler, RequestResult } from "../../policy/lifecycle/requests.ts";
import { withRequest } from "../../render/status/history.ts";
import type { PoolName } from "../flags.ts";
import { thisHost } from "../wiring/host.ts";
import { checkKnownCluster } from "../wiring/known-cluster.ts";

/** A draining pool's record changes often. */
const TRIES = 20;

export type PoolAccess = {
  cluster: Cluster;
  /** As it was when the pool was opened. */
  record: AnyRecord;
  /** Edits the record by compare-and-swap, with a status commit. The controller sees that, and does the rest. */
  ask(request: RequestHandler): Promise<RequestResult>;
};

/** One pool, straight from its cluster: no git and no controller is needed. */
export async function openPool({ cluster: name, pool }: PoolName, context: string | undefined): Promise<PoolAccess> {
  const access = { ...thisHost(), connection: { context }, clock };
  const cluster = await connectCluster({ ...access, name });

  async function read(): Promise<StoredRecord & { kind: "readable" }> {
    const stored = await cluster.store.readRecord(pool);
    if (stored?.kind === "readable") return stored;
    if (stored) throw new Failure("StoreUnreadable", stored.message);
    const pools = (await listRecords(access)).map((each) => `${each.cluster}/${each.pool}`);
    throw new Failure(
      "StoreUnreadable",
      `this cluster has no pool ${name}/${pool}; it has ${named(pools, 20) || "none"}. Choose another cluster with --context`,
    );
  }

  async function ask(request: RequestHandler): Promise<RequestResult> {
    for (let tries = 1; ; tries++) {
      const { record: before, version, migrated } = await read();
      // A controller of this release would have stored it anew, and an older one could not read what this one writes.
      if (migrated) {
        const remedy = "Upgrade the controller first, or use that release's repool command";
        throw new Failure("StoreUnreadable", `the record of ${name}/${pool} is an older release's. ${remedy}`);
      }
      // Its new name may have taken a copy of it already, and the request would be lost.
      if (before.move?.stage === "Leaving" || before.movedTo)
        return { kind: "refused", why: "is moving or has moved. Ask under its new name" };
      const reply = request(before, clock.now());
      if (reply.kind === "refused") return reply;
      try {
        await cluster.store.writeRecord(withRequest(reply.record, reply.summary, clock.now()), version);
        return reply;
      } catch (error) {
        if (!isFailure(error, "Conflict") || tries === TRIES) throw error;
      }
    }
  }

  const stored = await read();
  await checkKnownCluster(cluster, { name, stored: [stored] }, access).catch((error: unknown) => {
    // Whoever is on call may have a role in repool's namespace alone. The record then has to show that this is the place.
    if (!hasStatus(error, 403)) throw error;
  });
  return { cluster, record: stored.record, ask };
}
