import type { AcceptedSpec } from "../../api/config/desired.ts";
import { idOf, type PoolId } from "../../api/move.ts";
import type { AnyGeneration } from "../../api/record/generation.ts";
import { nameOf } from "../../api/record/keys.ts";
import { generationsOf, needsSlot } from "../../api/record/queries.ts";
import { type AnyRecord, emptyRecord } from "../../api/record/record.ts";

// What the two records of a move hold once the generations have gone from one to the other.

/** As for a pool's finished generations. */
const MOST_HANDED_OVER = 20;

/** Whether the two are one pool, whatever their names. */
export function sharesMachines(a: AnyRecord, b: AnyRecord): boolean {
  const isShared = ({ name }: AnyGeneration): boolean => generationsOf(b).some((each) => each.name === name);
  return (a.owner !== undefined && a.owner === b.owner) || generationsOf(a).some(isShared);
}

/** All that the source knew, under the name of `heir`, which keeps only its own status history. */
export function arrivedRecord(heir: AnyRecord, source: AnyRecord): AnyRecord {
  const { cluster, name, revision, outbox, move } = heir;
  const from = idOf(source);
  const isAcross = from.cluster !== cluster;
  // With the new Cluster's name in it, the manifest is no new attempt for a pool that has failed.
  const respec = (spec: AcceptedSpec): AcceptedSpec => ({
    ...spec,
    cluster,
    movedFrom: { cluster: from.cluster, name: nameOf(from.name) },
  });
  const generations = generationsOf(source).map((generation) => ({
    ...generation,
    spec: respec(generation.spec),
    builtAs: generation.builtAs ?? from,
    // A token is labelled with its Cluster, so the old one deletes it and the new one makes it again.
    join: generation.join && isAcross ? { ...generation.join, issued: false } : generation.join,
  }));
  const handedOver = heir.handedOver?.filter((each) => !generations.some((own) => own.name === each));
  return {
    ...source,
    ...{ cluster, name, revision, outbox, move, generations },
    accepted: source.accepted && { ...source.accepted, spec: respec(source.accepted.spec) },
    requests: { ...heir.requests, ...source.requests },
    status: heir.status && { ...heir.status, rollout: source.status?.rollout },
    movedFrom: from,
    handedOver: handedOver?.length ? handedOver : undefined,
    // Each Cluster has rollout slots of its own.
    ...(source.kind === "NodePool" && isAcross && { lostSlot: needsSlot(source) }),
  } as AnyRecord;
}

/** What is left under the old name. It has no `owner`, so a new pool of that name never lists the moved machines. */
export function departedRecord(source: AnyRecord, to: PoolId): AnyRecord {
  const { cluster, name, revision, status, outbox, engineRuns } = source;
  const across = to.cluster === cluster ? [] : source.generations.map((generation) => generation.name);
  const handedOver = [...(source.handedOver ?? []), ...across].slice(-MOST_HANDED_OVER);
  return {
    ...emptyRecord(cluster, name),
    // By its engine runs, a restore sees that this comes after the record that an etcd snapshot has.
    ...{ revision, status, outbox, engineRuns },
    lifecycle: "Orphaned",
    resumedAt: null,
    movedTo: idOf(to),
    handedOver: handedOver.length > 0 ? handedOver : undefined,
  };
}
