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
    tags = local.tags
  }
}

data "aws_eks_cluster" "this" {
  name = var.eks_cluster
}

data "aws_iam_instance_profile" "nodes" {
  name = var.instance_profile
}

data "aws_eks_node_groups" "managed" {
  cluster_name = var.eks_cluster
}

data "aws_eks_node_group" "managed" {
  for_each = data.aws_eks_node_groups.managed.names

  cluster_name    = var.eks_cluster
  node_group_name = each.key
}

data "aws_ebs_default_kms_key" "this" {
  count = var.kms_key == null ? 1 : 0
}

# An account that has never chosen a key answers with this alias, which may have no key yet.
data "aws_kms_key" "default" {
  for_each = setsubtract(data.aws_ebs_default_kms_key.this[*].key_arn, ["alias/aws/ebs"])
  key_id   = each.key
}

locals {
  name    = "${var.repool.cluster}-${var.repool.name}"
  cluster = data.aws_eks_cluster.this
  network = local.cluster.kubernetes_network_config[0]

  # By the role's name, since an ARN may be given with or without the role's path.
  groups_sharing_role = [
    for name, group in data.aws_eks_node_group.managed : name
    if basename(group.node_role_arn) == data.aws_iam_instance_profile.nodes.role_name
  ]

  unconfirmed_keys = [for key in data.aws_kms_key.default : key.arn if key.key_manager == "CUSTOMER"]

  tags = merge(var.tags, {
    "repool.dev/cluster"    = var.repool.cluster
    "repool.dev/pool"       = var.repool.pool
    "repool.dev/generation" = var.repool.name
    "repool.dev/owner"      = var.repool.owner
  })
  node_tags = merge(local.tags, { Name = local.name, "kubernetes.io/cluster/${var.eks_cluster}" = "owned" })

  # The cluster autoscaler finds the group by the first two. The rest tell it what an empty group's nodes would be.
  autoscaler_tags = merge(
    { enabled = "true", (var.eks_cluster) = "owned" },
    { for key, value in var.repool.node_labels : "node-template/label/${key}" => value },
    [for taint in var.repool.taints : { "node-template/taint/${taint.key}" = "${taint.value}:${taint.effect}" }]...
  )

  kubelet_args = merge(var.kubelet_args, {
    node-labels          = join(",", [for key, value in var.repool.labels : "${key}=${value}"])
    register-with-taints = join(",", [for taint in var.repool.taints : "${taint.key}=${taint.value}:${taint.effect}"])
  })

  node_config = {
    apiVersion = "node.eks.aws/v1alpha1"
    kind       = "NodeConfig"
    spec = {
      cluster = {
        name                 = var.eks_cluster
        apiServerEndpoint    = local.cluster.endpoint
        certificateAuthority = local.cluster.certificate_authority[0].data
        cidr                 = coalesce(local.network.service_ipv6_cidr, local.network.service_ipv4_cidr)
      }
      kubelet = { flags = [for name, value in local.kubelet_args : "--${name}=${value}" if value != ""] }
    }
  }
}

resource "aws_launch_template" "nodes" {
  name_prefix            = "${local.name}-"
  image_id               = local.image_id
  instance_type          = var.instance_type
  vpc_security_group_ids = coalescelist(var.security_group_ids, [local.cluster.vpc_config[0].cluster_security_group_id])

  user_data = base64encode(<<-MIME
    MIME-Version: 1.0
    Content-Type: multipart/mixed; boundary="repool"

    --repool
    Content-Type: application/node.eks.aws

    ${yamlencode(local.node_config)}
    --repool--
  MIME
  )

  iam_instance_profile {
    name = var.instance_profile
  }

  metadata_options {
    http_endpoint               = "enabled"
    http_tokens                 = "required"
    http_put_response_hop_limit = var.metadata_hop_limit
  }

  block_device_mappings {
    device_name = "/dev/xvda"

    ebs {
      volume_type           = "gp3"
      volume_size           = var.disk_gb
      encrypted             = true
      kms_key_id            = var.kms_key
      delete_on_termination = true
    }
  }

  dynamic "tag_specifications" {
    for_each = ["volume", "network-interface"]

    content {
      resource_type = tag_specifications.value
      tags          = local.tags
    }
  }

  lifecycle {
    ignore_changes = [
      # A generation keeps its image when AWS recommends another.
      image_id,
      # A generation never changes these, and moto, which tests this template, reports one more than was asked for.
      tag_specifications,
    ]

    precondition {
      condition     = var.ami != null || var.kubernetes_version != null
      error_message = "The pool has no image. Set the Cluster's spec.kubernetesVersion, or the input ami."
    }

    precondition {
      condition     = !local.image_is_amiss
      error_message = "The ami is an image of another Kubernetes version than the pool is to have. Remove it, choose one that fits, or give the pool the image's kubernetes_version."
    }

    # With the last managed group that uses a role, EKS removes the role from aws-auth, and Terraform often the role itself.
    precondition {
      condition     = length(local.groups_sharing_role) == 0
      error_message = "The role ${data.aws_iam_instance_profile.nodes.role_name} is also that of the managed node group ${join(", ", local.groups_sharing_role)}. Deleting that group could cut this pool's nodes off from the cluster. Set instance_profile to one with a role of its own, and give that role an access entry of type EC2_LINUX."
    }

    # Auto Scaling would accept the group and end each instance at launch. No data source shows a key's policy.
    precondition {
      condition     = length(local.unconfirmed_keys) == 0
      error_message = "The account's default EBS key, ${join("", local.unconfirmed_keys)}, is customer managed, and Auto Scaling can launch no instance with it unless it is allowed to. In the key's policy, let the role AWSServiceRoleForAutoScaling use the key and create grants on it, and then set kms_key to that ARN."
    }
  }
}

# No instance refresh and no maximum lifetime: those would end machines that nobody drained.
resource "aws_autoscaling_group" "nodes" {
  name                = local.name
  vpc_zone_identifier = var.subnet_ids
  min_size            = var.repool.min_size
  max_size            = var.repool.max_size
  desired_capacity    = var.repool.size

  # So would evening out the zones.
  suspended_processes = ["AZRebalance"]

  # repool waits for the nodes, which says more than waiting for the instances.
  wait_for_capacity_timeout = "0"

  launch_template {
    id      = aws_launch_template.nodes.id
    version = aws_launch_template.nodes.latest_version
  }

  dynamic "tag" {
    for_each = merge(local.node_tags, { for key, value in local.autoscaler_tags : "k8s.io/cluster-autoscaler/${key}" => value })

    content {
      key                 = tag.key
      value               = tag.value
      propagate_at_launch = contains(keys(local.node_tags), tag.key)
    }
  }

  lifecycle {
    ignore_changes = [
      # Once the group exists, this is the autoscaler's to set. A higher min_size lifts it too.
      desired_capacity,
      # Where the API reports none, the provider plans to turn null into "", and a resize would look unsafe.
      capacity_reservation_specification,
    ]
  }
}
