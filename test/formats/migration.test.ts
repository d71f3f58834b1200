import { describe, expect, test } from "vitest";
import { createRecordReader } from "../../controller/api/record/read.ts";
import { readFixture, recordsIn } from "./fixture.ts";

// Says where each field of format 1 is now, without using the migration's own tables. A field that is not named fails.

const read = createRecordReader();
const RECORDS = [...recordsIn(await readFixture("1")), ...recordsIn(await readFixture("1-busy"))];

const renamed = (names: Record<string, string>) => (value: string) => names[value] ?? `no name for ${value}`;
const UNIT_PHASES = { wanted: "Pending", built: "Provisioned", serving: "Running", released: "Draining" };
const unitPhase = renamed({ ...UNIT_PHASES, drained: "Drained", doomed: "Deleting", destroyed: "Deleted" });
const generationPhase = renamed({ new: "Pending", built: "Provisioned", doomed: "Deleting", destroyed: "Deleted" });
const lifecycle = renamed({ listed: "Listed", orphaned: "Orphaned", deleting: "Deleting" });
const kstatus = renamed({ busy: "Reconciling", asDesired: "Ready", needsPerson: "Stalled" });
const keyOf = (value, nameOf) => Object.keys(value).filter(nameOf);

/** Each field of `old` must equal the field of that name in `now`, or pass the check of that name. */
function expectKept(old, now, checks: Record<string, (value) => void>) {
  for (const [field, value] of Object.entries(old))
    if (field in checks) checks[field](value);
    else expect(now[field], field).toEqual(value);
}

/** Format 2 leaves a field out where format 1 had null. */
const is =
  (now, convert = (value) => value) =>
  (value) =>
    expect(now ?? null).toEqual(value === null ? null : convert(value));
const isSet = (now) => (value) => expect(now !== undefined).toBe(value);
const each = (now, expectOne) => (values) => {
  expect(now).toHaveLength(values.length);
  for (const [index, value] of values.entries()) expectOne(value, now[index]);
};

function expectUnit(old, now) {
  // Format 1 did not clear these when a unit left the phase in which they were read.
  const whileIn = (stages, field) => (value) => stages.includes(old.stage) && is(field)(value);
  const outgoing = ["released", "drained", "doomed", "destroyed"];
  expectKept(old, now, {
    // An adopted node had no ordinal.
    machines: (machines) => expect(now.machines).toMatchObject(machines),
    stage: is(now.phase, unitPhase),
    dead: is(now.unhealthy),
    fitSince: whileIn(["built"], now.initializedSince),
    downSince: whileIn(["serving"], now.notReadySince),
    releasedAt: whileIn(outgoing, now.drain?.startedAt),
    excludedAt: whileIn(outgoing, now.drain?.excludedAt),
  });
}

function expectGeneration(old, now, { kind, rollout }) {
  const { conditions } = now;
  const gates = rollout?.to === now.name ? rollout.gates : {};
  const gatesThatAre = (state) => (names) => expect(keyOf(gates, (gate) => gates[gate][state])).toEqual(names);
  const ofStack = { size: is(0), bounds: () => {}, units: is([]), nextMachine: is(0), removable: is([]) };
  expectKept(old, now, {
    birth: is(now.initialMetadata),
    state: is(now.backend),
    shares: is(now.stackOutputs),
    life: is(now.phase, generationPhase),
    units: each(now.units, expectUnit),
    condemned: isSet(conditions.Failed),
    dirty: isSet(conditions.PartiallyApplied),
    stale: is(conditions.NeedsReplacement?.message),
    outdated: is(conditions.StackChanged?.message),
    stuck: is(conditions.ScaleUpBlocked?.message),
    drift: is(conditions.Drifted),
    approved: gatesThatAre("approved"),
    passed: gatesThatAre("passed"),
    setback: is(now.lastFailure),
    mourned: is(now.interruptedApplyId),
    ...(kind === "SharedStack" && ofStack),
  });
}

function expectOperation(old, now) {
  const { task } = now;
  const renames = { needs: is(task.requiredNodes), narrow: is(task.targeted) };
  expectKept(old, now, { task: (value) => expectKept(value, task, renames) });
}

function expectRecord(old, now) {
  const { requests, drain, promotion } = now;
  const ready = now.generations.find(({ name }) => name === promotion?.ready?.generation);
  expectKept(old, now, {
    format: () => expect(now.format).toBe(2),
    accepted: is(now.accepted, (accepted) => ({ ...accepted, beforeKustomize: true })),
    presence: is(now.lifecycle, lifecycle),
    goal: is(now.target),
    generations: each(now.generations, (was, generation) => expectGeneration(was, generation, now)),
    outsiders: each(now.adoptedNodes ?? [], expectUnit),
    rejected: is(now.rejection),
    objection: is(now.destructiveChanges, ({ changes, ...rest }) => ({ ...rest, description: changes })),
    offered: is(now.stacksHash),
    proof: (proof) => {
      expect(ready?.template.content).toBe(proof?.content);
      if (!proof) return;
      // The proof did not cover inputs, so it is moved up to the oldest of the generation's units.
      const oldestUnit = Math.min(...ready.units.map(({ since }) => since));
      expect(promotion.ready.since).toBe(Math.max(proof.since, oldestUnit));
    },
    gate: is(now.conditions.find(({ gate }) => gate)?.gate),
    paused: isSet(requests.pause),
    aborting: isSet(requests.abort),
    run: (run) => (run ? expectOperation(run, now.operation) : expect(now.operation).toBeNull()),
    moves: each(drain?.baselines ?? [], (move, baseline) =>
      expectKept(move, baseline, { trusted: is(baseline.wasHealthy) }),
    ),
    stalledSince: is(drain?.stalledSince),
    notice: is(now.specProblem),
    leaked: is(now.leaks.map(({ name }) => name)),
    standing: is(now.kstatus, kstatus),
    tally: is(now.stats),
  });
}

/** A spec gains the defaults of the fields that came later. */
function withoutLaterFields(now, old, inSpec = false) {
  if (!now || !old || typeof now !== "object") return now;
  if (Array.isArray(now)) return now.map((item, index) => withoutLaterFields(item, old[index], inSpec));
  const kept = Object.entries(now).filter(([key]) => !inSpec || key in old);
  return Object.fromEntries(
    kept.map(([key, value]) => [key, withoutLaterFields(value, old[key], inSpec || key === "spec")]),
  );
}

describe("a record of format 1 keeps all that it knew", () => {
  test.each(RECORDS)("$name, $status.phase", (old) => {
    const { record, why } = read(structuredClone(old));
    expect(why).toBeUndefined();
    expectRecord(old, withoutLaterFields(record, old));
    expect(read(JSON.parse(JSON.stringify(record)))).toEqual({ record });
  });
});
