import { waiting } from "../../api/record/conditions.ts";
import { isGroup, withConditions } from "../../api/record/generation.ts";
import { replaceGeneration, targetOf } from "../../api/record/queries.ts";
import type { AnyRecord, PoolRecord } from "../../api/record/record.ts";
import { hasReached, type Unit } from "../../api/record/unit.ts";
import { named } from "../../base/words.ts";
import { mostUnhealthy } from "../health/healing.ts";
import { nodesOf } from "../rules/pool-nodes.ts";
import type { Effects, PoolResult } from "../rules/result.ts";
import { type Pool, timingMs } from "../rules/scope.ts";

// A kubelet registers only when it starts. So a machine that was made after an etcd snapshot runs on with no Node once
// that is restored, and would look dead. One whose apply was under way may or may not exist, and would look half made.

/** Undefined unless both the cluster and its backup had changed the pool or stack. */
export function awaitDivergence({ cluster, name, restored }: AnyRecord): Effects | undefined {
  if (!restored?.divergedRef) return undefined;
  const message =
    "It was changed after the cluster was restored, before the newer backup could be read. It is now as that backup " +
    `has it, and the states of the other side are in ${restored.divergedRef}. Drain and remove what only those hold, ` +
    `then run "repool retry ${cluster}/${name}".`;
  return { conditions: [waiting("BackupDiverged", message, "person")] };
}

/** Healing replaces a few machines. For more, the pool is rolled. A rollout replaces them in any case. */
function withMissingReplaced(pool: Pool, missing: readonly Unit[]): PoolRecord["generations"] {
  const { record, accepted } = pool;
  const target = targetOf(record);
  if (!target?.served || record.rollout || missing.length === 0) return record.generations;
  const canHeal = accepted.spec.healing.enabled && !isGroup(target) && !record.restored?.takenOver;
  if (canHeal && missing.length <= mostUnhealthy(pool, target)) return record.generations;
  const NeedsReplacement = { message: "its machines did not register after a restore" };
  return replaceGeneration(record, withConditions(target, { NeedsReplacement }));
}

/** Undefined if the pool may go on. */
export function awaitRestoredNodes(pool: Pool): PoolResult | undefined {
  const { record, context, timer } = pool;
  const { restored } = record;
  // Under `repool create`, no Node ever registers where the records are.
  if (!restored || context.creation) return undefined;
  const names = new Set(restored.units);
  const isMissing = (unit: Unit): boolean =>
    names.has(unit.name) && !hasReached(unit, "Drained") && nodesOf(pool, [unit]).length < unit.machines.length;
  const missing = record.generations.flatMap(({ units }) => units.filter(isMissing));
  if (missing.length > 0 && !restored.replace) {
    const mayBeBooting = (unit: Unit): boolean =>
      !unit.served && !timer.reached(unit.since + timingMs(pool, "joinTimeout"));
    const message =
      `The cluster was restored, and lacks the Nodes of ${named(
        missing.map(({ name }) => name),
        100,
      )}. Restart their kubelets, and the pool goes on by itself. ` +
      `If those machines do not exist, or to have them replaced, run "repool retry ${record.cluster}/${record.name}".`;
    return { conditions: [waiting("NodesUnregistered", message, missing.every(mayBeBooting) ? "time" : "person")] };
  }
  const made = missing.filter(({ phase }) => phase !== "Pending");
  // The rules go on at the next reconcile, with time limits that count from now.
  return {
    changes: {
      restored: undefined,
      resumedAt: context.now,
      generations: withMissingReplaced(pool, made),
    },
    conditions: [
      { type: "Transient", reason: "NodesUnregistered", message: "It goes on after a restore.", needs: "time" },
    ],
  };
}
