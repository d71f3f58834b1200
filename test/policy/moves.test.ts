import { describe, expect, test } from "vitest";
import { abort, pause } from "../../controller/policy/lifecycle/requests.ts";
import { summarizePlan } from "../../controller/render/plan/outline.ts";
import { TEMPLATES } from "../plan/stage.ts";
import { MINUTE, Story } from "./story.ts";

const WEB = { deletionPolicy: "Delete", inputs: { image: "one" } };
const from = (name: string, more = {}) => ({ ...WEB, movedFrom: { name }, ...more });
const NET = { template: { repository: TEMPLATES, path: "stack", tag: "v1" }, inputs: { range: 1, rules: 0 } };

/** A pool `web` that would be destroyed if it were ever taken for removed, and a pool that could take its pods. */
async function start(pools: Record<string, object> = {}) {
  const story = new Story();
  await story.push({ web: WEB, other: { count: 1 }, ...pools });
  const { cloud, etcd, events } = story.world;
  const statuses: string[] = [];
  events.on("storeRecord", ({ name, status }) => status && statuses.push(`${name} ${status.phase}`));
  const machines = () => cloud.all().map(({ id }) => id);
  const before = machines();
  const expectUntouched = (...names: string[]) => {
    expect(machines()).toEqual(before);
    expect(statuses.filter((each) => /Orphaned|Draining|Provisioning|Retiring/.test(each))).toEqual([]);
    expect([...etcd.records.keys()].sort()).toEqual([...names, "other"].sort());
  };
  return { story, machines, before, statuses, expectUntouched };
}

describe("a renamed pool", () => {
  test("keeps its machines, its tag and its pause, and each name's status gives the other", async () => {
    const { story, expectUntouched, statuses } = await start();
    await story.ask(pause, "web");
    const { owner } = story.record("web");
    let last: object;
    story.world.events.on("storeRecord", ({ name, status }) => {
      if (name === "web") last = status;
    });
    await story.push({ web: null, api: from("web") });
    expectUntouched("api");
    expect(story.record("api")).toMatchObject({ owner, status: { reason: "Paused", movedFrom: "prod/web" } });
    expect(last).toMatchObject({ phase: "Moved", movedTo: "prod/api", generations: [] });
    expect(statuses).not.toContain("web Deleted");
  });

  test("goes through a chain, a revert and the removal of the field", async () => {
    const { story, expectUntouched } = await start();
    await story.push({ web: null, api: from("web") });
    await story.push({ api: null, app: from("api") });
    expectUntouched("app");
    await story.push({ app: null, api: from("web") });
    expectUntouched("api");
    await story.push({ api: null, web: WEB });
    expectUntouched("web");
    await story.push({ web: null, api: from("web") });
    await story.push({ api: { movedFrom: undefined } });
    expectUntouched("api");
  });

  test("follows an amended name, and a revert that comes after an emptied repo", async () => {
    const { story, machines, before } = await start();
    await story.push({ web: null, apii: from("web") });
    await story.push({ apii: null, api: from("web") });
    expect(story.status("api")).toMatchObject({ phase: "Ready", movedFrom: "prod/apii" });
    await story.merge(new Map([["README.md", ""]]));
    await story.push({ api: null, web: WEB });
    expect([story.status("web").phase, story.record("api"), machines()]).toEqual(["Ready", undefined, before]);
  });

  test("scales with the names that it was built with, and gets the new one when it rolls", async () => {
    const { story } = await start();
    await story.push({ web: null, api: from("web", { count: 3 }) });
    expect(story.machines("web")).toHaveLength(3);
    expect(await story.push({ api: { inputs: { image: "two" } } })).toEqual(["api begins", "api is Ready"]);
    expect([story.machines("web").length, story.machines("api").length]).toEqual([0, 3]);
  });

  test("rolls once if the same commit changes its template", async () => {
    const { story } = await start();
    await story.push({ web: null, api: from("web", { tag: "v2" }) });
    expect([story.runs("web"), story.runs("api")]).toEqual([[], ["v2/one", "v2/one"]]);
  });

  test("does not try a change again that it has given up", async () => {
    const { story, machines, before } = await start();
    story.begin({ web: { inputs: { image: "two", flaw: "never-joins" } } });
    await story.until(() => story.status("web").phase === "Joining");
    await story.ask(abort, "web");
    await story.push({ web: null, api: from("web", { inputs: { image: "two", flaw: "never-joins" } }) });
    expect(story.status("api")).toMatchObject({ phase: "Failed", reason: "Aborted" });
    expect(machines()).toEqual(before);
  });

  test("leaves its old name to a new pool with a tag of its own", async () => {
    const { story, machines, before } = await start();
    await story.push({ web: null, api: from("web") });
    await story.push({ api: { movedFrom: undefined }, web: WEB });
    expect([story.status("api").phase, story.status("web").phase]).toEqual(["Ready", "Ready"]);
    expect(story.record("web").owner).not.toBe(story.record("api").owner);
    await story.push({ web: null });
    expect(machines()).toEqual(before);
  });

  test("takes back an orphan", async () => {
    const { story, machines, before } = await start({ web: { ...WEB, deletionPolicy: "Retain" } });
    await story.push({ web: null });
    await story.push({ api: from("web") });
    expect([story.status("api").phase, story.record("web"), machines()]).toEqual(["Ready", undefined, before]);
  });

  test("still proves changes to the pool that comes after it", async () => {
    const following = (pool: string) => ({ rollout: { after: [{ pool, for: "10m" }] } });
    const { story } = await start({ other: { count: 1, inputs: { image: "one" } } });
    await story.push({ web: { tag: "v2" }, other: { tag: "v2", ...following("web") } });
    await story.push({ web: null, api: from("web", { tag: "v2" }), other: following("api") });
    expect(story.runs("other")).toEqual(["v2/one"]);
    expect(story.timeOf("other begins") - story.timeOf("web is Ready")).toBeGreaterThanOrEqual(10 * MINUTE - 1000);
  });
});

