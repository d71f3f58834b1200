import type { Desired } from "../../api/config/desired.ts";
import { idOf, isSamePool, type PoolId, poolTitle } from "../../api/move.ts";
import { POOL_LABEL } from "../../api/names.ts";
import type { Change } from "../../api/plan.ts";
import { activeMachineCount } from "../../api/record/generation.ts";
import { isStack, nameOf, stackKey } from "../../api/record/keys.ts";
import { generationsOf } from "../../api/record/queries.ts";
import { type AnyRecord, emptyRecord } from "../../api/record/record.ts";
import { isSameJson } from "../../base/json.ts";
import { listedPool } from "../../config/template/listed.ts";
import { arrivedRecord } from "../../policy/move/records.ts";
import { withStacksRenamed } from "../../policy/move/stacks.ts";
import { MovesInGit } from "../../policy/rules/move-context.ts";

export type MovePreviewOptions = {
  base: Desired;
  head: Desired;
  /** The record that git alone suggests. */
  presume(cluster: string, name: string): Promise<{ record: AnyRecord }>;
};

function idOfChange({ cluster, kind, name }: Change): PoolId {
  return { cluster, name: kind === "SharedStack" ? stackKey(name) : name };
}

function notesOn({ kind, cluster, name }: AnyRecord, from: PoolId): string[] {
  const isPool = kind === "NodePool";
  return [
    `It moves from ${poolTitle(from)}, and keeps its ${isPool ? "machines" : "resources"}.`,
    isPool && from.name !== name && `Its Nodes keep their ${POOL_LABEL} label until they are replaced.`,
    from.cluster !== cluster && `The move is refused unless ${from.cluster} and ${cluster} are one Kubernetes cluster.`,
  ].flatMap((note) => note || []);
}

/** A pool that moves and is otherwise unchanged. */
function pureMove(record: AnyRecord, file: string): Change {
  const count = generationsOf(record).reduce((sum, each) => sum + activeMachineCount(each), 0);
  const exact = record.accepted?.spec.autoscaling === undefined;
  const machines = { before: count, after: count, added: 0, removed: 0, peak: count, exact };
  const { cluster, kind } = record;
  const told = { reasons: [], fields: [], waits: [], notes: [] };
  return {
    cluster,
    kind,
    name: nameOf(record.name),
    action: "Move",
    file,
    ...told,
    ...(kind === "NodePool" && { machines }),
  };
}

/** Makes a plan's moves before its forecasts, which then see each pool's record under the name that it will have. */
export class MovePreview {
  readonly #options: MovePreviewOptions;
  readonly #git: MovesInGit;
  readonly #moved: { record: AnyRecord; from: PoolId }[] = [];
  /** By pool, what its `movedFrom` will not do. */
  readonly #warnings = new Map<string, string>();

  constructor(options: MovePreviewOptions) {
    this.#options = options;
    this.#git = new MovesInGit(options.head.pools);
  }

