terraform {
  required_version = ">= 1.5"

  required_providers {
    azurerm = {
      source  = "hashicorp/azurerm"
      version = "~> 4.74"
    }
  }
}

provider "azurerm" {
  subscription_id = var.subscription_id

  # Registering takes rights over the whole subscription.
  resource_provider_registrations = "none"

  features {}
}

locals {
  # A subnet takes no tags, so the names also say whose they are.
  prefix = "repool-${var.repool.owner}-"
  name   = "${local.prefix}${var.repool.name}"

  # A tag's name can hold no slash.
  tags = merge(var.tags, {
    repool-cluster    = var.repool.cluster
    repool-pool       = var.repool.pool
    repool-generation = var.repool.name
    repool-owner      = var.repool.owner
  })

  owns_network = var.virtual_network_id == null
  network = local.owns_network ? { subscription = var.subscription_id, group = var.resource_group, name = local.name } : regex(
    "^/subscriptions/(?P<subscription>[^/]+)/resourceGroups/(?P<group>[^/]+)/.*/(?P<name>[^/]+)$", var.virtual_network_id
  )
}

resource "azurerm_virtual_network" "this" {
  count = local.owns_network ? 1 : 0

  name                = local.name
  resource_group_name = var.resource_group
  location            = var.location
  address_space       = [var.cidr]
  tags                = local.tags
}

resource "azurerm_subnet" "nodes" {
  name                 = local.name
  resource_group_name  = local.network.group
  virtual_network_name = local.owns_network ? azurerm_virtual_network.this[0].name : local.network.name
  address_prefixes     = [var.cidr]

  lifecycle {
    precondition {
      condition     = local.network.subscription == var.subscription_id
      error_message = "The virtual_network_id must lie in the subscription ${var.subscription_id}."
    }

    precondition {
      condition     = local.owns_security_group || length(var.trusted_cidrs) + length(var.ingress) == 0
      error_message = "The stack adds no rule to an existing security group. Leave out security_group_id, or trusted_cidrs and ingress."
    }
  }
}

resource "azurerm_subnet_network_security_group_association" "nodes" {
  subnet_id                 = azurerm_subnet.nodes.id
  network_security_group_id = local.owns_security_group ? azurerm_network_security_group.nodes[0].id : var.security_group_id
}

resource "azurerm_subnet_route_table_association" "nodes" {
  count = var.route_table_id == null ? 0 : 1

  subnet_id      = azurerm_subnet.nodes.id
  route_table_id = var.route_table_id
}

resource "azurerm_subnet_nat_gateway_association" "nodes" {
  count = var.nat_gateway_id == null ? 0 : 1

  subnet_id      = azurerm_subnet.nodes.id
  nat_gateway_id = var.nat_gateway_id
}
