# The cluster's endpoint. A control-plane pool puts its members into the target group.

locals {
  api_count = var.api_load_balancer == null ? 0 : 1
  # At most 32 characters, and unique in the region.
  api_name = "repool-${substr(sha256("${var.repool.owner}/${var.repool.name}"), 0, 24)}"
}

resource "aws_security_group" "api" {
  count = local.api_count

  name        = "${local.name}-api"
  description = "Kubernetes API load balancer"
  vpc_id      = local.vpc_id
  tags        = { Name = "${local.name}-api" }

  ingress {
    protocol    = "tcp"
    from_port   = 6443
    to_port     = 6443
    cidr_blocks = distinct(concat([var.cidr], var.trusted_cidrs, var.api_load_balancer.cidrs))
  }

  egress {
    protocol    = "tcp"
    from_port   = 6443
    to_port     = 6443
    cidr_blocks = [var.cidr]
  }

  lifecycle {
    precondition {
      condition     = !var.api_load_balancer.public || length(var.api_load_balancer.cidrs) > 0
      error_message = "Nodes reach a public api_load_balancer from the internet, so its cidrs must hold the addresses of their NAT gateways."
    }

    precondition {
      condition     = !(var.api_load_balancer.public && var.public_ips) || contains(var.api_load_balancer.cidrs, "0.0.0.0/0")
      error_message = "Nodes would reach a public api_load_balancer from their own public addresses, which nobody knows in advance. Keep it internal, or put 0.0.0.0/0 in its cidrs."
    }

    precondition {
      condition     = !var.api_load_balancer.public || var.public_ips || length(var.api_load_balancer.subnet_ids) > 0
      error_message = "Without public_ips, a public api_load_balancer needs the subnet_ids of subnets that have a route to an internet gateway."
    }
  }
}

resource "aws_lb" "api" {
  count = local.api_count

  name               = local.api_name
  load_balancer_type = "network"
  internal           = !var.api_load_balancer.public
  subnets            = coalescelist(var.api_load_balancer.subnet_ids, [for subnet in aws_subnet.zone : subnet.id])
  security_groups    = [aws_security_group.api[0].id]

  # A zone may have no member, and has none while its member is being replaced.
  enable_cross_zone_load_balancing = true

  # AWS refuses a public one in a VPC with no gateway.
  depends_on = [aws_internet_gateway.this]
}

resource "aws_lb_target_group" "api" {
  count = local.api_count

  name        = local.api_name
  vpc_id      = local.vpc_id
  protocol    = "TCP"
  port        = 6443
  target_type = "instance"

  # Otherwise a member that the load balancer sends to itself gets no answer, and the first has no other to go to.
  preserve_client_ip = false

  # A request has a minute to end. Watches are then cut, so that they start again on a member that stays.
  deregistration_delay   = 60
  connection_termination = true

  # It notices within the 30 seconds for which a stopping API server still answers.
  health_check {
    protocol            = "HTTPS"
    path                = "/readyz"
    matcher             = "200"
    interval            = 5
    timeout             = 4
    healthy_threshold   = 2
    unhealthy_threshold = 2
  }
}

resource "aws_lb_listener" "api" {
  count = local.api_count

  load_balancer_arn = aws_lb.api[0].arn
  protocol          = "TCP"
  port              = 6443

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.api[0].arn
  }
}
