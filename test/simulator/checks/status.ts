import { STATUS_BRANCH } from "../../../controller/api/names.ts";
import type { StatusCommit } from "../../../controller/api/ports/git.ts";
import { stackKey } from "../../../controller/api/record/keys.ts";
import type { AnyRecord } from "../../../controller/api/record/record.ts";
import { poolPath } from "../../../controller/render/status/files.ts";
import { CONFIG_REPO } from "../config.ts";
import type { World } from "../world.ts";
import type { Ledger } from "./ledger.ts";

const POOL_FILE = /^clusters\/prod\/(pools|stacks)\/(.+)\.yaml$/;

function labelIn(text: string | undefined): string {
  return ["sequence", "phase", "reason"].map((key) => new RegExp(`^${key}: "?(\\w*)`, "m").exec(text)?.[1]).join(" ");
}

/** Every status that was ever stored reaches git once, in order. Returns the check for the end. */
export function checkStatus(world: World, ledger: Ledger): () => void {
  const { events, etcd, forge } = world;
  /** By pool: the statuses that git has yet to receive. */
  const owed = new Map<string, string[]>();
  let deleted = false;
  const labelOf = ({ status }: Pick<AnyRecord, "status">) =>
    status && `${status.sequence} ${status.phase} ${status.reason}`;

  events.on("statusBranchDeleted", () => {
    deleted = true;
  });
  events.on("storeRecord", (record: AnyRecord) => {
    const before = etcd.records.get(record.name)?.record;
    if (!record.status || (before && labelOf(before) === labelOf(record))) return;
    // One write may tell of several requests about the whole cluster.
    const fresh = record.outbox.filter(({ status }) => status.sequence > (before?.status?.sequence ?? Infinity));
    owed.set(record.name, [...(owed.get(record.name) ?? []), ...fresh.slice(0, -1).map(labelOf), labelOf(record)]);
    world.note(`status of ${record.name}: ${labelOf(record)}: ${record.status.message.replaceAll("\n", " ")}`);
  });
  events.on("statusCommit", ({ changes }: StatusCommit) => {
    for (const [path, text] of changes) {
      const [, shelf, name] = POOL_FILE.exec(path) ?? [];
      const pool = shelf === "stacks" ? stackKey(name) : name;
      if (!pool || ledger.restored) continue;
      const [label, next] = [labelIn(text), owed.get(pool)?.[0]];
      if (label === next) owed.get(pool).shift();
      // A branch that was deleted is given the latest status again.
      else if (!deleted) world.fail("status", `git is told "${label}" of ${pool}, but "${next}" was next`);
    }
  });

  return () => {
    for (const [pool, [next]] of owed) {
      if (next && !ledger.restored) world.fail("status", `git was never told "${next}" of ${pool}`);
    }
    const files = forge.remote(CONFIG_REPO).files(STATUS_BRANCH);
    for (const { pool, record } of etcd.records.values()) {
      const shown = labelIn(files.get(poolPath({ cluster: "prod", pool })));
      if (shown !== labelOf(record)) world.fail("status", `git shows "${shown}" of ${pool}, not "${labelOf(record)}"`);
    }
    const lasting = ["README.md", "clusters/prod/identity"];
    const trouble = [...files.keys()].find((path) => !lasting.includes(path) && !POOL_FILE.test(path));
    if (trouble) world.fail("status", `git still shows ${trouble}: ${files.get(trouble)}`);
  };
}
