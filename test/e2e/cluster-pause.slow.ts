import { afterAll, beforeAll, expect, test } from "vitest";
import { STATUS_BRANCH } from "../../controller/api/names.ts";
import { eventually, startWorld, type World } from "../support/world.ts";

const PLANTED = "planted-cloud-credential";

let world: World;
beforeAll(async () => {
  world = await startWorld();
});
afterAll(() => world?.stop());

const repool = (...args: string[]) => world.command(args).ended;
const history = (...args: string[]) => repool("history", ...args, "--repo", world.repo);
const saying = (code: number, words: RegExp) => ({
  code,
  [code === 0 ? "stdout" : "stderr"]: expect.stringMatching(words),
});

test("a whole cluster is paused and resumed, and the history says who did what, and what ran", async () => {
  const { status } = await world.api.create("/apis/authentication.k8s.io/v1/selfsubjectreviews", {});
  const me = status.userInfo.username;
  await world.addSecret("cloud", { token: PLANTED });
  const env = [{ name: "TOKEN", secret: { name: "cloud", key: "token" } }];
  const spec = { count: 1, env, rollout: { gates: { beforeDrain: { manual: true } } } };
  const first = world.start();
  await world.settle("web", spec);
  const commit = await world.setPool("web", { ...spec, tag: "v1.1.0" });
  await world.until("web", { reason: "AwaitingApproval" });
  const machines = await world.machines("web");

  // Nobody looks while all this is asked.
  await first.stop();
  const [unknown, long] = await Promise.all([
    repool("pause", "web"),
    repool("pause", "sandbox", "--reason", "x".repeat(501)),
  ]);
  expect(unknown).toMatchObject(saying(1, /has no Cluster web; it has sandbox/));
  expect(long).toMatchObject(saying(2, /at most 500/));
  expect(await repool("pause", "sandbox", "--reason", "false alarm")).toMatchObject({ code: 0, stderr: "" });
  expect(await repool("resume", "sandbox")).toMatchObject({ code: 0 });
  expect(await repool("pause", "sandbox", "--reason", `${PLANTED} leaked\nRepool-Phase: Failed`)).toMatchObject({
    code: 0,
  });
  const why = `by ${me}: "[redacted] leaked Repool-Phase: Failed"`;
  const [shown, explained, resumed] = await Promise.all([
    repool("status", "--json"),
    repool("explain", "sandbox/web"),
    repool("resume", "sandbox/web"),
  ]);
  expect(JSON.parse(shown.stdout)).toMatchObject({
    warnings: [expect.stringContaining(why)],
    machines: (await world.nodes("web")).map(() => ({ pool: "web", createdAt: expect.stringMatching(/^2.*Z$/) })),
  });
  expect(explained.stdout).toContain(why);
  expect(resumed).toMatchObject(saying(1, /but the cluster sandbox is still paused/));
  expect(await repool("approve", "sandbox/web", "--reason", "checked")).toMatchObject(saying(0, /was paused at/));

  world.start();
  await world.setPool("later", { count: 1 });
  for (const pool of ["web", "later"]) await world.until(pool, { reason: "Paused" }, why);
  expect([await world.machines("web"), await world.machines("later")]).toEqual([machines, []]);
  expect((await world.nodes("web")).filter((node) => node.spec.unschedulable)).toEqual([]);
  const during = (await world.status("web")).since;

  expect(await repool("pause", "sandbox/later", "--reason", "not yet")).toMatchObject({ code: 0 });
  expect(await repool("resume", "sandbox")).toMatchObject(saying(0, /paused on their own, and stay so: later/));
  await world.until("web", { phase: "Ready" });
  await eventually(async () => (await world.status("later")).message.startsWith(`It was paused by ${me}: "not yet"`));
  expect(await world.machines("later")).toEqual([]);
  await world.push({ "cluster.yaml": world.cluster({ suspend: true }) });
  await world.until("web", { reason: "Suspended" }, "from the Cluster");

  const [list, then] = await Promise.all([history("sandbox/web"), history("sandbox/web", "--at", during, "--json")]);
  expect(list.stdout.match(/(?<=Z )(cluster .*|.* approved .*)/g)).toEqual([
    `cluster pause requested by ${me}: "false alarm"`,
    `cluster resume requested by ${me}`,
    `cluster pause requested ${why}`,
    expect.stringMatching(/^beforeDrain approved for web-\w+ by .*: "checked"$/),
    `cluster resume requested by ${me}`,
  ]);
  expect(JSON.parse(then.stdout).generations).toMatchObject([
    { role: "outgoing", template: { ref: "v1.0.0" }, gates: [] },
    {
      role: "goal",
      template: { ref: "v1.1.0" },
      began: { configCommit: commit },
      changes: [{ commit, fields: ["the template's files", "template.tag"], reviews: [] }],
      gates: [{ gate: "beforeDrain", by: me, reason: "checked" }],
    },
  ]);
  const log = (...flags: string[]) => world.sandbox.git(world.repo, "log", ...flags, STATUS_BRANCH);
  expect(await log("--patch")).not.toContain(PLANTED);
  expect(await log("--grep=^Repool-Phase: Failed")).toBe("");
});
