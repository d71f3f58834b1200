mock_provider "google" {}

variables {
  repool  = { cluster = "prod", pool = "network", name = "network-a1b2c", owner = "0123456789abcdef0123" }
  project = "my-project"
  region  = "europe-west1"
}

run "opens_no_port" {
  command = plan

  assert {
    condition     = google_compute_network.this[0].name == "repool-0123456789abcdef0123-network-a1b2c" && google_compute_subnetwork.nodes.name == "repool-0123456789abcdef0123-network-a1b2c"
    error_message = "The names do not hold the owner and the generation."
  }

  assert {
    condition     = google_compute_firewall.trusted.source_ranges == toset(["10.40.0.0/16"]) && alltrue(values(google_compute_firewall.ingress)[*].disabled)
    error_message = "More than the subnet is let in."
  }

  assert {
    condition     = one(google_compute_firewall.deny.deny).protocol == "all" && google_compute_firewall.deny.priority > 1000 && google_compute_firewall.deny.priority < 65534
    error_message = "The default network's rules would win, or the controller manager's would lose."
  }

  assert {
    condition     = alltrue([for rule in concat([google_compute_firewall.trusted, google_compute_firewall.deny], values(google_compute_firewall.ingress)) : rule.target_tags == toset([output.network_tag])])
    error_message = "A rule applies to other machines than the stack's."
  }

  assert {
    condition     = output.repool_inventory == null
    error_message = "The inventory is listed unasked."
  }
}

run "opens_each_port_to_its_own_sources" {
  command = plan

  variables {
    network = "default"
    ingress = [
      { port = 443, cidrs = ["0.0.0.0/0"] },
      { port = 22, cidrs = ["192.0.2.0/24"] },
      { port = 443, protocol = "udp", cidrs = ["0.0.0.0/0"] },
    ]
  }

  assert {
    condition = jsonencode([for rule in google_compute_firewall.ingress : [rule.source_ranges, [for one in rule.allow : "${one.protocol}/${one.ports[0]}"]] if !rule.disabled]) == jsonencode([
      [["0.0.0.0/1", "128.0.0.0/1"], ["tcp/443", "udp/443"]],
      [["192.0.2.0/24"], ["tcp/22"]],
    ])
    error_message = "The rules are not those of ingress."
  }

  assert {
    condition     = length(google_compute_network.this) == 0 && output.network_id == "projects/my-project/global/networks/default"
    error_message = "The existing network is not used."
  }
}

run "refuses_more_lists_than_it_has_rules" {
  command = plan

  variables {
    ingress = [for n in range(5) : { port = 22, cidrs = ["192.0.2.${n}/32"] }]
  }

  expect_failures = [google_compute_firewall.ingress]
}

run "lists_its_own_of_any_generation" {
  command = plan

  variables {
    repool_inventory = true
  }

  override_data {
    target = data.google_compute_networks.all
    values = {
      networks = ["default", "repool-0123456789abcdef0123-network-z9y8x", "repool-ffffffffffffffffffff-network-a1b2c"]
    }
  }

  override_data {
    target = data.google_compute_subnetworks.owned
    values = {
      subnetworks = [{
        name    = "repool-0123456789abcdef0123-network-z9y8x", description = "", ip_cidr_range = "", self_link = ""
        network = "", network_name = "", network_self_link = "", private_ip_google_access = true
      }]
    }
  }

  assert {
    condition = jsonencode([for one in output.repool_inventory : "${one.address} ${one.id} ${one.generation}"]) == jsonencode([
      "google_compute_network.this projects/my-project/global/networks/repool-0123456789abcdef0123-network-z9y8x network-z9y8x",
      "google_compute_subnetwork.nodes projects/my-project/regions/europe-west1/subnetworks/repool-0123456789abcdef0123-network-z9y8x network-z9y8x",
      "google_compute_firewall.deny projects/my-project/global/firewalls/repool-0123456789abcdef0123-network-z9y8x-deny network-z9y8x",
      "google_compute_firewall.ingress projects/my-project/global/firewalls/repool-0123456789abcdef0123-network-z9y8x-ingress-0 network-z9y8x",
      "google_compute_firewall.ingress projects/my-project/global/firewalls/repool-0123456789abcdef0123-network-z9y8x-ingress-1 network-z9y8x",
      "google_compute_firewall.ingress projects/my-project/global/firewalls/repool-0123456789abcdef0123-network-z9y8x-ingress-2 network-z9y8x",
      "google_compute_firewall.ingress projects/my-project/global/firewalls/repool-0123456789abcdef0123-network-z9y8x-ingress-3 network-z9y8x",
      "google_compute_firewall.trusted projects/my-project/global/firewalls/repool-0123456789abcdef0123-network-z9y8x-trusted network-z9y8x",
    ])
    error_message = "The inventory is wrong."
  }
}
