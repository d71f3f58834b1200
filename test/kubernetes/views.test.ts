import { expect, test } from "vitest";
import { toPodView } from "../../controller/adapters/kubernetes/views/pod-view.ts";
import { toResources } from "../../controller/adapters/kubernetes/views/quantity.ts";
import { toBudgetView, toNodeView } from "../../controller/adapters/kubernetes/views/views.ts";
import { toVolumeView } from "../../controller/adapters/kubernetes/views/volume-views.ts";
import { toDeploymentView } from "../../controller/adapters/kubernetes/views/workload-views.ts";
import { statusPatch, toPod } from "../../controller/sandbox/kubelets/pod-life.ts";

const pod = (spec: object, status = {}) =>
  toPodView({ metadata: { namespace: "shop" }, spec: { containers: [], ...spec }, status });
const asking = (cpu: string, more = {}) => ({ name: "c", resources: { requests: { cpu } }, ...more });
const is = (key: string, value: string) => ({ key, operator: "In", values: [value] });

test.each([
  ["cpu", "1.1", 1100],
  ["cpu", "250m", 250],
  ["cpu", "100u", 1],
  ["cpu", ".5", 500],
  ["memory", "1.5Gi", 1.5 * 2 ** 30],
  ["memory", "129e6", 129e6],
  ["memory", "1E", 1e18],
  ["memory", "1E3", 1000],
  ["memory", "1500m", 2],
  ["pods", "1k", 1000],
])("%s %s is %d", (name, text, amount) => {
  expect(toResources({ [name]: text })).toEqual({ [name]: amount });
});

test("requests count init containers, sidecars, overhead and the pod's own as the scheduler does", () => {
  const sidecar = asking("1", { restartPolicy: "Always" });
  const containers = [asking("1"), asking("500m")];
  expect(pod({ containers, initContainers: [asking("2")] }).requests).toEqual({ cpu: 2000 });
  expect(pod({ containers, initContainers: [asking("2"), sidecar] }).requests).toEqual({ cpu: 2500 });
  expect(pod({ containers, initContainers: [sidecar, asking("2")] }).requests).toEqual({ cpu: 3000 });
  const whole = { containers, resources: { requests: { cpu: "4" } }, overhead: { cpu: "10m", memory: "1Ki" } };
  expect(pod(whole).requests).toEqual({ cpu: 4010, memory: 1024 });
});

test("the node selector joins each affinity term, and an empty term matches nothing", () => {
  const nodeSelectorTerms = [{ matchFields: [is("metadata.name", "n")] }, {}, { matchExpressions: [is("zone", "a")] }];
  const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
  expect(pod({}).placement.nodeSelectors).toEqual([[]]);
  expect(pod({ nodeSelector: { os: "linux" }, affinity }).placement.nodeSelectors).toEqual([
    [is("os", "linux"), is("metadata.name", "n")],
    [is("os", "linux"), is("zone", "a")],
  ]);
});

test("anti-affinity is within the pod's namespace unless it says otherwise", () => {
  const term = { topologyKey: "zone", labelSelector: {} };
  const terms = [term, { ...term, namespaces: ["x"] }, { ...term, namespaceSelector: {} }, { topologyKey: "zone" }];
  const { antiAffinity } = pod({
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } },
  });
  expect(antiAffinity.map(({ namespaces }) => namespaces)).toEqual([["shop"], ["x"], undefined]);
});

test("a term that selects namespaces by label is left to the scheduler, since namespaces are not watched", () => {
  const selecting = (namespaceSelector) => {
    const terms = [{ topologyKey: "zone", labelSelector: {}, namespaces: ["x"], namespaceSelector }];
    return pod({ affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } } });
  };
  expect(selecting({ matchLabels: { team: "a" } }).customScheduling).toBe(true);
  expect(selecting({}).customScheduling).toBe(false);
  expect(selecting({ matchLabels: { team: "a" } }).antiAffinity[0].namespaces).toEqual(["x"]);
});

test("an anti-affinity to all namespaces holds under another scheduler too", () => {
  const terms = [{ topologyKey: "zone", labelSelector: {}, namespaceSelector: {} }];
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } };
  expect(pod({ affinity, schedulerName: "volcano" }).antiAffinity).toMatchObject([{ namespaces: undefined }]);
});

