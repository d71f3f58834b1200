output "vm_ids" {
  value = { for name, machine in azurerm_linux_virtual_machine.machine : name => machine.id }
}

output "private_ips" {
  value = { for name, interface in azurerm_network_interface.machine : name => interface.private_ip_address }
}
