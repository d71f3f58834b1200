terraform {
  required_version = ">= 1.5"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.46"
    }
  }
}

provider "aws" {
  region = local.stack.region

  default_tags {
    tags = merge(var.tags, {
      "repool.dev/cluster"    = var.repool.cluster
      "repool.dev/pool"       = var.repool.pool
      "repool.dev/generation" = var.repool.name
      "repool.dev/owner"      = var.repool.owner
    })
  }
}

locals {
  stack = var.repool.shared[var.stack]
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

  # The EBS CSI driver reads all four from the Node where pods cannot reach the metadata service.
  nodes = {
    for machine in var.repool.machines : machine => {
      provider_id = "aws:///{{ v1.availability_zone }}/{{ v1.instance_id }}"
      labels = {
        "topology.kubernetes.io/region"    = local.stack.region
        "topology.kubernetes.io/zone"      = "{{ v1.availability_zone }}"
        "node.kubernetes.io/instance-type" = var.instance_type
      }
    }
  }
}

resource "aws_instance" "machine" {
  # Ordinals, unlike slots, put a new machine in the zone of the one that it replaces, where the volumes are.
  for_each = var.repool.ordinals

  ami                    = var.ami
  instance_type          = var.instance_type
  subnet_id              = element(local.stack.subnet_ids, each.value)
  vpc_security_group_ids = [local.stack.security_group_id]
  iam_instance_profile   = var.instance_profile
  user_data              = module.cloud_init.user_data[each.key]
  tags                   = { Name = each.key, "repool.dev/machine" = each.key }

  # Pods' packets carry addresses that are not the instance's.
  source_dest_check = false

  metadata_options {
    http_endpoint               = "enabled"
    http_tokens                 = "required"
    http_put_response_hop_limit = var.metadata_hop_limit
  }

  root_block_device {
    volume_type           = "gp3"
    volume_size           = var.disk_gb
    encrypted             = true
    delete_on_termination = true

    # Not volume_tags, which would claim the volumes that pods attach.
    tags = { Name = each.key, "repool.dev/machine" = each.key }
  }
}
