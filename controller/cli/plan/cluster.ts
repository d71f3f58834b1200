import { hasStatus } from "../../adapters/kubernetes/client/api.ts";
import { connectApi, connectCluster } from "../../adapters/kubernetes/cluster.ts";
import { listView } from "../../adapters/kubernetes/list-view.ts";
import { systemClock as clock } from "../../adapters/os/clock.ts";
import type { Environment } from "../../adapters/os/process.ts";
import type { ClusterSpec } from "../../api/config/spec.generated.ts";
import { STATUS_BRANCH } from "../../api/names.ts";
import type { Log, Redactor } from "../../api/ports/log.ts";
import { checkPin, checkUid, pinOnBranch } from "../../controllers/cluster/ownership.ts";
import type { Observed } from "../../controllers/preview/preview.ts";
import { identityPath } from "../../render/status/files.ts";
import { checkKnownCluster } from "../wiring/known-cluster.ts";
import { Checkout } from "./checkout.ts";

const ignore = (): void => undefined;
/** Any error that matters is thrown, and reported by the caller. */
const SILENT: Log = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/** The Cluster's UID on the status branch, if the checkout has fetched that. */
async function readIdentityFile(name: string, environment: Environment): Promise<Map<string, string>> {
  const checkout = await Checkout.around(process.cwd(), environment);
  const tip = (await checkout.listRefs()).branches.get(STATUS_BRANCH);
  const file = tip === undefined ? undefined : (await checkout.readTree(tip))?.get(identityPath(name));
  return new Map(file?.kind === "file" ? [[file.path, Buffer.from(await file.read()).toString()]] : []);
}

/** Reads the cluster once. It only gets and lists, and does without the records if it may see no Secret. */
export async function observeCluster(
  name: string,
  spec: ClusterSpec,
  host: { environment: Environment; redactor: Redactor },
): Promise<Observed> {
  const access = { ...host, connection: spec.connection, clock };
  const cluster = await connectCluster({ ...access, name, log: SILENT });
  const readBranch = (): Promise<Map<string, string>> => readIdentityFile(name, host.environment);
  const stored = await cluster.store.readRecords().catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
  });
  if (stored) await checkKnownCluster(cluster, { name, spec, stored, readBranch }, { ...host, log: SILENT });
  // The UID that the cluster has stored is in a Secret too, which leaves the two that are in git.
  else if (spec.uid !== undefined) await checkUid(cluster, spec);
  else checkPin(await cluster.readUid(), pinOnBranch(await readBranch(), name));
  return { view: await listView(await connectApi(access)), records: stored || undefined, servers: cluster };
}
