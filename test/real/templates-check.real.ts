import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { BUILT_IN_TEMPLATES } from "../../controller/cli/release.ts";
import { scratchDirectory } from "../support/git.ts";
import { testPrograms } from "../support/programs.ts";
import { startRepool } from "../support/repool.ts";
import { AWS_ENV, type Moto, REGION, startMoto, ZONES } from "./aws/moto.ts";

let moto: Moto;
beforeAll(async () => {
  moto = await startMoto();
});
afterAll(() => moto?.stop());

async function runCheck(path: string, values: object, ...flags: string[]) {
  const file = join(scratchDirectory(), "values.yaml");
  writeFileSync(file, JSON.stringify(values));
  const env = { ...(await testPrograms()).env, ...AWS_ENV, TF_CLI_CONFIG_FILE: moto.engineConfig };
  const args = ["template", "check", join(BUILT_IN_TEMPLATES, path), "--values", file, ...flags];
  return startRepool(args, env).ended;
}

async function check(path: string, values: object, ...flags: string[]) {
  const { code, stdout } = await runCheck(path, values, ...flags);
  expect(stdout).toMatch(/^(ok .*\n)+$/);
  expect(code).toBe(0);
  return stdout;
}

test("aws/shared plans inside an existing VPC, with a load balancer", async () => {
  const inputs = { region: REGION, zones: ZONES, vpc_id: "vpc-1", route_table_id: "rtb-1", api_load_balancer: {} };
  expect(await check("aws/shared", { inputs }, "--stack")).toContain("no resource has the same name");
});

test("aws/pool can drop one machine, here as a k3s agent", async () => {
  const k3s = { kubernetes_version: "1.34.3+k3s1", k3s_url: "https://10.40.0.2:6443", k3s_token: "sample" };
  const network = {
    region: REGION,
    cidr: "10.40.0.0/16",
    subnet_ids: ["subnet-1", "subnet-2"],
    security_group_id: "sg-1",
  };
  const values = { inputs: { ami: moto.images[0], ...k3s }, shared: { network } };
  expect(await check("aws/pool", values)).toContain("unit: machine holds");
});

test("aws/eks-pool can grow in place", async () => {
  expect(await check("aws/eks-pool", { inputs: { ami: moto.images[0], ...moto.eksInputs } })).toContain("growing only");
});

test("aws/eks-pool refuses the role of a managed node group", async () => {
  const inputs = { ami: moto.images[0], ...moto.eksInputs, instance_profile: "legacy" };
  expect(await runCheck("aws/eks-pool", { inputs })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("is also that of the managed node group legacy-workers"),
  });
});

test("aws/eks-pool refuses a customer-managed default key until it is named", async () => {
  const { Arn } = (await moto.call("kms", "create_key")).KeyMetadata;
  await moto.call("ec2", "modify_ebs_default_kms_key_id", { KmsKeyId: Arn });
  onTestFinished(() => moto.call("ec2", "modify_ebs_default_kms_key_id", { KmsKeyId: "" }));
  const inputs = { ami: moto.images[0], ...moto.eksInputs };
  expect(await runCheck("aws/eks-pool", { inputs })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("AWSServiceRoleForAutoScaling"),
  });
  await check("aws/eks-pool", { inputs: { ...inputs, kms_key: Arn } });
});
