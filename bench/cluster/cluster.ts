import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "../../controller/adapters/kubernetes/client/api.ts";
import { startControlPlane } from "../../controller/sandbox/control-plane.ts";
import { FILES } from "../../controller/sandbox/control-plane-flags.ts";
import { testPrograms } from "../../test/support/programs.ts";
import { median, printTable, seconds, type Target } from "../benchmark.ts";
import { type Build, builds, CURRENT } from "../builds.ts";
import { EVENTS_PER_SECOND, type Figures, LEASE_SECONDS, measure, ROLLOUTS, WORST_CASE_SHARE } from "./measure.ts";
import { PODS_PER_NODE } from "./mix.ts";
import { record } from "./recording.ts";

const SIZES = process.env.REPOOL_BENCH_NODES?.split(",").map(Number) ?? [50, 500, 5000];
const [MOST_MEGABYTES, DECISION_MS] = [1000, 200];
const RENEW_MS = (LEASE_SECONDS * 1000) / 5;
const LATE_MS = 1000;
/** The Node has no kubelet, so nothing may mind that it is silent. */
const NO_NODE_CONTROLLER = {
  apiServerArgs: ["--disable-admission-plugins=TaintNodesByCondition"],
  controllerManagerArgs: ["--controllers=-node-lifecycle-controller"],
};

type Column = { build: Build; nodes: number; figures: Figures };

const count = (value: number): string => Math.round(value).toLocaleString("en");

function spreadOf(times: readonly number[] | undefined): string | undefined {
  return times?.length ? `${count(median(times))} / ${count(Math.max(...times))} ms` : undefined;
}

function print(columns: readonly Column[]): void {
  const row = (name: string, cell: (figures: Figures) => string | undefined): string[] => [
    name,
    ...columns.map(({ figures }) => cell(figures) ?? (figures.failure ? "Not reached" : "None")),
  ];
  const rollouts = ROLLOUTS.flatMap(({ title }, at) => [
    row(`Replacing ${title}: pods moved`, ({ rollouts }) => rollouts[at] && count(rollouts[at].moved)),
    row("Decision while nodes join", ({ rollouts }) => spreadOf(rollouts[at]?.times.join)),
    row("Decision in the drain", ({ rollouts }) => spreadOf(rollouts[at]?.times.drain)),
    ...(at === ROLLOUTS.length - 1
      ? []
      : [
          row("Decision in the soak", ({ rollouts }) => spreadOf(rollouts[at]?.times.soak)),
          row(
            "Fresh read before the destroy",
            ({ rollouts }) => rollouts[at]?.times.read.map((ms) => `${count(ms)} ms`)[0],
          ),
        ]),
  ]);
  printTable(
    ["Nodes", ...columns.map(({ build, nodes }) => `${count(nodes)}${build === CURRENT ? "" : `, ${build.name}`}`)],
    [
      row("JSON in the first list", ({ first }) => first && `${count(first.bytes / 1e6)} MB`),
      row("Start to the end of that list", ({ first }) => first && seconds(first.ms)),
      row("Second list, after every watch expired", ({ second }) => second && seconds(second.ms)),
      row("Share of a core with settled pools", ({ idlePercent }) => idlePercent?.toFixed(0).concat("%")),
      ...rollouts,
      row("Peak memory after the first list", ({ first }) => first && `${count(first.megabytes)} MB`),
      row("Peak memory after the second list", ({ second }) => second && `${count(second.megabytes)} MB`),
      row("Peak memory in all", ({ peakMegabytes }) => `${count(peakMegabytes)} MB`),
      row("Longest stall of the event loop", ({ stallMs }) => `${count(stallMs)} ms`),
      row(`Longest gap between renewals, due every ${RENEW_MS / 1000} s`, ({ leaseGapMs }) => seconds(leaseGapMs)),
    ],
  );
  for (const { build, nodes, figures } of columns)
    if (figures.failure) console.log(`${build.name} was stopped at ${count(nodes)} nodes: ${figures.failure}.`);
  console.log(
    `Each node has ${PODS_PER_NODE} pods, and Jobs cause ${EVENTS_PER_SECOND} pod events a second. Decisions are given as median / slowest.`,
    `The last rollout is three pools at once, and is stopped once ${WORST_CASE_SHARE * 100}% of its pods have moved.`,
    "Nodes, pods, workloads and volumes are REPLAYED copies of objects recorded from a real API server, which keeps the",
    "Secrets and repool's Leases.\n",
  );
}

function targetsOf({ nodes, figures }: Column): Target[] {
  const { failure, rollouts, peakMegabytes, leaseGapMs } = figures;
  const whole = failure === undefined;
  const decisions = ROLLOUTS.map(({ title }, at) => {
    const times = rollouts[at]?.times.drain ?? [];
    return {
      text: `every decision in the drain of ${title} takes under ${DECISION_MS} ms`,
      met: times.length > 0 && Math.max(...times) < DECISION_MS,
    };
  });
  return [
    { text: "the rollouts take no workload down", met: whole && rollouts.every(({ outages }) => outages === 0) },
    { text: `${count(nodes)} nodes take under 1 GB`, met: whole && peakMegabytes < MOST_MEGABYTES },
    ...decisions,
    { text: `no renewal of the Lease is ${LATE_MS / 1000} s late`, met: whole && leaseGapMs < RENEW_MS + LATE_MS },
  ];
}

/** Each run has a control plane of its own, since what another had stored there would stop its pools from being built. */
async function measureAlone(build: Build, nodes: number): Promise<Figures> {
  const root = await mkdtemp(join(tmpdir(), "repool-bench-"));
  const directory = join(root, "control-plane");
  const { kubeconfig, stop } = await startControlPlane({
    directory,
    toolbox: await testPrograms(),
    ...NO_NODE_CONTROLLER,
  });
  try {
    const api = await connect({ kind: "file", path: kubeconfig });
    const recording = await record(api);
    const read = (file: string): Promise<string> => readFile(join(directory, file), "utf8");
    const [cert, key] = [await read(FILES.certificate), await read(FILES.certificate.replace(/crt$/, "key"))];
    const place = { kubeconfig, recording, upstream: { server: api.server, cert, key }, cluster: "replayed" };
    return await measure(build, nodes, { ...place, root: await mkdtemp(join(root, "run-")) });
  } finally {
    await stop();
    await rm(root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function cluster(): Promise<Target[]> {
  if (!SIZES.every((nodes) => nodes > 0 && nodes <= 5000 && nodes % 50 === 0))
    throw new Error("REPOOL_BENCH_NODES must list multiples of 50, up to 5000");
  const columns: Column[] = [];
  for (const build of await builds())
    for (const nodes of SIZES) columns.push({ build, nodes, figures: await measureAlone(build, nodes) });
  print(columns);
  return targetsOf(columns[SIZES.length - 1] as Column);
}