describe("nothing is built or removed", () => {
  test("while the new manifest is invalid, and the move is made once it is not", async () => {
    const { story, expectUntouched } = await start();
    await story.push({ web: null, api: from("web", { cuont: 2 }) });
    expect(story.status("web").message).toContain("it is to move to prod/api, but the manifest of that");
    expectUntouched("api", "web");
    await story.push({ api: { cuont: undefined } });
    expectUntouched("api");
  });

  test("for a source that was misspelt", async () => {
    const { story, machines, before } = await start();
    await story.push({ web: null, api: from("wbe") });
    expect(story.status("api").message).toMatch(/prod\/wbe, which has no record .* git no longer has web/);
    await story.push({ api: from("web") });
    expect([story.status("api").phase, machines()]).toEqual(["Ready", before]);
  });

  test("for a pool that would move into one that exists", async () => {
    const { story, expectUntouched } = await start();
    await story.push({ web: null, other: { movedFrom: { name: "web" } } });
    expect(story.status("web").message).toContain("two cannot become one");
    expectUntouched("web");
  });

  test("when the manifest goes to another directory", async () => {
    const { story, expectUntouched } = await start();
    await story.merge(new Map([...story.edited({}).files].map(([path, text]) => [`eu/${path}`, text])));
    expectUntouched("web");
    expect(story.record("web").accepted.file).toBe("eu/web.yaml");
  });
});

test("a pool whose source never existed is built, if it cannot have been meant for another", async () => {
  const { story } = await start();
  expect(await story.push({ api: from("long-gone") })).toEqual(["api begins", "api is Ready"]);
});

