import { mainWait, type Wait } from "../../api/record/conditions.ts";
import {
  type AnyGeneration,
  activeMachineCount,
  canServeAgain,
  type Generation,
  isDesired,
  isGroup,
} from "../../api/record/generation.ts";
import {
  isDrainingAdoptedNodes,
  isRolledBack,
  isRollingForward,
  outgoingOf,
  targetOf,
} from "../../api/record/queries.ts";
import type { AnyRecord, PoolRecord, Rejection, StackRecord } from "../../api/record/record.ts";
import {
  describeReplacing,
  goesAlone,
  inPhase,
  isOutgoing,
  isToBeReplaced,
  machinesOf,
  type Unit,
  type UnitPhase,
} from "../../api/record/unit.ts";
import { isDowngrade } from "../../api/record/versions.ts";
import type { Phase, Reason, ReasonAndMessage } from "../../api/status.ts";
import { sentence } from "../../base/text.ts";
import { counted, named } from "../../base/words.ts";

/** `summary` follows the pool's name in a commit's subject. */
export type Progress = { phase: Phase; reason: Reason; message: string; summary: string };

const STOPPED: Partial<Record<Reason, Phase>> = {
  ControlPlaneNodes: "Invalid",
  UnknownNodes: "Waiting",
  EndpointUnavailable: "Waiting",
  UnknownMembers: "Waiting",
  InternalError: "Waiting",
  TemplateInvalid: "Invalid",
};

export function shortRef({ ref, commit }: { ref: string; commit?: string }): string {
  return ref === commit ? ref.slice(0, 7) : ref;
}

/** As in `web-k9c1d (templates v1.4.0)`. */
function titleOf({ name, template }: AnyGeneration): string {
  const source =
    template.repository
      ?.replace(/\.git$/, "")
      .split(/[/:]/)
      .at(-1) ?? "built-in";
  return `${name} (${source} ${shortRef(template)})`;
}

function step(phase: Phase, reason: Reason, summary: string, message: string): Progress {
  return { phase, reason, summary, message };
}

/** The wait's own message is filled in afterwards. */
function waitingStep(wait: Wait | undefined, summary: string): Progress | undefined {
  return wait && step("Waiting", wait.reason, summary, "");
}

function has({ units }: Generation, phase: UnitPhase): boolean {
  return units.some((unit) => unit.phase === phase);
}

function leaving(whole: Generation, wait: Wait | undefined, isJudged: boolean): Progress | undefined {
  // A machine that is being replaced is no part of the rollout's progress.
  const generation = { ...whole, units: whole.units.filter((unit) => !goesAlone(unit)) };
  const { name } = generation;
  if (!canServeAgain(generation))
    return step(
      "Retiring",
      "Destroying",
      `retiring ${name}`,
      `Destroying ${name}, then deleting its Nodes once they have gone silent.`,
    );
  if (has(generation, "Deleting"))
    return step("Retiring", "Destroying", `retiring a wave of ${name}`, `Destroying the drained machines of ${name}.`);
  if (has(generation, "Draining"))
    return step("Draining", "MovingPods", `draining ${name}`, `Moving the pods of ${name} to other nodes.`);
  if (wait?.reason === "MemberLeaving") return step("Retiring", wait.reason, `retiring a member of ${name}`, "");
  if (wait && (wait.reason === "Soaking" || isJudged))
    return step("Soaking", "Soaking", `soaking, ${name} is kept`, "");
  return waitingStep(wait, `waiting to ${has(generation, "Drained") ? "destroy" : "drain"} ${name}`);
}

function arriving(target: Generation, outgoing: Generation | undefined): Progress | undefined {
  if (target.phase === "Pending" || has(target, "Pending")) {
    const machines = counted(machinesOf(inPhase(target.units, "Pending")).length, "machine");
    if (target.spec.role === "ControlPlane" && target.units.length === 0)
      return step("Provisioning", "Building", `provisioning ${titleOf(target)}`, `Preparing etcd for ${target.name}.`);
    const cause = outgoing?.conditions.NeedsReplacement ?? outgoing?.conditions.StackChanged;
    const why = outgoing && cause ? ` It replaces ${outgoing.name}, because ${cause.message}.` : "";
    return step(
      "Provisioning",
      "Building",
      `provisioning ${titleOf(target)}`,
      `Building ${machines} as ${target.name}.${why}`,
    );
  }
  if (!has(target, "Provisioned")) return undefined;
  const message = `Waiting for the new machines of ${target.name} to become Ready nodes.`;
  return step("Joining", "NodesJoining", `waiting for ${target.name} to join`, message);
}

