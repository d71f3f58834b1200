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
  pod_cidr            = var.pod_cidr
  service_cidr        = var.service_cidr
  api_server_names    = var.api_server_names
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

  lifecycle {
    # The provider's own refusal would quote the user data.
    precondition {
      condition     = length(base64encode(module.cloud_init.user_data[each.key])) * 3 / 4 <= 16384
      error_message = "The user data is over EC2's limit of 16 KB. Give the pool fewer ssh_authorized_keys, labels or kubelet_args."
    }

    precondition {
      condition     = var.repool.role != "ControlPlane" || var.metadata_hop_limit == 1
      error_message = "A control plane's metadata_hop_limit must be 1, since its user data holds the key to the cluster's CAs."
    }

    precondition {
      condition     = var.repool.role != "ControlPlane" || local.target_group_arn != null
      error_message = "A control plane needs a load balancer. Give its stack an api_load_balancer, or give the pool a target_group_arn."
    }

    precondition {
      condition     = var.repool.role != "ControlPlane" || !local.is_other_endpoint
      error_message = "The cluster's endpoint is not the stack's api_endpoint. Give the pool the target_group_arn of the load balancer that the cluster uses."
    }
  }
}
