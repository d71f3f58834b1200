import type { NodeView } from "../../api/cluster/views.ts";
import type { Bounds } from "../../api/config/amount.ts";
import type { PlannedChange } from "../../api/ports/engine.ts";
import { endpointKey } from "../../api/record/control-plane.ts";
import { type Generation, isGroup } from "../../api/record/generation.ts";
import type { Resize } from "../../api/record/operation.ts";
import { inPhase } from "../../api/record/unit.ts";
import { isTransient } from "../../base/failure.ts";
import { named } from "../../base/words.ts";
import { machineOf } from "../cluster/nodes.ts";

// Promise 1, asked of a saved plan. `nodes` are always the generation's, read just now.

export function describeChanges(changes: readonly PlannedChange[], most?: number): string {
  return named(
    changes.map(({ action, address }) => `${action === "invoke" ? "invoke an action of" : action} ${address}`),
    most,
  );
}

export function isDestructive({ action }: PlannedChange): boolean {
  return action !== "create" && action !== "update";
}

/** Only numbers change: up to the new size or bounds, or a bound down to one that every node still fits. */
function resizesGroup(
  { action, attributes }: PlannedChange,
  old: Bounds | null,
  { keep, bounds }: Resize,
  nodes: number,
): boolean {
  const isSafe = ({ before, after }: PlannedChange["attributes"][number]): boolean => {
    if (before === undefined || after === undefined) return false;
    if (after > before) return after >= bounds.min;
    const lowersMax = before === old?.max && after === bounds.max && after >= nodes;
    // A size that the autoscaler has just raised must not pass for the old minimum.
    return lowersMax || (before === old?.min && after === bounds.min && keep.length >= before);
  };
  return action === "update" && attributes.length > 0 && attributes.every(isSafe);
}

/** A member may vote before it has a Node, so a control plane loses nothing but what the task names. */
function isSafeForMembers({ action, keys }: PlannedChange, generation: Generation, resize: Resize): boolean {
  const listed = generation.units.find(({ name }) => keys.includes(endpointKey(name)));
  if (listed) return action === (resize.endpoint?.includes(listed.name) ? "create" : "delete");
  const units = generation.units.filter(({ name }) => keys.includes(name));
  if (action === "create")
    return generation.interruptedApplyId === null
      ? units.every(({ phase }) => phase === "Pending")
      : units.length === 0;
  return action === "delete" && units.length > 0 && units.every(({ name }) => resize.remove.includes(name));
}

function unsafeChanges(
  changes: readonly PlannedChange[],
  generation: Generation,
  resize: Resize,
  nodes: readonly NodeView[],
): PlannedChange[] {
  if (resize.endpoint) return changes.filter((change) => !isSafeForMembers(change, generation, resize));
  const isLost = generation.interruptedApplyId !== null;
  // What a failed first apply left behind may be redone freely, as long as nothing has joined.
  if (generation.phase === "Pending" && nodes.length === 0 && !isLost) return [];

  const { keep, remove } = resize;
  const joined = new Set(nodes.map(machineOf));
  const inService = new Set(inPhase(generation.units, "Provisioned", "Running").map((unit) => unit.name));
  const isLive = (name: string): boolean => !remove.includes(name) && (joined.has(name) || inService.has(name));
  const isKept = (name: string): boolean => keep.some((machine) => machine.name === name);
  const isExpendable = (name: string): boolean =>
    remove.includes(name) || (!isGroup(generation) && !isLive(name) && isKept(name));

  // An apply that met a transient error saved its state, so what its machines lack was never made.
  const wasCutShort = isTransient(generation.lastFailure?.reason);
  const unfinished = new Set(wasCutShort ? inPhase(generation.units, "Pending").map(({ name }) => name) : []);

  function isSafe(change: PlannedChange): boolean {
    // After a lost apply, any of its machines may exist though the state lacks it.
    if (change.action === "create" && isLost) return !change.keys.some(isKept);
    // Creating a live machine again means that the state has lost it, and a second one would take its name.
    if (change.action === "create")
      return generation.phase === "Pending" || !change.keys.some((key) => isLive(key) && !unfinished.has(key));
    if (change.action === "forget" || change.keys.some(isLive)) return false;
    if (change.keys.some(isExpendable)) return true;
    return isGroup(generation) && resizesGroup(change, generation.bounds, resize, nodes.length);
  }

  return changes.filter((change) => !isSafe(change));
}

