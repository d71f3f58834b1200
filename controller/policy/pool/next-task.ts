import { isDeepStrictEqual } from "node:util";
import type { NodeView } from "../../api/cluster/views.ts";
import {
  activeMachineCount,
  engineMachines,
  type Generation,
  isDesired,
  isGroup,
} from "../../api/record/generation.ts";
import type { Resize, Task } from "../../api/record/operation.ts";
import { goesAlone, hasReached, inPhase, machinesOf, type Unit } from "../../api/record/unit.ts";
import { awaitCapacity, capacityNeeded } from "../capacity/capacity.ts";
import { boundsFor, mayBuild } from "../capacity/size.ts";
import { machineOf, unmatchedNodes } from "../cluster/nodes.ts";
import { generationToCheck } from "../lifecycle/drift.ts";
import { lastTask, type NextTask } from "../lifecycle/operations.ts";
import { strayTask } from "../lifecycle/recovery.ts";
import { nodesOf } from "../rules/pool-nodes.ts";
import type { Pool } from "../rules/scope.ts";
import { drainedBesideJobs, isSafeToRemoveEarly } from "./early-removal.ts";
import { needsPlanCheck, surplusOf } from "./surplus.ts";

/** Whether a generation that has yet to take over has had machines fail. Rolling it for that could go on for ever. */
export function isReplacingNewMachines({ record }: Pool, { newMachines, served }: Generation): boolean {
  return (newMachines?.failed ?? 0) > 0 && (!served || record.rollout !== null);
}

/** What cannot be replaced by rolling it has its plans cut down with `-target` instead. */
function resizeWithout(pool: Pool, generation: Generation, going: readonly Unit[]): Resize {
  const { record, accepted } = pool;
  const keep = engineMachines(
    generation,
    generation.units.filter((unit) => !hasReached(unit, "Deleting") && !going.includes(unit)),
  );
  const targeted =
    generation.name !== record.target ||
    !isDesired(generation, accepted) ||
    record.rejection !== null ||
    isReplacingNewMachines(pool, generation);
  return {
    keep,
    remove: machinesOf(going).map(({ name }) => name),
    bounds: boundsFor(generation, keep.length),
    targeted,
  };
}

export function needsBuilding(pool: Pool, generation: Generation): boolean {
  if (!mayBuild(pool, generation)) return false;
  if (generation.phase === "Pending" || generation.units.some((unit) => unit.phase === "Pending")) return true;
  return (
    isGroup(generation) &&
    !isDeepStrictEqual(generation.bounds, boundsFor(generation, engineMachines(generation).length))
  );
}

function planCheck(pool: Pool, generation: Generation): Task | undefined {
  const early = drainedBesideJobs(pool, generation);
  if (early.length > 0 && isSafeToRemoveEarly(generation, early) === undefined)
    return { kind: "check", early: true, ...resizeWithout(pool, generation, early) };
  const surplus = surplusOf(pool, generation);
  return needsPlanCheck(pool, generation, surplus)
    ? { kind: "check", ...resizeWithout(pool, generation, surplus) }
    : undefined;
}

function resizeTask(pool: Pool, generation: Generation, empty: ReadonlySet<string>): NextTask {
  const deleting = inPhase(generation.units, "Deleting");
  const building = needsBuilding(pool, generation);
  if (!building && deleting.length === 0) return { task: planCheck(pool, generation) };
  const isEmpty = deleting.every((unit) => empty.has(unit.name));
  const needsCapacity = !deleting.every(goesAlone);
  const wait = !isEmpty ? {} : needsCapacity ? awaitCapacity(pool, generation) : undefined;
  // The machines would boot with a token that does not work yet.
  const lacksToken = building && activeMachineCount(generation) > 0 && generation.join?.issued === false;
  if ((wait && !building) || lacksToken) return wait ?? {};
  // The new machines may be the very capacity that the old ones wait for.
  if (wait)
    return {
      ...wait,
      task: { kind: "apply", requiredNodes: 0, ...resizeWithout(pool, generation, []), targeted: true },
    };
  const requiredNodes = needsCapacity ? capacityNeeded(pool, generation) : 0;
  return { task: { kind: "apply", requiredNodes, ...resizeWithout(pool, generation, deleting) } };
}

/** Silent Nodes of machines that it once had. One that registers as it is destroyed may be seen after its unit has gone. */
function lateNodes(generation: Generation, nodes: readonly NodeView[]): NodeView[] {
  const prefix = `${generation.name}-`;
  const wasOurs = (name: string): boolean =>
    name.startsWith(prefix) && Number(name.slice(prefix.length)) < generation.nextMachine;
  return unmatchedNodes(generation, nodes).filter((node) => node.health === "unknown" && wasOurs(machineOf(node)));
}

/** The slow work that one of a pool's generations needs next. */
export function nextTask(pool: Pool, generation: Generation, empty: ReadonlySet<string>): NextTask {
  if (generation.phase === "Deleting") {
    if (!generation.units.every((unit) => unit.phase === "Deleted" || empty.has(unit.name))) return {};
    return (
      awaitCapacity(pool, generation) ?? { task: { kind: "destroy", requiredNodes: capacityNeeded(pool, generation) } }
    );
  }
  return orCleanUp(pool, generation, generation.phase === "Deleted" ? {} : resizeTask(pool, generation, empty));
}

/** With no other task, what is left of destroyed machines goes: their Nodes, their strays, and at last the state. */
export function orCleanUp(pool: Pool, generation: Generation, resize: NextTask): NextTask {
  const isOver = generation.phase === "Deleted";
  if (resize.task) return resize;
  const all = pool.context.index.nodesOfGeneration(generation.name);
  const nodes = isOver ? all : [...nodesOf(pool, inPhase(generation.units, "Deleted")), ...lateNodes(generation, all)];
  if (nodes.length > 0) return { ...resize, task: { kind: "deleteNodes", nodes: nodes.map((node) => node.name) } };
  if (isOver) return lastTask(generation);
  const isAtRest = generationToCheck({ ...pool.record, operation: null }) === generation;
  return isAtRest ? { ...resize, task: strayTask(pool.record) } : resize;
}
