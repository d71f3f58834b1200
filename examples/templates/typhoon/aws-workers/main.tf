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
  region = var.region

  default_tags {
    tags = {
      "repool.dev/cluster"    = var.repool.cluster
      "repool.dev/pool"       = var.repool.pool
      "repool.dev/generation" = var.repool.name
      "repool.dev/owner"      = var.repool.owner
    }
  }
}

module "workers" {
  # Typhoon v1.36.1, which is also the nodes' Kubernetes version. A commit, since the fingerprint covers only this line.
  source = "git::https://github.com/poseidon/typhoon//aws/flatcar-linux/kubernetes/workers?ref=36754cc038413eeea8dd1ee134f2edc510e934f2"

  # The contract, in the module's own words.
  name         = var.repool.name
  worker_count = var.repool.size
  node_labels  = [for key, value in var.repool.labels : "${key}=${value}"]
  node_taints  = local.node_taints

  vpc_id             = var.vpc_id
  subnet_ids         = var.subnet_ids
  security_groups    = var.security_groups
  kubeconfig         = var.kubeconfig
  ssh_authorized_key = var.ssh_authorized_key
  instance_type      = var.instance_type
  os_image           = var.os_image
  disk_size          = var.disk_gb
  service_cidr       = var.service_cidr
  target_groups      = var.target_groups
  snippets           = var.snippets
}
