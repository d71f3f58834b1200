import type { NodePoolSpec } from "../../api/config/spec.generated.ts";
import type { Hash } from "../../api/config/template.ts";
import type { Generation } from "../../api/record/generation.ts";
import type { PromotionState, ServedBuild, UpstreamHistory } from "../../api/record/promotion.ts";
import { generationNamed, targetOf } from "../../api/record/queries.ts";
import type { PoolRecord } from "../../api/record/record.ts";
import type { Instant } from "../../base/time.ts";
import { currentOutputs, stackChange } from "../outputs/stack-outputs.ts";
import type { RecordIndex } from "../rules/record-index.ts";
import { buildOf, buildOfGeneration, changedSettings, stacksDigest } from "./build.ts";

// What a pool remembers of the builds that it has had, for the pools that come after it and for its own way back.

const MOST_PAST_BUILDS = 10;
/** In all of them together, since the record must fit in a Secret. */
const MOST_PAST_SETTINGS = 2000;
const MOST_SERVED_BUILDS = 5;

/** Stands for the outputs of stacks that are not yet as git asks. No build has it. */
export const UNKNOWN_OUTPUTS = "unknown";

function withPastBuild(state: PromotionState, generation: Generation, readyMs: number | null): PromotionState {
  const build = buildOfGeneration(generation);
  // A failure cancels the time that the same build had just earned, and repeated failures push no other build out.
  const lastKept = state.pastBuilds.findLastIndex(
    (past) => readyMs !== null || changedSettings(past.build, build).length > 0,
  );
  const most = Math.max(2, Math.min(MOST_PAST_BUILDS, Math.floor(MOST_PAST_SETTINGS / Object.keys(build).length)));
  return {
    ...state,
    ready: null,
    pastBuilds: [...state.pastBuilds.slice(0, lastKept + 1), { build, readyMs }].slice(-most),
  };
}

/** The time as Ready starts again for every setting of this generation's build. */
export function withReadinessCancelled(state: PromotionState, suspect: Generation | undefined): PromotionState {
  return suspect ? withPastBuild(state, suspect, null) : { ...state, ready: null };
}

/** Going back to a build forgets those that came after it, so that they have to be promoted again. */
function servedBuildsOf({ generations, rejection, promotion: { servedBuilds } }: PoolRecord): ServedBuild[] {
  const generation = generations.find(({ served, conditions }) => served && !conditions.Failed);
  if (!generation || generation.name === rejection?.generation) return servedBuilds;
  const [fingerprint, stacks] = [generation.fingerprint, stacksDigest(generation.stackOutputs)];
  const index = servedBuilds.findIndex((each) => each.fingerprint === fingerprint && each.stacks === stacks);
  const kept =
    index >= 0 ? servedBuilds.slice(0, index + 1) : [...servedBuilds, { fingerprint, ...(stacks && { stacks }) }];
  return kept.slice(-MOST_SERVED_BUILDS);
}

/** The record's promotion state, brought up to date. `isDegraded` if the target has nodes that stay down. */
export function updatedPromotion(record: PoolRecord, isDegraded: boolean, now: Instant): PromotionState {
  const { ready } = record.promotion;
  const [target, wasReady] = [targetOf(record), generationNamed(record, ready?.generation)];
  const settled = target?.served && !record.rollout ? target : undefined;
  let state: PromotionState = { ...record.promotion, servedBuilds: servedBuildsOf(record) };
  if (ready && wasReady && wasReady !== settled) state = withPastBuild(state, wasReady, now - ready.since);
  if (record.rejection) return withReadinessCancelled(state, generationNamed(record, record.rejection.generation));
  if (isDegraded) return withReadinessCancelled(state, target);
  return {
    ...state,
    ready: settled ? { generation: settled.name, since: (wasReady === settled && ready?.since) || now } : null,
  };
}

function askedStacks(
  { generations }: PoolRecord,
  { uses }: NodePoolSpec,
  stacks: Pick<RecordIndex, "get">,
): Hash | undefined {
  const { outputs, missing } = currentOutputs(uses, stacks);
  if (missing.length > 0) return UNKNOWN_OUTPUTS;
  // A new output replaces no machine.
  const upToDate = generations.findLast((generation) => stackChange(generation, uses, outputs) === undefined);
  return stacksDigest(upToDate?.stackOutputs ?? outputs);
}

/** `asked` is the pool's manifest as git shows it, if that is valid. */
export function historyOf(
  record: PoolRecord,
  asked: { spec: NodePoolSpec; content: Hash } | undefined,
  stacks: Pick<RecordIndex, "get">,
): UpstreamHistory {
  const { ready, pastBuilds } = record.promotion;
  // Nobody has looked at a restored pool's nodes since its backup was taken.
  const generation = record.rollout || record.restored ? undefined : generationNamed(record, ready?.generation);
  return {
    asked: asked && buildOf(asked.spec, asked.content, askedStacks(record, asked.spec, stacks)),
    past: pastBuilds,
    current: generation && ready ? { build: buildOfGeneration(generation), since: ready.since } : undefined,
  };
}
