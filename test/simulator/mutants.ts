import { BACKUP_MUTANTS } from "./backup-mutants.ts";
import { CONTROL_PLANE_MUTANTS } from "./control-plane.ts";
import type { Flaw } from "./fakes/cloud.ts";
import type { App } from "./fakes/workloads.ts";
import { LEAK_MUTANTS } from "./leak-mutants.ts";
import type { PoolPlan, Scenario } from "./scenario.ts";
import { POOL_SKEW_MUTANTS, SKEW_MUTANTS } from "./skew-mutants.ts";
import type { Step } from "./steps.ts";

/** A safety check, and the patch that takes it out. `file` is under controller/, and must hold `find` exactly once. */
export type Mutant = {
  name: string;
  file: string;
  find: string;
  replace: string;
  /** Tried before any seed, for a check that only a rare coincidence of faults needs. */
  scenario?: Scenario;
};

function rolling(pool: Partial<PoolPlan>, ...steps: Step[]): Scenario {
  const apps = [{ name: "plain", kind: "Deployment", replicas: 2 } as const];
  const pools = [{ name: "web", unit: "machine", count: 1, ...pool } as const];
  return { seed: 1, pools, apps, steps: [{ at: 45, do: "roll", pool: "web" }, ...steps] };
}

function spoiled(pool: Partial<PoolPlan>, flaw: Flaw): Scenario {
  return { ...rolling(pool), steps: [{ at: 45, do: "spoil", pool: "web", flaw }] };
}

const FILES: App = { name: "files", kind: "Deployment", replicas: 2, data: "hostPath" };
const STORE: App = { name: "store", kind: "StatefulSet", replicas: 1, data: "volume" };
const JOB: App = { name: "job", kind: "Job", replicas: 1, seconds: 400 };
const SPREAD: App = { name: "spread", kind: "Deployment", replicas: 6, spread: true };
const BARE: App = { name: "bare", kind: "ReplicaSet", replicas: 1 };

/** The controller learns of these pods only once their node is cordoned. */
const DATA_SEEN_LATE: Step[] = [
  { at: 46, do: "stallWatch", table: "pods", seconds: 9 },
  { at: 47, do: "deploy", app: FILES },
];

function running(app: App, pool: Partial<PoolPlan>, ...steps: Step[]): Scenario {
  return { ...rolling(pool, ...steps), apps: [app] };
}

/** A pool of two with a volume on each machine, and then a push. */
function stocked(push: Step): Scenario {
  const volumes = [0, 1].map((which) => ({ at: 40, do: "bindVolume", which }) as const);
  return { ...rolling({ count: 2, deletable: true }), steps: [...volumes, push] };
}

