terraform {
  required_version = ">= 1.7"

  required_providers {
    # A later release may add a setting that ignore_changes does not list, and would then reset it.
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.46.0"
    }
  }
}

provider "aws" {
  region = var.region
}

data "aws_eks_cluster" "present" {
  name = var.eks_cluster
}

locals {
  # EKS chooses the patch version itself.
  wanted  = tonumber(split(".", var.kubernetes_version)[1])
  present = tonumber(split(".", data.aws_eks_cluster.present.version)[1])
}

# repool keeps its records in the cluster, so the cluster is always there before its stack.
import {
  to = aws_eks_cluster.this
  id = var.eks_cluster
}

resource "aws_eks_cluster" "this" {
  name     = var.eks_cluster
  version  = "1.${local.wanted}"
  role_arn = data.aws_eks_cluster.present.role_arn

  vpc_config {
    subnet_ids = data.aws_eks_cluster.present.vpc_config[0].subnet_ids
  }

  lifecycle {
    prevent_destroy = true

    # All but the name and the version is left to whoever made the cluster.
    ignore_changes = [
      access_config,
      bootstrap_self_managed_addons,
      compute_config,
      control_plane_scaling_config,
      deletion_protection,
      enabled_cluster_log_types,
      encryption_config,
      kubernetes_network_config,
      outpost_config,
      remote_network_config,
      role_arn,
      storage_config,
      tags,
      upgrade_policy,
      vpc_config,
      zonal_shift_config,
    ]

    # repool checks this too, but not if the stack has a version of its own.
    precondition {
      condition     = contains([0, 1], local.wanted - local.present)
      error_message = "The cluster ${var.eks_cluster} is at 1.${local.present}, so it can be given only that version or 1.${local.present + 1}, and not 1.${local.wanted}."
    }
  }
}
