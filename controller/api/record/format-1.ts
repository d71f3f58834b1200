import { isStack } from "./keys.ts";

// Converts a record of format 1, which release 0.1.0 wrote. The result is validated like any other record.

// biome-ignore lint/suspicious/noExplicitAny: it is JSON from the cluster, of a type that no longer exists here.
type Old = any;

const UNIT_PHASE: Record<string, string> = {
  wanted: "Pending",
  built: "Provisioned",
  serving: "Running",
  released: "Draining",
  drained: "Drained",
  doomed: "Deleting",
  destroyed: "Deleted",
};
const GENERATION_PHASE: Record<string, string> = {
  new: "Pending",
  built: "Provisioned",
  doomed: "Deleting",
  destroyed: "Deleted",
};
const LIFECYCLE: Record<string, string> = { listed: "Listed", orphaned: "Orphaned", deleting: "Deleting" };
const KSTATUS: Record<string, string> = { busy: "Reconciling", asDesired: "Ready", needsPerson: "Stalled" };
const TASK: Record<string, string> = { sweep: "deleteNodes", discard: "deleteState" };

function machine({ name, slot, ordinal = slot }: Old): object {
  return { name, slot, ordinal };
}

function unit({ name, machines, stage, since, served, dead, ...old }: Old): object {
  const base = { name, machines: machines.map(machine), since, served, unhealthy: dead, phase: UNIT_PHASE[stage] };
  if (stage === "wanted") return base;
  if (stage === "built") return { ...base, initializedSince: old.fitSince };
  if (stage === "serving") return { ...base, notReadySince: old.downSince };
  const drain = {
    startedAt: old.releasedAt ?? since,
    excludedAt: old.excludedAt,
    disposableVolumes: [],
    deletedClaims: [],
  };
  return { ...base, drain };
}

function task({ kind, needs, narrow, keep, ...rest }: Old): object {
  return { ...rest, kind: TASK[kind] ?? kind, requiredNodes: needs, targeted: narrow, keep: keep?.map(machine) };
}

function generation(old: Old, record: Old): object {
  const { name, fingerprint, spec, template, join, served, engineVersion, outputs, setback } = old;
  const shared = {
    name,
    fingerprint,
    spec,
    template,
    join,
    served,
    engineVersion,
    outputs,
    initialMetadata: old.birth,
    backend: old.state,
    stackOutputs: old.shares,
    phase: GENERATION_PHASE[old.life],
    lastFailure: setback && { ...setback, task: TASK[setback.task] ?? setback.task },
    interruptedApplyId: old.mourned,
  };
  const conditions = { Failed: old.condemned ? {} : undefined, Drifted: old.drift ?? undefined };
  if (isStack(record.name))
    return { ...shared, conditions: { ...conditions, PartiallyApplied: old.dirty ? {} : undefined } };
  const noted = (message: string | null, more?: object): object | undefined =>
    message === null ? undefined : { message, ...more };
  // Format 1 kept only the message.
  const isLost = old.stuck === "An engine died while building it.";
  const reason = isLost ? "PossibleLeak" : old.stuck?.includes("did not join") ? "JoinTimedOut" : "EngineFailed";
  // In format 1 a rejection was enough to stop a target that stayed.
  const { generation: rejected, reason: cause, message } = record.rejected ?? {};
  const givenUp = rejected === name && record.goal === name ? { reason: cause, message } : undefined;
  return {
    ...shared,
    size: old.size,
    bounds: old.bounds,
    units: old.units.map(unit),
    nextMachine: old.nextMachine,
    removable: old.removable,
    priorNotices: null,
    conditions: {
      ...conditions,
      NeedsReplacement: noted(old.stale),
      StackChanged: noted(old.outdated),
      ScaleUpBlocked: noted(old.stuck, { reason }) ?? givenUp,
    },
  };
}

function rollout([from, to]: Old[]): object | null {
  if (!to) return null;
  const state = (gate: string): object => ({ approved: to.approved.includes(gate), passed: to.passed.includes(gate) });
  return {
    from: from.name,
    to: to.name,
    retries: 0,
    gates: Object.fromEntries([...to.approved, ...to.passed].map((gate) => [gate, state(gate)])),
  };
}

/** Format 1 noted only since when the pool had been Ready on its template's files, and its inputs may be newer. */
function readiness({ proof, generations }: Old): object | null {
  const ready = proof && generations.find(({ served, template }: Old) => served && template.content === proof.content);
  if (!ready) return null;
  const builtAt = ready.units.length > 0 ? Math.min(...ready.units.map(({ since }: Old) => since)) : 0;
  return { generation: ready.name, since: Math.max(proof.since, builtAt) };
}

function baseline({ trusted, ...rest }: Old): object {
  return { ...rest, wasHealthy: trusted, title: "A workload" };
}

export function fromFormat1(old: Old): unknown {
  const { cluster, name, revision, accepted, resumedAt, status, notified, outbox, gate, run, objection } = old;
  const asked = (flag: boolean | undefined): object | undefined => (flag ? { at: 0 } : undefined);
  const shared = {
    format: 2,
    cluster,
    name,
    revision,
    accepted: accepted && { ...accepted, beforeKustomize: true },
    resumedAt,
    status,
    notified,
    outbox,
    specProblem: old.notice,
    lifecycle: LIFECYCLE[old.presence],
    target: old.goal,
    rejection: old.rejected,
    kstatus: KSTATUS[old.standing],
    stats: old.tally,
    rollout: rollout(old.generations),
    requests: { pause: asked(old.paused), abort: asked(old.aborting), forget: asked(old.forgotten) },
    generations: old.generations.map((each: Old) => generation(each, old)),
    operation: run && { ...run, task: task(run.task) },
    leaks: old.leaked.map((leak: string) => ({ name: leak })),
    // The next reconcile gives the rest, but `repool approve` may come first.
    conditions: gate
      ? [{ type: "Waiting", reason: "AwaitingApproval", message: status?.message ?? "", needs: "person", gate }]
      : [],
  };
  if (isStack(name)) {
    const destructiveChanges = objection && {
      attempt: objection.attempt,
      generation: objection.generation,
      description: objection.changes,
    };
    return { ...shared, kind: "SharedStack", destructiveChanges };
  }
  return {
    ...shared,
    kind: "NodePool",
    adoptedNodes: old.outsiders.map(unit),
    rejectedChange: null,
    lostSlot: false,
    stacksHash: old.offered,
    drain: { baselines: old.moves.map(baseline), surgeReplicas: [], stalledSince: old.stalledSince },
    promotion: { ready: readiness(old), pastBuilds: [], servedBuilds: [], pairings: [] },
  };
}
