terraform {
  required_version = ">= 1.5"

  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "~> 7.33"
    }
  }
}

provider "google" {
  project = local.stack.project
  region  = local.stack.region

  # It would label each address in a second request, which takes one more permission.
  add_terraform_attribution_label = false
}

locals {
  stack  = var.repool.shared[var.stack]
  prefix = "repool-${var.repool.owner}-"

  # Ordinals, unlike slots, put a new machine in the zone of the one that it replaces, where the volumes are.
  zones = { for machine, ordinal in var.repool.ordinals : machine => element(var.zones, ordinal) }

  # A label's name can hold no dot and no slash.
  labels = {
    for machine in var.repool.machines : machine => merge(var.labels, {
      repool-cluster    = var.repool.cluster
      repool-pool       = var.repool.pool
      repool-generation = var.repool.name
      repool-owner      = var.repool.owner
      repool-machine    = machine
    })
  }
}

module "cloud_init" {
  source = "../../modules/cloud-init"

  repool              = var.repool
  repool_join         = var.repool_join
  kubernetes_version  = var.kubernetes_version
  k3s_url             = var.k3s_url
  k3s_token           = var.k3s_token
  kubelet_args        = var.kubelet_args
  package_repository  = var.package_repository
  registry_mirrors    = var.registry_mirrors
  node_cidr           = local.stack.cidr
  ssh_authorized_keys = var.ssh_authorized_keys

  nodes = {
    for machine, zone in local.zones : machine => {
      provider_id = "gce://${local.stack.project}/${zone}/${machine}"
      labels = {
        "topology.kubernetes.io/region"    = local.stack.region
        "topology.kubernetes.io/zone"      = zone
        "node.kubernetes.io/instance-type" = var.machine_type
      }
    }
  }
}

locals {
  # The metadata server hands out the user data, and also answers DNS. The host's own packets skip PREROUTING.
  metadata_firewall = var.pods_reach_metadata ? "" : yamlencode({
    bootcmd = ["iptables -t raw -I PREROUTING -d 169.254.169.254 -p tcp ! --dport 53 -j DROP"]
  })
}

# The provider can list addresses but not instances, so the inventory finds each instance by the address that it holds.
resource "google_compute_address" "machine" {
  for_each = local.zones

  # Not labels, which the provider sets in a second request and does not list.
  name         = "${local.prefix}${each.key}"
  description  = jsonencode({ generation = var.repool.name, machine = each.key, zone = each.value })
  region       = local.stack.region
  address_type = "INTERNAL"
  subnetwork   = local.stack.subnet_id

  lifecycle {
    precondition {
      condition     = can(regex("^[a-z]", each.key))
      error_message = "Google Cloud takes no instance whose name starts with a digit. Give the pool a name that starts with a letter."
    }

    precondition {
      condition     = alltrue([for zone in var.zones : startswith(zone, "${local.stack.region}-")])
      error_message = "The zones must all lie in the stack's region, ${local.stack.region}."
    }
  }
}

# Without allow_stopping_for_update, the provider refuses any update that would stop the machine.
resource "google_compute_instance" "machine" {
  for_each = local.zones

  # The controller manager looks an instance up by its node's name.
  name         = each.key
  zone         = each.value
  machine_type = var.machine_type
  labels       = local.labels[each.key]
  tags         = concat([local.stack.network_tag], var.network_tags)

  # Pods' packets carry addresses that are not the instance's.
  can_ip_forward = true

  metadata = {
    user-data              = "${module.cloud_init.user_data[each.key]}${local.metadata_firewall}"
    block-project-ssh-keys = "TRUE"
  }

  boot_disk {
    auto_delete = true

    initialize_params {
      image  = var.image
      size   = var.disk_gb
      type   = var.disk_type
      labels = local.labels[each.key]
    }
  }

  network_interface {
    subnetwork = local.stack.subnet_id
    network_ip = google_compute_address.machine[each.key].address

    dynamic "access_config" {
      for_each = local.stack.public_ips ? ["ephemeral"] : []

      content {}
    }
  }

  scheduling {
    on_host_maintenance = var.on_host_maintenance
  }

  shielded_instance_config {
    enable_secure_boot = var.secure_boot
  }

  dynamic "service_account" {
    for_each = var.service_account[*]

    content {
      email  = service_account.value
      scopes = ["cloud-platform"]
    }
  }

  lifecycle {
    # The CSI driver attaches pods' volumes, and "gcloud compute ssh" adds keys. An apply would take both away.
    ignore_changes = [attached_disk, metadata["ssh-keys"]]
  }
}
