terraform {
  required_providers {
    local = {
      source  = "hashicorp/local"
      version = "~> 2.5"
    }
  }
}

# A machine is a file, which the sandbox's simulated kubelets follow. Its content depends on no other machine, and not
# on the pool's size, so adding or dropping one name touches only that machine.
resource "local_file" "machine" {
  for_each = toset(var.repool.machines)

  filename             = "${var.machines_dir}/${each.key}.json"
  file_permission      = "0644"
  directory_permission = "0755"
  content = jsonencode({
    name                  = each.key
    owner                 = var.repool.owner
    generation            = var.repool.name
    labels                = var.repool.labels
    taints                = var.repool.taints
    image                 = var.image
    kubernetes_version    = var.kubernetes_version
    boot_seconds          = var.boot_seconds
    fault                 = var.fault
    startup_taint_seconds = var.startup_taint_seconds
  })
}

variable "repool_inventory" {
  description = "Set by repool, to list what exists."
  type        = bool
  default     = false
}

locals {
  # A pool's generations differ only after the last dash.
  pool_files = var.repool_inventory ? "${replace(var.repool.name, "/[^-]+$/", "")}*.json" : "none"
  texts      = { for name in fileset(var.machines_dir, local.pool_files) : name => file("${var.machines_dir}/${name}") }
  # A provider that is killed between making a file and writing it leaves nothing but the name.
  tags = {
    for name, text in local.texts : name => try(jsondecode(text), {
      name       = trimsuffix(name, ".json")
      generation = var.repool.name
      owner      = text == "" && startswith(name, "${var.repool.name}-") ? var.repool.owner : ""
    })
  }
}

output "repool_inventory" {
  value = !var.repool_inventory ? null : [
    for name, text in local.texts : {
      address    = "local_file.machine[\"${local.tags[name].name}\"]"
      id         = sha1(text)
      generation = local.tags[name].generation
      machine    = local.tags[name].name
      attributes = { filename = "${var.machines_dir}/${name}" }
    } if try(local.tags[name].owner, "") == var.repool.owner
  ]
}
