import type { Accepted } from "../../api/config/desired.ts";
import { endpointOf } from "../../api/config/endpoint.ts";
import { JOIN_VARIABLE } from "../../api/names.ts";
import type { AnyGeneration, Generation, Join, StackGeneration, StackOutputs } from "../../api/record/generation.ts";
import { generationPrefix } from "../../api/record/keys.ts";
import type { Rollout } from "../../api/record/rollout.ts";
import { TAGS } from "../rules/record-index.ts";
import type { Context, Pool, Scope } from "../rules/scope.ts";

// No vowels, so that no name spells a word; no digits first, since Terraform refuses a state named `…-123`.
const LETTERS = "bcdfghjklmnpqrstvwxz";
const SYMBOLS = `${LETTERS}2456789`;
const TOKEN_SYMBOLS = "abcdefghijklmnopqrstuvwxyz0123456789";

function randomText({ random }: Context, symbols: string, length: number): string {
  return Array.from({ length }, () => symbols.charAt(Math.floor(random() * symbols.length))).join("");
}

/** Pools whose names begin alike share a prefix, and a name that two had would give them one state and the same nodes. */
function newName(key: string, context: Context): string {
  const name = generationPrefix(key) + randomText(context, LETTERS, 1) + randomText(context, SYMBOLS, 4);
  return context.records.tagged(TAGS.owns(name)).length > 0 ? newName(key, context) : name;
}

function newJoin({ accepted, context }: Scope): Join | null {
  const join = context.cluster?.join;
  if (!join || !accepted.template.contract.variables.some(({ name }) => name === JOIN_VARIABLE)) return null;
  const token = `${randomText(context, TOKEN_SYMBOLS, 6)}.${randomText(context, TOKEN_SYMBOLS, 16)}`;
  const key = accepted.spec.role === "ControlPlane" && { certificateKey: randomText(context, "0123456789abcdef", 64) };
  const endpoint = endpointOf({ join });
  return { ...(endpoint && { endpoint }), token, ...key, expiresAt: null, issued: false };
}

/** A generation of the accepted spec, which freezes what the Cluster's manifest says now. */
export function newStackGeneration(scope: Scope): StackGeneration {
  const { spec, template, fingerprints } = scope.accepted;
  return {
    name: newName(scope.record.name, scope.context),
    fingerprint: fingerprints[0],
    spec,
    template,
    initialMetadata: { labels: spec.labels, taints: spec.taints },
    backend: scope.context.cluster?.state ?? null,
    join: newJoin(scope),
    stackOutputs: {},
    phase: "Pending",
    served: false,
    engineVersion: null,
    outputs: null,
    lastFailure: null,
    interruptedApplyId: null,
    conditions: {},
  };
}

export function newGeneration(pool: Pool, stackOutputs: Record<string, StackOutputs>): Generation {
  return { ...newStackGeneration(pool), stackOutputs, size: 0, bounds: null, units: [], nextMachine: 0, removable: [] };
}

/** The changes that add a generation as the target. Beside an older one, that is a rollout. */
export function addingTarget<G extends AnyGeneration>(
  present: readonly G[],
  generation: G,
): { generations: G[]; target: string; rollout: Rollout | null } {
  const [from] = present;
  const rollout = from ? { from: from.name, to: generation.name, retries: 0, gates: {} } : null;
  return { generations: [...present, generation], target: generation.name, rollout };
}

/** Gives the accepted spec to the generations that have its fingerprint. An outgoing one may need its new credentials. */
export function withAcceptedSpec<G extends AnyGeneration>(
  generations: readonly G[],
  { fingerprints, spec, template }: Accepted,
): G[] {
  return generations.map((each) => (fingerprints.includes(each.fingerprint) ? { ...each, spec, template } : each));
}
