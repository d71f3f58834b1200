import { join } from "node:path";
import type { LooseCommits } from "../../adapters/git/loose-commits.ts";
import { isAnswering, putSecret, type SecretContent } from "../../adapters/kubernetes/actions/new-cluster.ts";
import { connect } from "../../adapters/kubernetes/client/api.ts";
import { connectCluster } from "../../adapters/kubernetes/cluster.ts";
import { systemClock as clock } from "../../adapters/os/clock.ts";
import type { Desired } from "../../api/config/desired.ts";
import type { Backups } from "../../api/ports/backup.ts";
import type { Cluster } from "../../api/ports/cluster.ts";
import type { StatusBranch } from "../../api/ports/git.ts";
import type { KStatus } from "../../api/status.ts";
import { backupRef } from "../../controllers/backup/entries.ts";
import { Controller } from "../../controllers/controller.ts";
import { checkEndpointUnused } from "../../controllers/operation/control-plane/check-quorum.ts";
import type { Creation } from "../../policy/rules/scope.ts";
import { CONTROL_PLANE_PROGRAMS, startControlPlane } from "../../sandbox/control-plane.ts";
import { openToolbox } from "../../sandbox/programs/toolbox.ts";
import { printProgress } from "../../sandbox/progress.ts";
import type { Wiring } from "../run/run.ts";
import { withScratch } from "../scratch.ts";
import type { Host } from "../wiring/host.ts";

/** `directory` is private, and lasts until the cluster has been handed over. */
export type Job = {
  options: Wiring["options"];
  statusCommits: LooseCommits;
  name: string;
  host: Host;
  directory: string;
  secrets: SecretContent[];
  signal: AbortSignal;
};

/** In place of a UID, so that a run on a new disk finds the backup of an earlier one. */
const NEW = "new";

/** The status branch hears of the cluster only once it exists, since that is what keeps `create` from running again. */
const NO_STATUS: StatusBranch = { read: async () => ({ commit: undefined, files: new Map() }), append: async () => "" };

export function unfinishedBackupRef(name: string): string {
  return backupRef(name, NEW);
}

/** Gives the work a cluster with no nodes, on this machine, that holds the records and states meanwhile. */
export async function withLocalCluster<T>(job: Job, work: (local: Cluster) => Promise<T>): Promise<T> {
  const { name, host, directory, secrets, signal } = job;
  const onProgress = printProgress(process.stderr);
  const toolbox = await openToolbox(CONTROL_PLANE_PROGRAMS, { environment: host.environment, onProgress, signal });
  return withScratch("create", async (scratch) => {
    const places = { directory: join(scratch, "local"), etcdDirectory: join(directory, "etcd") };
    const { kubeconfig, stop } = await startControlPlane({ ...places, toolbox, signal });
    try {
      const access = { ...host, environment: { KUBECONFIG: kubeconfig }, connection: undefined, clock };
      const cluster = await connectCluster({ ...access, name });
      await cluster.prepare();
      const api = await connect({ kind: "file", path: kubeconfig });
      for (const secret of secrets) await putSecret(api, secret);
      // Its own version says nothing about the cluster that is to be.
      return await work({ ...cluster, readUid: async () => NEW, readServerVersions: async () => [] });
    } finally {
      await stop();
    }
  });
}

/** Runs the controller until the stacks and the first machine are built or destroyed, or a person is needed. */
export async function reconcileLocally(job: Job, local: Cluster, desired: Desired, goal: Creation): Promise<KStatus> {
  const { name, host, options, signal } = job;
  const { deps, sync } = options;
  const [backups, ref] = [deps.backupsOf?.(local, NEW, undefined) as Backups, unfinishedBackupRef(name)];
  const creation = { goal, isAnswering: (endpoint: string): Promise<boolean> => isAnswering(endpoint, host) };
  if (!(await backups.tip(ref))) {
    const [cluster] = desired.clusters;
    const endpoint = cluster?.kind === "valid" ? cluster.spec.join?.kubeadm.endpoint : undefined;
    // The stacks of a cluster that runs must not be applied a second time either.
    if (goal === "create" && (await local.store.readRecords()).length === 0)
      await checkEndpointUnused(creation, endpoint);
    // A push that is going to be refused is refused before anything costs money.
    await (await backups.draft(ref, undefined, { sequence: 1, takenAt: clock.now() }, [])).push();
    await job.statusCommits.remove(ref);
  }

  const controller = new Controller({
    ...options,
    deps: { ...deps, connect: async (): Promise<Cluster> => local, creation, once: true },
    sync: { ...sync, poll: async (): Promise<Desired> => desired },
    statusBranch: NO_STATUS,
    pins: undefined,
    discover: async (): Promise<string[]> => [],
    onPoll: (): void => undefined,
  });
  return controller.run(signal);
}
