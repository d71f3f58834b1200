import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { issueClientCertificate } from "../../adapters/control-plane/certificate.ts";
import { fetchCertificates, type Invitation, putSecret } from "../../adapters/kubernetes/actions/new-cluster.ts";
import { connect } from "../../adapters/kubernetes/client/api.ts";
import { kubeconfigText } from "../../adapters/kubernetes/client/credentials.ts";
import { connectCluster } from "../../adapters/kubernetes/cluster.ts";
import { systemClock as clock } from "../../adapters/os/clock.ts";
import type { Backups } from "../../api/ports/backup.ts";
import type { Cluster } from "../../api/ports/cluster.ts";
import { Failure, isFailure } from "../../base/failure.ts";
import type { Instant } from "../../base/time.ts";
import { moveRecords } from "../../controllers/create/move.ts";
import { commitsFor } from "../../render/status/commits.ts";
import { readIdentity } from "../../render/status/files.ts";
import { identityNote } from "../../render/status/notes.ts";
import type { Job } from "./first-machine.ts";

/** A machine that has been built, and the time by which it is to have made the cluster. */
export type FirstMachine = Invitation & { name: string; certificatesSecret: string; deadline: Instant };

const POLL_MS = 2000;
const HOUR_MS = 3_600_000;
/** As for kubeadm's own admin.conf. Unlike `system:masters`, the group's rights can be taken away. */
const [ADMIN, ADMIN_MS] = [{ organization: "kubeadm:cluster-admins", commonName: "repool-create" }, 365 * 24 * HOUR_MS];

/** What a run that is cut short just after the hand-over still has to deliver. */
export function draftsIn(directory: string): { kubeconfig: string; tokenId: string } {
  return { kubeconfig: join(directory, "kubeconfig"), tokenId: join(directory, "token-id") };
}

async function moveInto(job: Job, local: Cluster, machine: FirstMachine): Promise<string> {
  const { name, host, directory, secrets, options, signal } = job;
  const { authority, certificates } = await fetchCertificates(machine, host);
  for (const [file, text] of Object.entries(certificates)) if (file.endsWith(".key")) host.redactor.add(text);
  const [ca, now] = [{ cert: certificates["ca.crt"], key: certificates["ca.key"] }, clock.now()];
  const { cert, key } = issueClientCertificate(ca, now - HOUR_MS, now + ADMIN_MS, ADMIN);
  const server = { server: machine.endpoint, "certificate-authority-data": btoa(authority.caCert) };
  const user = { "client-certificate-data": btoa(cert), "client-key-data": btoa(key) };
  const { kubeconfig, tokenId } = draftsIn(directory);
  await writeFile(kubeconfig, kubeconfigText({ cluster: server, user }, name), { mode: 0o600, flush: true });
  await writeFile(tokenId, machine.token.slice(0, 6), { flush: true });

  const environment = { ...host.environment, KUBECONFIG: kubeconfig, KUBERNETES_SERVICE_HOST: undefined };
  const cluster = await connectCluster({ ...host, environment, name, connection: undefined, clock });
  const uid = await cluster.readUid();
  await cluster.prepare();
  const api = await connect({ kind: "file", path: kubeconfig }, host);
  for (const secret of [...secrets, { name: machine.certificatesSecret, stringData: certificates }])
    await putSecret(api, secret);
  const { deps } = options;
  const backups = deps.backupsOf?.(cluster, uid, undefined) as Backups;
  const alone = {
    write: (work: () => Promise<void>): Promise<void> => work(),
    operationsSettled: (): Promise<void> => Promise.resolve(),
  };
  await moveRecords(local.store, { name, uid, deps, cluster, backups, signal, ...alone }, authority);
  return uid;
}

/** A new machine's API server comes and goes while it starts, so the whole move is tried until the deadline. */
async function moveOnceReady(job: Job, local: Cluster, machine: FirstMachine): Promise<string | undefined> {
  const { host, signal } = job;
  host.log.info(`waiting for ${machine.name} to start the cluster at ${machine.endpoint}`);
  for (; !signal.aborted; await clock.sleep(POLL_MS, signal)) {
    try {
      return await moveInto(job, local, machine);
    } catch (error) {
      if (!isFailure(error, "ClusterUnavailable")) throw error;
      host.log.debug(error.message);
      if (clock.now() < machine.deadline) continue;
      const checks = `Check that this machine can reach ${machine.endpoint}, and read /var/log/cloud-init-output.log on ${machine.name}`;
      const remedy = "The same command then builds another machine, and --destroy removes what was made";
      throw new Failure(
        "ClusterUnavailable",
        `the cluster has not started within rollout.joinTimeout: ${error.message}. ${checks}. ${remedy}`,
      );
    }
  }
  return undefined;
}

/** False if it was interrupted. Once the cluster's UID is on the status branch, `create` never touches its machine. */
export async function handOver(job: Job, local: Cluster, machine: FirstMachine): Promise<boolean> {
  const uid = await moveOnceReady(job, local, machine);
  if (uid === undefined) return false;
  const { name, options } = job;
  const { commit, files } = await options.statusBranch.read();
  const other = readIdentity(files, name);
  if (other && other !== uid) throw new Failure("WrongCluster", `"${name}" has meanwhile become the cluster ${other}`);
  await options.statusBranch.append(commit, commitsFor(files, [], [identityNote(name, uid)], clock.now()));
  return true;
}
