import pLimit from "p-limit";
import type { SecretKey } from "../../api/config/spec.generated.ts";
import { type Cluster, readableRecords } from "../../api/ports/cluster.ts";
import type { Redactor } from "../../api/ports/log.ts";
import { secretOutputs } from "../../api/record/outputs.ts";
import { generationsOf } from "../../api/record/queries.ts";
import type { Asker } from "../../api/status.ts";
import { Failure, messageOf } from "../../base/failure.ts";
import { printable, textsIn } from "../../base/text.ts";
import { cleanAsker } from "../../render/history/requests.ts";

/** A pause is urgent, so it waits for no more than these to be read. The controller masks the text again. */
const MOST_SECRETS = 100;
const READS_AT_ONCE = 10;

/** A controller knows only the secrets that it has used since it started, so the command looks for itself. */
async function learnSecrets(cluster: Cluster, redactor: Redactor, pool: string | undefined): Promise<void> {
  const records = readableRecords(await cluster.store.readRecords());
  const keys = new Map<string, SecretKey>();
  for (const record of records.sort((a, b) => Number(b.name === pool) - Number(a.name === pool))) {
    const generations = generationsOf(record);
    for (const { spec } of [...generations, ...(record.accepted ? [record.accepted] : [])])
      for (const { secret } of [...spec.env, ...spec.secretInputs])
        if (secret) keys.set(`${secret.name}/${secret.key}`, secret);
    for (const { join, outputs } of generations) {
      const made = [join?.token.split(".")[1], join?.certificateKey, outputs && secretOutputs(outputs)];
      for (const text of textsIn(made)) redactor.add(text);
    }
  }
  const inTurn = pLimit(READS_AT_ONCE);
  // Reading one hands it to the redactor. One that is missing cannot have been quoted from the cluster.
  await Promise.allSettled(
    [...keys.values()].slice(0, MOST_SECRETS).map((key) => inTurn(() => cluster.readSecret(key))),
  );
}

async function usernameOf(cluster: Cluster, redactor: Redactor): Promise<string | undefined> {
  try {
    return await cluster.readUsername();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const why = printable(redactor.redact(messageOf(error)));
    console.error(`warning: the API server did not say who you are, so the history will not: ${why}`);
    return undefined;
  }
}

/** Who is asking, and why, fit to be stored. `redactor` is the one that `cluster` was connected with. */
export async function askerOf(
  cluster: Cluster,
  redactor: Redactor,
  { pool, reason }: { pool?: string; reason?: string },
): Promise<Asker> {
  const [by] = await Promise.all([usernameOf(cluster, redactor), reason && learnSecrets(cluster, redactor, pool)]);
  return cleanAsker({ by, reason }, (text) => redactor.redact(text));
}
