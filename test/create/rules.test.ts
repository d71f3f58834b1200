import { expect, test } from "vitest";
import { EMPTY_VIEW } from "../../controller/api/cluster/cluster-view.ts";
import { emptyRecord } from "../../controller/api/record/record.ts";
import { headlineOf } from "../../controller/render/status/phase.ts";
import { acceptedSpec, decideAll } from "../policy/records.ts";

const CLUSTER = {
  maxConcurrentRollouts: 1,
  windows: [],
  join: { kubeadm: { endpoint: "https://10.0.0.2:6443/", certificatesSecret: "pki" } },
};
const DONE = { kind: "done", outputs: { plain: {}, sensitive: {} } };

/** Runs `repool create` again and again on one record. `onApply` is how each apply ends. */
function creation() {
  const accepted = acceptedSpec({ role: "ControlPlane" });
  accepted.template.contract.variables = [{ name: "repool_join", required: false }];
  const state = { record: emptyRecord("prod", "control"), now: Date.UTC(2026, 0, 5), draws: 0 };
  function run(onApply: object): string[] {
    const actionStates = new Map();
    const context = { creation: "create", cluster: CLUSTER, actionStates, syncedSince: ++state.now };
    const random = () => (++state.draws * 0.618) % 1;
    const tasks: string[] = [];
    let operation: object | undefined;
    for (let pass = 0; pass < 100; pass++) {
      state.now += 1000;
      const input = { record: state.record, resolution: { kind: "accepted", accepted }, operation };
      const { record, start, actions } = decideAll([input], state.now, EMPTY_VIEW, { ...context, random }).get(
        "control",
      );
      state.record = record;
      for (const { key } of actions) actionStates.set(key, { kind: "done", at: state.now });
      operation = start && (start.task.kind === "apply" ? onApply : DONE);
      if (start) tasks.push(start.task.kind);
    }
    return tasks;
  }
  return { state, run };
}

test("the first machine is built once, for the endpoint without its slash, however often the command is run", () => {
  const { state, run } = creation();
  expect(run(DONE)).toEqual(["apply"]);
  expect(run(DONE)).toEqual([]);
  expect(state.record.generations).toMatchObject([{ join: { endpoint: "https://10.0.0.2:6443" } }]);
});

test("a run whose applies are all cut short gives up, and the next run tries again", () => {
  const { state, run } = creation();
  expect(run({ kind: "recovering", machines: [] })).toEqual(Array(5).fill("apply"));
  expect(headlineOf(state.record)).toMatchObject({ reason: "EngineFailed", kstatus: "Stalled" });
  expect(run(DONE)).toContain("apply");
  expect(state.record.generations).toMatchObject([{ units: [{ phase: "Provisioned" }] }]);
});

test("a machine whose apply was lost is replaced only by the next run, which acknowledges the leak", () => {
  const { state, run } = creation();
  expect(run({ kind: "lost", apply: { id: "one", startedAt: 0, creating: ["control-0"] } })).toEqual(["apply"]);
  expect(state.record.leaks).toHaveLength(1);
  const [{ name }] = state.record.generations;

  expect(run(DONE)).toEqual(["destroy", "deleteState", "apply"]);
  expect(state.record.leaks).toEqual([]);
  expect(state.record.generations.map((each) => each.name)).not.toContain(name);
});
