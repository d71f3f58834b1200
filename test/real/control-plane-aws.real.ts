// A control plane's life on moto, with the real provider. The controller's own check judges each plan.
import { expect, onTestFinished, test } from "vitest";
import { endpointKey } from "../../controller/api/record/control-plane.ts";
import type { Generation } from "../../controller/api/record/generation.ts";
import { newUnit } from "../../controller/api/record/unit.ts";
import { whyUnsafe } from "../../controller/policy/safety/plan-check.ts";
import { inventory, runningInstances, tagsOf, userDataOf } from "./aws/instances.ts";
import { AWS_ENV, REGION, startMoto, ZONES } from "./aws/moto.ts";
import { openTemplate } from "./clouds/template.ts";

const [A, B] = ["control-k3f2a-0", "control-k3f2a-1"];
const SECRETS = { token: "abcdef.0123456789abcdef", certificate_key: "cd".repeat(32) };
const HASH = `sha256:${"ab".repeat(32)}`;

test("aws/shared and aws/pool: make the first member, add one, and take the first out", async () => {
  const moto = await startMoto();
  onTestFinished(moto.stop);
  const before = await inventory(moto);
  const [stack, pool] = await Promise.all(
    ["aws/shared", "aws/pool"].map((path) => openTemplate(path, { env: AWS_ENV })),
  );
  const network = (api_load_balancer: object) => ({
    repool: { cluster: "prod", pool: "network", name: "network-b7c2d", owner: "5eed" },
    ...{ region: REGION, zones: ZONES.slice(0, 2), api_load_balancer },
  });
  const restricted = network({ public: true, cidrs: ["192.0.2.0/24"] });
  await expect(stack.plan(restricted)).rejects.toThrow("Nodes would reach a public api_load_balancer");
  await stack.apply(network({}));
  const outputs = await stack.outputs();
  const TargetGroupArn = outputs.api_target_group_arn;

  const [balancer] = (await moto.call("elbv2", "describe_load_balancers")).LoadBalancers;
  expect([balancer.Scheme, outputs.api_endpoint]).toEqual(["internal", `https://${balancer.DNSName}:6443`]);
  const rulesOf = async (id: unknown) =>
    (await moto.call("ec2", "describe_security_groups", { GroupIds: [id] })).SecurityGroups[0].IpPermissions;
  expect(await rulesOf(balancer.SecurityGroups[0])).toMatchObject([
    { ToPort: 6443, IpRanges: [{ CidrIp: "10.40.0.0/16" }] },
  ]);
  expect((await rulesOf(outputs.security_group_id)).filter(({ ToPort }) => ToPort === 6443)).toMatchObject([
    { IpRanges: [], UserIdGroupPairs: [{ GroupId: balancer.SecurityGroups[0] }] },
  ]);
  const { Attributes } = await moto.call("elbv2", "describe_target_group_attributes", { TargetGroupArn });
  expect(Attributes).toContainEqual({ Key: "preserve_client_ip.enabled", Value: "false" });

  const variables = (machines: string[], endpoint: string[], join: object = {}) => ({
    repool: {
      ...{ cluster: "prod", pool: "control", name: "control-k3f2a", owner: "c4ec", labels: {}, taints: [], machines },
      ...{ role: "ControlPlane", first_machine: A, shared: { network: outputs } },
      ordinals: Object.fromEntries(machines.map((name) => [name, Number(name.at(-1))])),
      endpoint_machines: Object.fromEntries(endpoint.map((name) => [endpointKey(name), name])),
    },
    repool_join: { endpoint: outputs.api_endpoint, ...SECRETS, ca_cert_hash: HASH, ...join },
    ...{ ami: moto.images[0], kubernetes_version: "1.34.3", deregistration_seconds: 1 },
  });
  let built: string[] = [];
  /** Returns the machines to which the load balancer then leads. */
  async function step(machines: string[], endpoint: string[], join?: object) {
    const changes = await pool.apply(variables(machines, endpoint, join));
    const units = [...new Set([...built, ...machines])].map((name) =>
      newUnit(name, [], built.includes(name) ? "Running" : "Pending", 0),
    );
    const remove = built.filter((name) => !machines.includes(name));
    const resize = { keep: [], remove, bounds: { min: 1, max: 1 }, targeted: false, endpoint };
    const generation = { units, interruptedApplyId: null } as Generation;
    expect(changes).not.toEqual([]);
    expect(whyUnsafe(changes, generation, resize, [])).toBeUndefined();
    built = machines;
    const { TargetHealthDescriptions } = await moto.call("elbv2", "describe_target_health", { TargetGroupArn });
    const ids = TargetHealthDescriptions.map(({ Target }) => Target.Id);
    const targets = (await runningInstances(moto)).filter(({ InstanceId }) => ids.includes(InstanceId));
    return targets.map((instance) => tagsOf(instance).Name).sort();
  }

  expect(await step([A], [A], { ca_cert_hash: "" })).toEqual([A]);
  expect(await pool.plan(variables([A], [A]))).toEqual([]);
  expect(await step([A, B], [A])).toEqual([A]);
  const instances = (await runningInstances(moto)).sort((a, b) => tagsOf(a).Name.localeCompare(tagsOf(b).Name));
  expect(instances.map(({ Placement }) => Placement.AvailabilityZone)).toEqual(ZONES.slice(0, 2));
  expect(await userDataOf(moto, instances[0].InstanceId)).toContain("InitConfiguration");
  expect(await userDataOf(moto, instances[1].InstanceId)).toContain("JoinConfiguration");
  expect(await step([A, B], [A, B])).toEqual([A, B]);
  expect(await step([A, B], [B])).toEqual([B]);
  expect(await step([B], [B])).toEqual([B]);

  // One plan shows all three refusals, and none of them may quote the user data.
  const wrong = variables([B], [B], { endpoint: "https://other.elb.eu-west-1.amazonaws.com:6443" });
  const ssh_authorized_keys = [`ssh-rsa ${"A".repeat(9000)}`];
  const { message } = await pool.plan({ ...wrong, metadata_hop_limit: 2, ssh_authorized_keys }).catch((error) => error);
  for (const text of ["is not the stack's api_endpoint", "metadata_hop_limit must be 1", "over EC2's limit"]) {
    expect(message).toContain(text);
  }
  expect(message).not.toContain(SECRETS.certificate_key);

  expect(await stack.findStrays(network({}))).toEqual([]);
  await pool.destroyWithoutState(variables([B], [B]));
  await stack.destroyWithoutState(network({}));
  expect(await inventory(moto)).toEqual(before);
});
