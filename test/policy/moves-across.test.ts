import { expect, test } from "vitest";
import { EMPTY_VIEW } from "../../controller/api/cluster/cluster-view.ts";
import { poolTitle } from "../../controller/api/move.ts";
import { type AnyRecord, emptyRecord } from "../../controller/api/record/record.ts";
import { MovesInGit, NO_MOVES } from "../../controller/policy/rules/move-context.ts";
import { clusterPauseEffects } from "../../controller/render/status/pause.ts";
import { headlineOf } from "../../controller/render/status/phase.ts";
import { Random } from "../simulator/random.ts";
import { acceptedSpec, decideAll } from "./records.ts";
import { Stage } from "./stage.ts";

// Two Clusters, each with a controller that sees git and the other's records at moments of its own.

const manifest = (cluster: string, name: string, source?: string) => ({
  kind: "valid",
  at: { file: `${name}.yaml` },
  ...{ cluster, name, movedFrom: source && { cluster: source, name } },
});

class Clusters {
  readonly records = new Map<string, AnyRecord>();
  readonly git = { prod: [], eu: [] };
  readonly seen: Record<string, AnyRecord[] | undefined> = {};
  readonly requests = { prod: [], eu: [] };
  /** Whether they are different Kubernetes clusters. */
  isApart = false;
  readonly #stage = new Stage();
  readonly #random: Random;

  constructor(seed = 0, { withStack = false } = {}) {
    this.#random = new Random(seed);
    if (withStack) this.#stage.push("stack.net", { count: 0 });
    this.#stage.push("web", { uses: withStack ? ["net"] : [] }).run();
    for (const record of Object.values<AnyRecord>(this.#stage.records)) this.records.set(poolTitle(record), record);
  }

  in(cluster: string) {
    return [...this.records.values()].filter((each) => each.cluster === cluster);
  }

  status(title: string) {
    const { phase, message } = headlineOf(this.records.get(title));
    return `${phase}: ${message}`;
  }

  poll(cluster: string) {
    this.seen[cluster] = this.isApart ? [] : this.in(cluster === "prod" ? "eu" : "prod");
  }

  /** Stores the decisions, and returns the tasks and the requests that they ask for. */
  reconcile(cluster: string) {
    const git = new MovesInGit(this.git[cluster]);
    for (const pool of this.git[cluster])
      if (pool.cluster === cluster && !this.records.has(poolTitle(pool)))
        this.records.set(poolTitle(pool), emptyRecord(cluster, pool.name));
    const own = this.in(cluster);
    const inputs = own.map((record) => {
      const listed = git.manifestOf(record);
      const { spec, attempt } = this.#stage.records[record.name].accepted;
      const movedFrom = listed?.movedFrom && { cluster: listed.movedFrom.cluster };
      const accepted = { ...acceptedSpec({ ...spec, cluster, movedFrom }), attempt };
      const resolution = listed ? { kind: "accepted", accepted } : { kind: "absent" };
      return { record, resolution, clusterRequests: this.requests[cluster] };
    });
    const recordsOf = (name: string) => ({ records: name === cluster ? own : this.seen[cluster] });
    const { now, nodes, cluster: spec } = this.#stage;
    const context = { cluster: spec, random: this.#random.next, moves: { ...NO_MOVES, git: () => git, recordsOf } };
    return [...decideAll(inputs, now, { ...EMPTY_VIEW, nodes }, context).values()].flatMap(
      ({ record, start, actions }) => {
        this.records.set(poolTitle(record), record);
        return [start ?? [], actions].flat();
      },
    );
  }

  settle(pools: object[]) {
    for (let round = 0; round < 12; round++) {
      for (const cluster of ["eu", "prod"]) {
        this.git[cluster] = pools;
        this.poll(cluster);
        expect(this.reconcile(cluster)).toEqual([]);
      }
    }
  }
}

test("in any order of polls, restarts, moves and reverts, one record at most is acted on and none is lost", () => {
  const views = [[manifest("prod", "web")], [manifest("eu", "web", "prod")]];
  const reached = new Set<string>();
  for (let seed = 0; seed < 12; seed++) {
    const [clusters, random] = [new Clusters(seed), new Random(~seed)];
    const [{ name: generation }] = clusters.records.get("prod/web").generations;
    Object.assign(clusters.git, { prod: views[0], eu: views[0] });
    for (let step = 0; step < 120; step++) {
      const cluster = random.pick(["prod", "eu"]);
      const what = random.pick(["git", "restart", "poll", "poll", "poll", "decide", "decide", "decide", "decide"]);
      if (what === "git") clusters.git[cluster] = random.pick(views);
      if (what === "restart") clusters.seen[cluster] = undefined;
      if (what === "poll") clusters.poll(cluster);
      if (what === "decide") expect(clusters.reconcile(cluster)).toEqual([]);
      const holders = [...clusters.records.values()].filter(({ generations }) => generations.length > 0);
      const stages = holders.map(({ move }) => move?.stage ?? "Active").sort();
      reached.add(stages.join());
      expect(
        holders.map(({ generations, lifecycle }) => `${generations.map(({ name }) => name)} ${lifecycle}`),
      ).toEqual(holders.map(() => `${generation} Listed`));
    }
    const [{ cluster }] = views[seed % 2];
    clusters.settle(views[seed % 2]);
    expect(clusters.status(`${cluster}/web`)).toMatch(/^Ready/);
  }
  expect([...reached].sort()).toEqual(["Active", "Arrived", "Arrived,Leaving", "Leaving"]);
});

test("a move to another Kubernetes cluster is refused, and the pool runs on where it is", () => {
  const clusters = new Clusters();
  clusters.isApart = true;
  clusters.settle([manifest("eu", "web", "prod")]);
  expect(clusters.status("eu/web")).toMatch(/^Invalid: .*Machines cannot move to another Kubernetes cluster/);
  expect(clusters.status("prod/web")).toMatch(/^Ready/);
  expect(clusters.records.get("prod/web").lifecycle).toBe("Listed");
});

test("a pool that leaves a paused Cluster stays paused, and a pause of that Cluster says that it has left", () => {
  const clusters = new Clusters();
  clusters.requests.prod = [{ kind: "pause", sequence: 9, at: 0, reason: "failover" }];
  clusters.requests.eu = [{ kind: "resume", sequence: 2, at: 0 }];
  clusters.settle([manifest("eu", "web", "prod")]);
  expect(clusters.status("eu/web")).toMatch(/^Suspended: It was paused: "failover".*repool resume eu\/web/);
  expect(clusterPauseEffects("prod", clusters.in("prod"))[0]).toMatch(/are not paused by this: eu\/web/);
});

test("a pool does not leave its stack behind", () => {
  const clusters = new Clusters(0, { withStack: true });
  clusters.settle([manifest("eu", "web", "prod"), manifest("prod", "stack.net")]);
  expect(clusters.status("prod/web")).toMatch(/^Invalid: .*its machines use the stack net/);
  clusters.settle([manifest("eu", "web", "prod"), manifest("eu", "stack.net", "prod")]);
  expect(["eu/web", "eu/stack.net"].map((title) => clusters.status(title).split(":")[0])).toEqual(["Ready", "Ready"]);
  expect(clusters.records.get("prod/web").handedOver).toEqual([clusters.records.get("eu/web").target]);
});

test("a stack is not acted on while a pool that it cannot see uses it", () => {
  const clusters = new Clusters(0, { withStack: true });
  clusters.settle([manifest("eu", "stack.net", "prod")]);
  expect(clusters.status("eu/stack.net")).toMatch(/^Waiting: .*prod has pools that use it: web/);
});
