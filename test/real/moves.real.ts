import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { NAMESPACE } from "../../controller/api/names.ts";
import { manifest, startWorld, type World } from "../support/world.ts";

/** Any other name would replace the network, and any other state would make it again. */
const STACK = `
variable "repool" { type = object({ cluster = string, pool = string }) }
variable "directory" { type = string }
variable "dns" { default = "one" }
resource "local_file" "network" {
  filename = "\${var.directory}/\${var.repool.cluster}-\${var.repool.pool}.network"
  content  = "10.0.0.0/16"
}
resource "terraform_data" "dns" { input = var.dns }
output "id" { value = local_file.network.id }`;

const SECRETS = `/api/v1/namespaces/${NAMESPACE}/secrets`;

let world: World;
beforeAll(async () => {
  world = await startWorld();
});
afterAll(() => world?.stop());

test("a pool, its stack and its Cluster are renamed, and every machine and pod stays", async () => {
  const { repository, release } = await world.forkTemplates("moves");
  await release("v2", { "stack/main.tf": STACK });
  const states = join(world.scratch, "states");
  const cluster = (name: string) =>
    manifest("Cluster", name, {
      connection: { context: "sandbox" },
      state: { backend: "local", config: { workspace_dir: states } },
    });
  const stack = (name: string, { dns, ...spec }: Record<string, unknown> = {}) =>
    manifest("SharedStack", name, {
      cluster: "sandbox",
      template: { repository, path: "stack", tag: "v2" },
      inputs: { directory: world.scratch, dns },
      ...spec,
    });
  const pool = (name: string, spec: object) => world.pool(name, { count: 1, deletionPolicy: "Delete", ...spec });
  const apply = async (files: Record<string, string | null>) => {
    await world.push(files);
    // Each run is a new process with an empty disk, which knows nothing of a Cluster that has left git.
    const { code, stderr } = await world.runOnce();
    expect(code, stderr).toBe(0);
  };
  const footprint = async () => {
    const machines = (await world.machines("web")).map((name) => join(world.sandbox.machinesDir, `${name}.json`));
    const files = [...machines, join(world.scratch, "sandbox-net.network")];
    const objects = [...(await world.nodes("web")), ...(await world.items("/api/v1/namespaces/default/pods"))];
    return {
      files: await Promise.all(files.map(async (file) => `${file} ${(await stat(file)).mtimeMs}`)),
      objects: objects.map(({ metadata }) => `${metadata.uid} ${metadata.deletionTimestamp}`),
    };
  };

  // This stack alone has its state in the cluster.
  await apply({ "keys.yaml": stack("keys") });
  await apply({
    "cluster.yaml": cluster("sandbox"),
    "net.yaml": stack("net"),
    "web.yaml": pool("web", { uses: ["net"] }),
  });
  await world.deploy("web", { name: "shop", replicas: 2 });
  const [before, stateNames] = [await footprint(), await readdir(states)];
  expect([before.files.length, before.objects.length]).toEqual([2, 3]);

  await apply({
    "net.yaml": stack("vpc", { movedFrom: { name: "net" } }),
    "web.yaml": null,
    "pools/api.yaml": pool("api", { uses: ["vpc"], movedFrom: { name: "web" } }),
  });
  expect((await world.history("web")).slice(-2).map(({ subject }) => subject)).toEqual([
    "sandbox/web: moving to sandbox/api",
    "sandbox/web: moved to sandbox/api",
  ]);
  expect(await world.status("api")).toMatchObject({ phase: "Ready", movedFrom: "sandbox/web" });

  const earlier = await world.items(SECRETS, "repool.dev/cluster");
  const renamed = { cluster: "prod", movedFrom: { cluster: "sandbox" } };
  await apply({
    "cluster.yaml": cluster("prod"),
    "keys.yaml": stack("keys", renamed),
    "net.yaml": stack("vpc", { ...renamed, dns: "two" }),
    "pools/api.yaml": pool("api", { uses: ["vpc"], ...renamed }),
  });
  expect(await world.status("api")).toMatchObject({ phase: "Moved", movedTo: "prod/api" });
  expect(await world.status("clusters/prod/pools/api.yaml")).toMatchObject({
    phase: "Ready",
    movedFrom: "sandbox/api",
  });
  expect(await footprint()).toEqual(before);
  expect(await readdir(states)).toEqual(stateNames);
  expect((await world.stored()).filter((name) => /^repool-(snapshot|outputs|log)\.sandbox\./.test(name))).toEqual([]);

  // As after a restore of etcd from before that move: the old Cluster's backup must not take the generations for finished.
  for (const { metadata } of await world.items(SECRETS, "repool.dev/cluster"))
    await world.api.delete(`${SECRETS}/${metadata.name}`);
  for (const { metadata, data } of earlier)
    await world.api.create(SECRETS, { metadata: { name: metadata.name, labels: metadata.labels }, data });
  await apply({ "README.md": "Restored" });
  expect(await world.record("api")).toMatchObject({ movedTo: { cluster: "prod" }, generations: [] });
  expect(await world.items(SECRETS, "tfstate=true")).toHaveLength(1);

  // The moved generation grows from its own snapshot and state, and a new pool of the old name comes and goes beside it.
  const grown = pool("api", { cluster: "prod", uses: ["vpc"], count: 2 });
  await apply({ "pools/api.yaml": grown, "web.yaml": pool("web", { cluster: "prod" }) });
  expect(await world.machines("web")).toHaveLength(3);
  await apply({ "web.yaml": null });
  const after = await footprint();
  expect(after.files).toHaveLength(3);
  expect(after).toEqual({
    files: expect.arrayContaining(before.files),
    objects: expect.arrayContaining(before.objects),
  });
});
