import { connectCluster } from "../../adapters/kubernetes/cluster.ts";
import { systemClock as clock } from "../../adapters/os/clock.ts";
import type { Environment } from "../../adapters/os/process.ts";
import type { ClusterSpec } from "../../api/config/spec.generated.ts";
import { STATUS_BRANCH } from "../../api/names.ts";
import type { Log, Redactor } from "../../api/ports/log.ts";
import { Failure } from "../../base/failure.ts";
import type { Observed } from "../../controllers/preview/preview.ts";
import { identityPath } from "../../render/status/files.ts";
import { checkKnownCluster } from "../wiring/known-cluster.ts";
import { Checkout } from "./checkout.ts";

const TIMEOUT_MS = 120_000;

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

/** Reads the cluster once, with the same watches as the controller. It only gets, lists and watches. */
export async function observeCluster(
  name: string,
  spec: ClusterSpec,
  host: { environment: Environment; redactor: Redactor },
): Promise<Observed> {
  const cluster = await connectCluster({ ...host, name, connection: spec.connection, clock, log: SILENT });
  const readBranch = (): Promise<Map<string, string>> => readIdentityFile(name, host.environment);
  const stored = await cluster.store.readRecords();
  await checkKnownCluster(cluster, { name, spec, stored, readBranch }, { ...host, log: SILENT });
  const done = new AbortController();
  const limit = setTimeout(() => done.abort(), TIMEOUT_MS);
  try {
    await cluster.watch(ignore, done.signal).catch((error) => done.signal.aborted || Promise.reject(error));
    const view = cluster.view();
    if (!view) throw new Failure("ClusterUnavailable", "its nodes and pods could not all be listed");
    return { view, records: cluster.store.records(), servers: cluster };
  } finally {
    clearTimeout(limit);
    done.abort();
  }
}