/** Says what an apply would do that it must not; undefined if it is safe. */
export function whyUnsafe(
  changes: readonly PlannedChange[],
  generation: Generation,
  resize: Resize,
  nodes: readonly NodeView[],
): string | undefined {
  const unsafe = unsafeChanges(changes, generation, resize, nodes);
  return unsafe.length > 0
    ? `its plan would ${describeChanges(unsafe)}, which could touch machines in service`
    : undefined;
}

/** Whether a plan would be safe, were it not that machines which no apply has finished have joined. */
export function touchesOnlyPending(
  changes: readonly PlannedChange[],
  generation: Generation,
  resize: Resize,
  nodes: readonly NodeView[],
): boolean {
  const pending = inPhase(generation.units, "Pending").map(({ name }) => name);
  const others = nodes.filter((node) => !pending.includes(isGroup(generation) ? generation.name : machineOf(node)));
  return unsafeChanges(changes, generation, resize, others).length === 0;
}

/** The machines that no apply has finished, and that make the plan unsafe. */
export function taintedMachines(
  changes: readonly PlannedChange[],
  generation: Generation,
  resize: Resize,
  nodes: readonly NodeView[],
): string[] {
  const touched = new Set(unsafeChanges(changes, generation, resize, nodes).flatMap(({ keys }) => keys));
  return inPhase(generation.units, "Pending").flatMap(({ name }) => (touched.has(name) ? name : []));
}

/**
 * The addresses to plan again for, where an unsafe plan may be cut down to the machines that come and go: if the task
 * says so, or if all that is wrong with it is that it would revive machines which have vanished. It may be none.
 */
export function targetsFor(
  changes: readonly PlannedChange[],
  generation: Generation,
  resize: Resize,
  nodes: readonly NodeView[],
): string[] | undefined {
  const unsafe = unsafeChanges(changes, generation, resize, nodes);
  const ready = new Set(nodes.filter((node) => node.health === "ready").map(machineOf));
  const isDown = (name: string): boolean => !ready.has(name) && resize.keep.some((machine) => machine.name === name);
  const onlyRevives = unsafe.every(({ keys }) => keys.some(isDown) && !keys.some((key) => ready.has(key)));
  // A deletion with no machine's key means that the template counts its machines by position.
  const byPosition = unsafe.some(({ action, keys }) => action === "delete" && keys.length === 0);
  if (isGroup(generation) || byPosition || !(resize.targeted || onlyRevives)) return undefined;

  const adding = generation.conditions.ScaleUpBlocked ? [] : inPhase(generation.units, "Pending");
  // A member that is half made cannot be made again, and must not pass for made.
  if (resize.endpoint && unsafe.some(({ keys }) => adding.some(({ name }) => keys.includes(name)))) return undefined;
  // Nor must a worker that a transient error left tainted, since every later plan would replace it.
  const { task, reason } = generation.lastFailure ?? {};
  if (task === "apply" && isTransient(reason) && touchesOnlyPending(changes, generation, resize, nodes))
    return undefined;
  const [listed, wanted] = [generation.endpoint ?? [], resize.endpoint ?? []];
  const relisted = [...listed, ...wanted].filter((name) => listed.includes(name) !== wanted.includes(name));
  const moving = new Set([...resize.remove, ...adding.map(({ name }) => name), ...relisted.map(endpointKey)]);
  const own = changes.filter((change) => !unsafe.includes(change) && change.keys.some((key) => moving.has(key)));
  // With nothing to do for them, the new machines are unkeyed, or were made by an apply whose end nobody recorded.
  const accounted = own.length > 0 || adding.length === 0 || changes.every(({ keys }) => keys.length > 0);
  return accounted ? own.map(({ address }) => address) : undefined;
}
