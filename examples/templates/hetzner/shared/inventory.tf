# What carries the owner tag, in any generation. repool destroys what no state holds, from the end of the list.

variable "repool_inventory" {
  description = "Set by repool, to list what exists."
  type        = bool
  default     = false
}

data "hcloud_networks" "owned" {
  count         = var.repool_inventory ? 1 : 0
  with_selector = "repool.dev/owner=${var.repool.owner}"
}

data "hcloud_firewalls" "owned" {
  count         = var.repool_inventory ? 1 : 0
  with_selector = "repool.dev/owner=${var.repool.owner}"
}

data "hcloud_ssh_keys" "owned" {
  count         = var.repool_inventory ? 1 : 0
  with_selector = "repool.dev/owner=${var.repool.owner}"
}

data "hcloud_placement_groups" "owned" {
  count         = var.repool_inventory ? 1 : 0
  with_selector = "repool.dev/owner=${var.repool.owner}"
}

# A load balancer's targets and attachment end with it, and making either again does no harm.
data "hcloud_load_balancers" "owned" {
  count         = var.repool_inventory ? 1 : 0
  with_selector = "repool.dev/owner=${var.repool.owner}"
}

output "repool_inventory" {
  value = !var.repool_inventory ? null : concat(
    [
      for network in flatten(data.hcloud_networks.owned[*].networks) :
      { address = "hcloud_network.this", id = tostring(network.id), generation = network.labels["repool.dev/generation"] }
    ],
    # Nothing lists subnets, so this names the one that each network would have. repool skips it if it does not exist.
    [
      for network in flatten(data.hcloud_networks.owned[*].networks) :
      { address = "hcloud_network_subnet.nodes", id = "${network.id}-${network.ip_range}", generation = network.labels["repool.dev/generation"] }
    ],
    [
      for firewall in flatten(data.hcloud_firewalls.owned[*].firewalls) :
      { address = "hcloud_firewall.nodes", id = tostring(firewall.id), generation = firewall.labels["repool.dev/generation"] }
    ],
    [
      for key in flatten(data.hcloud_ssh_keys.owned[*].ssh_keys) :
      { address = "hcloud_ssh_key.this", id = tostring(key.id), generation = key.labels["repool.dev/generation"] }
    ],
    [
      for group in flatten(data.hcloud_placement_groups.owned[*].placement_groups) :
      { address = "hcloud_placement_group.members", id = tostring(group.id), generation = group.labels["repool.dev/generation"] }
    ],
    [
      for balancer in flatten(data.hcloud_load_balancers.owned[*].load_balancers) :
      { address = "hcloud_load_balancer.api", id = tostring(balancer.id), generation = balancer.labels["repool.dev/generation"] }
    ],
    # As with subnets, this names the service that each would have.
    [
      for balancer in flatten(data.hcloud_load_balancers.owned[*].load_balancers) :
      { address = "hcloud_load_balancer_service.api", id = "${balancer.id}__6443", generation = balancer.labels["repool.dev/generation"] }
    ],
  )
}
