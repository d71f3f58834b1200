import { expect, test } from "vitest";
import type { Member } from "../../controller/api/ports/control-plane.ts";
import { emptyRecord, type PoolRecord } from "../../controller/api/record/record.ts";
import { newUnit } from "../../controller/api/record/unit.ts";
import { whyUnsafe } from "../../controller/policy/safety/plan-check.ts";
import {
  matchMembers,
  whyNotAdd,
  whyNotDestroy,
  whyNotPromote,
  whyNotRemove,
} from "../../controller/policy/safety/quorum.ts";

/** A letter for each member: a `v`oter, a `d`ead voter, or a `l`earner. */
function viewOf(letters: string, alarms: string[] = []) {
  const members = [...letters].map((letter, index): Member => {
    const apiServer = letter === "v" ? "ready" : "down";
    const state = { isLearner: letter === "l", isHealthy: letter !== "d", isLeader: false, isInService: false };
    return { id: `${index}`, name: `cp-a-${index}`, apiServer, ...state };
  });
  return { at: 0, members, alarms, isEndpointReady: true };
}

function recordOf(...phases: Parameters<typeof newUnit>[2][]): PoolRecord {
  const units = phases.map((phase, index) =>
    newUnit(`cp-a-${index}`, [{ name: `cp-a-${index}`, slot: 0, ordinal: 0 }], phase, 0),
  );
  const generation = { name: "cp-a", units, interruptedApplyId: null, conditions: {} };
  return { ...emptyRecord("prod", "cp"), generations: [generation] } as never;
}

test.each([
  ["v", false],
  ["vl", false],
  ["vv", true],
  ["vvvv", true],
  ["vvd", false],
  ["vvvvd", false],
  ["dvv", true],
  ["dvvvd", true],
  ["dvvdd", false],
  ["dvd", false],
  ["lvd", true],
])("of %s, the first may be removed: %s", (letters, may) => {
  const view = viewOf(letters);
  expect(whyNotRemove(view, view.members[0]) === undefined).toBe(may);
});

test("nothing is added or promoted beside a dead member, a learner or an alarm", () => {
  const record = recordOf("Running", "Running", "Running");
  const why = (view) => whyNotAdd(view, matchMembers(record, view, []), []);
  expect(why(viewOf("vvv"))).toBeUndefined();
  expect(why(viewOf("vvd"))).toBe("etcd is not healthy on cp-a-2");
  expect(why(viewOf("vvl"))).toBe("cp-a-2 is still a learner");
  expect(why(viewOf("vvv", ["NOSPACE"]))).toBe("etcd has the alarm NOSPACE");
  expect(why(viewOf("vvvv"))).toBe("etcd has members that are not this pool's: cp-a-3");
  expect(whyNotPromote(viewOf("vvdl"), viewOf("vvdl").members[3])).toBe("etcd is not healthy on cp-a-2");
});

test("a member that has not started is the joining machine's, and a stranger who votes is nobody's", () => {
  const record = recordOf("Running", "Provisioned");
  const matched = (second: Partial<Member>) => {
    const [first, other] = viewOf("vv").members;
    return matchMembers(record, { ...viewOf(""), members: [first, { ...other, ...second }] }, []);
  };
  expect(whyNotDestroy(matched({ name: "", isLearner: true }), ["cp-a-1"])).toBe("cp-a-1 is a member of etcd");
  expect(whyNotDestroy(matched({ name: "cp-a-1.example.com" }), ["cp-a-1"])).toBe("cp-a-1 is a member of etcd");
  expect(whyNotDestroy(matched({ name: "stranger" }), ["cp-a-1"])).toContain("not this pool's: stranger");
});

test.each([
  ["create", "cp-a-2", true],
  ["replace", "cp-a-2", false],
  ["create", "cp-a-0", false],
  ["update", "cp-a-0", false],
  ["delete", "cp-a-0", false],
  ["delete", "cp-a-1", true],
  ["create", "cp-a-0/endpoint", true],
  ["delete", "cp-a-0/endpoint", false],
  ["delete", "cp-a-1/endpoint", true],
  ["create", "cp-a-2/endpoint", false],
] as const)("a control plane's plan may %s %s: %s", (action, key, may) => {
  const [generation] = recordOf("Running", "Deleting", "Pending").generations;
  const resize = { keep: [], remove: ["cp-a-1"], bounds: { min: 2, max: 2 }, targeted: true, endpoint: ["cp-a-0"] };
  const change = { address: `a.b["${key}"]`, action, keys: [key], attributes: [] };
  expect(whyUnsafe([change], generation, resize, []) === undefined).toBe(may);
});
