# A rule has one list of sources. There are always the same rules, and the spare ones are disabled. So closing a port is
# an update and no destructive change, and the inventory knows every rule's name, though nothing lists them.

locals {
  ingress_rules   = ["ingress-0", "ingress-1", "ingress-2", "ingress-3"]
  ingress_sources = distinct([for entry in var.ingress : sort(distinct(entry.cidrs))])
  ingress_by_rule = {
    for place, rule in local.ingress_rules :
    rule => [for entry in var.ingress : entry if index(local.ingress_sources, sort(distinct(entry.cidrs))) == place]
  }
}

resource "google_compute_firewall" "trusted" {
  name          = "${local.name}-trusted"
  description   = local.description
  network       = local.network_id
  source_ranges = concat([var.cidr], var.trusted_cidrs)
  target_tags   = [local.name]

  allow {
    protocol = "all"
  }

  # The inventory finds each rule by the subnet.
  depends_on = [google_compute_subnetwork.nodes]
}

resource "google_compute_firewall" "ingress" {
  for_each = local.ingress_by_rule

  name        = "${local.name}-${each.key}"
  description = local.description
  network     = local.network_id
  disabled    = length(each.value) == 0
  target_tags = [local.name]

  # When one range replaces 0.0.0.0/0, the provider keeps both, and the port stays open to all. It drops the two halves.
  source_ranges = flatten([
    for cidr in try(each.value[0].cidrs, [var.cidr]) : cidr == "0.0.0.0/0" ? ["0.0.0.0/1", "128.0.0.0/1"] : [cidr]
  ])

  dynamic "allow" {
    # Even a disabled rule must allow something.
    for_each = length(each.value) > 0 ? each.value : [{ protocol = "tcp", port = 1, cidrs = [] }]

    content {
      protocol = allow.value.protocol
      ports    = [allow.value.port]
    }
  }

  depends_on = [google_compute_subnetwork.nodes]

  lifecycle {
    precondition {
      condition     = length(local.ingress_sources) <= length(local.ingress_rules)
      error_message = "The ingress has more than ${length(local.ingress_rules)} different lists of cidrs. Let some ports share a list."
    }
  }
}

# A project's default network opens SSH to everyone, at priority 65534. The controller manager's rules, at 1000, still win.
resource "google_compute_firewall" "deny" {
  name          = "${local.name}-deny"
  description   = local.description
  network       = local.network_id
  priority      = 1001
  source_ranges = ["0.0.0.0/0"]
  target_tags   = [local.name]

  deny {
    protocol = "all"
  }

  depends_on = [google_compute_subnetwork.nodes]
}
