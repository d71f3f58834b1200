import { expect, test } from "vitest";
import { resolveSpec } from "../../controller/config/template/accept.ts";
import { inputProblems } from "../../controller/config/template/inputs.ts";
import { repoolVariable } from "../../controller/config/template/variables.ts";
import { CLUSTER, pool, read } from "./samples.ts";

const cluster = (more = ", certificatesSecret: pki") => ({
  "cluster.yaml": `${CLUSTER}spec:\n  join: { kubeadm: { endpoint: "https://api.example.com"${more} } }\n`,
});
const controlPlane = (more = "", name = "web") => pool({ name, more: `role: ControlPlane\n${more}` });
const readPool = (text: string) => read({ ...cluster(), "web.yaml": text });
const JOIN = [{ name: "repool_join", required: true }];

test.each([
  [controlPlane().replace("count: 3", "count: 2"), "7:10: spec.count of a control-plane pool must be 1, 3, 5 or 7"],
  [controlPlane().replace("count: 3", "count: 0"), "etcd needs a member"],
  [controlPlane().replace("count: 3", "autoscaling: { min: 3, max: 5 }"), "cannot have spec.autoscaling"],
  [controlPlane("rollout: { maxSurge: 2 }"), "cannot have spec.rollout.maxSurge"],
  [controlPlane("rollout: { maxUnavailable: 1 }"), "cannot have spec.rollout.maxUnavailable"],
  [controlPlane("rollout: { forceAfter: 1h }"), "cannot have spec.rollout.forceAfter"],
  [controlPlane("rollout: { canary: true }"), "cannot have spec.rollout.canary"],
  [controlPlane("deletionPolicy: Delete"), "removing etcd's last member would destroy the cluster"],
  [pool({ more: "rollout: { etcdSnapshot: false }" }), "is only for role: ControlPlane"],
  [pool({ more: 'labels: { node-role.kubernetes.io/control-plane: "" }' }), "set role: ControlPlane"],
])("refuses a field that cannot work, case %#", async (text, expected) => {
  expect((await readPool(text)).problems).toEqual([expect.stringContaining(expected)]);
});

test("a control plane needs its Cluster's certificates, and has it to itself", async () => {
  const lacking = await read({ ...cluster(""), "web.yaml": controlPlane() });
  expect(lacking.problems).toEqual([expect.stringContaining("needs spec.join.kubeadm, with certificatesSecret")]);
  const two = await read({ ...cluster(), "a.yaml": controlPlane("", "a"), "b.yaml": controlPlane("", "b") });
  expect(two.problems).toEqual(
    Array(2).fill(expect.stringContaining('one control-plane pool, but "prod" has a and b')),
  );
});

test("a control plane needs a template that makes single machines which join", async () => {
  const { spec, problems } = await readPool(controlPlane());
  expect(problems).toEqual([]);
  expect(inputProblems(spec, { unit: "machine", variables: JOIN })).toEqual([]);
  expect(inputProblems(spec, { unit: "group", variables: JOIN })).toEqual([expect.stringContaining("unit: machine")]);
  expect(inputProblems(spec, { unit: "machine", variables: [] })).toEqual([expect.stringContaining("repool_join")]);
});

test("a pool's role cannot change", async () => {
  const [before, after] = [await readPool(controlPlane()), await readPool(pool())];
  expect(resolveSpec("web", "prod", after as never, { spec: before.spec } as never)).toMatchObject({
    kind: "invalid",
    notice: { message: expect.stringContaining("spec.role cannot change") },
  });
});

test("only a control plane's template hears of the endpoint", () => {
  const facts = { cluster: "prod", pool: "web", generation: "web-a", machines: [], labels: {}, taints: [] };
  expect(Object.keys(repoolVariable(facts)).filter((key) => /role|endpoint/.test(key))).toEqual([]);
  expect(repoolVariable({ ...facts, endpoint: ["web-a-0"] })).toMatchObject({
    role: "ControlPlane",
    endpoint_machines: { "web-a-0/endpoint": "web-a-0" },
  });
});
