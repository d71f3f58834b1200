import type { V1Pod } from "@kubernetes/client-node";
import pLimit from "p-limit";
import type { PodView } from "../../../api/cluster/views.ts";
import { groupBy } from "../../../base/collections.ts";
import type { Clock } from "../../../base/time.ts";
import type { Api, Wire } from "../client/api.ts";
import { list } from "../client/list.ts";
import { PODS, toPodView } from "../views/pod-view.ts";

/** As the watches know it. It only chooses the cheaper way to read, and both give the same pods. */
export type ClusterSize = { nodes: number; pods: number };

type PodsByNode = Map<string | undefined, PodView[]>;

/** For this share of the nodes, one list of all pods is no dearer than a list for each, whatever the server. */
const LARGE_SHARE = 1 / 4;
/** Roughly what each pod adds to the time of that list. */
const MS_PER_LISTED_POD = 0.1;
/** No server goes through etcd's pods quicker than this, so an answer that came sooner was only far away. */
const MS_PER_SCANNED_POD = 0.005;
const NODES_AT_ONCE = 8;

/**
 * Reads a node's pods from the API server. The nodes that are asked for in one go are read together, by requests that
 * are all sent after the last of those calls.
 */
export function createPodReader(api: Api, clock: Clock, size: () => ClusterSize): (node: string) => Promise<PodView[]> {
  let batch: { nodes: Set<string>; pods: Promise<PodsByNode> } | undefined;
  return async (node: string): Promise<PodView[]> => {
    if (!batch) {
      const nodes = new Set<string>();
      const pods = Promise.resolve().then(async () => {
        batch = undefined;
        return groupBy(await readPodsOn(api, clock, [...nodes], size()), (pod) => pod.node);
      });
      batch = { nodes, pods };
    }
    batch.nodes.add(node);
    return (await batch.pods).get(node) ?? [];
  };
}

/**
 * From Kubernetes 1.31, with a recent etcd, the watch cache finds a node's pods by an index. Any other server reads every
 * pod from etcd to answer for one node. Nothing says which it is but the time that it takes, so the first node is timed.
 */
async function readPodsOn(api: Api, clock: Clock, nodes: string[], size: ClusterSize): Promise<PodView[]> {
  const onOne = async (node: string): Promise<PodView[]> =>
    (await list(api, { path: PODS, fieldSelector: `spec.nodeName=${node}` }, toPodView)).items;
  const inOneList = async (names: string[]): Promise<PodView[]> => {
    const wanted = new Set<string | undefined>(names);
    const toView = (pod: Wire<V1Pod>): PodView | undefined =>
      wanted.has(pod.spec?.nodeName) ? toPodView(pod) : undefined;
    const { items } = await list(api, { path: PODS, fieldSelector: "spec.nodeName!=" }, toView);
    return items.filter((pod) => pod !== undefined);
  };

  const [first = "", ...rest] = nodes;
  if (rest.length > 0 && nodes.length >= size.nodes * LARGE_SHARE) return inOneList(nodes);
  const began = clock.elapsed();
  const pods = await onOne(first);
  const tookMs = clock.elapsed() - began;
  const isScanning = tookMs > size.pods * MS_PER_SCANNED_POD && tookMs * rest.length > size.pods * MS_PER_LISTED_POD;
  if (isScanning && rest.length > 1) return pods.concat(await inOneList(rest));
  const inTurn = pLimit(NODES_AT_ONCE);
  try {
    return pods.concat((await Promise.all(rest.map((node) => inTurn(onOne, node)))).flat());
  } finally {
    inTurn.clearQueue();
  }
}