test("trouble names the first cause", () => {
  const waiting = (reason: string) => [{ state: { waiting: { reason } } }];
  const crashing = {
    initContainerStatuses: waiting("CrashLoopBackOff"),
    containerStatuses: waiting("PodInitializing"),
  };
  expect(pod({}, crashing).trouble).toBe("CrashLoopBackOff");
  const conditions = [{ type: "PodScheduled", status: "False", reason: "Unschedulable" }];
  expect(pod({}, { conditions }).trouble).toBe("Unschedulable");
  const containerStatuses = [{ state: { terminated: { exitCode: 0, reason: "Completed" } } }];
  expect(pod({}, { phase: "Succeeded", containerStatuses })).toMatchObject({ finished: true, trouble: undefined });
});

test("a budget with no selector differs from one with an empty selector, and may be out of date", () => {
  expect(toBudgetView({ spec: {} }).selector).toBeUndefined();
  expect(toBudgetView({ metadata: { generation: 2 }, spec: { selector: {} } })).toMatchObject({
    selector: [],
    current: false,
  });
});

test.each([
  [["crashing"], true],
  [["unready", "crashing"], true],
  [["ready"], false],
  [["ready", "unready"], false],
  [["unready", "ready", "crashing"], false],
  [["ready", "starting"], false],
])("a simulated pod that was %j has neverReady %s", (states, neverReady) => {
  let status = {};
  for (const [index, state] of states.entries()) {
    const now = (index + 1) * 10_000;
    // Only a reboot makes a kubelet take a pod again.
    const patch = statusPatch(toPod({ status }), state, undefined, state === "starting" ? now : 0, now);
    const conditions = patch.conditions.map((condition, at) => ({ ...status.conditions?.[at], ...condition }));
    status = { ...status, ...patch, conditions };
  }
  expect(pod({}, status).neverReady).toBe(neverReady);
});

test.each([
  [1, {}, 0],
  [7, {}, 1],
  [3, { type: "Recreate" }, 3],
  [1, { rollingUpdate: { maxUnavailable: 5 } }, 1],
  [1, { rollingUpdate: { maxSurge: 0, maxUnavailable: "25%" } }, 1],
  [1, { rollingUpdate: { maxSurge: "1%", maxUnavailable: "99%" } }, 0],
])("of %d replicas, the strategy %j may take down %d", (replicas, strategy, mayTakeDown) => {
  expect(toDeploymentView({ spec: { replicas, strategy, template: {} } })).toMatchObject({ mayTakeDown });
});

test.each([
  [{ observedGeneration: 2, replicas: 1, updatedReplicas: 1 }, true],
  [{ observedGeneration: 1, replicas: 1, updatedReplicas: 1 }, false],
  [{ observedGeneration: 2, replicas: 2, updatedReplicas: 1 }, false],
  [{ observedGeneration: 2, replicas: 1 }, false],
])("a Deployment with the status %j has settled %s", (status, settled) => {
  expect(toDeploymentView({ metadata: { generation: 2 }, spec: { template: {} }, status })).toMatchObject({ settled });
});

const reachable = (...terms) => ({
  nodeAffinity: { required: { nodeSelectorTerms: terms.map((term) => ({ matchExpressions: [term] })) } },
});

test.each([
  [{}, false],
  [{ hostPath: { path: "/data" } }, true],
  [{ local: { path: "/data" } }, true],
  [reachable(is("kubernetes.io/hostname", "a")), true],
  [reachable(is("topology.topolvm.io/node", "a")), true],
  [reachable(is("openebs.io/nodeid", "a")), true],
  [reachable(is("topology.kubernetes.io/zone", "a")), false],
  [reachable(is("kubernetes.io/hostname", "a"), is("kubernetes.io/hostname", "b")), true],
  [reachable(is("kubernetes.io/hostname", "a"), is("zone", "b")), false],
  [reachable(is("hostname", "a")), true],
])("volume %# has local as expected", (spec, local) => {
  expect(toVolumeView({ spec }).local).toBe(local);
});

test("a shared volume has no single writer, and a released one has no claim", () => {
  const spec = { accessModes: ["ReadWriteOnce", "ReadWriteMany"], claimRef: { namespace: "shop", name: "data" } };
  expect(toVolumeView({ spec, status: { phase: "Released" } })).toMatchObject({
    singleWriter: false,
    claim: undefined,
  });
});

