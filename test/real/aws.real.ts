import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { headName } from "../../controller/adapters/kubernetes/store/state-objects.ts";
import { NAMESPACE } from "../../controller/api/names.ts";
import { eventually, manifest, startWorld, type World } from "../support/world.ts";
import {
  followInstances,
  inventory,
  joinConfiguration,
  nodeConfig,
  runningInstances,
  tagsOf,
  userDataOf,
} from "./aws/instances.ts";
import { AWS_ENV, type Moto, REGION, startMoto, ZONES } from "./aws/moto.ts";
import { heldObjects } from "./kills/states.ts";

const STACK_STATUS = "clusters/sandbox/stacks/network.yaml";
const TAINT = { key: "dedicated", value: "batch", effect: "NoSchedule" };
const COMMON = {
  cluster: "sandbox",
  env: Object.keys(AWS_ENV).map((name) => ({ name, inherit: true })),
  deletionPolicy: "Delete",
};
const QUICK = { minReady: "0s", loadBalancerDelay: "0s", soak: "0s" };

let moto: Moto;
let world: World;
let controller: ReturnType<World["start"]>;
let before: object;
let following: Promise<void>;
const over = new AbortController();

beforeAll(async () => {
  [moto, world] = await Promise.all([startMoto(), startWorld()]);
  before = await inventory(moto);
  following = followInstances(moto, world.sandbox.machinesDir, over.signal);
  await world.push({ "cluster.yaml": world.cluster({ join: { kubeadm: { endpoint: "https://api.invalid:6443" } } }) });
  controller = world.start(["--allow-env", "AWS_*"], { ...AWS_ENV, TF_CLI_CONFIG_FILE: moto.engineConfig });
});
afterAll(async () => {
  over.abort();
  await following;
  await Promise.all([world?.stop(), moto?.stop()]);
});

async function settle(name: string, spec: object) {
  const configCommit = await world.push({
    [`pools/${name}.yaml`]: manifest("NodePool", name, { ...COMMON, rollout: QUICK, ...spec }),
  });
  const { generations } = await world.until(name, { phase: "Ready", configCommit });
  expect(generations).toHaveLength(1);
  return generations[0].name;
}

async function instancesOf(pool: string) {
  const own = (await runningInstances(moto)).filter((instance) => tagsOf(instance)["repool.dev/pool"] === pool);
  return own.sort((a, b) => tagsOf(a).Name.localeCompare(tagsOf(b).Name));
}

const idsOf = async (pool: string) => (await instancesOf(pool)).map(({ InstanceId }) => InstanceId);
const imagesOf = async (pool: string) => (await instancesOf(pool)).map(({ ImageId }) => ImageId);

