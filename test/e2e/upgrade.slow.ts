import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { readDeprecatedApis, readServerVersions } from "../../controller/adapters/kubernetes/actions/server-info.ts";
import { connect } from "../../controller/adapters/kubernetes/client/api.ts";
import { KUBERNETES_VERSION } from "../../controller/sandbox/programs/catalog.ts";
import { eventually, manifest, startWorld, type World } from "../support/world.ts";

const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const STACK = "clusters/sandbox/stacks/control.yaml";
const MINOR = Number(KUBERNETES_VERSION.split(".")[1]);

/** It stands for a managed control plane, whose upgrade lasts until the test makes a file. */
const MAIN = `
variable "kubernetes_version" { type = string }
variable "directory" { type = string }
resource "terraform_data" "control_plane" {
  triggers_replace = var.kubernetes_version
  provisioner "local-exec" { command = "until [ -e '\${var.directory}/\${var.kubernetes_version}' ]; do sleep 0.1; done" }
}`;

let world: World;
beforeAll(async () => {
  world = await startWorld();
});
afterAll(() => world?.stop());

test("one line upgrades the control plane's stack and then the workers, and cannot skip a version", async () => {
  const [old, next] = [`1.${MINOR}.0`, `1.${MINOR}.1`];
  const version = (kubernetesVersion: string) => ({ "cluster.yaml": world.cluster({ kubernetesVersion }) });
  const kubelets = async () => (await world.nodes("web")).map(({ status }) => status.nodeInfo.kubeletVersion);
  const { repository, release } = await world.forkTemplates("control");
  await release("v2", { "control/main.tf": MAIN });
  const template = { repository, path: "control", tag: "v2" };
  const spec = { cluster: "sandbox", template, inputs: { directory: world.scratch }, destructiveChanges: "InPlace" };
  await writeFile(join(world.scratch, old), "");
  await world.push({ ...version(old), "control.yaml": manifest("SharedStack", "control", spec) });
  world.start();
  await world.settle("web", { count: 1 });

  const configCommit = await world.push(version(next));
  await world.until(STACK, { reason: "Updating" });
  await world.until("web", { phase: "Waiting", reason: "AwaitingControlPlane" }, `the stack control to run ${next}`);
  expect(await kubelets()).toEqual([`v${old}`]);
  await writeFile(join(world.scratch, next), "");
  await world.until("web", { phase: "Ready", configCommit });
  expect(await kubelets()).toEqual([`v${next}`]);

  await world.push(version(`1.${MINOR + 2}.0`));
  await world.until(STACK, { phase: "Waiting", reason: "VersionSkew" }, `an API server is at v${KUBERNETES_VERSION}`);
  await world.until("web", { reason: "AwaitingControlPlane" });
});

test("anyone may read the version, and the metrics take one rule", async () => {
  const config = parse(await readFile(world.sandbox.kubeconfig, "utf8"));
  config.users[0].user.as = "planner";
  const api = await connect({ kind: "text", origin: "the test", read: async () => stringify(config) });
  expect(await readServerVersions(api)).toEqual([`v${KUBERNETES_VERSION}`]);
  await expect(readDeprecatedApis(api)).rejects.toThrow(
    'HTTP 403: forbidden: User "planner" cannot get path "/metrics"',
  );

  const metadata = { name: "planner" };
  await world.api.create(`${RBAC}/clusterroles`, {
    metadata,
    rules: [{ nonResourceURLs: ["/metrics"], verbs: ["get"] }],
  });
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", ...metadata };
  await world.api.create(`${RBAC}/clusterrolebindings`, {
    metadata,
    roleRef,
    subjects: [{ kind: "User", ...metadata }],
  });
  // Endpoints are deprecated, but no release removes them.
  await world.api.get("/api/v1/endpoints");
  expect(await world.api.getText("/metrics")).toMatch(/^apiserver_requested_deprecated_apis.*"endpoints"/m);
  expect(await eventually(() => readDeprecatedApis(api).catch(() => undefined))).toEqual([]);
});
