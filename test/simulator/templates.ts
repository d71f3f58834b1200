import type { Remote } from "./fakes/git.ts";

export const VERSIONS = 4;

// These are real modules: the contract tests give them to OpenTofu and to the fake engine alike.
const VARIABLES = `variable "repool" {}
variable "image" { default = "" }
variable "flaw" { default = "none" }
variable "latest" { default = false }
variable "token" { default = "" }
variable "repool_join" { default = null }
`;
const RESOURCES = {
  machine: `resource "terraform_data" "machine" { for_each = toset(var.repool.machines) }`,
  group: `resource "terraform_data" "group" { input = var.repool.size }`,
};

/** The fake engine lists the fake cloud in its place. */
export const INVENTORY = `variable "repool_inventory" { default = false }
output "repool_inventory" { value = var.repool_inventory ? [] : null }
`;

/** With a default, so that a version which gets lost does harm. */
export const KUBERNETES_VERSION = `variable "kubernetes_version" { default = "1.20.0" }\n`;

export function mainOf(unit: "machine" | "group", version: number): string {
  return `# v${version}\n${VARIABLES}${RESOURCES[unit]}\n`;
}

export function publishTemplates(remote: Remote, hasInventory: boolean, takesVersion = false): void {
  const more = (hasInventory ? INVENTORY : "") + (takesVersion ? KUBERNETES_VERSION : "");
  for (let version = 1; version <= VERSIONS; version++) {
    const files = new Map([
      ["machine/main.tf", mainOf("machine", version) + more],
      ["machine/repool.yaml", "unit: machine\n"],
      ["group/main.tf", mainOf("group", version) + more],
      ["stack/main.tf", `variable "range" {}\nvariable "rules" {}\n${more}`],
    ]);
    remote.tags.set(`v${version}`, remote.commit("main", files));
  }
}
