import { afterAll, beforeAll, expect, test } from "vitest";
import { writeFiles } from "../support/git.ts";
import { OFFERS, startRepool } from "../support/repool.ts";
import { eventually, startWorld, type World } from "../support/world.ts";
import { type Members, OLD_API, startMembers } from "./upgrade/members.ts";

let world: World;
let members: Members;
beforeAll(async () => {
  world = await startWorld();
  members = await startMembers(world);
});
afterAll(async () => {
  await members?.stop();
  await world?.stop();
});

const kubelets = async () => (await world.nodes("web")).map(({ status }) => status.nodeInfo.kubeletVersion);

test("workers wait while any API server is at 1.33, and roll once all are at 1.34", async () => {
  const env = { KUBECONFIG: members.kubeconfig };
  await world.push({ "cluster.yaml": world.cluster({ kubernetesVersion: "1.33.4" }) });
  world.start([], env);
  await world.settle("web", { count: 1 });
  await world.deploy("web", { name: "shop", replicas: 3, budget: { maxUnavailable: 1 } });

  const upgraded = { "cluster.yaml": world.cluster({ kubernetesVersion: "1.34.3" }) };
  await members.api.get(`/apis/${OLD_API}/validatingadmissionpolicies`);
  writeFiles(world.checkout, upgraded);
  const args = ["plan", "--base", "origin/main", "--preflight", "--format", "json"];
  const planned = await startRepool(args, { ...world.sandbox.env, ...OFFERS, ...env }, world.checkout).ended;
  expect(planned.code).toBe(1);
  expect(JSON.parse(planned.stdout)).toMatchObject({
    problems: [{ file: "cluster.yaml", message: expect.stringMatching(/newer than the control plane.*v1\.33\.4/) }],
    removedApis: [
      { cluster: "sandbox", apiVersion: OLD_API, resource: "validatingadmissionpolicies", removedIn: "1.34" },
    ],
  });

  await world.push(upgraded);
  await world.until("web", { phase: "Waiting", reason: "AwaitingControlPlane" }, "an API server is at v1.33.4");
  const configCommit = await world.setPool("web", { count: 2 });
  await eventually(async () => (await kubelets()).length === 2);
  await world.until("web", { reason: "AwaitingControlPlane", configCommit });

  // Four polls of 16 connections, of which the new member answers three in four.
  members.serveFrom("1.34", "1.34", "1.34", "1.33");
  const before = members.connections();
  await eventually(() => members.connections() > before + 4 * 16);
  expect(await world.status("web")).toMatchObject({ reason: "AwaitingControlPlane" });
  expect(await kubelets()).toEqual(["v1.33.4", "v1.33.4"]);

  members.serveFrom("1.34");
  await world.until("web", { phase: "Ready" });
  expect(await kubelets()).toEqual(["v1.34.3", "v1.34.3"]);
  expect(world.availability.lowest("shop")).toBeGreaterThanOrEqual(2);
});