test.each([
  [{ path: "/srv/db" }, {}, ["/srv/db"]],
  [{ path: "/var/" }, { subPath: "lib/db" }, ["/var/lib/db"]],
  [{ path: "/runner" }, {}, ["/runner"]],
  [{ path: "/dev/../srv" }, {}, ["/srv"]],
  [{ path: "/srv/db" }, { readOnly: true }, []],
  [{ path: "/srv/db" }, { name: "other" }, []],
  [{ path: "/srv/agent", type: "Socket" }, {}, []],
  [{ path: "/var/snap/docker.sock" }, {}, []],
  [{ path: "/var/run/containerd" }, {}, []],
  [{ path: "/dev/fuse" }, {}, []],
  [{ path: "/var/lib/kubelet/plugins/driver.longhorn.io" }, {}, []],
])("the hostPath %o, mounted with %o, holds data in %o", (hostPath, mount, paths) => {
  const initContainers = [{ name: "c", volumeMounts: [{ name: "v", ...mount }] }];
  expect(pod({ volumes: [{ name: "v", hostPath }], initContainers }).hostPaths).toEqual(paths);
});

test.each([
  ["2", "1", "Deferred", 2000],
  ["1", "2", undefined, 2000],
  ["64", "1", "Infeasible", 1000],
])("a resize to %s CPUs from %s that is %s counts as %d", (wanted, actual, reason, cpu) => {
  const status = { containerStatuses: [asking(actual)], conditions: [{ type: "PodResizePending", reason }] };
  expect(pod({ containers: [asking(wanted)] }, status).requests).toEqual({ cpu });
});

test("only a hard spread counts, with the labels that it says to match", () => {
  const constraint = { topologyKey: "zone", maxSkew: 2, labelSelector: {}, matchLabelKeys: ["hash", "absent"] };
  const topologySpreadConstraints = ["DoNotSchedule", "ScheduleAnyway"].map((whenUnsatisfiable) => ({
    ...constraint,
    whenUnsatisfiable,
  }));
  const { spread } = toPodView({
    metadata: { labels: { hash: "a", app: "b" } },
    spec: { containers: [], topologySpreadConstraints },
  });
  expect(spread).toMatchObject([
    { selector: [is("hash", "a")], maxSkew: 2, honorsAffinity: true, honorsTaints: false },
  ]);
});

const minute = (n: number) => `2026-01-01T00:0${n}:00Z`;
const ended = (n: number, exitCode: number, reason?: string) => ({
  terminated: { exitCode, reason, startedAt: minute(n - 1), finishedAt: minute(n) },
});
const since = (n: number) => ({ running: { startedAt: minute(n) } });
const container = (name: string, state: object, lastState = {}, restartCount = "terminated" in lastState ? 1 : 0) => ({
  name,
  state,
  lastState,
  restartCount,
});
const app = (state: object, lastState = {}, restartCount?: number) => ({
  containerStatuses: [container("app", state, lastState, restartCount)],
});
const init = (name: "setup" | "sidecar", state: object, lastState = {}) => ({
  initContainerStatuses: [container(name, state, lastState)],
});
const backingOff = { waiting: { reason: "CrashLoopBackOff" } };
const lost = { terminated: { exitCode: 137, reason: "ContainerStatusUnknown", startedAt: null, finishedAt: null } };
const shutDown = { conditions: [{ type: "DisruptionTarget", status: "True", reason: "TerminationByKubelet" }] };

test.each<[string, string, object, [number, string] | undefined]>([
  ["never ended", "Always", app(since(1)), undefined],
  ["runs again", "Always", app(since(3), ended(2, 137, "OOMKilled")), [2, "OOMKilled"]],
  ["backs off", "Always", app(backingOff, ended(2, 1, "Error"), 0), [2, "Error"]],
  ["has just ended again", "Always", app(ended(4, 0, "Completed"), ended(2, 1, "Error")), [4, "Completed"]],
  ["ended with no reason", "OnFailure", app(ended(2, 1)), [2, "Error"]],
  ["was garbage-collected", "Always", app(since(3), {}, 2), [3, "Unknown"]],
  ["was lost, and runs again", "Always", app(since(3), lost), [3, "ContainerStatusUnknown"]],
  ["was lost at no known time", "Always", app(lost), undefined],
  ["is done", "OnFailure", app(ended(2, 0)), undefined],
  ["is done at the second try", "OnFailure", app(ended(4, 0), ended(2, 1)), [2, "Error"]],
  ["failed for good", "Never", app(ended(2, 1)), undefined],
  ["was evicted", "Always", { ...app(ended(2, 137)), phase: "Failed" }, undefined],
  ["is stopped with its node", "Always", { ...app(ended(2, 143)), ...shutDown }, undefined],
  ["set the pod up", "Always", init("setup", ended(2, 0)), undefined],
  ["set the pod up at the second try", "Always", init("setup", ended(4, 0), ended(2, 1)), undefined],
  ["sets the pod up again", "Always", init("setup", since(3), ended(2, 0)), undefined],
  ["fails to set the pod up", "Always", init("setup", backingOff, ended(2, 1)), [2, "Error"]],
  ["failed to set the pod up for good", "Never", init("setup", ended(2, 1)), undefined],
  ["is a sidecar", "Never", { ...app(since(1)), ...init("sidecar", ended(2, 0)) }, [2, "Completed"]],
  ["is a finished job's sidecar", "Never", { ...app(ended(2, 0)), ...init("sidecar", ended(3, 143)) }, undefined],
  [
    "ended after another",
    "Always",
    { ...app(since(3), ended(2, 1)), ...init("sidecar", since(5), ended(4, 137, "OOMKilled")) },
    [4, "OOMKilled"],
  ],
])("the last restart, when a container %s", (_, restartPolicy, status, expected) => {
  const initContainers = [{ name: "setup" }, { name: "sidecar", restartPolicy: "Always" }];
  expect(pod({ restartPolicy, initContainers, containers: [{ name: "app" }] }, status).lastRestart).toEqual(
    expected && { at: Date.parse(minute(expected[0])), reason: expected[1], count: expect.any(Number) },
  );
});

