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
    tags = merge(var.tags, {
      "repool.dev/cluster"    = var.repool.cluster
      "repool.dev/pool"       = var.repool.pool
      "repool.dev/generation" = var.repool.name
      "repool.dev/owner"      = var.repool.owner
    })
  }
}

locals {
  name     = "${var.repool.cluster}-${var.repool.name}"
  owns_vpc = var.vpc_id == null
  vpc_id   = local.owns_vpc ? aws_vpc.this[0].id : var.vpc_id
}

resource "aws_vpc" "this" {
  count = local.owns_vpc ? 1 : 0

  cidr_block           = var.cidr
  enable_dns_hostnames = true
  tags                 = { Name = local.name }
}

resource "aws_internet_gateway" "this" {
  count = local.owns_vpc ? 1 : 0

  vpc_id = local.vpc_id
  tags   = { Name = local.name }
}

resource "aws_route_table" "this" {
  count = local.owns_vpc ? 1 : 0

  vpc_id = local.vpc_id
  tags   = { Name = local.name }
}

# Apart from its table, so that routes which others add, to a peered VPC say, are left alone.
resource "aws_route" "internet" {
  count = local.owns_vpc ? 1 : 0

  route_table_id         = aws_route_table.this[0].id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.this[0].id
}

resource "aws_subnet" "zone" {
  for_each = toset(var.zones)

  vpc_id                  = local.vpc_id
  availability_zone       = each.key
  cidr_block              = cidrsubnet(var.cidr, 3, index(var.zones, each.key))
  map_public_ip_on_launch = var.public_ips
  tags                    = { Name = "${local.name}-${each.key}" }
}

resource "aws_route_table_association" "zone" {
  for_each = toset(local.owns_vpc || var.route_table_id != null ? var.zones : [])

  subnet_id      = aws_subnet.zone[each.key].id
  route_table_id = local.owns_vpc ? aws_route_table.this[0].id : var.route_table_id
}

# The rules are inline, so that dropping one is an update. As a resource's deletion it would count as destructive.
resource "aws_security_group" "nodes" {
  name        = local.name
  description = "Kubernetes nodes"
  vpc_id      = local.vpc_id
  tags        = { Name = local.name }

  ingress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    self        = true
    cidr_blocks = var.trusted_cidrs
  }

  dynamic "ingress" {
    for_each = aws_security_group.api

    content {
      protocol        = "tcp"
      from_port       = 6443
      to_port         = 6443
      security_groups = [ingress.value.id]
    }
  }

  dynamic "ingress" {
    for_each = var.ingress

    content {
      protocol    = ingress.value.protocol
      from_port   = ingress.value.port
      to_port     = ingress.value.port
      cidr_blocks = ingress.value.cidrs
    }
  }

  egress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }
}
