import { CLUSTER_LABEL, GENERATION_LABEL } from "../../../api/names.ts";
import type { ClusterRequestList } from "../../../api/requests.ts";
import type { ClusterRequest } from "../../../api/status.ts";
import { Failure } from "../../../base/failure.ts";
import { isObject } from "../../../base/json.ts";
import type { Instant } from "../../../base/time.ts";
import { type Api, lostRace } from "../client/api.ts";
import { type Collection, list, METADATA_ONLY, versionOf } from "../client/list.ts";
import { bytesIn, getSecret, jsonIn, SECRETS, type Secret, swapSecret } from "../store/secrets.ts";
import { selecting, storedLabels } from "../store/stored.ts";
import { NODES } from "./nodes.ts";

// What the commands for whoever is on call read and write, beside a pool's record.

/** Beside the controller's own key in the Cluster's Secret, so that pausing needs no right to create a Secret. */
const KEY = "requests.json";
const FORMAT = 1;
/** A request must not wait long for a name. */
const REVIEW_MS = 5000;
const LATEST_DATE_MS = 8.64e15;

const secretName = (cluster: string): string => `repool-cluster.${cluster}`;

export function clusterSecretOf(cluster: string): Collection {
  return { path: SECRETS, fieldSelector: `metadata.name=${secretName(cluster)}` };
}

/** With no other field, since it goes into records, whose schema refuses those. */
function toRequest(json: unknown): ClusterRequest | undefined {
  const { kind, sequence, at, by, reason } = isObject(json) ? json : ({} as Record<string, unknown>);
  if (kind !== "pause" && kind !== "resume") return undefined;
  if (typeof sequence !== "number" || !Number.isSafeInteger(sequence) || sequence < 1) return undefined;
  if (typeof at !== "number" || at < 0 || at > LATEST_DATE_MS) return undefined;
  return { kind, sequence, at, ...(typeof by === "string" && { by }), ...(typeof reason === "string" && { reason }) };
}

export function toRequestList(secret: Secret): ClusterRequestList {
  if (!bytesIn(secret, KEY)) return { requests: [] };
  const { format, requests: written } = jsonIn(secret, KEY) ?? {};
  const all: unknown[] = format === FORMAT && Array.isArray(written) ? written : [undefined];
  const requests = all.flatMap((each) => toRequest(each) ?? []).sort((a, b) => a.sequence - b.sequence);
  return { requests, ...(requests.length < all.length && { damaged: true }) };
}

/** `onRead` is given the Secret, so that a watch that lags can learn of it. */
export async function readClusterRequests(
  api: Api,
  cluster: string,
  onRead: (secret: Secret) => void,
): Promise<(ClusterRequestList & { version: string }) | undefined> {
  const secret = await getSecret(api, secretName(cluster));
  if (secret) onRead(secret);
  return secret && { ...toRequestList(secret), version: versionOf(secret) };
}

export async function writeClusterRequests(
  api: Api,
  cluster: string,
  requests: readonly ClusterRequest[],
  version: string,
): Promise<void> {
  const data = { [KEY]: Buffer.from(JSON.stringify({ format: FORMAT, requests })).toString("base64") };
  await swapSecret(api, { metadata: { name: secretName(cluster) }, data }, version).catch((error: unknown) => {
    throw lostRace(error, version) ? new Failure("Conflict", `someone else changed ${secretName(cluster)}`) : error;
  });
}

/** By name, for every Cluster that the connection leads to. */
export async function listClusterRequests(api: Api): Promise<Map<string, ClusterRequestList>> {
  const labelSelector = selecting(storedLabels("cluster", undefined));
  const toEntry = (secret: Secret): [string, ClusterRequestList] => [
    secret.metadata.labels?.[CLUSTER_LABEL] ?? "",
    toRequestList(secret),
  ];
  return new Map((await list(api, { path: SECRETS, labelSelector }, toEntry)).items);
}

/** The name by which the API server knows whoever has these credentials, as `kubectl auth whoami` gives it. */
export async function readUsername(api: Api): Promise<string | undefined> {
  const { status } = await api.create<{ status?: { userInfo?: { username?: unknown } } }>(
    "/apis/authentication.k8s.io/v1/selfsubjectreviews",
    {},
    { timeoutMs: REVIEW_MS },
  );
  const username = status?.userInfo?.username;
  return typeof username === "string" && username !== "" ? username : undefined;
}

export type PoolNode = { name: string; generation: string; createdAt: Instant };

/** The Nodes of every generation. Only their metadata is fetched. */
export async function listPoolNodes(api: Api): Promise<PoolNode[]> {
  type Metadata = { metadata: { name: string; creationTimestamp: string; labels: Record<string, string> } };
  const toNode = ({ metadata: { name, creationTimestamp, labels } }: Metadata): PoolNode => ({
    name,
    generation: labels[GENERATION_LABEL] ?? "",
    createdAt: Date.parse(creationTimestamp),
  });
  return (await list(api, { path: NODES, labelSelector: GENERATION_LABEL }, toNode, { accept: METADATA_ONLY })).items;
}