  /** One Cluster's records once the moves are over. Another Cluster's side of a move comes from git alone. */
  async apply(records: readonly AnyRecord[]): Promise<AnyRecord[]> {
    const find = async ({ cluster, name }: PoolId): Promise<AnyRecord> =>
      records[0]?.cluster === cluster
        ? (records.find((each) => each.name === name) ?? emptyRecord(cluster, name))
        : (await this.#options.presume(cluster, name)).record;
    const after: AnyRecord[] = [];
    for (const record of records) {
      const to = this.#git.destinationOf(record);
      if (!to) after.push(record.accepted ? record : await this.#arrival(record, records, find));
      else if (!(await find(to)).accepted) continue;
      else if (!isSamePool(to.movedFrom, record)) after.push(record);
      else
        this.#warnings.set(poolTitle(to), `it exists already, so ${poolTitle(record)} cannot move there, and stays.`);
    }
    const stacks = this.#moved.filter(({ record }) => isStack(record.name) && after.includes(record));
    const renames = new Map(stacks.map(({ record, from }) => [nameOf(from.name), nameOf(record.name)]));
    return after.map((each) =>
      each.kind === "NodePool" && renames.size > 0 ? withStacksRenamed(each, renames) : each,
    );
  }

  /** Adds the moves to a plan, and a hint wherever one may have been meant. */
  describe({ changes, warnings }: { changes: Change[]; warnings: string[] }): void {
    for (const { record, from } of this.#moved) {
      const known = changes.find((each) => isSamePool(idOfChange(each), record));
      const change = known ?? pureMove(record, this.#git.manifestOf(record)?.at.file ?? "");
      if (!known) changes.push(change);
      change.fields = change.fields.filter(({ field }) => !/^movedFrom\b/.test(field));
      if (change.action === "Update" && change.fields.length === 0 && !change.template) change.action = "Move";
      change.movedFrom = { cluster: from.cluster, name: nameOf(from.name) };
      change.notes.unshift(...notesOn(record, from));
    }
    for (const [pool, warning] of this.#warnings) warnings.push(`${pool}: ${warning}`);
    const removed = changes.filter(({ action }) => action === "Delete" || action === "Orphan").map(idOfChange);
    for (const change of changes.filter(({ action, movedFrom }) => action === "Create" && !movedFrom)) {
      const own = idOfChange(change);
      const likeness = (each: PoolId): number => this.#likeness(each, own);
      const [old] = removed.filter(likeness).sort((a, b) => likeness(b) - likeness(a));
      if (!old) continue;
      const fields = [
        old.cluster !== own.cluster && `cluster: ${old.cluster}`,
        old.name !== own.name && `name: ${nameOf(old.name)}`,
      ];
      const field = `spec.movedFrom: { ${fields.filter(Boolean).join(", ")} }`;
      change.notes.unshift(`If this is ${poolTitle(old)} under a new name, set ${field} to keep what that has.`);
    }
  }

  async #arrival(
    heir: AnyRecord,
    neighbours: readonly AnyRecord[],
    find: (pool: PoolId) => Promise<AnyRecord>,
  ): Promise<AnyRecord> {
    const manifest = this.#git.manifestOf(heir);
    if (manifest?.kind !== "valid") return heir;
    const reverted = this.#options.base.pools.filter(({ movedFrom }) => isSamePool(movedFrom, heir));
    const isHeir = (source: AnyRecord): boolean => isSamePool(this.#git.destinationOf(source), heir);
    for (const from of [manifest.movedFrom ?? [], reverted, neighbours.filter(isHeir)].flat()) {
      const source = await find(from);
      if (!isHeir(source)) continue;
      const record = arrivedRecord(heir, source);
      this.#moved.push({ record, from: idOf(source) });
      return record;
    }
    if (manifest.movedFrom) {
      const outcome =
        "The controller refuses that if it may have been meant for another, and otherwise builds it as new";
      const warning = `spec.movedFrom names ${poolTitle(manifest.movedFrom)}, which does not exist. ${outcome}.`;
      this.#warnings.set(poolTitle(heir), warning);
    }
    return heir;
  }

  /** Zero unless the two have one name in different Clusters, or one template. Settings in common break a tie. */
  #likeness(old: PoolId, own: PoolId): number {
    const { base, head } = this.#options;
    const [was, is] = [listedPool(base, old.cluster, old.name), listedPool(head, own.cluster, own.name)];
    if (was?.kind !== "valid" || is?.kind !== "valid" || isStack(old.name) !== isStack(own.name)) return 0;
    if (old.name === own.name) return Number.MAX_SAFE_INTEGER;
    const [before, after] = [was.spec, is.spec];
    if (before.template.repository !== after.template.repository || before.template.path !== after.template.path)
      return 0;
    return 1 + (Object.keys(after) as "inputs"[]).filter((field) => isSameJson(before[field], after[field])).length;
  }
}
