import type { Labels } from "../../../api/cluster/views.ts";
import { CLUSTER_LABEL, GENERATION_LABEL, NAMESPACE } from "../../../api/names.ts";
import type { StoredGeneration } from "../../../api/ports/cluster.ts";
import type { RecordReader } from "../../../api/record/read.ts";
import type { AnyRecord } from "../../../api/record/record.ts";
import type { Api } from "../client/api.ts";
import { list, METADATA_ONLY } from "../client/list.ts";
import { upsertSecret } from "../client/upsert.ts";
import { leasesIn } from "./lease.ts";
import { getSecret, jsonBytes, jsonIn, SECRETS, storedSecret } from "./secrets.ts";
import { selecting, storedLabels, storedName } from "./stored.ts";

// A copy of a pool's record is part of each of its generations' snapshots, and is discarded with that snapshot.

const KEY = "record.json";
const DIGEST_LABEL = "repool.dev/record-digest";

function copyName(cluster: string, generation: string): string {
  return `${storedName("snapshot", cluster, generation)}.record`;
}

export function writeRecordCopy(api: Api, generation: string, record: AnyRecord, digest: string): Promise<void> {
  const labels = {
    ...storedLabels("snapshot", record.cluster),
    [GENERATION_LABEL]: generation,
    [DIGEST_LABEL]: digest,
  };
  const content = jsonBytes(record);
  return upsertSecret(api, storedSecret(copyName(record.cluster, generation), labels, KEY, content));
}

export async function readRecordCopy(
  api: Api,
  cluster: string,
  read: RecordReader,
  generation: string,
): Promise<AnyRecord | undefined> {
  const secret = await getSecret(api, copyName(cluster, generation));
  const json = secret && jsonIn(secret, KEY);
  const record = json && read(json).record;
  return record?.cluster === cluster ? record : undefined;
}

export async function listGenerations(api: Api): Promise<StoredGeneration[]> {
  const labelsIn = async (path: string, labelSelector: string): Promise<Labels[]> => {
    const labelsOf = ({ metadata }: { metadata: { labels?: Labels } }): Labels => metadata.labels ?? {};
    return (await list(api, { path, labelSelector }, labelsOf, { accept: METADATA_ONLY })).items;
  };
  const listSnapshots = (): Promise<Labels[]> => labelsIn(SECRETS, selecting(storedLabels("snapshot", undefined)));
  const [states, leases, early] = await Promise.all([
    labelsIn(SECRETS, "tfstate=true"),
    labelsIn(leasesIn(NAMESPACE), GENERATION_LABEL),
    listSnapshots(),
  ]);
  // Only the snapshot names a generation's Cluster. It is written first, so a list that comes last cannot miss it.
  const known = new Set(early.map((labels) => labels[GENERATION_LABEL]));
  const isKnown = (labels: Labels): boolean => known.has(labels.tfstateSecretSuffix ?? labels[GENERATION_LABEL]);
  const snapshots = states.every(isKnown) && leases.every(isKnown) ? early : await listSnapshots();
  const clusters = new Map<string | undefined, string | undefined>([
    ...states.map((labels) => [labels.tfstateSecretSuffix, undefined] as const),
    ...[...leases, ...snapshots].map((labels) => [labels[GENERATION_LABEL], labels[CLUSTER_LABEL]] as const),
  ]);
  const copies = snapshots.filter((labels) => DIGEST_LABEL in labels);
  const digests = new Map(copies.map((labels) => [labels[GENERATION_LABEL], labels[DIGEST_LABEL]]));
  return [...clusters].flatMap(([name, cluster]) =>
    name === undefined ? [] : { name, cluster, copyDigest: digests.get(name) },
  );
}
