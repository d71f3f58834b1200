# What has the owner in its name, in any generation. repool destroys what no state holds, from the end of the list.

variable "repool_inventory" {
  description = "Set by repool, to list what exists."
  type        = bool
  default     = false
}

data "google_compute_addresses" "owned" {
  count   = var.repool_inventory ? 1 : 0
  project = local.stack.project
  region  = local.stack.region
  filter  = "name eq ${local.prefix}.*"
}

locals {
  owned = [
    for address in flatten(data.google_compute_addresses.owned[*].addresses) :
    merge(jsondecode(address.description), { name = address.name, status = address.status })
    if startswith(address.name, local.prefix)
  ]
}

# Boot disks and public addresses end with their instance. The provider reads and deletes by the attributes.
output "repool_inventory" {
  value = !var.repool_inventory ? null : concat(
    [
      for one in local.owned : {
        address    = "google_compute_address.machine[\"${one.machine}\"]"
        id         = "projects/${local.stack.project}/regions/${local.stack.region}/addresses/${one.name}"
        generation = one.generation
        machine    = one.machine
        attributes = tomap({ project = local.stack.project, region = local.stack.region, name = one.name })
      }
    ],
    [
      for one in local.owned : {
        address    = "google_compute_instance.machine[\"${one.machine}\"]"
        id         = "projects/${local.stack.project}/zones/${one.zone}/instances/${one.machine}"
        generation = one.generation
        machine    = one.machine
        attributes = tomap({ project = local.stack.project, zone = one.zone, name = one.machine })
      } if one.status == "IN_USE"
    ],
  )
}
