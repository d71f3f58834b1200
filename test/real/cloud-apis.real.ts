// The real Google and Azure providers, against stand-ins for the clouds' APIs. So the ids in the
// states, and what counts as a change, are the providers' own. It takes minutes, and runs only when it is named.
import { expect, test } from "vitest";
import type { Variables } from "../../controller/api/record/outputs.ts";
import { repoolVariable } from "../../controller/config/template/variables.ts";
import { startAzure } from "./clouds/azure.ts";
import { startGoogle } from "./clouds/google.ts";
import type { StandIn } from "./clouds/stand-in.ts";
import { openTemplate } from "./clouds/template.ts";

const JOIN = { endpoint: "https://10.0.0.10:6443", token: "abcdef.0123456789abcdef", ca_cert_hash: "sha256:00" };
const INGRESS = [{ port: 443, cidrs: ["0.0.0.0/0"] }];
const MACHINE = "web-k3f2a-1";

function stackVariables(inputs: Variables): Variables {
  const facts = { cluster: "prod", pool: "network", generation: "network-a1b2c", owner: "a".repeat(20) };
  return { ...inputs, repool: repoolVariable({ ...facts, machines: [], labels: {}, taints: [] }) };
}

function poolVariables(inputs: Variables, network: Variables, numbers: number[]): Variables {
  const machines = numbers.map((n) => ({ name: `web-k3f2a-${n}`, slot: n, ordinal: n }));
  const facts = { cluster: "prod", pool: "web", generation: "web-k3f2a", owner: "b".repeat(20), shared: { network } };
  const repool = repoolVariable({ ...facts, machines, labels: {}, taints: [] });
  return { ...inputs, kubernetes_version: "1.34.3", repool, repool_join: JOIN };
}

const CLOUDS = {
  gcp: {
    start: startGoogle,
    stack: { project: "my-project", region: "europe-west1" },
    pool: { image: "projects/ubuntu-os-cloud/global/images/ubuntu-1", zones: ["europe-west1-b", "europe-west1-c"] },
    /** What the CSI driver and gcloud do to a running machine. */
    use({ resources }: StandIn) {
      const instance = resources.get(`projects/my-project/zones/europe-west1-c/instances/${MACHINE}`);
      instance.disks.push({ source: "projects/my-project/zones/europe-west1-c/disks/pvc-1", mode: "READ_WRITE" });
      instance.metadata.items.push({ key: "ssh-keys", value: "ann:ssh-ed25519 AAAA" });
    },
    /** A machine that somebody deleted, and what that leaves outside the state. */
    lose({ resources }: StandIn) {
      for (const kind of ["instances", "disks"]) {
        resources.delete(`projects/my-project/zones/europe-west1-c/${kind}/${MACHINE}`);
      }
      return [];
    },
  },
  azure: {
    start: startAzure,
    stack: { subscription_id: "01234567-89ab-cdef-0123-456789abcdef", resource_group: "Prod", location: "westeurope" },
    pool: {
      image: "Canonical:ubuntu-24_04-lts:server:24.04.1",
      ssh_public_key: `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${"A".repeat(43)}`,
    },
    /** What the CSI driver and the controller manager do. */
    use({ resources }: StandIn) {
      const find = (kind: string) => [...resources.values()].find(({ id }) => id.endsWith(`/${kind}/${MACHINE}`));
      find("virtualMachines").properties.storageProfile.dataDisks.push({
        lun: 0,
        name: "pvc-1",
        createOption: "Attach",
      });
      find("networkInterfaces").properties.ipConfigurations[0].properties.loadBalancerBackendAddressPools = [
        { id: "lb" },
      ];
    },
    lose({ resources }: StandIn) {
      resources.delete([...resources.keys()].find((id) => id.endsWith(`/virtualMachines/${MACHINE}`)));
      return [{ address: "azurerm_managed_disk.left_behind", generation: "web-k3f2a", machine: MACHINE }];
    },
  },
};

test.each(["gcp", "azure"] as const)("%s: build, resize, and delete by the inventories alone", async (name) => {
  const { start, use, lose, ...inputs } = CLOUDS[name];
  const cloud = await start();
  const [stack, pool] = [await openTemplate(`${name}/shared`, cloud), await openTemplate(`${name}/pool`, cloud)];

  await stack.apply(stackVariables({ ...inputs.stack, ingress: INGRESS }));
  const closed = stackVariables(inputs.stack);
  expect((await stack.apply(closed)).map(({ action }) => action)).toEqual(["update"]);
  expect(await stack.plan(closed)).toEqual([]);
  expect(await stack.findStrays(closed)).toEqual([]);
  const stackResources = [...cloud.resources.keys()];

  const network = await stack.outputs();
  const sized = (...numbers: number[]) => poolVariables(inputs.pool, network, numbers);
  await pool.apply(sized(0, 1));
  use(cloud);
  const resize = (await pool.apply(sized(1, 2))).map(({ action, keys }) => `${action} ${keys}`);
  expect(new Set(resize)).toEqual(new Set(["delete web-k3f2a-0", "create web-k3f2a-2"]));
  expect([...cloud.resources.keys()].filter((id) => id.endsWith("web-k3f2a-0"))).toEqual([]);
  expect(await pool.findStrays(sized(1, 2))).toEqual([]);

  const leftOver = lose(cloud);
  expect((await pool.findStrays(sized(1, 2))).map(({ entry }) => entry)).toMatchObject(leftOver);

  await pool.destroyWithoutState(sized());
  expect([...cloud.resources.keys()]).toEqual(stackResources);
  await stack.destroyWithoutState(closed);
  expect([...cloud.resources.keys()]).toEqual([]);
});
