import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "yaml";
import type { Moto } from "./moto.ts";

const POLL_MS = 1000;

export function tagsOf({ Tags = [] }: { Tags?: { Key: string; Value: string }[] }): Record<string, string> {
  return Object.fromEntries(Tags.map(({ Key, Value }) => [Key, Value]));
}

export async function runningInstances(moto: Moto) {
  const Filters = [{ Name: "instance-state-name", Values: ["running"] }];
  const { Reservations } = await moto.call("ec2", "describe_instances", { Filters });
  return Reservations.flatMap(({ Instances }) => Instances);
}

export async function userDataOf(moto: Moto, InstanceId: string) {
  const { UserData } = await moto.call("ec2", "describe_instance_attribute", { InstanceId, Attribute: "userData" });
  return Buffer.from(UserData.Value, "base64").toString();
}

export function joinConfiguration(cloudConfig: string) {
  return parse(parse(cloudConfig).write_files.find(({ path }) => path.endsWith("kubeadm.yaml")).content);
}

export function nodeConfig(mime: string) {
  return parse(/application\/node\.eks\.aws\n\n(.*)\n--repool--/s.exec(mime)?.[1] ?? "");
}

/** How a kubelet would register, judged by the user data alone. */
function registrationOf(userData: string, id: string) {
  const labelsIn = (list: string) => Object.fromEntries(list.split(",").map((label) => label.split("=")));
  if (userData.startsWith("#cloud-config")) {
    const { name, taints, kubeletExtraArgs } = joinConfiguration(userData).nodeRegistration;
    return { name, taints, labels: labelsIn(kubeletExtraArgs.find((arg) => arg.name === "node-labels").value) };
  }
  const flag = (name: string) =>
    nodeConfig(userData)
      .spec.kubelet.flags.find((text: string) => text.startsWith(`--${name}=`))
      ?.replace(`--${name}=`, "");
  const taints = (flag("register-with-taints")?.split(",") ?? []).map((taint: string) => {
    const [key, value, effect] = taint.split(/[=:]/);
    return { key, value, effect };
  });
  return { name: id, taints, labels: labelsIn(flag("node-labels")) };
}

/** Gives each running instance a simulated kubelet, through the sandbox's machine files. Resolves after the abort. */
export async function followInstances(moto: Moto, machinesDir: string, signal: AbortSignal) {
  const known = new Set<string>();
  const fileOf = (id: string) => join(machinesDir, `${id}.json`);
  for (; !signal.aborted; await sleep(POLL_MS)) {
    const instances = await runningInstances(moto);
    for (const { InstanceId: id, ImageId: image } of instances.filter(({ InstanceId }) => !known.has(InstanceId))) {
      await writeFile(fileOf(id), JSON.stringify({ ...registrationOf(await userDataOf(moto, id), id), image }));
      known.add(id);
    }
    for (const id of known) {
      if (instances.some(({ InstanceId }) => InstanceId === id)) continue;
      await rm(fileOf(id));
      known.delete(id);
    }
  }
}

const LISTINGS = [
  ["ec2", "describe_vpcs", "Vpcs", "VpcId"],
  ["ec2", "describe_subnets", "Subnets", "SubnetId"],
  ["ec2", "describe_internet_gateways", "InternetGateways", "InternetGatewayId"],
  ["ec2", "describe_route_tables", "RouteTables", "RouteTableId"],
  ["ec2", "describe_security_groups", "SecurityGroups", "GroupId"],
  ["ec2", "describe_volumes", "Volumes", "VolumeId"],
  ["ec2", "describe_launch_templates", "LaunchTemplates", "LaunchTemplateId"],
  ["elbv2", "describe_load_balancers", "LoadBalancers", "LoadBalancerArn"],
  ["elbv2", "describe_target_groups", "TargetGroups", "TargetGroupArn"],
  ["autoscaling", "describe_auto_scaling_groups", "AutoScalingGroups", "AutoScalingGroupName"],
];

/** Everything of the kinds that the templates make, whether it is tagged or not: its tags, by its id. */
export async function inventory(moto: Moto): Promise<Record<string, Record<string, string>>> {
  const entries = (await runningInstances(moto)).map((instance) => [instance.InstanceId, tagsOf(instance)]);
  for (const [service, operation, list, id] of LISTINGS) {
    for (const item of (await moto.call(service, operation))[list]) entries.push([item[id], tagsOf(item)]);
  }
  return Object.fromEntries(entries);
}