function failed(record: AnyRecord, { reason, message }: Rejection): Progress {
  const stays = record.target ? `It stays on ${record.target}.` : "Nothing of it is left.";
  // An abort outlasts any change that would build the same machines.
  const change = reason === "Aborted" ? "Revert the change or replace it" : "Change its manifest or template";
  const next = `${change}, or run "repool retry ${record.cluster}/${record.name}".`;
  return step("Failed", reason, `failed (${reason})`, `${sentence(message)}\n${stays} ${next}`);
}

function ready(target: AnyGeneration, message: string): Progress {
  const [summary, drift] = [`ready on ${titleOf(target)}`, target.conditions.Drifted];
  if (!drift) return step("Ready", "AsDesired", summary, message);
  return step("Ready", drift.reason, `${summary}: ${drift.reason}`, `${message} ${drift.message}`);
}

/** One whose scale-up is blocked has had its time to join. */
function awaitsNodes(target: Generation): boolean {
  return !target.conditions.ScaleUpBlocked && has(target, "Provisioned");
}

function replacing({ name }: Generation, units: readonly Unit[]): Progress {
  const reason = units.find(({ disruption }) => disruption)?.disruption?.reason;
  const summary = reason ? `replacing ${named(units.map((unit) => unit.name))}` : `healing ${name}`;
  return step("Scaling", reason ?? "Healing", summary, describeReplacing(units));
}

function withOneGeneration(record: PoolRecord, target: Generation, wait: Wait | undefined): Progress | undefined {
  const { name, spec, units, conditions } = target;
  // A control plane's generation takes in a new count only once etcd has been seen.
  const size = (record.controlPlane && record.accepted?.spec.count) || target.size;
  const isQueued = wait?.type === "Queued";
  if (!target.served) {
    const isIdle = isQueued && !record.operation && !awaitsNodes(target);
    return (isIdle ? undefined : arriving(target, undefined)) ?? waitingStep(wait, "waiting to be built");
  }
  const nodes = spec.autoscaling
    ? `${spec.autoscaling.min} to ${counted(spec.autoscaling.max, "node")}`
    : counted(size, "node");
  const dead = units.filter(isToBeReplaced);
  // A group, or a generation that cannot be resized, is healed by rolling it, and that may have to wait.
  const isFixed = conditions.NeedsReplacement && !record.rejection;
  if (dead.length > 0 && !isGroup(target) && !isFixed) return replacing(target, dead);
  const isApplying = record.operation?.task.kind === "apply" || target.lastFailure !== null;
  const isResizing =
    isApplying || activeMachineCount(target) !== size || units.some(({ phase }) => phase !== "Running");
  if (isResizing && !isFixed)
    return step("Scaling", "Resizing", `scaling ${name} to ${nodes}`, `Bringing ${name} to ${nodes}.`);
  if (isDrainingAdoptedNodes(record))
    return step("Draining", "MovingPods", "draining the nodes that it replaces", `Moving their pods to ${name}.`);
  const rejection = record.rejection ?? record.rejectedChange;
  if (rejection && !isQueued) return failed(record, rejection);
  const { controlPlane, adoptedNodes } = record;
  const isLeaving =
    wait?.reason === "MemberLeaving" ||
    (adoptedNodes.length > 0 && (wait?.reason === "ApiServerRunning" || wait?.reason === "QuorumAtRisk"));
  if (isLeaving || (controlPlane && adoptedNodes.some((unit) => !controlPlane.departures[unit.name])))
    return step("Retiring", "MemberLeaving", "retiring a member that it replaces", `${name} is taking over etcd.`);
  const mustRoll = !record.accepted || !isDesired(target, record.accepted) || dead.length > 0;
  return mustRoll || isQueued ? waitingStep(wait, "waiting to roll") : ready(target, `${name} serves with ${nodes}.`);
}

function rollingBack(record: AnyRecord, { reason, message }: ReasonAndMessage): Progress {
  const summary = record.target ? `rolling back to ${record.target}` : `removing ${outgoingOf(record)?.name}`;
  return step("RollingBack", reason, summary, message);
}

