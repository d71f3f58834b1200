# The provider checks the form of each id that it is given.
mock_provider "azurerm" {
  mock_resource "azurerm_public_ip" {
    defaults = { id = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Network/publicIPAddresses/mock" }
  }

  mock_resource "azurerm_network_interface" {
    defaults = { id = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Network/networkInterfaces/mock" }
  }
}

variables {
  repool = {
    cluster  = "prod", pool = "web", name = "web-k3f2a", owner = "0123456789abcdef0123"
    machines = ["web-k3f2a-0", "web-k3f2a-1"]
    ordinals = { "web-k3f2a-0" = 0, "web-k3f2a-1" = 1 }
    labels   = { team = "web" }
    taints   = [{ key = "dedicated", value = "web", effect = "NoSchedule" }]
    shared = {
      network = {
        subscription_id = "01234567-89ab-cdef-0123-456789abcdef", resource_group = "Prod", location = "westeurope"
        cidr            = "10.40.0.0/16", public_ips = true
        subnet_id       = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Network/virtualNetworks/prod/subnets/nodes"
      }
    }
  }
  kubernetes_version = "1.34.3"
  repool_join        = { endpoint = "https://10.0.0.10:6443", token = "abcdef.0123456789abcdef", ca_cert_hash = "sha256:00" }
  image              = "Canonical:ubuntu-24_04-lts:server:24.04.1"
  ssh_public_key     = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
  tags               = { team = "web" }
}

run "joins_k3s_without_a_public_address_or_a_zone" {
  command = plan

  variables {
    repool = {
      cluster  = "prod", pool = "web", name = "web-k3f2a", owner = "0123456789abcdef0123"
      machines = ["web-k3f2a-1"]
      ordinals = { "web-k3f2a-1" = 1 }
      labels   = { team = "web" }
      taints   = [{ key = "dedicated", value = "web", effect = "NoSchedule" }]
      shared = {
        network = {
          subscription_id = "01234567-89ab-cdef-0123-456789abcdef", resource_group = "Prod", location = "westeurope"
          cidr            = "10.40.0.0/16", public_ips = false
          subnet_id       = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Network/virtualNetworks/prod/subnets/nodes"
        }
      }
    }
    repool_join         = null
    kubernetes_version  = "1.34.3+k3s1"
    k3s_url             = "https://10.0.0.10:6443"
    k3s_token           = "agent-token"
    pods_reach_metadata = true
    zones               = []
    image               = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Compute/galleries/ours/images/ubuntu/versions/1.0.0"
    identity_id         = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourcegroups/Prod/providers/Microsoft.ManagedIdentity/userAssignedIdentities/nodes"
  }

  assert {
    condition     = yamldecode(output.files["/etc/rancher/k3s/config.yaml"]).token == "agent-token"
    error_message = "The user data lacks k3s's token."
  }

  assert {
    condition     = !can(output.cloud_config.bootcmd)
    error_message = "Pods are still kept from the metadata service."
  }

  assert {
    condition     = length(azurerm_public_ip.machine) == 0 && azurerm_linux_virtual_machine.machine["web-k3f2a-1"].zone == null && !strcontains(output.files["/opt/repool/join.sh"], "kubernetes.io/zone")
    error_message = "It has a public address or a zone."
  }

  assert {
    condition     = azurerm_linux_virtual_machine.machine["web-k3f2a-1"].source_image_id == var.image && azurerm_linux_virtual_machine.machine["web-k3f2a-1"].identity[0].identity_ids == toset(["/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.ManagedIdentity/userAssignedIdentities/nodes"])
    error_message = "The image or the identity is wrong."
  }
}

run "builds" {
  assert {
    condition = alltrue([
      for all in [azurerm_linux_virtual_machine.machine, azurerm_network_interface.machine, azurerm_public_ip.machine] :
      all["web-k3f2a-1"].tags == tomap({
        team         = "web", repool-cluster = "prod", repool-pool = "web", repool-generation = "web-k3f2a"
        repool-owner = "0123456789abcdef0123", repool-machine = "web-k3f2a-1"
      })
    ]) && azurerm_linux_virtual_machine.machine["web-k3f2a-1"].os_disk[0].name == "repool-0123456789abcdef0123-web-k3f2a-1"
    error_message = "Something does not say whose it is."
  }

  assert {
    condition     = azurerm_linux_virtual_machine.machine["web-k3f2a-1"].user_data == null && length(azurerm_linux_virtual_machine.machine["web-k3f2a-1"].identity) == 0 && azurerm_linux_virtual_machine.machine["web-k3f2a-1"].disable_password_authentication
    error_message = "The token can be read back, or the machine has an identity or a password."
  }

  assert {
    condition     = azurerm_linux_virtual_machine.machine["web-k3f2a-1"].zone == "2" && azurerm_public_ip.machine["web-k3f2a-1"].zones == toset(["2"]) && azurerm_linux_virtual_machine.machine["web-k3f2a-1"].source_image_reference[0].version == "24.04.1"
    error_message = "The zone or the image is wrong."
  }

  assert {
    condition     = yamldecode(output.files["/etc/repool/kubeadm.yaml"]).discovery.bootstrapToken.token == "abcdef.0123456789abcdef" && yamldecode(output.files["/etc/repool/kubeadm.yaml"]).nodeRegistration.name == "web-k3f2a-1"
    error_message = "The user data lacks the token or the name."
  }

  assert {
    condition     = jsonencode(yamldecode(output.files["/etc/repool/kubeadm.yaml"]).nodeRegistration.taints) == jsonencode(var.repool.taints) && contains(yamldecode(output.files["/etc/repool/kubeadm.yaml"]).nodeRegistration.kubeletExtraArgs[*].value, "team=web")
    error_message = "The user data lacks the taints or the labels."
  }

  assert {
    condition     = strcontains(output.files["/opt/repool/join.sh"], "'azure:///subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/prod/providers/Microsoft.Compute/virtualMachines/web-k3f2a-1'")
    error_message = "The provider ID is wrong."
  }

  assert {
    condition     = can(regex("topology.kubernetes.io/zone=westeurope-2[,']", output.files["/opt/repool/join.sh"]))
    error_message = "The zone's label is wrong."
  }

  assert {
    condition     = can(regex("^iptables .* -j DROP$", one(output.cloud_config.bootcmd)))
    error_message = "Pods can reach the metadata service."
  }

  assert {
    condition     = output.repool_inventory == null
    error_message = "The inventory is listed unasked."
  }
}

run "one_comes_and_one_goes" {
  variables {
    before = { machines = run.builds.machines, zones = run.builds.zones }

    repool = {
      cluster  = "prod", pool = "web", name = "web-k3f2a", owner = "0123456789abcdef0123"
      machines = ["web-k3f2a-1", "web-k3f2a-2"]
      ordinals = { "web-k3f2a-1" = 1, "web-k3f2a-2" = 0 }
      labels   = { team = "web" }
      taints   = [{ key = "dedicated", value = "web", effect = "NoSchedule" }]
      shared = {
        network = {
          subscription_id = "01234567-89ab-cdef-0123-456789abcdef", resource_group = "Prod", location = "westeurope"
          cidr            = "10.40.0.0/16", public_ips = true
          subnet_id       = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Network/virtualNetworks/prod/subnets/nodes"
        }
      }
    }
  }

  assert {
    condition     = keys(output.machines) == ["web-k3f2a-1", "web-k3f2a-2"]
    error_message = "The wrong machines are left."
  }

  assert {
    condition     = output.machines["web-k3f2a-1"] == var.before.machines["web-k3f2a-1"]
    error_message = "The machine that stays has changed."
  }

  assert {
    condition     = output.zones["web-k3f2a-2"] == var.before.zones["web-k3f2a-0"]
    error_message = "The new machine is not in the zone of the one that it replaces."
  }
}

run "lists_all_that_outlives_a_machine" {
  command = plan

  variables {
    repool_inventory = true
  }

  override_data {
    target = data.azurerm_resources.all
    values = {
      resources = [
        {
          name = "web-z9y8x-4", type = "Microsoft.Compute/virtualMachines"
          id   = "", resource_group_name = "PROD", location = "westeurope"
          tags = { repool-owner = "0123456789abcdef0123", repool-generation = "web-z9y8x", repool-machine = "web-z9y8x-4" }
        },
        {
          name = "web-z9y8x-4", type = "Microsoft.Network/networkInterfaces"
          id   = "", resource_group_name = "PROD", location = "westeurope"
          tags = { repool-owner = "0123456789abcdef0123", repool-generation = "web-z9y8x", repool-machine = "web-z9y8x-4" }
        },
        {
          name = "web-z9y8x-4", type = "Microsoft.Network/publicIPAddresses"
          id   = "", resource_group_name = "PROD", location = "westeurope"
          tags = { repool-owner = "0123456789abcdef0123", repool-generation = "web-z9y8x", repool-machine = "web-z9y8x-4" }
        },
        {
          name = "repool-0123456789abcdef0123-web-k3f2a-7", type = "Microsoft.Compute/disks"
          id   = "", resource_group_name = "PROD", location = "westeurope"
          tags = {}
        },
        # None of these: a disk that goes with its machine, a volume, a restored copy, and another pool's machine.
        {
          name = "repool-0123456789abcdef0123-web-z9y8x-4", type = "Microsoft.Compute/disks"
          id   = "", resource_group_name = "PROD", location = "westeurope"
          tags = { repool-owner = "0123456789abcdef0123", repool-generation = "web-z9y8x", repool-machine = "web-z9y8x-4" }
        },
        {
          name = "pvc-1", type = "Microsoft.Compute/disks"
          id   = "", resource_group_name = "PROD", location = "westeurope"
          tags = {}
        },
        {
          name = "restored", type = "Microsoft.Compute/virtualMachines"
          id   = "", resource_group_name = "PROD", location = "westeurope"
          tags = { repool-owner = "0123456789abcdef0123", repool-generation = "web-z9y8x", repool-machine = "web-z9y8x-4" }
        },
        {
          name = "web-k3f2a-9", type = "Microsoft.Compute/virtualMachines"
          id   = "", resource_group_name = "PROD", location = "westeurope"
          tags = { repool-owner = "ffffffffffffffffffff", repool-generation = "web-k3f2a", repool-machine = "web-k3f2a-9" }
        },
      ]
    }
  }

  assert {
    condition = jsonencode([for one in output.repool_inventory : "${one.address} ${one.id} ${one.generation}"]) == jsonencode([
      "azurerm_public_ip.machine[\"web-z9y8x-4\"] /subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Network/publicIPAddresses/web-z9y8x-4 web-z9y8x",
      "azurerm_network_interface.machine[\"web-z9y8x-4\"] /subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Network/networkInterfaces/web-z9y8x-4 web-z9y8x",
      "azurerm_linux_virtual_machine.machine[\"web-z9y8x-4\"] /subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Compute/virtualMachines/web-z9y8x-4 web-z9y8x",
      "azurerm_managed_disk.left_behind /subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/Prod/providers/Microsoft.Compute/disks/repool-0123456789abcdef0123-web-k3f2a-7 web-k3f2a",
    ])
    error_message = "The inventory is wrong."
  }
}
