import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { STATUS_BRANCH } from "../../controller/api/names.ts";
import type { Running } from "../support/repool.ts";
import { eventually, startWorld, type World } from "../support/world.ts";

const BUILD = ["Provisioning", "Ready"];
const ROLL = ["Provisioning", "Draining", "Retiring", "Ready"];

let world: World;
let controller: Running;
beforeAll(async () => {
  world = await startWorld();
  // No poll comes by itself, so each test also shows that a local push or tag wakes the controller.
  controller = world.start(["--interval", "1h"]);
});
afterAll(() => world?.stop());

/** But for Joining, which a pool skips if its nodes are Ready before the engine ends. */
const phases = async (pool) =>
  (await world.history(pool)).map(({ phase }) => phase).filter((phase) => phase !== "Joining");
const imageOf = async (machine) => JSON.parse(await readFile(join(world.sandbox.machinesDir, `${machine}.json`))).image;

describe.concurrent("pools under one controller", () => {
  test("three rollouts in a row leave exactly one generation", async () => {
    await world.settle("web");
    await world.deploy("web", { name: "shop", replicas: 3, budget: { maxUnavailable: 1 } });
    for (const spec of [{ tag: "v1.1.0" }, { tag: "v1.0.0" }]) await world.settle("web", spec);
    const { generations } = await world.settle("web", { inputs: { image: "third" } });

    expect(generations).toHaveLength(1);
    const { name } = generations[0];
    expect(await world.machines("web")).toEqual([`${name}-0`, `${name}-1`]);
    expect((await world.nodes("web")).map(({ metadata }) => metadata.name)).toEqual([`${name}-0`, `${name}-1`]);
    const others = (await world.stored()).filter((stored) => /\bweb\b/.test(stored) && !stored.includes(name));
    expect(others).toEqual(["repool-record.sandbox.web"]);
    expect(world.availability.lowest("shop")).toBe(2);
    expect(await phases("web")).toEqual([...BUILD, ...ROLL, ...ROLL, ...ROLL]);
  });

  test("a fork, the same content, another directory, a moved manifest and a moved tag build nothing", async () => {
    await world.settle("same", { count: 1 });
    const machines = await world.machines("same");
    const fork = await world.forkTemplates("same");
    await fork.release("v1.0.1", {});
    await fork.release("v1.0.2", { "other/main.tf": "# another module\n", "pool/README.md": "Words\n" });
    for (const tag of ["v1.0.1", "v1.0.2"]) {
      expect((await world.settle("same", { count: 1, template: fork.at(tag) })).template.ref).toBe(tag);
    }
    const text = world.pool("same", { count: 1, template: fork.at("v1.0.2") });
    await world.push({ "pools/same.yaml": null, "elsewhere/renamed.yml": text });
    await eventually(async () => (await world.record("same")).accepted.file === "elsewhere/renamed.yml");

    const reviewed = (await world.status("same")).template.commit;
    const moved = await fork.release("v1.0.2", { "pool/more.tf": "# nobody reviewed this\n" });
    const status = await world.until("same", { phase: "Ready", reason: "TagMoved" }, `template.commit: ${moved}`);
    expect(status.template.commit).toBe(reviewed);
    await world.sandbox.git(fork.repository, "tag", "--force", "v1.0.2", reviewed);
    await world.until("same", { reason: "AsDesired" });

    expect(await world.machines("same")).toEqual(machines);
    expect((await phases("same")).filter((phase) => phase !== "Ready")).toEqual(["Provisioning"]);
  });

  test("a pool that leaves git is orphaned, and adopted without a roll when it comes back", async () => {
    await world.settle("stray", { count: 1 });
    const machines = await world.machines("stray");
    await world.push({ "pools/stray.yaml": null });
    await world.until("stray", { phase: "Orphaned", reason: "RemovedFromGit" });
    await world.settle("stray", { count: 1 });
    expect(await world.machines("stray")).toEqual(machines);
    expect(await phases("stray")).toEqual([...BUILD, "Orphaned", "Ready"]);
  });

  test("an invalid manifest stops only its own pool, which keeps its last accepted spec", async () => {
    await world.settle("typo", { count: 1 });
    const machines = await world.machines("typo");
    await world.push({
      "pools/typo.yaml": world.pool("typo", { count: 3, lables: { a: "b" } }),
      "pools/fine.yaml": world.pool("fine", { count: 1 }),
    });
    const { message } = await world.until("typo", { phase: "Invalid", reason: "ManifestInvalid" });
    expect(message).toMatch(/^pools\/typo.yaml:\d+:3: .*did you mean "labels"/);
    await world.until("fine", { phase: "Ready" });

    await world.setPool("typo", { count: 1, tag: "v1.0" });
    await world.until("typo", { phase: "Invalid", reason: "TemplateNotFound" }, "v1.0.0");
    await world.settle("typo", { count: 1 });
    expect(await world.machines("typo")).toEqual(machines);
  });

  test("Terraform builds and rolls a pool, and an input stays text", async () => {
    const spec = { count: 1, engine: { name: "terraform" } };
    await world.settle("terra", spec);
    const image = `\${file("main.tf")} %{ if true }x%{ endif } $\${a} "\\ -var=x`;
    const { generations } = await world.settle("terra", { ...spec, inputs: { image } });
    expect(generations).toMatchObject([{ engine: { name: "terraform", version: expect.stringMatching(/^1\./) } }]);
    expect(await Promise.all((await world.machines("terra")).map(imageOf))).toEqual([image]);
    expect(await phases("terra")).toEqual([...BUILD, ...ROLL]);
  });
});

