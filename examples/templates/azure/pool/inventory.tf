# What carries the owner tag, in any generation. repool destroys what no state holds, from the end of the list.

variable "repool_inventory" {
  description = "Set by repool, to list what exists."
  type        = bool
  default     = false
}

data "azurerm_resources" "all" {
  count               = var.repool_inventory ? 1 : 0
  resource_group_name = local.stack.resource_group
}

# The provider deletes an OS disk in a second request, after its machine. If that is never sent, this is the disk's address.
resource "azurerm_managed_disk" "left_behind" {
  count = 0

  name                 = "none"
  resource_group_name  = local.stack.resource_group
  location             = local.stack.location
  storage_account_type = var.disk_type
  create_option        = "Empty"
}

locals {
  listed = flatten(data.azurerm_resources.all[*].resources)

  # Azure's lists spell a resource group in any case, so the ids are built as the provider builds them.
  id_prefix = "/subscriptions/${local.stack.subscription_id}/resourceGroups/${local.stack.resource_group}/providers"

  owned = flatten([
    for kind in [
      { resource = "azurerm_public_ip", type = "Microsoft.Network/publicIPAddresses" },
      { resource = "azurerm_network_interface", type = "Microsoft.Network/networkInterfaces" },
      { resource = "azurerm_linux_virtual_machine", type = "Microsoft.Compute/virtualMachines" },
      ] : [
      for one in local.listed : {
        address    = "${kind.resource}.machine[\"${one.name}\"]"
        id         = "${local.id_prefix}/${kind.type}/${one.name}"
        generation = one.tags["repool-generation"]
        machine    = one.name
      }
      # A copy, such as a machine restored from a backup, has the tags but another name.
      if lower(one.type) == lower(kind.type) && try(one.tags["repool-owner"] == var.repool.owner && one.tags["repool-machine"] == one.name, false)
    ]
  ])

  machines = [for one in local.listed : one.name if lower(one.type) == "microsoft.compute/virtualmachines"]
  machines_of_disks = [
    for one in local.listed : trimprefix(one.name, local.disk_prefix)
    if lower(one.type) == "microsoft.compute/disks" && can(regex("^${local.disk_prefix}.+-[a-z0-9]{5}-\\d+$", one.name))
  ]
}

# Pods' volumes are the CSI driver's, and are only detached.
output "repool_inventory" {
  value = !var.repool_inventory ? null : concat(local.owned, [
    for machine in local.machines_of_disks : {
      address    = "azurerm_managed_disk.left_behind"
      id         = "${local.id_prefix}/Microsoft.Compute/disks/${local.disk_prefix}${machine}"
      generation = regex("^(.+)-\\d+$", machine)[0]
      machine    = machine
    } if !contains(local.machines, machine)
  ])
}
