import type { Action } from "../../api/decision.ts";
import { waiting } from "../../api/record/conditions.ts";
import { activeUnits, canServeAgain, type Generation, isGroup, type Join } from "../../api/record/generation.ts";
import { isHealedPredecessor } from "../../api/record/queries.ts";
import type { Unit } from "../../api/record/unit.ts";
import { hasGivenUp } from "../capacity/size.ts";
import { hasSucceeded, lastingRefusal } from "../rules/actions.ts";
import { changeGeneration, type PoolResult } from "../rules/result.ts";
import { type Pool, timingMs } from "../rules/scope.ts";

/** So that a token ends by itself if no controller is left to revoke it. It is renewed half-way. */
const TOKEN_MS = 2 * 3_600_000;

/** A group's cloud adds machines when it likes: for the autoscaler, or in place of one that died. */
function expectsNodes(pool: Pool, generation: Generation): boolean {
  const { record, timer } = pool;
  const { name, spec, phase } = generation;
  const units = activeUnits(generation);
  if (!canServeAgain(generation) || units.length === 0) return false;
  if (spec.autoscaling) return true;
  if (name !== record.target && !isHealedPredecessor(record, generation)) return false;
  // Stopping a pool does not stop the machines that are booting, and they may not ask twice.
  const isBooting = (unit: Unit): boolean =>
    unit.phase === "Provisioned" && !timer.reached(unit.since + timingMs(pool, "joinTimeout"));
  if (record.resumedAt === null) return record.operation?.generation === name || units.some(isBooting);
  if (isGroup(generation) && units.some((unit) => unit.phase === "Running" && unit.notReadySince !== null)) return true;
  return !hasGivenUp(generation) && (phase === "Pending" || units.some((unit) => unit.phase !== "Running"));
}

const idOf = ({ token }: Join): string => token.slice(0, 6);
const putKey = (join: Join): string => `put token ${idOf(join)} ${join.expiresAt}`;
const deleteKey = (join: Join): string => `delete token ${idOf(join)} ${join.expiresAt}`;

function nextStep(pool: Pool, generation: Generation, stored: Join): { join: Join; action?: Action } {
  const held = hasSucceeded(pool, deleteKey(stored)) ? { ...stored, expiresAt: null, issued: false } : stored;
  if (!expectsNodes(pool, generation)) {
    const action = { key: deleteKey(held), kind: "deleteToken", id: idOf(held) } as const;
    return { join: { ...held, issued: false }, ...(held.expiresAt !== null && { action }) };
  }
  const isValid = held.expiresAt !== null && !pool.timer.reached(held.expiresAt - TOKEN_MS / 2);
  const expiresAt = (isValid && held.expiresAt) || pool.context.now + TOKEN_MS;
  const join = { ...held, expiresAt, issued: isValid && held.issued };
  if (join.issued || hasSucceeded(pool, putKey(join))) return { join: { ...join, issued: true } };
  const [secret, key] = [pool.record.controlPlane?.access.certificatesSecret, join.certificateKey];
  const certificates = secret && key ? { certificates: { secret, key } } : {};
  const token = { token: join.token, generation: generation.name, expiresAt, ...certificates };
  return { join, action: { key: putKey(join), kind: "putToken", token } };
}

/** Keeps the generation's bootstrap token in the cluster while nodes are expected, and no longer. */
export function renewJoinToken(pool: Pool, generation: Generation): PoolResult<"generations"> {
  const stored = generation.join;
  // A request of the opposite kind must have landed first.
  const isPending = (key: string): boolean => pool.context.actionStates.get(key)?.kind === "pending";
  if (!stored || isPending(deleteKey(stored)) || isPending(putKey(stored))) return {};
  const { join, action } = nextStep(pool, generation, stored);
  const refusal = action && lastingRefusal(pool, action.key);
  const message = `The bootstrap token in kube-system cannot be written: ${refusal?.message}`;
  return {
    ...changeGeneration(pool, { ...generation, join }),
    actions: action && [action],
    conditions: refusal && [waiting("CredentialUnavailable", message, "person")],
  };
}
