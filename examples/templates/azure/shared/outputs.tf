output "subscription_id" {
  value = var.subscription_id
}

output "resource_group" {
  value = var.resource_group
}

output "location" {
  value = var.location
}

output "subnet_id" {
  value = azurerm_subnet.nodes.id
}

output "cidr" {
  value = var.cidr
}

output "security_group_id" {
  value = local.owns_security_group ? azurerm_network_security_group.nodes[0].id : var.security_group_id
}

output "public_ips" {
  value = var.public_ips
}
