# The cluster's endpoint. A control-plane pool makes its members the targets.

locals {
  api_count = var.api_load_balancer == null ? 0 : 1
}

resource "hcloud_load_balancer" "api" {
  count = local.api_count

  name               = "${local.name}-api"
  load_balancer_type = var.api_load_balancer.type
  network_zone       = var.network_zone
  labels             = local.labels
}

resource "hcloud_load_balancer_network" "api" {
  count = local.api_count

  load_balancer_id        = hcloud_load_balancer.api[0].id
  subnet_id               = hcloud_network_subnet.nodes.id
  enable_public_interface = var.api_load_balancer.public
}

# Hetzner would change it in place, and cut every node off from its endpoint. This makes that a destructive change.
resource "terraform_data" "api_is_public" {
  count            = local.api_count
  triggers_replace = var.api_load_balancer.public
}

resource "hcloud_load_balancer_service" "api" {
  count = local.api_count

  # By way of the attachment, so that nothing listens until the public interface is as it should be.
  load_balancer_id = hcloud_load_balancer_network.api[0].load_balancer_id
  protocol         = "tcp"
  listen_port      = 6443
  destination_port = 6443

  # It notices within the 30 seconds for which a stopping API server still answers.
  health_check {
    protocol = "http"
    port     = 6443
    interval = 5
    timeout  = 4
    retries  = 2

    http {
      path         = "/readyz"
      tls          = true
      status_codes = ["200"]
    }
  }
}

# Members in one location get different hosts. It takes ten servers, and a pool has at most eight.
resource "hcloud_placement_group" "members" {
  count = local.api_count

  name   = "${local.name}-members"
  type   = "spread"
  labels = local.labels
}
