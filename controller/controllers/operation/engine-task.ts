import type { OperationResult } from "../../api/decision.ts";
import type { SavedPlan, Workspace } from "../../api/ports/engine.ts";
import { engineMachines, hasInventory, isGroup, unitsOf } from "../../api/record/generation.ts";
import type { Resize, Task } from "../../api/record/operation.ts";
import { inPhase } from "../../api/record/unit.ts";
import { withoutKeys } from "../../base/addresses.ts";
import { Failure, isFailure, isTransient, reasonOf } from "../../base/failure.ts";
import { QuotingFailure } from "../../base/quoting-failure.ts";
import {
  describeChanges,
  isDestructive,
  taintedMachines,
  targetsFor,
  touchesOnlyPending,
  whyUnsafe,
} from "../../policy/safety/plan-check.ts";
import type { TaskContext } from "./context.ts";
import { prepareJoin } from "./control-plane/version.ts";
import type { EarlyPlan } from "./early-plans.ts";
import { finishedMachines, PartialApply } from "./partial-apply.ts";
import { isStillWanted } from "./pre-destroy-check.ts";
import { checkOutputs } from "./secrets/exposed-outputs.ts";
import { hadSecrets, keyless } from "./secrets/secrecy.ts";
import { draftSnapshot, fitToBuildFrom, type ReadSnapshot, readSnapshot } from "./snapshot.ts";
import { abandonedAmong, isOwn, removeStrays, tryFindStrays } from "./strays/inventory.ts";
import { mayLeaveStrays, recoverPool, recoverStack } from "./strays/recover.ts";
import { type Draft, type Env, inWorkspace, variablesFor } from "./workspace.ts";

// Each plans, checks the plan, makes the pre-destroy check, and applies that very plan.

type Of<Kind> = Extract<Task, { kind: Kind }>;

type Done = Extract<OperationResult, { kind: "done" }>;

const ABANDONED: OperationResult = { kind: "abandoned" };
/** A generation's outputs share its record's Secret, and so do the copies that each of its users keeps. */
const OUTPUT_BYTES = 128 * 1024;

/** A dead destroy or shrink leaks nothing: its state holds more than exists, never less. */
function interruptedApply(context: TaskContext, { lost }: Workspace): OperationResult | undefined {
  if (hasInventory(context.generation)) return undefined;
  const mayHaveLeaked = lost && lost.creating.length > 0 && lost.id !== context.generation.interruptedApplyId;
  if (!mayHaveLeaked) return undefined;
  return { kind: "lost", apply: { ...lost, creating: shownAddresses(context, lost.creating) } };
}

/** What an apply creates is noted in a Lease, and goes into the status if that apply is lost. */
function shownAddresses(context: TaskContext, addresses: readonly string[]): readonly string[] {
  return hadSecrets(context) ? addresses.map((address) => withoutKeys(address, context.generation.name)) : addresses;
}

async function keepSnapshot(
  { cluster, leader, generation }: TaskContext,
  draft: Draft,
  workspace: Workspace,
): Promise<void> {
  const snapshot = { ...draft, module: await workspace.freeze(), engineVersion: workspace.engineVersion };
  await leader.confirm();
  await cluster.store.writeSnapshot(generation.name, snapshot);
}

async function applied(context: TaskContext, draft: Draft, workspace: Workspace, env: Env): Promise<Done> {
  const outputs = await workspace.outputs();
  if (Buffer.byteLength(JSON.stringify(outputs)) > OUTPUT_BYTES) {
    throw new Failure("EngineFailed", `The template's outputs are over ${OUTPUT_BYTES / 1024} KiB. Give it fewer.`);
  }
  const module = await workspace.freeze();
  const checked = checkOutputs(outputs, context.generation, { ...draft, module }, env);
  return { kind: "done", engineVersion: workspace.engineVersion, outputs: checked };
}

