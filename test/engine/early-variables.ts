// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are HCL's
import { rmSync } from "node:fs";
import { expect } from "vitest";
import { createRepo } from "../support/git.ts";
import { setUp } from "./harness.ts";

const ENCRYPTION = `
variable "passphrase" { sensitive = true }
terraform {
  encryption {
    key_provider "pbkdf2" "key" {
      passphrase = var.passphrase
      iterations = 200000
    }
    method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
    plan { method = method.aes_gcm.method }
  }
}`;

/** Builds from a module whose source is an input, and destroys from the snapshot once that source has gone. */
export async function buildAndDestroy(engine: "opentofu" | "terraform", options = {}) {
  const repo = createRepo();
  for (const tag of ["default", "chosen"]) {
    repo.commit({ "main.tf": `resource "terraform_data" "${tag}" {}` });
    repo.tag(tag);
  }
  const isTofu = engine === "opentofu";
  const main = `
variable "release" {
  default = "default"
  ${isTofu ? "" : "const = true"}
}
module "machine" { source = "git::file://${repo.path}?ref=\${var.release}" }
output "seen" { value = fileset(path.module, "*.tfvars*") }
${isTofu ? ENCRYPTION : ""}`;
  const variables = { release: "chosen", ...(isTofu && { passphrase: "a passphrase of some length" }) };
  const { dir, open } = await setUp(engine, options);
  // A configured backend takes more commands than the default one.
  const backend = { kind: "configured", type: "local", config: { workspace_dir: dir }, cluster: "c", generation: "g" };

  const first = await open({ "main.tf": main, "terraform.tfvars": 'release = "default"' }, { variables, backend });
  const plan = await first.plan(variables, "apply");
  expect(plan.changes).toMatchObject([{ action: "create", address: "module.machine.terraform_data.chosen" }]);
  await plan.apply([]);
  expect((await first.outputs()).plain).toEqual({ seen: ["terraform.tfvars"] });
  const module = await first.freeze();
  await first.close();

  rmSync(repo.path, { recursive: true });
  const second = await open({}, { module, variables, backend });
  const destroy = await second.plan(variables, "destroy");
  expect(destroy.changes).toMatchObject([{ action: "delete" }]);
  await destroy.apply([]);
  await second.discard();
  return second.engineVersion;
}
