# Added to the template's copy, since one run can read only the outputs of another.

variable "before" {
  type    = any
  default = null
}

locals {
  cloud_config = yamldecode(nonsensitive(base64decode(azurerm_linux_virtual_machine.machine["web-k3f2a-1"].custom_data)))
}

output "cloud_config" {
  value = local.cloud_config
}

output "files" {
  value = { for file in local.cloud_config.write_files : file.path => file.content }
}

output "zones" {
  value = { for name, machine in azurerm_linux_virtual_machine.machine : name => machine.zone }
}

output "machines" {
  value     = { for name, machine in azurerm_linux_virtual_machine.machine : name => jsonencode([machine, azurerm_network_interface.machine[name], try(azurerm_public_ip.machine[name], null)]) }
  sensitive = true
}
