# What carries the owner tag, in any generation. repool destroys what no state holds, from the end of the list.

variable "repool_inventory" {
  description = "Set by repool, to list what exists."
  type        = bool
  default     = false
}

data "azurerm_resources" "owned" {
  count               = var.repool_inventory ? 1 : 0
  resource_group_name = var.resource_group
  required_tags       = { repool-owner = var.repool.owner }
}

# A lookup by name would fail once the network is gone.
data "azurerm_resources" "given" {
  count               = var.repool_inventory && !local.owns_network ? 1 : 0
  resource_group_name = local.network.group
  type                = "Microsoft.Network/virtualNetworks"
}

data "azurerm_virtual_network" "given" {
  for_each = toset([
    for one in flatten(data.azurerm_resources.given[*].resources) :
    local.network.name if lower(one.name) == lower(local.network.name)
  ])

  name                = each.key
  resource_group_name = local.network.group
}

locals {
  # Azure's lists spell a resource group in any case, so the ids are built as the provider builds them.
  id_prefix = "/subscriptions/${var.subscription_id}/resourceGroups/${var.resource_group}/providers/Microsoft.Network"
  owned = {
    for type in ["virtualNetworks", "networkSecurityGroups"] : type => [
      for one in flatten(data.azurerm_resources.owned[*].resources) :
      { id = "${local.id_prefix}/${type}/${one.name}", generation = one.tags["repool-generation"] }
      if lower(one.type) == lower("Microsoft.Network/${type}") && startswith(one.name, local.prefix)
    ]
  }

  subnets = concat(
    [for one in local.owned.virtualNetworks : merge(one, { id = "${one.id}/subnets/${basename(one.id)}" })],
    [
      for name in flatten([for network in data.azurerm_virtual_network.given : network.subnets]) :
      { id = "${var.virtual_network_id}/subnets/${name}", generation = trimprefix(name, local.prefix) }
      if startswith(name, local.prefix)
    ],
  )

  # An association has its subnet's id, and cannot be made a second time. repool skips whichever of these does not exist.
  subnet_addresses = compact([
    "azurerm_subnet.nodes",
    "azurerm_subnet_network_security_group_association.nodes",
    var.route_table_id == null ? "" : "azurerm_subnet_route_table_association.nodes",
    var.nat_gateway_id == null ? "" : "azurerm_subnet_nat_gateway_association.nodes",
  ])
}

output "repool_inventory" {
  value = !var.repool_inventory ? null : concat(
    [for one in local.owned.virtualNetworks : merge(one, { address = "azurerm_virtual_network.this" })],
    [for one in local.owned.networkSecurityGroups : merge(one, { address = "azurerm_network_security_group.nodes" })],
    flatten([for address in local.subnet_addresses : [for one in local.subnets : merge(one, { address = address })]]),
  )
}
