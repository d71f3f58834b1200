# What has the owner in its name, in any generation. repool destroys what no state holds, from the end of the list.

variable "repool_inventory" {
  description = "Set by repool, to list what exists."
  type        = bool
  default     = false
}

data "google_compute_networks" "all" {
  count   = var.repool_inventory ? 1 : 0
  project = var.project
}

data "google_compute_subnetworks" "owned" {
  count   = var.repool_inventory ? 1 : 0
  project = var.project
  region  = var.region
  filter  = "name eq ${local.prefix}.*"
}

locals {
  networks = [for name in flatten(data.google_compute_networks.all[*].networks) : name if startswith(name, local.prefix)]
  subnets = [
    for subnet in flatten(data.google_compute_subnetworks.owned[*].subnetworks) : subnet.name if startswith(subnet.name, local.prefix)
  ]
  rule_addresses = merge(
    { trusted = "google_compute_firewall.trusted", deny = "google_compute_firewall.deny" },
    { for rule in local.ingress_rules : rule => "google_compute_firewall.ingress" },
  )
}

# The provider reads and deletes by the attributes, and not by the id.
output "repool_inventory" {
  value = !var.repool_inventory ? null : concat(
    [
      for name in local.networks : {
        address    = "google_compute_network.this"
        id         = "projects/${var.project}/global/networks/${name}"
        generation = trimprefix(name, local.prefix)
        attributes = tomap({ project = var.project, name = name })
      }
    ],
    [
      for name in local.subnets : {
        address    = "google_compute_subnetwork.nodes"
        id         = "projects/${var.project}/regions/${var.region}/subnetworks/${name}"
        generation = trimprefix(name, local.prefix)
        attributes = tomap({ project = var.project, region = var.region, name = name })
      }
    ],
    # Nothing lists rules, so this names those that each subnet would have. repool skips one that does not exist.
    flatten([
      for name in local.subnets : [
        for rule, address in local.rule_addresses : {
          address    = address
          id         = "projects/${var.project}/global/firewalls/${name}-${rule}"
          generation = trimprefix(name, local.prefix)
          attributes = tomap({ project = var.project, name = "${name}-${rule}" })
        }
      ]
    ]),
  )
}
