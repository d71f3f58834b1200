terraform {
  required_version = ">= 1.5"

  required_providers {
    hcloud = {
      source  = "hetznercloud/hcloud"
      version = "~> 1.68"
    }
  }
}

locals {
  stack    = var.repool.shared[var.stack]
  ssh_keys = concat(var.ssh_keys, flatten([for stack in var.repool.shared : try(stack.ssh_key_ids, [])]))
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
  pod_cidr           = var.pod_cidr
  service_cidr       = var.service_cidr
  api_server_names   = var.api_server_names

  # Without HCLOUD_NETWORK, Hetzner's cloud controller manager knows no private address, and refuses a node that claims one.
  set_node_ip = lookup(var.kubelet_args, "cloud-provider", "") != "external"

  # As that controller would set them. It calls a location a region.
  nodes = {
    for machine, ordinal in var.repool.ordinals : machine => {
      provider_id = "hcloud://{{ v1.instance_id }}"
      labels = {
        "topology.kubernetes.io/region"    = element(var.locations, ordinal)
        "node.kubernetes.io/instance-type" = var.server_type
      }
    }
  }
}

resource "hcloud_server" "machine" {
  # Ordinals, unlike slots, put a new machine in the location of the one that it replaces, where the volumes are.
  for_each = var.repool.ordinals

  name         = each.key
  server_type  = var.server_type
  image        = var.image
  location     = element(var.locations, each.value)
  ssh_keys     = local.ssh_keys
  firewall_ids = [local.stack.firewall_id]
  user_data    = module.cloud_init.user_data[each.key]
  labels = {
    "repool.dev/cluster"    = var.repool.cluster
    "repool.dev/pool"       = var.repool.pool
    "repool.dev/generation" = var.repool.name
    "repool.dev/owner"      = var.repool.owner
    "repool.dev/machine"    = each.key
  }

  placement_group_id = var.repool.role == "ControlPlane" ? try(local.stack.placement_group_id, null) : null

  network {
    subnet_id = local.stack.subnet_id

    # Without this the provider detaches and attaches the network at every apply.
    alias_ips = []
  }

  lifecycle {
    precondition {
      condition     = length(local.ssh_keys) > 0
      error_message = "Without an SSH key, Hetzner sets a root password and mails it. Give a stack in uses an ssh_public_key, or set ssh_keys."
    }

    precondition {
      condition     = var.repool.role != "ControlPlane" || local.load_balancer_id != null
      error_message = "A control plane needs a load balancer. Give its stack an api_load_balancer, or give the pool a load_balancer_id."
    }

    precondition {
      condition     = var.repool.role != "ControlPlane" || !local.is_other_endpoint
      error_message = "The cluster's endpoint is not the stack's api_endpoint. Give the pool the load_balancer_id of the load balancer that the cluster uses."
    }
  }
}