describe("a renamed stack", () => {
  const renamed = { "stack.net": null, "stack.vpc": { ...NET, movedFrom: { name: "net" } }, web: { uses: ["vpc"] } };
  const startWithStack = () => start({ "stack.net": NET, web: { ...WEB, uses: ["net"] } });

  test("rolls no pool, there or back, and a later change of it does", async () => {
    const { story, expectUntouched } = await startWithStack();
    await story.push(renamed);
    expectUntouched("stack.vpc", "web");
    await story.push({ "stack.vpc": null, "stack.net": NET, web: { uses: ["net"] } });
    expectUntouched("stack.net", "web");
    await story.push(renamed);
    expect(await story.push({ "stack.vpc": { destructiveChanges: "BlueGreen", inputs: { range: 2 } } })).toContain(
      "web begins",
    );
  });

  test("has its outputs under the new name, though it is paused", async () => {
    const { story } = await startWithStack();
    const { published } = story.world.etcd;
    const { outputs } = published.get("stack.net");
    await story.ask(pause, "stack.net");
    await story.push(renamed);
    expect(published.all()).toMatchObject([{ owner: "stack.vpc", outputs }]);
  });

  test("does not make a pool try a failed change again", async () => {
    const { story } = await startWithStack();
    await story.push({ web: { inputs: { flaw: "never-joins" } } });
    expect(story.status("web").phase).toBe("Failed");
    expect(await story.push(renamed)).not.toContain("web begins");
  });

  test("is not destroyed if its name is misspelt", async () => {
    const { story, machines, before } = await start({ "stack.net": { ...NET, deletionPolicy: "Delete" } });
    await story.push({ "stack.net": null, "stack.vpc": { ...NET, movedFrom: { name: "nte" } } });
    expect(story.status("stack.net").message).toContain("spec.movedFrom of prod/stack.vpc may be meant for it");
    expect(machines()).toEqual(before);
  });

  test("is a move in the plan, which replaces no pool", async () => {
    const { story } = await startWithStack();
    for (const preflight of [false, true])
      expect(await story.planOf(renamed, { preflight })).toMatchObject({
        vpc: { action: "Move" },
        web: { action: "Update" },
      });
  });
});

describe.each([false, true])("the plan, with preflight %s,", (preflight) => {
  test("says that a pool moves and keeps its machines, there and back", async () => {
    const { story } = await start();
    const plan = await story.plan(
      story.edited({ web: null, api: from("web") }).files,
      preflight ? { observe: story.observe } : {},
    );
    expect(summarizePlan(plan)).toBe("1 to move.");
    expect(plan.changes).toMatchObject([
      { name: "api", movedFrom: { name: "web" }, machines: { before: 2, after: 2 } },
    ]);
    expect(plan.changes[0].notes[0]).toBe("It moves from prod/web, and keeps its machines.");
    const rolled = await story.planOf({ web: null, api: from("web", { tag: "v2" }) }, { preflight });
    expect(rolled).toEqual({ api: expect.objectContaining({ action: "Replace", movedFrom: expect.anything() }) });
    await story.push({ web: null, api: from("web") });
    const reverted = await story.planOf({ api: null, web: WEB }, { preflight });
    expect(reverted).toEqual({ web: expect.objectContaining({ action: "Move" }) });
  });

  test("hints at the field when a like pool takes another's place", async () => {
    const { story } = await start();
    const { api, web } = await story.planOf({ other: null, web: null, api: WEB }, { preflight });
    expect([web.action, api.action]).toEqual(["Delete", "Create"]);
    expect(api.notes[0]).toContain("set spec.movedFrom: { name: web }");
  });
});

test("the plan shows a renamed Cluster's pools as moves", async () => {
  const { story } = await start();
  const moved = { cluster: "eu", movedFrom: { cluster: "prod" } };
  const { files } = story.edited({ web: moved, other: { cluster: "eu" } });
  const { changes } = await story.plan(files.set("cluster.yaml", files.get("cluster.yaml").replace("prod", "eu")));
  expect(changes.map(({ action, cluster, name }) => `${action} ${cluster}/${name}`)).toEqual([
    "Orphan prod/other",
    "Create eu/other",
    "Move eu/web",
  ]);
  expect(changes[1].notes[0]).toContain("{ cluster: prod }");
});