// The two stories share nothing but the controller, and most of their time goes to the provider's fixed waits.
describe.concurrent("the built-in templates on moto", () => {
  test("aws/shared and aws/pool: create, scale, roll, replace the stack", async () => {
    const network = (cidr: string) =>
      manifest("SharedStack", "network", {
        ...COMMON,
        template: { path: "aws/shared" },
        inputs: { region: REGION, zones: ZONES, cidr },
        destructiveChanges: "BlueGreen",
      });
    const web = (count: number, ami: string) =>
      settle("web", {
        count,
        template: { path: "aws/pool" },
        uses: ["network"],
        inputs: { ami, kubernetes_version: "1.34.3" },
      });
    const ownVpcs = async () => (await moto.call("ec2", "describe_vpcs")).Vpcs.filter(({ IsDefault }) => !IsDefault);

    await world.push({ "network.yaml": network("10.40.0.0/16") });
    const first = await web(2, moto.images[0]);
    const built = await instancesOf("web");
    const tags = { "repool.dev/cluster": "sandbox", "repool.dev/pool": "web", "repool.dev/generation": first };
    const own = { Name: `${first}-0`, "repool.dev/machine": `${first}-0` };
    expect(tagsOf(built[0])).toEqual({ ...tags, ...own, "repool.dev/owner": (await world.record("web"))?.owner });
    expect(built[0].MetadataOptions).toMatchObject({ HttpTokens: "required", HttpPutResponseHopLimit: 1 });
    const VolumeIds = built[0].BlockDeviceMappings.map(({ Ebs }) => Ebs.VolumeId);
    const { Volumes } = await moto.call("ec2", "describe_volumes", { VolumeIds });
    expect(Volumes.map((volume) => [volume.Encrypted, tagsOf(volume)])).toEqual([[true, tagsOf(built[0])]]);
    const GroupIds = built[0].SecurityGroups.map(({ GroupId }) => GroupId);
    const [{ IpPermissions }] = (await moto.call("ec2", "describe_security_groups", { GroupIds })).SecurityGroups;
    expect(IpPermissions).toMatchObject([{ IpRanges: [], UserIdGroupPairs: [{ GroupId: GroupIds[0] }] }]);
    const { token } = joinConfiguration(await userDataOf(moto, built[0].InstanceId)).discovery.bootstrapToken;
    expect(token).toMatch(/^[a-z0-9]{6}\.[a-z0-9]{16}$/);
    await world.deploy("web", { name: "shop", replicas: 3, budget: { maxUnavailable: 1 } });

    expect(await web(3, moto.images[0])).toBe(first);
    const grown = await idsOf("web");
    expect(grown.slice(0, 2)).toEqual(built.map(({ InstanceId }) => InstanceId));
    expect((await instancesOf("web")).map(({ Placement }) => Placement.AvailabilityZone)).toEqual(ZONES);
    expect(await web(2, moto.images[0])).toBe(first);
    expect((await idsOf("web")).map((id) => grown.includes(id))).toEqual([true, true]);

    expect(await web(2, moto.images[1])).not.toBe(first);
    expect(await imagesOf("web")).toEqual([moto.images[1], moto.images[1]]);

    const configCommit = await world.push({ "network.yaml": network("10.41.0.0/16") });
    const isMoved = async () =>
      (await instancesOf("web")).every(({ PrivateIpAddress }) => PrivateIpAddress.startsWith("10.41."));
    await eventually(isMoved, () => controller.output.stderr);
    await eventually(
      async () => (await ownVpcs()).length === 1,
      () => controller.output.stderr,
    );
    await world.until(STACK_STATUS, { phase: "Ready", configCommit });
    const [vpc] = await ownVpcs();
    expect(tagsOf(vpc)).toMatchObject({ "repool.dev/cluster": "sandbox", "repool.dev/pool": "network" });
    expect((await instancesOf("web")).map(({ VpcId }) => VpcId)).toEqual([vpc.VpcId, vpc.VpcId]);
    expect(world.availability.lowest("shop")).toBeGreaterThanOrEqual(2);
    expect(controller.output.stderr).not.toContain(token);
  });

  test("aws/eks-pool: create, grow in place, roll", async () => {
    const batch = (count: number, ami: string) =>
      settle("batch", {
        count,
        template: { path: "aws/eks-pool" },
        labels: { "node-role.kubernetes.io/batch": "yes" },
        taints: [TAINT],
        inputs: { ami, ...moto.eksInputs },
      });
    const groups = async () => (await moto.call("autoscaling", "describe_auto_scaling_groups")).AutoScalingGroups;

    const first = await batch(2, moto.images[0]);
    const built = await idsOf("batch");
    expect(tagsOf((await groups())[0])).toMatchObject({
      "repool.dev/generation": first,
      "k8s.io/cluster-autoscaler/enabled": "true",
      "k8s.io/cluster-autoscaler/prod": "owned",
      "k8s.io/cluster-autoscaler/node-template/label/repool.dev/pool": "batch",
      "k8s.io/cluster-autoscaler/node-template/label/node-role.kubernetes.io/batch": "yes",
      "k8s.io/cluster-autoscaler/node-template/taint/dedicated": "batch:NoSchedule",
    });
    const { cluster } = await moto.call("eks", "describe_cluster", { name: "prod" });
    expect(nodeConfig(await userDataOf(moto, built[0])).spec).toEqual({
      cluster: {
        name: "prod",
        apiServerEndpoint: cluster.endpoint,
        certificateAuthority: cluster.certificateAuthority.data,
        cidr: "172.20.0.0/16",
      },
      kubelet: { flags: [expect.stringContaining(first), "--register-with-taints=dedicated=batch:NoSchedule"] },
    });

    expect(await batch(3, moto.images[0])).toBe(first);
    expect(await idsOf("batch")).toEqual(expect.arrayContaining(built));

    const second = await batch(3, moto.images[1]);
    expect(await groups()).toMatchObject([{ AutoScalingGroupName: `sandbox-${second}` }]);
    expect(await imagesOf("batch")).toEqual(Array(3).fill(moto.images[1]));
  });
});

// The destroys above had their states. These must find everything by its tag, and under the id that the state had.
test("once all is deleted with its state lost, moto holds nothing of ours, and the cluster no node", async () => {
  expect(await inventory(moto)).not.toEqual(before);
  const held = await heldObjects(world);
  for (const generation of new Set(held.map((object) => object.generation))) {
    await world.api.delete(`/api/v1/namespaces/${NAMESPACE}/secrets/${headName(generation)}`);
  }
  await world.api.delete("/apis/policy/v1/namespaces/default/poddisruptionbudgets/shop");
  await world.api.delete("/apis/apps/v1/namespaces/default/deployments/shop");
  await world.push({ "pools/web.yaml": null, "pools/batch.yaml": null, "network.yaml": null });
  for (const name of ["web", "batch", STACK_STATUS]) await world.until(name, { phase: "Deleted" });
  expect(await inventory(moto)).toEqual(before);
  expect(await world.items("/api/v1/nodes")).toEqual([]);
  const removals = controller.output.stderr.split("\n").filter((line) => line.includes("destroyed what no state held"));
  const removed = removals.join("\n").match(/aws_\w+\.\w+ [\w-]+/g) ?? [];
  expect(removed.sort()).toEqual(held.map(({ type, name, attributes }) => `${type}.${name} ${attributes.id}`).sort());
});
