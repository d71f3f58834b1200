import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse, parseAllDocuments, stringify } from "yaml";
import { connect } from "../../controller/adapters/kubernetes/client/api.ts";
import { writeFiles } from "../support/git.ts";
import { OFFERS, startRepool } from "../support/repool.ts";
import { eventually, startWorld, type World } from "../support/world.ts";

const RBAC = "/apis/rbac.authorization.k8s.io/v1";

let world: World;
beforeAll(async () => {
  world = await startWorld();
});
afterAll(() => world?.stop());

/** A kubeconfig for a user who can write nothing. */
async function readerConfig() {
  const metadata = { name: "reader" };
  await world.api.create(`${RBAC}/clusterroles`, {
    metadata,
    rules: [{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list", "watch"] }],
  });
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "reader" };
  await world.api.create(`${RBAC}/clusterrolebindings`, {
    metadata,
    roleRef,
    subjects: [{ kind: "User", name: "reader" }],
  });
  const config = parse(await readFile(world.sandbox.kubeconfig, "utf8"));
  for (const { user } of config.users) user.as = "reader";
  const path = join(world.scratch, "reader.yaml");
  await writeFile(path, stringify(config));
  return path;
}

/** A kubeconfig with no credential but a token of the account that the example makes. */
async function preflightAccount() {
  const example = await readFile(new URL("../../examples/ci/preflight-role.yaml", import.meta.url), "utf8");
  const accounts = "/api/v1/namespaces/repool-system/serviceaccounts";
  for (const object of parseAllDocuments(example).map((each) => each.toJS()))
    await world.api.create(
      object.kind === "ServiceAccount" ? accounts : `${RBAC}/${object.kind.toLowerCase()}s`,
      object,
    );
  const { token } = (await world.api.create(`${accounts}/repool-preflight/token`, { spec: {} })).status;
  const config = parse(await readFile(world.sandbox.kubeconfig, "utf8"));
  for (const entry of config.users) entry.user = { token };
  const path = join(world.scratch, "preflight.yaml");
  await writeFile(path, stringify(config));
  const api = await connect({ kind: "file", path });
  await eventually(() => api.get("/api/v1/nodes").catch(() => false));
  return { path, api };
}

test("the preflight reads a real cluster with no right to write, even with none to see a Secret, and runs no engine", async () => {
  await world.setPool("web", { count: 1 });
  expect((await world.runOnce()).code).toBe(0);
  let KUBECONFIG = await readerConfig();
  await Promise.all([
    world.deploy("web", { name: "strict", replicas: 2, budget: { maxUnavailable: 0 } }),
    world.deploy("web", { name: "lone", replicas: 1 }),
  ]);
  await eventually(
    async () => (await world.items("/apis/policy/v1/poddisruptionbudgets"))[0].status.currentHealthy === 2,
  );
  writeFiles(world.checkout, { "pools/web.yaml": world.pool("web", { count: 1, tag: "v1.1.0" }) });
  const spy = await world.spyOnEngine("plan");
  const plan = (...flags) =>
    startRepool(
      ["plan", "--base", "origin/main", ...flags],
      { ...world.sandbox.env, ...OFFERS, ...spy.env, KUBECONFIG },
      world.checkout,
    ).ended;

  const [read, lost] = await Promise.all([plan("--preflight", "--format", "json"), plan("--context", "nowhere")]);
  expect(read).toMatchObject({ code: 0, stderr: "" });
  expect(JSON.parse(read.stdout)).toMatchObject({
    observed: ["sandbox"],
    warnings: [],
    changes: [
      {
        name: "web",
        action: "Replace",
        template: { before: { ref: "v1.0.0" }, after: { ref: "v1.1.0" }, commits: { gained: 1, lost: 0 } },
        preflight: {
          nodes: 1,
          pods: 3,
          blocked: [
            { reason: expect.stringContaining("PodDisruptionBudget default/strict allows no disruption even") },
          ],
          unfit: [],
          surges: [expect.stringContaining("default/lone-")],
        },
      },
    ],
  });
  expect(lost).toMatchObject({ code: 1, stdout: expect.stringMatching(/Replace sandbox\/web.*comes from git alone/s) });

  const account = await preflightAccount();
  KUBECONFIG = account.path;
  for (const path of ["/api/v1/secrets", "/api/v1/namespaces/repool-system/secrets", "/api/v1/configmaps"])
    await expect(account.api.get(path)).rejects.toMatchObject({ status: 403 });
  const [blocked, noDowntime] = await Promise.all([
    plan("--fail-on", "blocked", "--format", "json"),
    plan("--fail-on", "downtime"),
  ]);
  expect(JSON.parse(blocked.stdout)).toEqual(JSON.parse(read.stdout));
  expect(blocked).toMatchObject({
    code: 1,
    stderr: "error: the drain of sandbox/web would block (--fail-on blocked).\n",
  });
  expect(noDowntime).toMatchObject({ code: 0, stderr: "" });

  // With only the role, another cluster is still told from the right one.
  await world.push({ "cluster.yaml": world.cluster({ uid: "00000000-0000-4000-8000-000000000000" }) });
  expect(await plan("--fail-on", "downtime")).toMatchObject({ code: 1, stdout: expect.stringContaining("is refused") });
  expect(await spy.calls()).toBe("");
});
