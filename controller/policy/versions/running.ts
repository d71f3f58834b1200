import type { NodeView } from "../../api/cluster/views.ts";
import {
  isOlder,
  type KubernetesVersion,
  parseKubernetesVersion,
  versionIn,
} from "../../api/config/kubernetes-version.ts";
import { nameOf } from "../../api/record/keys.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { versionsOf } from "../../api/record/versions.ts";
import type { Running } from "./skew.ts";

// Which versions run, by the records and by what the cluster shows.

export function describeRecord({ kind, name }: AnyRecord): string {
  return `the ${kind === "NodePool" ? "pool" : "stack"} ${nameOf(name)}`;
}

export function runningInRecords(records: readonly AnyRecord[]): Running[] {
  return records.flatMap((record) => versionsOf(record).map((version) => ({ who: describeRecord(record), version })));
}

function runningAs(who: string, text: string | undefined): Running[] {
  const version = parseKubernetesVersion(text);
  return version ? [{ who, version }] : [];
}

export function runningOnNodes(nodes: readonly NodeView[]): Running[] {
  return nodes.flatMap(({ name, kubeletVersion }) => runningAs(`the Node ${name}`, kubeletVersion));
}

/** An API server that never answers behind its load balancer still shows by its Node, if it has one. */
export function observedServers(answers: readonly string[], controlPlaneNodes: readonly NodeView[]): Running[] {
  return [...answers.flatMap((text) => runningAs("an API server", text)), ...runningOnNodes(controlPlaneNodes)];
}

/** Whether this pool or stack of the control plane has yet to get there, so that workers may not have the version. */
export function goesFirst(controlPlane: AnyRecord, wanted: KubernetesVersion, ofCluster: string | undefined): boolean {
  const running = versionsOf(controlPlane);
  if (running.some((version) => isOlder(version, wanted))) return true;
  // Its record may have yet to take in the commit that the workers have.
  const asked =
    controlPlane.accepted?.versionFrom === "Cluster" ? ofCluster : versionIn(controlPlane.accepted?.spec)?.text;
  if (asked !== wanted.text) return false;
  // A version that it refuses, such as a downgrade, is not given to the workers either.
  return !controlPlane.generations.some(({ served }) => served) || running.some(({ text }) => text !== wanted.text);
}
