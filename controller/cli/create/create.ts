import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { withdrawInvitation } from "../../adapters/kubernetes/actions/new-cluster.ts";
import { connect } from "../../adapters/kubernetes/client/api.ts";
import type { Desired } from "../../api/config/desired.ts";
import { type Cluster, readableRecords } from "../../api/ports/cluster.ts";
import { isStack } from "../../api/record/keys.ts";
import { targetOf } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { Failure } from "../../base/failure.ts";
import { digestOf } from "../../base/hash.ts";
import { printable } from "../../base/text.ts";
import { durationMs } from "../../base/time.ts";
import { desiredForCreation } from "../../controllers/create/subjects.ts";
import { clusterPath, readIdentity } from "../../render/status/files.ts";
import { interruptible } from "../interrupt.ts";
import { wire } from "../run/run.ts";
import { DEFAULT_SETTINGS } from "../run/settings.ts";
import { shellWord } from "../shell.ts";
import { creationDirectory, kubeconfigCopy } from "../wiring/directories.ts";
import { thisHost } from "../wiring/host.ts";
import { type Job, reconcileLocally, unfinishedBackupRef, withLocalCluster } from "./first-machine.ts";
import { draftsIn, type FirstMachine, handOver } from "./hand-over.ts";
import { readSecretsFile } from "./secrets-file.ts";
import type { CreateSettings } from "./settings.ts";

function firstMachineIn(
  records: readonly AnyRecord[],
  { clusters: [cluster], pools }: Desired,
): FirstMachine | undefined {
  const isAsDesired = ({ name }: { name: string }): boolean =>
    records.some(
      (each) => each.name === name && !each.specProblem?.refused && (!isStack(name) || each.kstatus === "Ready"),
    );
  const pool = records.find(({ kind, lifecycle }) => kind === "NodePool" && lifecycle === "Listed");
  const target = pool?.kind === "NodePool" ? targetOf(pool) : undefined;
  const [unit] = target?.units ?? [];
  const { endpoint, token, certificateKey } = target?.join ?? {};
  const certificatesSecret = cluster?.kind === "valid" && cluster.spec.join?.kubeadm.certificatesSecret;
  if (!target || unit?.phase !== "Provisioned" || !endpoint || !token || !certificateKey || !certificatesSecret)
    return undefined;
  const deadline = unit.since + durationMs(target.spec.rollout.joinTimeout);
  const isAllThere = pools.every(isAsDesired) && records.length === pools.length;
  return isAllThere ? { name: unit.name, endpoint, token, certificateKey, certificatesSecret, deadline } : undefined;
}

/** `repool logs` cannot reach the local API server, so the engine's last words are shown here. */
async function whyStalled({ journal }: Cluster, { name, kstatus, status }: AnyRecord): Promise<string> {
  if (kstatus !== "Stalled" || !status) return "";
  const runs = (await journal.readLogs(name)).flatMap((log) => log.runs).sort((a, b) => a.startedAt - b.startedAt);
  const failed = runs.findLast((run) => run.failed);
  return `\n\n${name}: ${status.reason}: ${status.message}${failed ? `\nThe last run that failed:\n${failed.text}` : ""}`;
}

async function unfinished({ signal }: Job, local: Cluster, records: readonly AnyRecord[]): Promise<Failure> {
  const held = await Promise.all(records.map((record) => whyStalled(local, record)));
  const remedy = "Run the same command to go on, which also retries, or add --destroy to remove what was made.";
  return new Failure("EngineFailed", `${signal.aborted ? "interrupted" : "not finished"}. ${remedy}${held.join("")}`);
}

async function recordsOf({ store }: Cluster): Promise<AnyRecord[]> {
  return readableRecords(await store.readRecords());
}

async function build(job: Job, desired: Desired): Promise<void> {
  await withLocalCluster(job, async (local) => {
    await reconcileLocally(job, local, desired, "create");
    const records = await recordsOf(local);
    const machine = firstMachineIn(records, desired);
    if (!machine || !(await handOver(job, local, machine))) throw await unfinished(job, local, machine ? [] : records);
  });
}

