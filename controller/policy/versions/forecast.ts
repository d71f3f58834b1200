import type { NodeView } from "../../api/cluster/views.ts";
import { isOlder, type KubernetesVersion, versionIn } from "../../api/config/kubernetes-version.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { runsControlPlane } from "../../api/record/versions.ts";
import { named } from "../../base/words.ts";
import { isControlPlane } from "../cluster/nodes.ts";
import { versionToCheck } from "./order.ts";
import { describeRecord, goesFirst, observedServers, runningInRecords, runningOnNodes } from "./running.ts";
import {
  type Objection,
  objectionToControlPlane,
  objectionToDowngrade,
  objectionToKubelet,
  objectionToUpgrade,
  type Running,
  type Servers,
} from "./skew.ts";

// What the version skew policy makes of a change, for `repool plan`.

export type VersionScene = {
  /** The Cluster's `kubernetesVersion`, at the base and with the change. */
  before: KubernetesVersion | undefined;
  after: KubernetesVersion | undefined;
  /** Each pool and stack, as it is and once it has accepted the change. */
  stored: readonly AnyRecord[];
  records: readonly AnyRecord[];
  /** Undefined unless the cluster was read. */
  seen: { answers: readonly string[]; nodes: readonly NodeView[] } | undefined;
};

export type VersionForecast = {
  /** `record` is undefined where the Cluster's own version is at fault. */
  refusals: { record: AnyRecord | undefined; message: string }[];
  /** By pool or stack. Each completes "It waits for …". */
  waits: Map<string, string>;
  /** Whether the API servers, or some of them, are to get a later minor version. */
  upgradesTo: KubernetesVersion | undefined;
};

/** Whether the plan has to know what the API servers run. */
export function needsServers({ before, after, records }: Omit<VersionScene, "seen">): boolean {
  return after !== undefined && (after.text !== before?.text || records.some(versionToCheck));
}

function serversIn({ before, records, seen }: VersionScene): Servers {
  const controlPlane = records.filter(runsControlPlane);
  const recorded = runningInRecords(controlPlane);
  if (seen) return { observed: observedServers(seen.answers, seen.nodes.filter(isControlPlane)), recorded };
  return {
    observed: [],
    recorded: recorded.length === 0 && before ? [{ who: "the Cluster", version: before }] : recorded,
  };
}

/** For a control plane that someone else upgrades. Workers may stay behind it, so only lowering the version is a downgrade. */
function objectionToCluster(
  { before, after }: VersionScene,
  servers: Servers,
  kubelets: Running[],
): Objection | undefined {
  if (!after || after.minor === before?.minor) return undefined;
  const isLowered = before !== undefined && after.minor < before.minor;
  return isLowered ? objectionToDowngrade(after, servers) : objectionToUpgrade(after, servers, kubelets);
}

function objectionToWorker(
  wanted: KubernetesVersion,
  controlPlane: AnyRecord[],
  servers: Servers,
): Objection | undefined {
  if (controlPlane.length === 0) return objectionToKubelet(wanted, { ...servers, recorded: [] });
  const heldBack = controlPlane.filter(({ accepted }) => isOlder(versionIn(accepted?.spec) ?? wanted, wanted));
  if (heldBack.length === 0) return undefined;
  const who = named(heldBack.map(describeRecord));
  return { reason: "VersionSkew", message: `A kubelet at ${wanted.text} would be newer than what git asks of ${who}.` };
}

function waitOfWorker(wanted: KubernetesVersion, controlPlane: AnyRecord[], scene: VersionScene): string | undefined {
  const first = controlPlane.filter((each) => goesFirst(each, wanted, scene.after?.text));
  if (first.length > 0) return `${named(first.map(describeRecord))} to run ${wanted.text}`;
  const mayLag = !scene.seen && controlPlane.length === 0 && wanted.minor > (scene.before?.minor ?? 0);
  return mayLag ? `every API server to run 1.${wanted.minor}, which repool does not see to` : undefined;
}

export function forecastVersions(scene: VersionScene): VersionForecast {
  const { after, stored, records, seen } = scene;
  const controlPlane = records.filter(runsControlPlane);
  const servers = serversIn(scene);
  const kubelets = [
    ...runningInRecords(records.filter(({ kind }) => kind === "NodePool")),
    ...runningOnNodes(seen?.nodes ?? []),
  ];
  const refusals: VersionForecast["refusals"] = [];
  const waits = new Map<string, string>();
  const own = controlPlane.length === 0 && objectionToCluster(scene, servers, kubelets);
  if (own) refusals.push({ record: undefined, message: own.message });

  const asked = new Map(stored.map(({ name, accepted }) => [name, versionIn(accepted?.spec)?.text]));
  for (const record of records) {
    const wanted = record.lifecycle === "Listed" && versionToCheck(record);
    if (!wanted) continue;
    const isWorker = !runsControlPlane(record);
    const objection = isWorker
      ? objectionToWorker(wanted, controlPlane, servers)
      : objectionToControlPlane(wanted, servers, kubelets);
    const wait = objection
      ? `the version skew policy to allow ${wanted.text}`
      : isWorker && waitOfWorker(wanted, controlPlane, scene);
    if (wait) waits.set(record.name, wait);
    // What was merged before is no fault of this change, which may be the very one that ends the wait.
    if (objection && !own && asked.get(record.name) !== wanted.text)
      refusals.push({
        record: record.accepted?.versionFrom === "Manifest" ? record : undefined,
        message: objection.message,
      });
  }

  const moves =
    controlPlane.length > 0 ? controlPlane.flatMap(({ accepted }) => versionIn(accepted?.spec) ?? []) : [after];
  const present = seen ? servers.observed : servers.recorded;
  const upgradesTo = moves.find((each) => each && present.some(({ version }) => version.minor < each.minor));
  return { refusals, waits, upgradesTo };
}
