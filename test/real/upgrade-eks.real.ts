import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BUILT_IN_TEMPLATES } from "../../controller/cli/release.ts";
import { scratchDirectory } from "../support/git.ts";
import { testPrograms } from "../support/programs.ts";
import { startRepool } from "../support/repool.ts";
import { manifest, startWorld, type World } from "../support/world.ts";
import { followInstances, runningInstances } from "./aws/instances.ts";
import { AWS_ENV, type Moto, REGION, startMoto } from "./aws/moto.ts";
import { type Members, startMembers } from "./upgrade/members.ts";

const STACK = "clusters/sandbox/stacks/eks.yaml";
const COMMON = { cluster: "sandbox", env: Object.keys(AWS_ENV).map((name) => ({ name, inherit: true })) };

let moto: Moto;
let world: World;
let members: Members;
let following: Promise<void>;
const over = new AbortController();

beforeAll(async () => {
  moto = await startMoto();
});
afterAll(async () => {
  over.abort();
  await following;
  await members?.stop();
  await Promise.all([world?.stop(), moto?.stop()]);
});

const described = async () => (await moto.call("eks", "describe_cluster", { name: "shop" })).cluster;
const images = async () => (await runningInstances(moto)).map(({ ImageId }) => ImageId);

/** Has AWS recommend a new image for that version. */
async function release(version: string, day: string): Promise<string> {
  const Name = `amazon-eks-node-al2023-x86_64-standard-${version}-v${day}`;
  const { ImageId } = await moto.call("ec2", "register_image", { Name });
  const parameter = `/stand-in/${version}/amazon-linux-2023/x86_64/standard/recommended/image_id`;
  await moto.call("ssm", "put_parameter", { Name: parameter, Value: ImageId, Type: "String", Overwrite: true });
  return ImageId;
}

function workers(count: number) {
  const rollout = { minReady: "0s", loadBalancerDelay: "0s", soak: "0s" };
  const spec = {
    ...COMMON,
    count,
    rollout,
    template: { path: "aws/eks-pool" },
    uses: ["eks"],
    deletionPolicy: "Delete",
  };
  const all = { ...moto.eksInputs, eks_cluster: "shop" };
  return { "workers.yaml": manifest("NodePool", "workers", { ...spec, inputs: all }) };
}

test("one line upgrades an EKS cluster in place, and then its pool", async () => {
  world = await startWorld();
  members = await startMembers(world);
  following = followInstances(moto, world.sandbox.machinesDir, over.signal);
  await moto.call("eks", "create_cluster", {
    name: "shop",
    version: "1.33",
    roleArn: "arn:aws:iam::123456789012:role/eks",
    resourcesVpcConfig: {
      subnetIds: moto.eksInputs.subnet_ids,
      endpointPrivateAccess: true,
      endpointPublicAccess: false,
    },
    kubernetesNetworkConfig: { serviceIpv4Cidr: "172.20.0.0/16" },
    logging: { clusterLogging: [{ types: ["audit"], enabled: true }] },
    encryptionConfig: [{ resources: ["secrets"], provider: { keyArn: `arn:aws:kms:${REGION}:123456789012:key/1` } }],
    tags: { team: "shop" },
  });
  const made = await described();
  const [first, next] = [await release("1.33", "20261101"), await release("1.34", "20261101")];
  const stack = { ...COMMON, template: { path: "aws/eks-cluster" }, inputs: { region: REGION, eks_cluster: "shop" } };
  const version = (kubernetesVersion: string) => ({ "cluster.yaml": world.cluster({ kubernetesVersion }) });
  await world.push({ ...version("1.33"), "eks.yaml": manifest("SharedStack", "eks", stack), ...workers(1) });
  const env = { ...AWS_ENV, TF_CLI_CONFIG_FILE: moto.engineConfig, KUBECONFIG: members.kubeconfig };
  world.start(["--allow-env", "AWS_*"], env);
  const { generations } = await world.until("workers", { phase: "Ready" });
  expect([await described(), await images()]).toEqual([made, [first]]);

  await release("1.33", "20261201");
  const grown = await world.until("workers", { phase: "Ready", configCommit: await world.push(workers(2)) });
  expect([grown.generations[0].name, await images()]).toEqual([generations[0].name, [first, first]]);

  const configCommit = await world.push(version("1.34"));
  await world.until(STACK, { phase: "Ready", configCommit });
  await world.until("workers", { reason: "AwaitingControlPlane" }, "an API server is at v1.33.4");
  expect([await described(), await images()]).toEqual([{ ...made, version: "1.34" }, [first, first]]);
  members.serveFrom("1.34");
  await world.until("workers", { phase: "Ready", configCommit });
  expect(await images()).toEqual([next, next]);

  await world.push(version("1.33"));
  await world.until(STACK, { phase: "Waiting", reason: "VersionSkew" }, "cannot go down to 1.33");
  await world.until("workers", { reason: "AwaitingControlPlane" });

  // With a version of its own, and told to go, the stack has only its template to stop it.
  const reckless = { ...stack, inputs: { ...stack.inputs, kubernetes_version: "1.33" }, deletionPolicy: "Delete" };
  await world.push({ ...version("1.34"), "eks.yaml": manifest("SharedStack", "eks", reckless) });
  await world.until(STACK, { phase: "Failed" }, "Resource precondition failed");
  // The run has credentials, so the template's own words stay out of git.
  const { stdout } = await world.command(["logs", "sandbox/stack.eks"]).ended;
  expect(stdout).toContain("can be given only that version or 1.35");
  await world.push({ "eks.yaml": null, "workers.yaml": null });
  await world.until(STACK, { reason: "EngineFailed" }, "Instance cannot be destroyed");
  expect(await described()).toEqual({ ...made, version: "1.34" });
});

test.each([
  ["1.34", 0, "growing only"],
  ["1.35", 1, "image of another Kubernetes version"],
])("aws/eks-pool at %s, with an image of 1.34, is checked with code %d", async (version, code, says) => {
  const file = join(scratchDirectory(), "values.yaml");
  const inputs = { ...moto.eksInputs, ami: await release("1.34", `2027010${code + 1}`), kubernetes_version: version };
  await writeFile(file, JSON.stringify({ inputs }));
  const args = ["template", "check", join(BUILT_IN_TEMPLATES, "aws/eks-pool"), "--values", file];
  const { ended } = startRepool(args, {
    ...(await testPrograms()).env,
    ...AWS_ENV,
    TF_CLI_CONFIG_FILE: moto.engineConfig,
  });
  expect(await ended).toMatchObject({ code, stdout: expect.stringContaining(says) });
});