async function destroy(job: Job, desired: Desired): Promise<void> {
  await withLocalCluster(job, async (local) => {
    const kstatus = await reconcileLocally(job, local, desired, "destroy");
    const records = await recordsOf(local);
    if (kstatus !== "Ready" || records.some(({ generations }) => generations.length > 0))
      throw await unfinished(job, local, records);
  });
}

/** The user's copy is written last, so that nobody holds a cluster which a later run could still destroy. */
async function deliver({ name, host, directory }: Job, file: string, uid: string | undefined): Promise<void> {
  const drafts = draftsIn(directory);
  const api = await connect({ kind: "file", path: drafts.kubeconfig }, host);
  if (uid !== undefined && (await api.readUid()) !== uid) throw alreadyExists(name);
  await withdrawInvitation(api, await readFile(drafts.tokenId, "utf8"));
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(file, await readFile(drafts.kubeconfig), { mode: 0o600, flush: true });
}

function alreadyExists(name: string): Failure {
  const remedy = "If that cluster is gone for good, with all that was made for it, delete that directory";
  return new Failure(
    "WrongCluster",
    `the cluster "${name}" exists, as clusters/${name} on the status branch says. ${remedy}`,
  );
}

/** Another cluster's credentials are never overwritten. */
async function checkUnused(file: string, draft: string): Promise<void> {
  const read = (path: string): Promise<string> => readFile(path, "utf8").catch(() => path);
  if (existsSync(file) && (await read(file)) !== (await read(draft)))
    throw new Failure("Conflict", `${file} exists. Move it, or choose another file with --write-kubeconfig`);
}

async function carryOut(job: Job, settings: CreateSettings, file: string): Promise<void> {
  const { name, directory, options, statusCommits } = job;
  const { files } = await options.statusBranch.read();
  const draft = draftsIn(directory).kubeconfig;
  const uid = readIdentity(files, name);
  // A controller that cannot reach the cluster yet says so in its cluster.yaml.
  const isKnown = [...files.keys()].some((path) => path.startsWith(`clusters/${name}/`) && path !== clusterPath(name));
  if (isKnown && (settings.destroy || uid === undefined || !existsSync(draft))) throw alreadyExists(name);
  if (!settings.destroy) await checkUnused(file, draft);
  if (!isKnown) {
    const desired = desiredForCreation(await options.sync.poll(), name, settings.destroy ? "destroy" : "create");
    await mkdir(directory, { recursive: true, mode: 0o700 });
    await (settings.destroy ? destroy : build)(job, desired);
  }
  if (!settings.destroy) await deliver(job, file, uid);
  await statusCommits.remove(unfinishedBackupRef(name));
  await rm(directory, { recursive: true, force: true });
}

function nextSteps(name: string, file: string, { path }: CreateSettings): string {
  return `The cluster ${name} runs on one machine. Save this kubeconfig and the backup key somewhere safe. Next:
  export KUBECONFIG=${shellWord(file)}
  kubectl apply -f YOUR-NETWORK-PLUGIN.yaml
  repool bootstrap --values repool-values.yaml   # with joinTokens: true, controlPlane: true and path: ${printable(path)}
The controller then builds the other members and the workers.`;
}

/** Makes a cluster's stacks and its first machine, and moves their records into it. */
export async function create(name: string, given: CreateSettings): Promise<number> {
  const host = thisHost(given.logLevel);
  const secrets = (await Promise.all((given.secrets ?? []).map(readSecretsFile))).flat();
  // Whoever runs this has every credential in hand, and the local cluster holds no Secret but these.
  const settings = { ...DEFAULT_SETTINGS, ...given, allowSecrets: ["*"] };
  const file = resolve(given.writeKubeconfig ?? kubeconfigCopy(name, host.environment));
  const ended = new AbortController();
  await interruptible(async (signal) => {
    signal.addEventListener("abort", () => host.log.info("stopping once any running engine has ended"));
    const { options, repositories } = await wire(settings, host, signal, ended.signal);
    const statusCommits = repositories.looseCommits(settings.statusRepo ?? settings.repo);
    const directory = creationDirectory(`${name}-${digestOf(statusCommits.url).slice(0, 12)}`, host.environment);
    await carryOut({ options, statusCommits, name, host, directory, secrets, signal }, settings, file);
  }).finally(() => ended.abort());
  console.log(given.destroy ? `Nothing is left of ${name}.` : nextSteps(name, printable(file), given));
  return 0;
}