describe("the settled fleet", () => {
  const status = (...flags) => world.command(["status", ...flags]).ended;

  test("repool status shows the same from the cluster and from git", async () => {
    const { generations } = await world.settle("fine", { count: 1, labels: { seen: "yes" } });
    const [table, json, gitTable, gitJson] = await Promise.all([
      status(),
      status("--json"),
      status("--repo", world.repo),
      status("--repo", world.repo, "--json"),
    ]);
    expect(table).toMatchObject({ code: 0, stderr: "" });
    expect(table.stdout).toMatch(/^POOL +PHASE +REASON +TEMPLATE +GENERATIONS +SINCE\n/);
    expect(table.stdout).toMatch(new RegExp(`^sandbox/fine +Ready +AsDesired +v1.0.0 +${generations[0].name} `, "m"));
    expect(JSON.parse(json.stdout).pools).toContainEqual(await world.status("fine"));
    // Only the cluster knows when its Nodes registered.
    const { machines, ...inGitToo } = JSON.parse(json.stdout);
    expect(machines).toContainEqual(expect.objectContaining({ pool: "fine", generation: generations[0].name }));
    expect([gitTable, JSON.parse(gitJson.stdout)]).toEqual([table, inGitToo]);
    expect(await world.sandbox.git(world.repo, "show", `${STATUS_BRANCH}:README.md`)).toContain(
      "| [sandbox/fine](clusters/sandbox/pools/fine.yaml) | Ready | AsDesired | v1.0.0 |",
    );
  });

  test("repool status --watch prints each change, and ends well on Ctrl-C", async () => {
    const watch = world.command(["status", "--watch"]);
    await eventually(() => watch.output.stdout.includes("sandbox/fine"));
    await world.push({ "pools/fine.yaml": null });
    await eventually(() => watch.output.stdout.includes("sandbox/fine: Its manifest has left git"));
    expect((await watch.stop("SIGINT")).code).toBe(0);
  });

  test("a second run, with an empty work directory, commits nothing, writes no record and runs no engine", async () => {
    await world.settle("fine", { count: 1 });
    await eventually(async () => (await world.record("fine")).outbox.length === 0);
    expect((await controller.stop()).code).toBe(0);
    const traces = async () => [
      await world.sandbox.git(world.repo, "rev-parse", STATUS_BRANCH),
      await world.items("/api/v1/namespaces/repool-system/secrets"),
    ];
    const before = await traces();
    const engine = await world.spyOnEngine("settled");
    expect(await world.runOnce([], engine.env)).toMatchObject({ code: 0 });
    expect(await engine.calls()).toBe("");
    expect(await traces()).toEqual(before);
  });
});
