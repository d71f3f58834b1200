import { expect, test } from "vitest";
import { inputProblems } from "../../controller/config/template/inputs.ts";
import { repoolVariable } from "../../controller/config/template/variables.ts";
import { specOf } from "./samples.ts";

const secret = (name) => ({ name, secret: { name: "s", key: "k" } });

/** An optional variable ends in "?". */
function problems(declared, fields, inputSchema) {
  const variables = declared.split(" ").map((name) => ({ name: name.replace("?", ""), required: !name.endsWith("?") }));
  return inputProblems(specOf(fields), { unit: "group", variables, inputSchema });
}

test("a required variable may come from inputs, a Secret, the environment or repool", () => {
  const fields = { inputs: { a: null }, secretInputs: [secret("b")], env: [{ name: "TF_VAR_c", inherit: true }] };
  expect(problems("a b c d? repool repool_join?", fields)).toEqual([]);
});

test("every misfit is named at once", () => {
  expect(problems("image repool", { inputs: { imgae: "a", repool: 1 }, secretInputs: [secret("token")] })).toEqual([
    'inputs sets "imgae", which the template does not declare; did you mean "image"?',
    'inputs cannot set "repool", which is reserved for repool',
    'secretInputs sets "token", which the template does not declare',
    'the template requires "image": set it in inputs or secretInputs',
  ]);
});

test("a canary needs single machines", () => {
  const spec = specOf({ rollout: { canary: true } });
  expect(inputProblems(spec, { unit: "group", variables: [] })).toEqual([expect.stringContaining("unit: machine")]);
  expect(inputProblems(spec, { unit: "machine", variables: [] })).toEqual([]);
});

test.each([
  [{ type: "number", minimum: 1 }, "1.30", []],
  [{ type: "number", minimum: 2 }, "1.30", ["inputs.a must be >= 2"]],
  [{ type: "string", pattern: "^\\d$" }, 3, []],
  [{ type: "integer" }, "1.50", ["inputs.a must be integer"]],
  [{ type: "string" }, null, ["inputs.a must be string"]],
  [{ enum: ["1", "2"] }, 2, []],
  [{ enum: ["small"] }, "hunter2", ['inputs.a must be one of ["small"]']],
  [{ type: "array", items: { type: "string" } }, [1, {}], ["inputs.a.1 must be string"]],
  [{ required: ["x"], additionalProperties: false }, { y: 1 }, ["inputs.a.x is required", "inputs.a.y is not allowed"]],
])("the schema %j on %j", (a, value, expected) => {
  const inputs = structuredClone({ a: value });
  expect(problems("a", { inputs }, { properties: { a } })).toEqual(expected);
  expect(inputs).toEqual({ a: value });
});

test("a schema that would never finish is given up, whether by a pattern or by references", () => {
  const twice = (level) => ({ allOf: Array(2).fill({ $ref: `#/definitions/${level + 1}` }) });
  const definitions = { ...Array.from({ length: 60 }, (_, level) => twice(level)), 60: { type: "string" } };
  for (const a of [{ pattern: "^(a+)+$" }, twice(0)]) {
    expect(problems("a", { inputs: { a: `${"a".repeat(60)}!` } }, { properties: { a }, definitions })).toEqual([
      expect.stringContaining("takes over a second"),
    ]);
  }
});

test("a schema takes a secret input as present and right", () => {
  const schema = { required: ["token"], properties: { token: { minLength: 40 } } };
  expect(problems("token?", { secretInputs: [secret("token")] }, schema)).toEqual([]);
  expect(problems("token?", {}, schema)).toEqual(["inputs.token is required"]);
});

test("the repool variable has only the labels that a kubelet may set", () => {
  const allowed = { team: "web", "node.kubernetes.io/a": "", "topology.kubernetes.io/zone": "z", "notk8s.io/a": "" };
  const labels = { ...allowed, "node-role.kubernetes.io/web": "", "k8s.io/a": "" };
  const machines = [{ name: "web-k3f2a-a", slot: 4, ordinal: 2 }];
  const taints = [{ key: "a", value: "", effect: "NoSchedule" }];
  expect(repoolVariable({ cluster: "prod", pool: "web", generation: "web-k3f2a", machines, labels, taints })).toEqual({
    cluster: "prod",
    pool: "web",
    name: "web-k3f2a",
    size: 1,
    min_size: 1,
    max_size: 1,
    machines: ["web-k3f2a-a"],
    slots: { "web-k3f2a-a": 4 },
    ordinals: { "web-k3f2a-a": 2 },
    labels: { ...allowed, "repool.dev/pool": "web", "repool.dev/generation": "web-k3f2a" },
    taints,
    shared: {},
  });
});

test("a template with an inventory also gets the labels that repool itself puts on nodes", () => {
  const labels = { "node-role.kubernetes.io/web": "" };
  const facts = { cluster: "prod", pool: "web", generation: "web-k3f2a", machines: [], labels, taints: [] };
  expect(repoolVariable({ ...facts, owner: "c4ec" })).toEqual({
    ...(repoolVariable(facts) as object),
    owner: "c4ec",
    node_labels: { ...labels, "repool.dev/pool": "web", "repool.dev/generation": "web-k3f2a" },
  });
});
