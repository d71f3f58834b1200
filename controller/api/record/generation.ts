import type { Instant } from "../../base/time.ts";
import type { Labels } from "../cluster/views.ts";
import type { Bounds } from "../config/amount.ts";
import type { Accepted, AcceptedSpec } from "../config/desired.ts";
import type { StateSpec, Taint } from "../config/spec.generated.ts";
import type { Hash, TemplatePin } from "../config/template.ts";
import type { PoolId } from "../move.ts";
import { INVENTORY_VARIABLE } from "../names.ts";
import type { ReasonAndMessage } from "../status.ts";
import type { Task } from "./operation.ts";
import type { Outputs } from "./outputs.ts";
import { isOutgoing, type Machine, machinesOf, type Unit, type UnitPhase, withPhase } from "./unit.ts";

export type GenerationName = string;

/** The outputs of one generation of a stack, as a pool's template gets them. `movedTo` is the stack's name since. */
export type StackOutputs = Outputs & { generation: GenerationName; movedTo?: string };

/** A bootstrap token. Its value lasts as long as its generation, so that user data never changes. */
export type Join = {
  /** Absent if the Cluster leaves it to kubeadm's own record. */
  endpoint?: string;
  token: string;
  /** For a control plane: the key, in hexadecimal, of the certificates that are in the cluster beside the token. */
  certificateKey?: string;
  /** Until when it may be valid in the cluster; null if it is known not to be there. */
  expiresAt: Instant | null;
  /** The cluster has it with that expiry. */
  issued: boolean;
};

/** How often a task has failed in a row, and how it last did. */
export type TaskFailure = ReasonAndMessage & { task: Task["kind"]; count: number; at: Instant };

type SharedConditions = {
  /** It was given up as the target. */
  Failed?: Record<string, never>;
  /** The last drift check found changes, or failed. */
  Drifted?: ReasonAndMessage;
};

/** What is wrong with a pool's generation. Each message completes a sentence of the status. */
export type GenerationConditions = SharedConditions & {
  /** It can no longer be changed in place. */
  NeedsReplacement?: { message: string };
  /** Its stacks now give other outputs than it was built with. Reverting the stack ends this. */
  StackChanged?: { message: string };
  /** No machine is added to it. A retry or a node to heal ends this, unless the reason is `PossibleLeak`. */
  ScaleUpBlocked?: ReasonAndMessage;
};

export type StackConditions = SharedConditions & {
  /** An update has begun and not succeeded. `updatingTo` is its fingerprint, for as long as it is being tried. */
  PartiallyApplied?: { updatingTo?: Hash };
};

type GenerationBase = {
  name: GenerationName;
  fingerprint: Hash;
  /** The last accepted spec and template that had this fingerprint. */
  spec: AcceptedSpec;
  template: TemplatePin;
  /** The labels and taints that the template was given. Later changes are patched onto the Nodes. */
  initialMetadata: { labels: Labels; taints: Taint[] };
  /** The names that its template and its backend were given, if it has moved since. */
  builtAs?: PoolId;
  /** Null for the default backend. */
  backend: StateSpec | null;
  join: Join | null;
  /** By the name of each stack in `uses`. */
  stackOutputs: Record<string, StackOutputs>;
  /** `Pending` until an apply succeeds. From `Deleting` on, it can never serve again. */
  phase: "Pending" | "Provisioned" | "Deleting" | "Deleted";
  /** All of it has been in service at once. */
  served: boolean;
  /** Both as of its last successful apply. */
  engineVersion: string | null;
  outputs: Outputs | null;
  lastFailure: TaskFailure | null;
  /** The last apply that died before it saved its state, once that has been reported. None with an inventory. */
  interruptedApplyId: string | null;
};

/**
 * How a generation's new machines have fared since it was last whole. Those that `failed` did not join or died, and
 * `lastProblem` is that of the latest. Those that were `faulty` were Ready, and workloads failed on them.
 */
export type MachineCounts = { working: number; failed: number; faulty: number; lastProblem?: string };

