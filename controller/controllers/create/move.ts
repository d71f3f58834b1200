import { JOIN_VARIABLE } from "../../api/names.ts";
import type { Backup, BackupContent } from "../../api/ports/backup.ts";
import { type Authority, readableRecords, type Store } from "../../api/ports/cluster.ts";
import type { Snapshot } from "../../api/ports/engine.ts";
import type { Variables } from "../../api/record/outputs.ts";
import { withFirstMachineServing } from "../../policy/control-plane/first-machine.ts";
import { entriesOf } from "../backup/entries.ts";
import { type RestoreOptions, restoreBackup } from "../backup/restore.ts";
import { BackupWriter } from "../backup/writer.ts";

/** The machines that follow the first one have a CA to trust. */
function withAuthority(snapshot: Snapshot, { caCert, caCertHash }: Authority): Snapshot {
  const join = snapshot.variables[JOIN_VARIABLE] as Variables | undefined;
  if (!join) return snapshot;
  const known = { ...join, ca_cert: caCert, ca_cert_hash: caCertHash };
  return { ...snapshot, variables: { ...snapshot.variables, [JOIN_VARIABLE]: known } };
}

/** Copies the records, snapshots and states into the new cluster, and makes its first backup. It is safe to repeat. */
export async function moveRecords(from: Store, to: RestoreOptions, authority: Authority): Promise<void> {
  const now = to.deps.clock.now();
  const states = await from.listStates();
  const entries = readableRecords(await from.readRecords()).flatMap((record) =>
    entriesOf(record.kind === "NodePool" ? withFirstMachineServing(record, now) : record, "", from, states),
  );
  const backup: Backup = {
    commit: "",
    sequence: 0,
    takenAt: now,
    paths: entries.map(({ path }) => path),
    async read(path): Promise<BackupContent> {
      const content = (await entries.find((entry) => entry.path === path)?.read()) ?? {};
      return content.snapshot ? { snapshot: withAuthority(content.snapshot, authority) } : content;
    },
  };
  // A restore warns, since it usually follows a loss.
  const log = { ...to.deps.log, warn: to.deps.log.debug };
  await restoreBackup({ ...to, deps: { ...to.deps, log } }, { backup, takeOver: false });

  const writer = new BackupWriter({ ...to, restoreFrom: undefined, seen: { sequence: 0 } });
  await writer.check();
  await writer.save({ records: readableRecords(await to.cluster.store.readRecords()), unreadable: [], abandoned: [] });
}
