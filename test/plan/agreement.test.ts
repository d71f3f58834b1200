import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ACTIONS } from "../../controller/api/plan.ts";
import { fleet, Stage } from "./stage.ts";

/** For a wider search, with a fresh seed. */
const { REPOOL_TEST_PLAN_RUNS: RUNS } = process.env;
const POOLS = ["api", "web", "db"];
const BROKEN = { typo: { cuont: 1 }, lostTag: { tag: "v9" }, strangeInput: { inputs: { nope: 1 } } };

const taint = (effect) => [{ key: "dedicated", value: "x", effect }];
const field = (name, ...values) => fc.constantFrom(...values).map((value) => ({ [name]: value }));
const start = fc.record({
  unit: fc.constantFrom("machine", "group"),
  count: fc.integer({ min: 1, max: 3 }),
  deletionPolicy: fc.constantFrom("Retain", "Delete"),
  waves: fc.constantFrom({}, {}, { maxSurge: 1 }, { maxSurge: "50%" }, { maxSurge: 0, maxUnavailable: 1 }),
});
const change = fc.oneof(
  field("count", 0, 1, 2, 3, 4),
  field("count", 1, 4),
  field("tag", "v1", "v1-again", "v1-again", "v2"),
  field("inputs", {}, { image: "a" }, { image: "b" }),
  field("labels", {}, { team: "a" }),
  field("taints", [], taint("NoSchedule"), taint("NoExecute")),
  field("restartedAt", "monday", "tuesday"),
  field("deletionPolicy", "Retain", "Delete"),
  field("gone", true, true, false),
  field("broken", ...Object.keys(BROKEN), "unreadable"),
);
/** Each commit fixes what the one before it broke. */
const commit = fc.array(fc.tuple(fc.constantFrom(...POOLS), change), { minLength: 1, maxLength: 3 });

function filesOf(wishes) {
  const listed = Object.entries(wishes).filter(([, { gone }]) => !gone);
  const specOf = ({ gone: _, broken, waves, ...spec }) =>
    broken === "unreadable"
      ? "{{{ repool.dev/v1alpha1"
      : { ...spec, rollout: { minReady: "1s", ...(spec.unit === "machine" && waves) }, ...BROKEN[broken] };
  return fleet(Object.fromEntries(listed.map(([name, wish]) => [name, specOf(wish)])));
}

/** Merges, and tells from the cloud and the records what became of each pool. */
async function happenings(stage: Stage, files) {
  const { cloud, events } = stage.world;
  const look = (name) => ({ machines: cloud.of(name), record: stage.record(name) });
  const before = Object.fromEntries(POOLS.map((name) => [name, look(name)]));
  const tally = Object.fromEntries(POOLS.map((name) => [name, { added: 0, removed: 0, peak: cloud.of(name).length }]));
  const created = ({ pool }) => {
    tally[pool].added++;
    tally[pool].peak = Math.max(tally[pool].peak, cloud.of(pool).length + 1);
  };
  const destroyed = ({ pool }) => tally[pool].removed++;
  events.on("create", created).on("destroy", destroyed);
  await stage.merge(files);
  events.off("create", created).off("destroy", destroyed);

  function actionOf({ record: was, machines: had }, { record: is, machines: has }) {
    if (!is?.target) return was?.target ? "Delete" : undefined;
    if (!was?.target) return "Create";
    if (is.target !== was.target) return "Replace";
    if (has.length !== had.length) return "Scale";
    if (is.lifecycle !== was.lifecycle) return is.lifecycle === "Orphaned" ? "Orphan" : "Update";
    const [old, fresh] = [was, is].map(({ accepted }) => ({ ...accepted.spec, template: null }));
    if (!isDeepStrictEqual(old, fresh)) return "Update";
    return was.accepted.template.ref === is.accepted.template.ref ? undefined : "Repin";
  }
  return POOLS.map((name) => {
    const after = look(name);
    const machines = { before: before[name].machines.length, after: after.machines.length, ...tally[name] };
    return { name, action: actionOf(before[name], after), machines };
  });
}

function expectAgreement(plan, { name, action, machines }) {
  const foreseen = plan.changes.find((each) => each.name === name);
  expect({ name, action: foreseen?.action }).toEqual({ name, action });
  if (!foreseen) return expect(machines).toMatchObject({ added: 0, removed: 0 });
  // Whether a pool has to wait, and so grows before it rolls, depends on which gets the slot first.
  const mayGrowFirst = foreseen.notes.some((note) => note.includes("first grows"));
  const { exact: _, ...figures } = foreseen.machines;
  if (!mayGrowFirst) return expect({ name, ...figures }).toEqual({ name, ...machines });
  expect(machines).toMatchObject({ before: figures.before, after: figures.after });
  expect(machines.peak).toBeLessThanOrEqual(figures.peak);
}

test("for generated changes, plan names what the controller then does, with the cluster and without", async () => {
  const seen = new Set();
  const story = fc.asyncProperty(
    fc.nat(),
    start,
    start,
    start,
    fc.array(commit, { minLength: 3, maxLength: 5 }),
    async (seed, api, web, db, commits) => {
      const stage = new Stage(seed);
      const wishes = { api: { ...api }, web: { ...web }, db: { ...db, gone: true } };
      await stage.merge(filesOf(wishes));
      for (const changes of commits) {
        for (const wish of Object.values(wishes)) wish.broken = undefined;
        for (const [name, fields] of changes) Object.assign(wishes[name], { gone: false }, fields);
        const files = filesOf(wishes);
        const [offline, informed] = [await stage.plan(files), await stage.plan(files, { observe: stage.observe })];
        // Git alone does not show an orphan.
        const orphans = POOLS.filter((name) => stage.record(name)?.lifecycle === "Orphaned");
        for (const happened of await happenings(stage, files)) {
          seen.add(happened.action);
          expectAgreement(informed, happened);
          if (!orphans.includes(happened.name)) expectAgreement(offline, happened);
        }
        const broken = Object.values(wishes).some((wish) => wish.broken && !wish.gone);
        expect([offline, informed].map(({ problems }) => problems.length > 0)).toEqual([broken, broken]);
      }
    },
  );
  await fc.assert(story, RUNS ? { numRuns: Number(RUNS) } : { numRuns: 20, seed: 1 });
  // These stories rename no pool.
  expect([...seen].filter(Boolean).sort()).toEqual(ACTIONS.filter((action) => action !== "Move").sort());
});