export const MUTANTS: Mutant[] = [
  {
    name: "a plan is applied unchecked",
    file: "policy/safety/plan-check.ts",
    find: "changes.filter((change) => !isSafe(change))",
    replace: "[]",
  },
  {
    name: "the pre-destroy check ignores pods and cordons",
    file: "controllers/operation/pre-destroy-check.ts",
    find: "await checkDrained(context, task, record, generation);",
    replace: "",
    scenario: rolling(
      { soak: "60s" },
      { at: 100, do: "stallWatch", table: "nodes", seconds: 80 },
      { at: 101, do: "uncordon", which: 0 },
    ),
  },
  {
    name: "the pre-destroy check trusts Ready without a heartbeat",
    file: "controllers/operation/pre-destroy-check.ts",
    find: "await awaitSurvivors(context, task, record.target);",
    replace: ";",
    scenario: rolling(
      { soak: "60s" },
      { at: 90, do: "restoreEtcd", seconds: 100 },
      { at: 91, do: "revert", pool: "web" },
      { at: 190, do: "revert", pool: "web" },
      // A new process finds the Lease free, cannot read the backup, and goes on with the rewound record.
      { at: 89, do: "stop", seconds: 0 },
      { at: 189, do: "stop", seconds: 0 },
      ...Array<Step>(10).fill({ at: 180, do: "trap", mishap: "loseRequest", on: "readBackupTip", skip: 0, seconds: 0 }),
    ),
  },
  {
    name: "nodes are drained before their replacements serve",
    file: "policy/pool/start-draining.ts",
    find: "awaitCapacity(pool, generation, surplus)",
    replace: "undefined",
  },
  {
    name: "a workload with no budget has no implied one",
    file: "policy/drain/budgets.ts",
    find: "if (replicas <= 1) return 0;",
    replace: "return 0;",
  },
  {
    name: "a Node is deleted without waiting for its kubelet's silence",
    file: "controllers/operation/delete-nodes.ts",
    find: "heardBetween(before, after)",
    replace: "new Set<string>()",
    scenario: rolling({}, { at: 40, do: "loseStates" }),
  },
  {
    name: "actions do not wait for their intent to be stored",
    file: "controllers/cluster/decision-writer.ts",
    find: "actions.start(name, action, done)",
    replace: "actions.start(name, action, Promise.resolve(true))",
  },
  {
    name: "a change to a Node wakes no pool",
    file: "controllers/cluster/reconciler.ts",
    find: "...index.update(change),",
    replace: "...index.update(change).filter((key) => !key.startsWith('nodes')),",
  },
  {
    name: "a Lease is good for ever",
    file: "controllers/runtime/leader-elector.ts",
    find: "leaseMs * GOOD_FOR",
    replace: "Number.POSITIVE_INFINITY",
  },
  ...LEAK_MUTANTS,
  ...SKEW_MUTANTS,
  ...POOL_SKEW_MUTANTS,
  ...BACKUP_MUTANTS,
  ...CONTROL_PLANE_MUTANTS,
  {
    name: "a pool is deleted on a commit that is no ground for it",
    file: "policy/lifecycle/deletion.ts",
    find: 'if (keepBecause || record.lifecycle === "Deleting") return keepBecause;',
    replace: 'if (record.lifecycle === "Deleting") return undefined;',
  },
  {
    name: "deletionPolicy is ignored",
    file: "policy/lifecycle/deletion.ts",
    find: 'scope.accepted.spec.deletionPolicy !== "Delete"',
    replace: "false",
  },
  {
    name: "the surge has no limit",
    file: "policy/capacity/limits.ts",
    find: "!Number.isFinite(surge) ||",
    replace: "true ||",
  },
  {
    name: "an engine's error is not redacted",
    file: "controllers/operation/run-task.ts",
    find: "deps.redactor.redact(shownError(context, error))",
    replace: "messageOf(error)",
    scenario: rolling({ secrets: true }, { at: 44, do: "engine", end: "fails", after: 0 }),
  },
  {
    name: "a status that git already has is pushed again",
    file: "render/status/commits.ts",
    find: "renderStatus(event.status) === present",
    replace: "false",
  },
  {
    name: "a hostPath is no data",
    file: "policy/data/host-paths.ts",
    find: "pod.hostPaths.length === 0 ||",
    replace: "true ||",
    scenario: running(FILES, {}),
  },
  {
    name: "a hostPath is forgotten when its pod leaves",
    file: "policy/pool/reconcile.ts",
    find: "forGenerations(noteHostPaths),",
    replace: "",
    scenario: rolling(
      {},
      { at: 46, do: "deploy", app: { ...FILES, replicas: 1 } },
      { at: 90, do: "park", name: "files" },
    ),
  },
  {
    name: "a volume with no pod is no data",
    file: "policy/data/disposable.ts",
    find: "if (pods.length + workloads.length === 0) return undefined;",
    replace: "",
    scenario: rolling({}, { at: 40, do: "bindVolume", which: 0 }),
  },
  {
    name: "a rollout begins in spite of data",
    file: "policy/pool/start-rollout.ts",
    find: "awaitDataRemoval(pool) ??",
    replace: "",
    scenario: running(STORE, {}),
  },
  {
    name: "a deletion begins in spite of data",
    file: "policy/pool/start-draining.ts",
    find: "kept.length > 0 && !isTarget)",
    replace: "false)",
    scenario: stocked({ at: 45, do: "delete", pool: "web" }),
  },
  {
    name: "a scale-down picks a machine that holds data",
    file: "policy/pool/surplus.ts",
    find: "activeUnits(target).filter((unit) => !holdsData(pool, unit))",
    replace: "activeUnits(target)",
    scenario: stocked({ at: 45, do: "scale", pool: "web", count: 1 }),
  },
  {
    name: "a dead machine is drained with its data",
    file: "policy/pool/surplus.ts",
    find: "isToBeReplaced(unit) && holdsData(pool, unit)",
    replace: "false",
    scenario: stocked({ at: 45, do: "killNode", how: "dies", which: 0, seconds: 0 }),
  },
  {
    name: "a pod is evicted from its data",
    file: "policy/drain/method.ts",
    find: 'if (data) return blocked({ kind: "localData", data });',
    replace: "",
    scenario: rolling({}, ...DATA_SEEN_LATE),
  },
  {
    name: "forceAfter deletes a pod that holds data",
    file: "policy/drain/planner.ts",
    find: "dataOfPod(this.#context.index, pod).length === 0",
    replace: "true",
    scenario: rolling({ forceAfter: "20s" }, ...DATA_SEEN_LATE),
  },
  {
    name: "the pre-destroy check takes its volumes from the watch",
    file: "controllers/operation/pre-destroy-check.ts",
    find: "await cluster.readVolumes()",
    replace: "cluster.view()?.volumes ?? []",
    scenario: rolling(
      { soak: "60s" },
      { at: 100, do: "stallWatch", table: "volumes", seconds: 80 },
      { at: 101, do: "bindVolume", which: 0 },
    ),
  },
  {
    name: "a claim is deleted that nobody has given up",
    file: "policy/data/disposable.ts",
    find: ' && (by === "volume" || by === "workloads")',
    replace: "",
    scenario: rolling(
      { soak: "60s" },
      { at: 80, do: "deploy", app: STORE },
      { at: 85, do: "park", name: "store" },
      { at: 100, do: "revert", pool: "web" },
    ),
  },
  {
    name: "a disposable claim outlives its disk",
    file: "policy/drain/finish.ts",
    find: "deleteDisposableClaims(drain);",
    replace: "new Set<string>();",
    scenario: running({ ...STORE, disposable: "workload" }, {}),
  },
  {
    name: "a running Job is evicted",
    file: "policy/drain/jobs.ts",
    find: "if (pod.running) return true;",
    replace: "if (pod.running) return false;",
    scenario: running(JOB, {}),
  },
  {
    name: "leaving nodes stay topology domains",
    file: "policy/placement/domains.ts",
    find: "this.#stalling ??= this.#stallingKeys();",
    replace: "this.#stalling = [];",
    scenario: running(SPREAD, { count: 2 }),
  },
  {
    name: "a topology label is not put back",
    file: "policy/pool/node-metadata.ts",
    find: "{ ...removedLabels(node), ...changes(",
    replace: "{ ...changes(",
    scenario: running(SPREAD, { count: 2, soak: "60s" }, { at: 100, do: "revert", pool: "web" }),
  },
  {
    name: "a single replica is evicted before its second is Ready",
    file: "policy/drain/method.ts",
    find: 'if (target && workload.replicas === 1) return { kind: "scaleUp", target };',
    replace: "",
    scenario: running(BARE, {}),
  },
  {
    name: "a second replica is not taken back",
    file: "policy/drain/surge-replica.ts",
    find: "from: 2, to: 1",
    replace: "from: 2, to: 2",
    scenario: running(BARE, {}),
  },
  {
    name: "one dud is blamed on the change",
    file: "policy/health/failed-machines.ts",
    find: "failed > mostFailures(working)",
    replace: "failed > 0",
    scenario: rolling({ count: 3 }, { at: 44, do: "duds", count: 1 }),
  },
  {
    name: "an image that never joins is tried for ever",
    file: "policy/health/failed-machines.ts",
    find: "failed > mostFailures(working)",
    replace: "false",
    scenario: spoiled({}, "never-joins"),
  },
  {
    name: "the soak is not waited for",
    file: "policy/checks/soak.ts",
    find: "timer.reached(until) && isSure",
    replace: "isSure",
    scenario: rolling({ soak: "30s" }),
  },
  {
    name: "a metric gate with no data passes",
    file: "policy/checks/soak.ts",
    find: "metrics.isComplete && !blamed.changes",
    replace: "!blamed.changes",
    scenario: rolling({ metrics: true }, { at: 46, do: "prometheusOutage", seconds: 100 }),
  },
  {
    name: "the canary is not waited for",
    file: "policy/pool/scale-up.ts",
    find: "inCanary(pool) ? 1",
    replace: "false ? 1",
    scenario: rolling({ count: 3, canary: true }),
  },
  {
    name: "a new release is blamed on the machines",
    file: "policy/checks/workloads.ts",
    find: "hasOwnCause(pool, uid, before.revisions, since)",
    replace: "false",
    scenario: rolling({ soak: "60s" }, { at: 90, do: "releaseBroken", name: "plain" }),
  },
];
