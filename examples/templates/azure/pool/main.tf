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
  subscription_id = local.stack.subscription_id

  # Registering takes rights over the whole subscription.
  resource_provider_registrations = "none"

  features {
    virtual_machine {
      delete_os_disk_on_deletion = true
    }
  }
}

locals {
  stack = var.repool.shared[var.stack]

  # Ordinals, unlike slots, put a new machine in the zone of the one that it replaces, where the volumes are.
  zones = { for machine, ordinal in var.repool.ordinals : machine => length(var.zones) > 0 ? element(var.zones, ordinal) : null }

  # A tag's name can hold no slash.
  tags = {
    for machine in var.repool.machines : machine => merge(var.tags, {
      repool-cluster    = var.repool.cluster
      repool-pool       = var.repool.pool
      repool-generation = var.repool.name
      repool-owner      = var.repool.owner
      repool-machine    = machine
    })
  }

  # The provider cannot tag an OS disk, so its name says whose it is.
  disk_prefix = "repool-${var.repool.owner}-"
  is_image_id = startswith(var.image, "/")
}

module "cloud_init" {
  source = "../../modules/cloud-init"

  repool             = var.repool
  repool_join        = var.repool_join
  kubernetes_version = var.kubernetes_version
  k3s_url            = var.k3s_url
  k3s_token          = var.k3s_token
  kubelet_args       = var.kubelet_args
  package_repository = var.package_repository
  registry_mirrors   = var.registry_mirrors
  node_cidr          = local.stack.cidr

  # As the controller manager writes them. In a location without zones, its zone is a fault domain that only it knows.
  nodes = {
    for machine, zone in local.zones : machine => {
      provider_id = "azure:///subscriptions/${local.stack.subscription_id}/resourceGroups/${lower(local.stack.resource_group)}/providers/Microsoft.Compute/virtualMachines/${machine}"
      labels = merge(
        { "topology.kubernetes.io/region" = local.stack.location, "node.kubernetes.io/instance-type" = var.vm_size },
        zone == null ? {} : { "topology.kubernetes.io/zone" = "${local.stack.location}-${zone}" },
      )
    }
  }
}

locals {
  # The metadata service, and the WireServer. The host's own packets skip PREROUTING.
  metadata_firewall = var.pods_reach_metadata ? "" : yamlencode({
    bootcmd = ["iptables -t raw -I PREROUTING -d 169.254.169.254,168.63.129.16 -p tcp -m multiport --dports 80,32526 -j DROP"]
  })
}

resource "azurerm_public_ip" "machine" {
  for_each = { for machine, zone in local.zones : machine => zone if local.stack.public_ips }

  name                = each.key
  resource_group_name = local.stack.resource_group
  location            = local.stack.location
  zones               = each.value[*]
  sku                 = "Standard"
  allocation_method   = "Static"
  tags                = local.tags[each.key]
}

resource "azurerm_network_interface" "machine" {
  for_each = local.zones

  name                = each.key
  resource_group_name = local.stack.resource_group
  location            = local.stack.location
  tags                = local.tags[each.key]

  # Pods' packets carry addresses that are not the machine's.
  ip_forwarding_enabled = true

  ip_configuration {
    name                          = "primary"
    subnet_id                     = local.stack.subnet_id
    private_ip_address_allocation = "Dynamic"
    public_ip_address_id          = local.stack.public_ips ? azurerm_public_ip.machine[each.key].id : null
  }
}

resource "azurerm_linux_virtual_machine" "machine" {
  for_each = local.zones

  # The controller manager and the CSI driver look a machine up by its node's name.
  name                  = each.key
  resource_group_name   = local.stack.resource_group
  location              = local.stack.location
  zone                  = each.value
  size                  = var.vm_size
  network_interface_ids = [azurerm_network_interface.machine[each.key].id]
  source_image_id       = local.is_image_id ? var.image : null
  secure_boot_enabled   = var.secure_boot
  vtpm_enabled          = var.secure_boot
  tags                  = local.tags[each.key]

  # Not user_data, which the API and the metadata service would hand out, token and all.
  custom_data = base64encode("${module.cloud_init.user_data[each.key]}${local.metadata_firewall}")

  admin_username                  = "ubuntu"
  disable_password_authentication = true

  # Azure's own patching would restart a node that nobody drained.
  patch_mode = "ImageDefault"

  admin_ssh_key {
    username   = "ubuntu"
    public_key = trimspace(var.ssh_public_key)
  }

  dynamic "source_image_reference" {
    for_each = local.is_image_id ? [] : [split(":", var.image)]
    iterator = urn

    content {
      publisher = urn.value[0]
      offer     = urn.value[1]
      sku       = urn.value[2]
      version   = urn.value[3]
    }
  }

  os_disk {
    name                 = "${local.disk_prefix}${each.key}"
    caching              = "ReadWrite"
    storage_account_type = var.disk_type
    disk_size_gb         = var.disk_gb
  }

  dynamic "identity" {
    for_each = var.identity_id[*]

    content {
      type = "UserAssigned"

      # "az identity show" prints a spelling that the provider refuses. The outer slashes mark a regular expression.
      identity_ids = [replace(identity.value, "//resourcegroups//", "/resourceGroups/")]
    }
  }

  # The serial console's log, for a machine that does not join.
  boot_diagnostics {}

  lifecycle {
    # If Azure reports any, even switched off, the provider plans an update for which it shuts the machine down.
    ignore_changes = [additional_capabilities]
  }
}
