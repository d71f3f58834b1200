locals {
  owns_security_group = var.security_group_id == null

  # One source to a rule, since Azure refuses a rule whose sources overlap.
  allowed = distinct(concat(
    [for source in concat([var.cidr, "AzureLoadBalancer"], var.trusted_cidrs) : { protocol = "*", port = "*", source = source }],
    flatten([
      for entry in var.ingress :
      [for source in entry.cidrs : { protocol = title(entry.protocol), port = tostring(entry.port), source = source }]
    ]),
  ))
}

# The rules are inline, so that dropping one is an update. As a resource's deletion it would count as destructive.
resource "azurerm_network_security_group" "nodes" {
  count = local.owns_security_group ? 1 : 0

  name                = local.name
  resource_group_name = var.resource_group
  location            = var.location
  tags                = local.tags

  dynamic "security_rule" {
    for_each = local.allowed

    content {
      name                       = "allow-${security_rule.key}"
      priority                   = 100 + security_rule.key
      direction                  = "Inbound"
      access                     = "Allow"
      protocol                   = security_rule.value.protocol
      source_address_prefix      = security_rule.value.source
      source_port_range          = "*"
      destination_address_prefix = "*"
      destination_port_range     = security_rule.value.port
    }
  }

  # Azure's own rules let in the whole network, its peers, and every range that a route table names.
  security_rule {
    name                       = "deny"
    priority                   = 4096
    direction                  = "Inbound"
    access                     = "Deny"
    protocol                   = "*"
    source_address_prefix      = "*"
    source_port_range          = "*"
    destination_address_prefix = "*"
    destination_port_range     = "*"
  }
}
