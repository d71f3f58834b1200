import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import pLimit from "p-limit";
import { startChild } from "../../../controller/sandbox/child.ts";
import { eventually } from "../../support/world.ts";
import { requireIsolation } from "../isolation/isolate.ts";
import { condaPrefix } from "../programs.ts";

export type Moto = Awaited<ReturnType<typeof startMoto>>;

export const REGION = "eu-west-1";
export const ZONES = ["eu-west-1a", "eu-west-1b", "eu-west-1c"];

const CLIENT = fileURLToPath(new URL("client.py", import.meta.url));
const SERVER = fileURLToPath(new URL("server.py", import.meta.url));
/** Any port is free, since the tests have a network of their own. */
const PORT = "4566";

/** All that an AWS client needs in order to reach moto, and nothing else. */
export const AWS_ENV = {
  AWS_ENDPOINT_URL: `http://127.0.0.1:${PORT}`,
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_ACCESS_KEY_ID: "moto-key-id",
  AWS_SECRET_ACCESS_KEY: "moto-secret-key",
};

/** A stand-in for AWS on loopback, with what an account would already hold: two images, and an EKS cluster. */
export async function startMoto() {
  requireIsolation();
  const directory = await mkdtemp(join(tmpdir(), "repool-moto-"));
  const python = join(condaPrefix("moto"), "bin", "python");
  const env = { ...AWS_ENV, AWS_DEFAULT_REGION: REGION, HOME: directory };
  const args = ["-B", SERVER, "--host", "127.0.0.1", "--port", PORT];
  const server = startChild(python, args, { cwd: directory, env, logFile: join(directory, "log") });
  await eventually(() => fetch(`${AWS_ENV.AWS_ENDPOINT_URL}/moto-api/`).catch(() => false), server.logTail);

  const client = execa(python, [CLIENT], { env, extendEnv: false, buffer: false, reject: false });
  const answers = createInterface({ input: client.stdout })[Symbol.asyncIterator]();
  const inTurn = pLimit(1);
  /** Takes boto3's names. */
  const call = (service: string, operation: string, parameters: object = {}) =>
    inTurn(async () => {
      client.stdin.write(`${JSON.stringify([service, operation, parameters])}\n`);
      const { result, error } = JSON.parse((await answers.next()).value);
      if (error) throw new Error(`${operation}: ${error}`);
      return result;
    });

  const images: string[] = [];
  for (const { ImageId } of (await call("ec2", "describe_images", { Owners: ["amazon"] })).Images.slice(0, 2)) {
    images.push(ImageId);
  }
  return {
    call,
    images,
    eksInputs: await createEksCluster(call),
    /** For TF_CLI_CONFIG_FILE. */
    engineConfig: await mirrorProvider(directory),
    async stop() {
      client.stdin.end();
      await Promise.all([client, server.stop()]);
      await rm(directory, { recursive: true, force: true });
    },
  };
}

// biome-ignore lint/suspicious/noExplicitAny: boto3's answers have no types here
async function createEksCluster(call: (service: string, operation: string, parameters?: object) => Promise<any>) {
  const subnetIds = (await call("ec2", "describe_subnets")).Subnets.map(({ SubnetId }) => SubnetId);
  const securityGroupIds = (await call("ec2", "describe_security_groups")).SecurityGroups.map(({ GroupId }) => GroupId);
  const roleOf = async (name: string) => {
    const { Role } = await call("iam", "create_role", { RoleName: name, AssumeRolePolicyDocument: "{}" });
    await call("iam", "create_instance_profile", { InstanceProfileName: name });
    await call("iam", "add_role_to_instance_profile", { InstanceProfileName: name, RoleName: name });
    return Role.Arn;
  };
  await roleOf("nodes");
  await call("eks", "create_cluster", {
    name: "prod",
    roleArn: "arn:aws:iam::123456789012:role/eks",
    resourcesVpcConfig: { subnetIds },
    kubernetesNetworkConfig: { serviceIpv4Cidr: "172.20.0.0/16" },
  });
  const managed = { nodegroupName: "legacy-workers", nodeRole: await roleOf("legacy"), subnets: subnetIds };
  await call("eks", "create_nodegroup", { clusterName: "prod", ...managed });
  return {
    region: REGION,
    eks_cluster: "prod",
    subnet_ids: subnetIds,
    security_group_ids: securityGroupIds,
    instance_profile: "nodes",
  };
}

/** OpenTofu looks under its own registry's name. It follows a link to the file, though none to a directory. */
async function mirrorProvider(directory: string) {
  const plugins = join(condaPrefix("aws"), "plugins", "registry.terraform.io");
  const mirror = join(directory, "mirror");
  await mkdir(mirror);
  await execa`cp --recursive --symbolic-link ${plugins} ${join(mirror, "registry.opentofu.org")}`;
  const file = join(directory, "engine.tfrc");
  await writeFile(
    file,
    `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }\n}\n`,
  );
  return file;
}