test("the last restart has its container's count", () => {
  expect(pod({ containers: [{ name: "app" }] }, app(since(3), ended(2, 1), 7)).lastRestart.count).toBe(7);
});

test("deleting a pod is no restart, and hides no earlier one", () => {
  const deleted = (status: object) => toPodView({ metadata: { deletionTimestamp: minute(3) }, status }).lastRestart;
  expect(deleted(app(ended(4, 143)))).toBeUndefined();
  expect(deleted(app(ended(4, 143), ended(2, 1)))?.at).toBe(Date.parse(minute(2)));
});

function revision(kind: string | undefined, { name = "db-1", ...metadata }: Record<string, unknown>, changes = {}) {
  const ownerReferences = kind ? [{ apiVersion: "v1", kind, name: "db", uid: "u", controller: true }] : [];
  const env = [{ name: "SEED", value: "db-10" }];
  const containers = [{ name: "db", image: "db:1", args: [`--advertise=${name}.db.svc`], env, ...changes }];
  return toPodView({ metadata: { ...metadata, name: `${name}`, ownerReferences }, spec: { containers } }).revision;
}

test("a pod's revision is its owner's own, where that has one", () => {
  const labels = { "controller-revision-hash": "db-5f7c" };
  for (const kind of [undefined, "ReplicaSet", "Job"]) expect(revision(kind, { labels })).toBe("");
  for (const kind of ["StatefulSet", "DaemonSet", "CloneSet"]) expect(revision(kind, { labels })).toBe("db-5f7c");
});

test("an operator's pod keeps its revision until it is redeployed", () => {
  const first = revision("Database", {});
  expect(first).toMatch(/^[0-9a-f]{8}$/);
  const remade = { name: "db-2", annotations: { "cni.projectcalico.org/podIP": "10.0.0.7/32" } };
  expect(revision("Database", remade, { volumeMounts: [{ name: "kube-api-access-x7k2p" }] })).toBe(first);

  const changed = [
    { image: "db:2" },
    { command: ["run"] },
    { args: [] },
    { env: [] },
    { envFrom: [{ secretRef: { name: "s" } }] },
    { resources: { limits: { memory: "1Gi" } } },
  ].map((changes) => revision("Database", {}, changes));
  const annotated = ["checksum/config", "kubectl.kubernetes.io/restartedAt"].map((key) =>
    revision("Database", { annotations: { [key]: "x" } }),
  );
  expect(new Set([first, ...changed, ...annotated]).size).toBe(9);
});

test("a node's heartbeat does not change its view", () => {
  const viewAt = (n: number) => {
    const beat = { lastTransitionTime: minute(1), lastHeartbeatTime: minute(n), message: `Checked ${n} times` };
    const conditions = [
      { type: "KernelDeadlock", status: "False", ...beat },
      { type: "Ready", status: "True", ...beat },
    ];
    return toNodeView({ metadata: { creationTimestamp: minute(0), resourceVersion: `${n}` }, status: { conditions } });
  };
  expect(viewAt(3)).toStrictEqual(viewAt(2));
  expect(viewAt(3)).toMatchObject({
    createdAt: Date.parse(minute(0)),
    conditions: [{ type: "KernelDeadlock", status: "False", since: Date.parse(minute(1)) }],
  });
});

test("a Node shows its kubelet's version once that has reported", () => {
  const versionOf = (kubeletVersion: string) => toNodeView({ status: { nodeInfo: { kubeletVersion } } }).kubeletVersion;
  expect([versionOf("v1.34.3+k3s1"), versionOf("")]).toEqual(["v1.34.3+k3s1", undefined]);
});