function stackProgress(record: StackRecord, wait: Wait | undefined): Progress | undefined {
  const [target, outgoing] = [targetOf(record), outgoingOf(record)];
  const { accepted, operation, rejection } = record;
  if (rejection && record.lifecycle !== "Deleting")
    return outgoing ? rollingBack(record, rejection) : failed(record, rejection);
  if (target?.phase === "Pending")
    return step("Provisioning", "Building", `provisioning ${titleOf(target)}`, `Building ${target.name}.`);
  if (target && (operation?.task.kind === "update" || target.lastFailure))
    return step(
      "Provisioning",
      "Updating",
      `updating ${target.name}`,
      `Planning the change to ${target.name}, and applying it if it may.`,
    );
  if (outgoing && !canServeAgain(outgoing))
    return step("Retiring", "Destroying", `retiring ${outgoing.name}`, `Destroying ${outgoing.name}.`);
  if (wait || !target || outgoing || !accepted || !isDesired(target, accepted)) return waitingStep(wait, "waiting");
  return ready(target, `${target.name} is applied.`);
}

function rollback(record: PoolRecord): Progress | undefined {
  const { rejection, rejectedChange, accepted } = record;
  const [target, outgoing] = [targetOf(record), outgoingOf(record)];
  if (rejection) {
    // A control plane that may not go back stays half-way.
    if (outgoing && isDowngrade(record, outgoing)) return failed(record, rejection);
    // The rollback is over, and the pool heals as ever.
    if (!outgoing && target?.served && !isGroup(target) && !target.conditions.ScaleUpBlocked) return undefined;
    const isRebuilding =
      record.operation?.task.kind === "apply" ||
      (target && target.name !== rejection.generation && awaitsNodes(target));
    return outgoing || isRebuilding || target?.units.some(isOutgoing)
      ? rollingBack(record, rejection)
      : failed(record, rejection);
  }
  if (!outgoing || !isRolledBack(record, outgoing)) return undefined;
  if (rejectedChange) return rollingBack(record, rejectedChange);
  // The successor of a first build that failed is no way back.
  if (isRollingForward(record)) return undefined;
  if (target && accepted && isDesired(target, accepted))
    return rollingBack(record, {
      reason: "Reverted",
      message: `Git asks for ${target.name} again, so ${outgoing.name} is withdrawn.`,
    });
  return rollingBack(record, {
    reason: "Superseded",
    message: `${outgoing.name} is withdrawn to make room for a new generation.`,
  });
}

function poolProgress(record: PoolRecord, wait: Wait | undefined): Progress | undefined {
  const [target, outgoing] = [targetOf(record), outgoingOf(record)];
  if (record.lostSlot && wait) return waitingStep(wait, "waiting to go on");
  const back = record.lifecycle === "Deleting" ? undefined : rollback(record);
  if (back) return back;
  if (!outgoing) return target ? withOneGeneration(record, target, wait) : waitingStep(wait, "waiting to be built");
  return (
    (target && canServeAgain(outgoing) ? arriving(target, outgoing) : undefined) ??
    leaving(outgoing, wait, record.rollout?.soak?.passed === false)
  );
}

/** How far the pool or stack has got with what it accepted. Undefined in the moment between two steps. */
export function progressOf(record: AnyRecord): Progress | undefined {
  const main = mainWait(record.conditions);
  const wait = main?.type === "Transient" ? undefined : main;
  const stopped = wait && STOPPED[wait.reason];
  if (wait && stopped) return step(stopped, wait.reason, `stopped (${wait.reason})`, wait.message);
  const progress = record.kind === "NodePool" ? poolProgress(record, wait) : stackProgress(record, wait);
  if (!progress || !wait || (wait.type === "Queued" && progress.phase !== "Waiting")) return progress;
  const keepsCause = progress.phase === "RollingBack" || progress.phase === "Failed";
  const summary = wait.reason === "Soaking" ? progress.summary : `${progress.summary}: ${wait.reason}`;
  const message = `${keepsCause ? `${progress.message}\n` : ""}${sentence(wait.message)}`;
  return step(progress.phase, progress.phase === "Failed" ? progress.reason : wait.reason, summary, message);
}