/** Undefined if it has been cut down to nothing. */
async function safePlan(
  context: TaskContext,
  resize: Resize,
  draft: Draft,
  workspace: Workspace,
): Promise<SavedPlan | undefined> {
  const { cluster, generation } = context;
  if (!("units" in generation)) throw new Error(`${generation.name} is a stack's, and cannot be resized`);
  const variables = variablesFor(context, draft, resize.keep, resize.bounds);
  let plan = await workspace.plan(variables, "apply");
  const nodes = await cluster.readNodes(generation.name);
  const unsafe = whyUnsafe(plan.changes, generation, resize, nodes);
  const targets = unsafe === undefined ? undefined : targetsFor(plan.changes, generation, resize, nodes);
  if (targets?.length === 0) return undefined;
  if (targets) plan = await workspace.plan(variables, "apply", targets);
  const problem = targets ? whyUnsafe(plan.changes, generation, resize, nodes) : unsafe;
  if (problem === undefined) return plan;
  const { lastFailure } = generation;
  // The failed apply left a tainted machine that has joined. That failure is the cause, and the one to show.
  if (lastFailure?.task === "apply" && touchesOnlyPending(plan.changes, generation, resize, nodes)) {
    const { reason, message } = lastFailure;
    if (reason === "EngineFailed") throw new Failure(reason, message);
    if (isTransient(reason) && !isGroup(generation)) {
      const tainted = taintedMachines(plan.changes, generation, resize, nodes);
      throw new PartialApply(new Failure(reason, message), { done: [], tainted });
    }
  }
  const outline = whyUnsafe(keyless(plan.changes, generation), generation, resize, nodes) ?? "";
  throw new QuotingFailure("UnsafePlan", problem, outline);
}

/** Machines that were given up before the first apply were never made, and must not wait for a template that has gone. */
function draftUnlessGivenUp(context: TaskContext, { keep, remove }: Resize): Promise<Draft | undefined> {
  return draftSnapshot(context).catch((error: unknown) => {
    if (keep.length === 0 && remove.length > 0 && isFailure(error, "TemplateNotFound")) return undefined;
    throw error;
  });
}

function draftFrom(context: TaskContext, { keep }: Resize, { isRepaired, ...snapshot }: ReadSnapshot): Draft {
  const unbuilt = engineMachines(context.generation, inPhase(unitsOf(context.generation), "Pending"));
  const builds = unbuilt.some(({ name }) => keep.some((machine) => machine.name === name));
  return builds ? { ...snapshot, module: fitToBuildFrom(context, snapshot.module) } : snapshot;
}

export async function resize(context: TaskContext, task: Of<"apply" | "check">): Promise<OperationResult> {
  const stored = await readSnapshot(context);
  const draft = stored ? draftFrom(context, task, stored) : await draftUnlessGivenUp(context, task);
  if (!draft) return { kind: "done" };
  return inWorkspace(context, draft, async (workspace, env) => {
    const lost = interruptedApply(context, workspace);
    if (lost) return lost;
    const variables = variablesFor(context, draft, task.keep, task.bounds);
    const recovery = await recoverPool(context, task, workspace, variables);
    if (recovery.result) {
      // A restored backup may be older than the snapshot, and no destroy looks for strays without one.
      if (!stored) await keepSnapshot(context, draft, workspace);
      return recovery.result;
    }
    const plan = await safePlan(context, task, draft, workspace);
    if (task.kind === "check") return { kind: "done" };
    // This apply ends the lost one's trace, and nobody could look for what that made.
    const leaks = recovery.strays ? undefined : workspace.lost && [...workspace.lost.creating];
    const strays = recovery.strays?.filter(({ machine }) => task.remove.includes(machine ?? "")) ?? [];
    if (!(await removeStrays(context, task, { workspace, variables, strays }))) return ABANDONED;
    // Only now: a template that cannot plan could not plan its destroy either, and with no snapshot it needs none.
    if (!stored || stored.isRepaired) await keepSnapshot(context, draft, workspace);
    await prepareJoin(context);
    if (!(await isStillWanted(context, task))) return ABANDONED;
    const unbuilt = inPhase(unitsOf(context.generation), "Pending");
    await plan
      ?.apply(engineMachines(context.generation, unbuilt).map(({ name }) => name))
      .catch(async (error: unknown) => {
        if (!isTransient(reasonOf(error)) || isGroup(context.generation)) throw error;
        // The machines that were made need not wait for the rest, and only a plan can tell which they are.
        const left = await workspace.plan(variables, "apply").catch(() => undefined);
        throw new PartialApply(error, { done: finishedMachines(left?.changes ?? [], task), tainted: [] });
      });
    return {
      ...(await applied(context, draft, workspace, env)),
      leavesStrays: strays.length !== recovery.strays?.length,
      leaks,
    };
  });
}