/** One immutable build of a pool. */
export type Generation = GenerationBase & {
  conditions: GenerationConditions;
  /** The nodes that it should have while it is the target, and the bounds that the engine was last given. */
  size: number;
  bounds: Bounds | null;
  units: Unit[];
  /** Numbers the next machine, so that no name is used twice. */
  nextMachine: number;
  /** Machines whose removal a plan has shown to touch no other. */
  removable: string[];
  /** What a plan said of removing its drained machines while others still run Jobs. */
  earlyRemoval?: { machines: string[]; safe: boolean };
  /** Machines were removed early, so going back to it means building them again. */
  partlyRemoved?: boolean;
  /** That removal left nothing but machines that wait for Jobs. */
  onlyJobsAreLeft?: boolean;
  /** An apply has ended in some other way than success, and the inventory has not been found clean since. */
  mayHaveStrays?: boolean;
  newMachines?: MachineCounts;
  /** When machines were replaced for a problem that they had almost from the start. */
  earlyProblems?: Instant[];
  /** The nodes that had a notice when its record was migrated. Null until they have been looked at. */
  priorNotices?: string[] | null;
  /** A group cannot lose a machine by name, so it has grown by these in place of some that failed. */
  spares?: Machine[];
  /** For a control plane: the machines that its last successful apply put in the cluster's endpoint. */
  endpoint?: string[];
  /** The machine that ran `kubeadm init`. It stays once that has gone, so that no other's user data changes. */
  firstMachine?: string;
  /** A member of the control plane has served with it, even if that one has died since. */
  memberServed?: boolean;
};

/** One build of a stack. Unlike a pool's, it is updated in place. */
export type StackGeneration = GenerationBase & {
  conditions: StackConditions;
  /** An update has run with an `import` block. So even a first build is not repool's to destroy. */
  mayHaveImported?: boolean;
};

export type AnyGeneration = Generation | StackGeneration;

/** A condition that is given as undefined is removed. */
export function withConditions<G extends AnyGeneration>(generation: G, conditions: G["conditions"]): G {
  return { ...generation, conditions: { ...generation.conditions, ...conditions } };
}

/** The generation with these units moved to a phase. */
export function withUnitsIn(
  generation: Generation,
  units: readonly Unit[],
  phase: UnitPhase,
  now: Instant,
): Generation {
  return withUnitsChanged(generation, units, (unit) => withPhase(unit, phase, now));
}

/** The generation with a change made to each of these units. */
export function withUnitsChanged(
  generation: Generation,
  units: readonly Unit[],
  change: (unit: Unit) => Unit,
): Generation {
  if (units.length === 0) return generation;
  const changing = new Set(units.map(({ name }) => name));
  return { ...generation, units: generation.units.map((unit) => (changing.has(unit.name) ? change(unit) : unit)) };
}

/** The machines that the engine is told of, if these are the generation's units. */
export function engineMachines(generation: AnyGeneration, units: readonly Unit[] = unitsOf(generation)): Machine[] {
  return [...machinesOf(units), ...(("spares" in generation && units.length > 0 && generation.spares) || [])];
}

/** A stack's generation has none. */
export function unitsOf(generation: AnyGeneration): Unit[] {
  return "units" in generation ? generation.units : [];
}

/** Those that are in service, or on their way to it. */
export function activeUnits(generation: AnyGeneration): Unit[] {
  return unitsOf(generation).filter((unit) => !isOutgoing(unit));
}

export function activeMachineCount(generation: AnyGeneration | undefined): number {
  return generation ? machinesOf(activeUnits(generation)).length : 0;
}

export function canServeAgain({ phase }: AnyGeneration): boolean {
  return phase === "Pending" || phase === "Provisioned";
}

export function isGroup(generation: AnyGeneration): boolean {
  return generation.template.contract.unit === "group";
}

/** Whether its template can list what it has made. */
export function hasInventory({ template }: Pick<AnyGeneration, "template">): boolean {
  return template.contract.variables.some(({ name }) => name === INVENTORY_VARIABLE);
}

/** Whether git asks for this generation now. */
export function isDesired({ conditions, fingerprint }: AnyGeneration, accepted: Accepted): boolean {
  const { NeedsReplacement, StackChanged }: GenerationConditions = conditions;
  return !NeedsReplacement && !StackChanged && accepted.fingerprints.includes(fingerprint);
}
