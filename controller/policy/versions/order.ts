import { type KubernetesVersion, versionIn } from "../../api/config/kubernetes-version.ts";
import { queued, type Wait } from "../../api/record/conditions.ts";
import { canServeAgain } from "../../api/record/generation.ts";
import { generationsOf } from "../../api/record/queries.ts";
import type { AnyRecord } from "../../api/record/record.ts";
import { runsControlPlane } from "../../api/record/versions.ts";
import { named } from "../../base/words.ts";
import { TAGS } from "../rules/record-index.ts";
import type { Context, Scope } from "../rules/scope.ts";
import { describeRecord, goesFirst, observedServers, runningInRecords, runningOnNodes } from "./running.ts";
import { objectionToControlPlane, objectionToKubelet } from "./skew.ts";

// The order of an upgrade: first the control plane, one minor version at a time, and then the workers.
//
// Each side counts what the other has begun, and not only what runs. So a worker pool and the control plane that are
// changed at the same moment cannot each pass against the other's old version.

/** What a pool has read when it has asked for the API servers' versions. They are polled while any pool has. */
export const API_SERVERS = "API servers";

/** The version that has to pass the skew policy before the accepted spec is built, if one has. */
export function versionToCheck(record: AnyRecord): KubernetesVersion | undefined {
  const { accepted, kind } = record;
  const wanted = accepted?.versionFrom && versionIn(accepted.spec);
  if (runsControlPlane(record)) return wanted;
  // The control plane keeps within reach of the kubelets that a pool already has.
  const isRunning = generationsOf(record).some(
    (generation) => canServeAgain(generation) && versionIn(generation.spec)?.text === wanted?.text,
  );
  return kind === "NodePool" && !isRunning ? wanted : undefined;
}

function recordsTagged({ records }: Context, tag: string): AnyRecord[] {
  return records.tagged(tag).flatMap((name) => records.get(name) ?? []);
}

/** What a new generation, or a stack's update, waits for. Undefined if its version may be built now. */
export function awaitVersion({ record, context }: Scope): Wait | undefined {
  const wanted = versionToCheck(record);
  if (!wanted) return undefined;
  const { index, apiServers, cluster } = context;
  const isControlPlane = runsControlPlane(record);
  // The tag of a record that this pass has changed may be the stored one's.
  const controlPlane = recordsTagged(context, TAGS.runsControlPlane).filter(runsControlPlane);
  const first = isControlPlane
    ? []
    : controlPlane.filter((each) => goesFirst(each, wanted, cluster?.kubernetesVersion));
  if (first.length > 0) {
    const message = `The control plane goes first. Waiting for ${named(first.map(describeRecord))} to run ${wanted.text}.`;
    return queued("AwaitingControlPlane", message, "person");
  }

  index.reads.note(API_SERVERS);
  if (!apiServers)
    return { type: "Transient", reason: "AwaitingControlPlane", message: "Asking for its version.", needs: "time" };
  if (apiServers.kind === "unknown")
    return queued("ClusterUnavailable", `The API server's version cannot be read: ${apiServers.message}`, "person");
  const observed = observedServers(apiServers.versions, index.controlPlaneNodes());
  const servers = { observed, recorded: runningInRecords(controlPlane) };
  const objection = isControlPlane
    ? objectionToControlPlane(wanted, servers, [
        // A pool that has no Node now may still be given one.
        ...runningInRecords(recordsTagged(context, TAGS.runsKubelets)),
        ...runningOnNodes(index.all("nodes")),
      ])
    : objectionToKubelet(wanted, servers);
  return objection && queued(objection.reason, objection.message, "person");
}
