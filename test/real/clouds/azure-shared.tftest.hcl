# The provider checks the form of each id that it is given.
mock_provider "azurerm" {
  mock_resource "azurerm_subnet" {
    defaults = { id = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Network/virtualNetworks/mock/subnets/mock" }
  }

  mock_resource "azurerm_network_security_group" {
    defaults = { id = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Network/networkSecurityGroups/mock" }
  }
}

variables {
  repool          = { cluster = "prod", pool = "network", name = "network-a1b2c", owner = "0123456789abcdef0123" }
  subscription_id = "01234567-89ab-cdef-0123-456789abcdef"
  resource_group  = "Prod"
  location        = "westeurope"
}

run "opens_no_port" {
  command = plan

  assert {
    condition = alltrue([
      for one in [azurerm_virtual_network.this[0], azurerm_network_security_group.nodes[0]] :
      one.tags == tomap({ repool-cluster = "prod", repool-pool = "network", repool-generation = "network-a1b2c", repool-owner = "0123456789abcdef0123" })
    ]) && azurerm_subnet.nodes.name == "repool-0123456789abcdef0123-network-a1b2c"
    error_message = "Something does not say whose it is."
  }

  assert {
    condition     = jsonencode(sort([for rule in azurerm_network_security_group.nodes[0].security_rule : "${rule.priority} ${rule.access} ${rule.protocol} ${rule.source_address_prefix} ${rule.destination_port_range}"])) == jsonencode(["100 Allow * 10.40.0.0/16 *", "101 Allow * AzureLoadBalancer *", "4096 Deny * * *"])
    error_message = "More than the subnet and the probes is let in."
  }

  assert {
    condition     = azurerm_subnet_network_security_group_association.nodes.network_security_group_id == azurerm_network_security_group.nodes[0].id
    error_message = "The group does not guard the subnet."
  }

  assert {
    condition     = output.repool_inventory == null
    error_message = "The inventory is listed unasked."
  }
}

run "gives_each_source_a_rule" {
  command = plan

  variables {
    trusted_cidrs = ["10.0.0.0/8"]
    ingress       = [{ port = 53, protocol = "udp", cidrs = ["192.0.2.0/24", "192.0.2.1/32"] }]
  }

  assert {
    condition = jsonencode(sort([for rule in azurerm_network_security_group.nodes[0].security_rule : "${rule.priority} ${rule.access} ${rule.protocol} ${rule.source_address_prefix} ${rule.destination_port_range}"])) == jsonencode([
      "100 Allow * 10.40.0.0/16 *", "101 Allow * AzureLoadBalancer *", "102 Allow * 10.0.0.0/8 *",
      "103 Allow Udp 192.0.2.0/24 53", "104 Allow Udp 192.0.2.1/32 53", "4096 Deny * * *",
    ])
    error_message = "The rules are not those of the inputs."
  }
}

run "refuses_rules_for_an_existing_group" {
  command = plan

  variables {
    security_group_id = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Network/networkSecurityGroups/nodes"
    trusted_cidrs     = ["10.0.0.0/8"]
  }

  expect_failures = [azurerm_subnet.nodes]
}

run "refuses_a_network_of_another_subscription" {
  command = plan

  variables {
    virtual_network_id = "/subscriptions/ffffffff-89ab-cdef-0123-456789abcdef/resourceGroups/hub/providers/Microsoft.Network/virtualNetworks/hub"
  }

  expect_failures = [azurerm_subnet.nodes]
}

run "lists_its_own_in_an_existing_network" {
  command = plan

  variables {
    repool_inventory   = true
    virtual_network_id = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/hub/providers/Microsoft.Network/virtualNetworks/hub"
    nat_gateway_id     = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/hub/providers/Microsoft.Network/natGateways/out"
  }

  override_data {
    target = data.azurerm_resources.owned
    values = {
      resources = [
        {
          name = "repool-0123456789abcdef0123-network-z9y8x", type = "Microsoft.Network/networkSecurityGroups"
          id   = "", resource_group_name = "PROD", location = "westeurope"
          tags = { repool-generation = "network-z9y8x" }
        },
        {
          name = "a-copy", type = "Microsoft.Network/networkSecurityGroups"
          id   = "", resource_group_name = "PROD", location = "westeurope"
          tags = { repool-generation = "network-z9y8x" }
        },
      ]
    }
  }

  override_data {
    target = data.azurerm_resources.given
    values = {
      resources = [
        {
          name = "hub", type = "Microsoft.Network/virtualNetworks"
          id   = "", resource_group_name = "PROD", location = "westeurope"
          tags = {}
        },
      ]
    }
  }

  override_data {
    target = data.azurerm_virtual_network.given
    values = {
      subnets = ["default", "repool-0123456789abcdef0123-network-z9y8x", "repool-ffffffffffffffffffff-network-a1b2c"]
    }
  }

  assert {
    condition = jsonencode([for one in output.repool_inventory : "${one.address} ${one.id} ${one.generation}"]) == jsonencode([
      "azurerm_network_security_group.nodes /subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Network/networkSecurityGroups/repool-0123456789abcdef0123-network-z9y8x network-z9y8x",
      "azurerm_subnet.nodes /subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/hub/providers/Microsoft.Network/virtualNetworks/hub/subnets/repool-0123456789abcdef0123-network-z9y8x network-z9y8x",
      "azurerm_subnet_network_security_group_association.nodes /subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/hub/providers/Microsoft.Network/virtualNetworks/hub/subnets/repool-0123456789abcdef0123-network-z9y8x network-z9y8x",
      "azurerm_subnet_nat_gateway_association.nodes /subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/hub/providers/Microsoft.Network/virtualNetworks/hub/subnets/repool-0123456789abcdef0123-network-z9y8x network-z9y8x",
    ])
    error_message = "The inventory is wrong."
  }

  assert {
    condition     = length(azurerm_virtual_network.this) == 0 && azurerm_subnet.nodes.resource_group_name == "hub" && azurerm_subnet.nodes.virtual_network_name == "hub"
    error_message = "The existing network is not used."
  }
}