/** A stack keeps its state and takes new files, so its snapshot is replaced once the plan has been accepted. */
export async function update(before: TaskContext, task: Of<"update">): Promise<OperationResult> {
  const { spec, template } = task;
  const sameEngine = spec.engine.name === before.generation.spec.engine.name;
  const engineVersion =
    sameEngine && spec.engine.version === before.generation.spec.engine.version
      ? before.generation.engineVersion
      : null;
  const context = { ...before, generation: { ...before.generation, spec, template, engineVersion } };
  const draft = await draftSnapshot(context);
  return inWorkspace(context, draft, async (workspace, env) => {
    const lost = interruptedApply(before, workspace) ?? interruptedApply(context, workspace);
    if (lost) return lost;
    const variables = variablesFor(context, draft);
    const plan = await workspace.plan(variables, "apply");
    const recovery = await recoverStack(context, plan.changes, workspace, variables);
    if (recovery) return recovery;
    const destructive = plan.changes.filter(isDestructive);
    if (destructive.length > 0 && !task.destructive) {
      const shown = hadSecrets(before) ? keyless(destructive, context.generation) : destructive;
      return { kind: "destructive", changes: describeChanges(shown, 100) };
    }
    if (!(await isStillWanted(context, task))) return ABANDONED;
    await keepSnapshot(context, draft, workspace);
    await context.leader.confirm();
    const creating = plan.changes.flatMap(({ action, address }) =>
      action === "create" || action === "replace" ? address : [],
    );
    await plan.apply(shownAddresses(before, creating));
    return applied(context, draft, workspace, env);
  });
}

async function destroyIn(
  context: TaskContext,
  task: Of<"destroy">,
  { workspace, variables }: Pick<EarlyPlan, "workspace" | "variables">,
  plan: () => Promise<SavedPlan>,
): Promise<OperationResult> {
  const { generation } = context;
  const lost = interruptedApply(context, workspace);
  if (lost) return lost;
  const saved = await plan();
  const isInDoubt = workspace.lost !== undefined || ("units" in generation && generation.mayHaveStrays === true);
  const mustList = hasInventory(generation) && (isInDoubt || mayLeaveStrays(context, saved.changes));
  const listed = mustList ? await tryFindStrays(context, workspace, variables) : [];
  const own = listed?.filter(isOwn(context)) ?? [];
  // No sweep comes after the last generation, so it takes along what finished ones have left.
  const earlier = context.record.target === null ? (listed?.filter((stray) => !own.includes(stray)) ?? []) : [];
  const abandoned = await abandonedAmong(context, earlier);
  if (!(await removeStrays(context, task, { workspace, variables, strays: [...own, ...abandoned], abandoned })))
    return ABANDONED;
  if (!(await isStillWanted(context, task))) return ABANDONED;
  await saved.apply([]);
  return { kind: "done", leaks: !listed && isInDoubt ? [generation.name] : undefined };
}

export async function destroy(
  context: TaskContext,
  task: Of<"destroy">,
  earlyPlan: EarlyPlan | undefined,
): Promise<OperationResult> {
  if (earlyPlan) return destroyIn(context, task, earlyPlan, async () => earlyPlan.plan);
  const snapshot = await readSnapshot(context);
  if (!snapshot) return { kind: "done" };
  const variables = variablesFor(context, snapshot);
  return inWorkspace(context, snapshot, (workspace) =>
    destroyIn(context, task, { workspace, variables }, () => workspace.plan(variables, "destroy")),
  );
}
