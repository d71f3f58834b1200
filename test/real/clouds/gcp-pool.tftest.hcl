mock_provider "google" {}

variables {
  repool = {
    cluster  = "prod", pool = "web", name = "web-k3f2a", owner = "0123456789abcdef0123"
    machines = ["web-k3f2a-0", "web-k3f2a-1"]
    ordinals = { "web-k3f2a-0" = 0, "web-k3f2a-1" = 1 }
    labels   = { team = "web" }
    taints   = [{ key = "dedicated", value = "web", effect = "NoSchedule" }]
    shared = {
      network = {
        project   = "my-project", region = "europe-west1", cidr = "10.40.0.0/16"
        subnet_id = "nodes", network_tag = "stack", public_ips = true
      }
    }
  }
  kubernetes_version = "1.34.3"
  repool_join        = { endpoint = "https://10.0.0.10:6443", token = "abcdef.0123456789abcdef", ca_cert_hash = "sha256:00" }
  image              = "projects/ubuntu-os-cloud/global/images/ubuntu-1"
  zones              = ["europe-west1-b", "europe-west1-c"]
  labels             = { team = "web" }
}

run "refuses_a_zone_of_another_region" {
  command = plan

  variables {
    zones = ["europe-west1-b", "europe-west10-a"]
  }

  expect_failures = [google_compute_address.machine]
}

run "joins_k3s_without_a_public_address" {
  command = plan

  variables {
    repool = {
      cluster  = "prod", pool = "web", name = "web-k3f2a", owner = "0123456789abcdef0123"
      machines = ["web-k3f2a-1"]
      ordinals = { "web-k3f2a-1" = 1 }
      labels   = { team = "web" }
      taints   = [{ key = "dedicated", value = "web", effect = "NoSchedule" }]
      shared = {
        network = {
          project   = "my-project", region = "europe-west1", cidr = "10.40.0.0/16"
          subnet_id = "nodes", network_tag = "stack", public_ips = false
        }
      }
    }
    repool_join         = null
    kubernetes_version  = "1.34.3+k3s1"
    k3s_url             = "https://10.0.0.10:6443"
    k3s_token           = "agent-token"
    pods_reach_metadata = true
    service_account     = "nodes@my-project.iam.gserviceaccount.com"
  }

  assert {
    condition     = yamldecode(output.files["/etc/rancher/k3s/config.yaml"]).token == "agent-token"
    error_message = "The user data lacks k3s's token."
  }

  assert {
    condition     = !can(output.cloud_config.bootcmd)
    error_message = "Pods are still kept from the metadata service."
  }

  assert {
    condition     = length(google_compute_instance.machine["web-k3f2a-1"].network_interface[0].access_config) == 0
    error_message = "It has a public address."
  }

  assert {
    condition     = google_compute_instance.machine["web-k3f2a-1"].service_account[0].email == var.service_account
    error_message = "It lacks the service account."
  }
}

run "refuses_a_name_that_starts_with_a_digit" {
  command = plan

  variables {
    repool = {
      cluster  = "prod", pool = "1st", name = "1st-k3f2a", owner = "0123456789abcdef0123"
      machines = ["1st-k3f2a-0"]
      ordinals = { "1st-k3f2a-0" = 0 }
      labels   = { team = "web" }
      taints   = [{ key = "dedicated", value = "web", effect = "NoSchedule" }]
      shared = {
        network = {
          project   = "my-project", region = "europe-west1", cidr = "10.40.0.0/16"
          subnet_id = "nodes", network_tag = "stack", public_ips = true
        }
      }
    }
  }

  expect_failures = [google_compute_address.machine]
}

run "builds" {
  assert {
    condition = google_compute_instance.machine["web-k3f2a-1"].labels == tomap({
      team         = "web", repool-cluster = "prod", repool-pool = "web", repool-generation = "web-k3f2a"
      repool-owner = "0123456789abcdef0123", repool-machine = "web-k3f2a-1"
    })
    error_message = "The labels are wrong."
  }

  assert {
    condition     = google_compute_address.machine["web-k3f2a-1"].name == "repool-0123456789abcdef0123-web-k3f2a-1" && jsonencode(jsondecode(google_compute_address.machine["web-k3f2a-1"].description)) == jsonencode({ generation = "web-k3f2a", machine = "web-k3f2a-1", zone = "europe-west1-c" }) && google_compute_instance.machine["web-k3f2a-1"].network_interface[0].network_ip == google_compute_address.machine["web-k3f2a-1"].address
    error_message = "The inventory could not find the instance by its address."
  }

  assert {
    condition     = google_compute_instance.machine["web-k3f2a-1"].tags == toset(["stack"]) && length(google_compute_instance.machine["web-k3f2a-1"].service_account) == 0 && google_compute_instance.machine["web-k3f2a-1"].allow_stopping_for_update != true
    error_message = "It is outside the firewall, has a service account, or may be stopped."
  }

  assert {
    condition     = yamldecode(output.files["/etc/repool/kubeadm.yaml"]).discovery.bootstrapToken.token == "abcdef.0123456789abcdef" && yamldecode(output.files["/etc/repool/kubeadm.yaml"]).nodeRegistration.name == "web-k3f2a-1"
    error_message = "The user data lacks the token or the name."
  }

  assert {
    condition     = jsonencode(yamldecode(output.files["/etc/repool/kubeadm.yaml"]).nodeRegistration.taints) == jsonencode(var.repool.taints) && contains(yamldecode(output.files["/etc/repool/kubeadm.yaml"]).nodeRegistration.kubeletExtraArgs[*].value, "team=web")
    error_message = "The user data lacks the taints or the labels."
  }

  assert {
    condition     = strcontains(output.files["/opt/repool/join.sh"], "'gce://my-project/europe-west1-c/web-k3f2a-1'")
    error_message = "The provider ID is wrong."
  }

  assert {
    condition     = can(regex("topology.kubernetes.io/zone=europe-west1-c[,']", output.files["/opt/repool/join.sh"]))
    error_message = "The zone's label is wrong."
  }

  assert {
    condition     = can(regex("^iptables .* -j DROP$", one(output.cloud_config.bootcmd)))
    error_message = "Pods can reach the metadata service."
  }

  assert {
    condition     = output.repool_inventory == null
    error_message = "The inventory is listed unasked."
  }
}

run "one_comes_and_one_goes" {
  variables {
    before = { machines = run.builds.machines, zones = run.builds.zones }

    repool = {
      cluster  = "prod", pool = "web", name = "web-k3f2a", owner = "0123456789abcdef0123"
      machines = ["web-k3f2a-1", "web-k3f2a-2"]
      ordinals = { "web-k3f2a-1" = 1, "web-k3f2a-2" = 0 }
      labels   = { team = "web" }
      taints   = [{ key = "dedicated", value = "web", effect = "NoSchedule" }]
      shared = {
        network = {
          project   = "my-project", region = "europe-west1", cidr = "10.40.0.0/16"
          subnet_id = "nodes", network_tag = "stack", public_ips = true
        }
      }
    }
  }

  assert {
    condition     = keys(output.machines) == ["web-k3f2a-1", "web-k3f2a-2"]
    error_message = "The wrong machines are left."
  }

  assert {
    condition     = output.machines["web-k3f2a-1"] == var.before.machines["web-k3f2a-1"]
    error_message = "The machine that stays has changed."
  }

  assert {
    condition     = output.zones["web-k3f2a-2"] == var.before.zones["web-k3f2a-0"]
    error_message = "The new machine is not in the zone of the one that it replaces."
  }
}

run "lists_instances_by_their_addresses" {
  command = plan

  variables {
    repool_inventory = true
  }

  override_data {
    target = data.google_compute_addresses.owned
    values = {
      addresses = [
        {
          name        = "repool-0123456789abcdef0123-web-z9y8x-4", status = "IN_USE"
          description = "{\"generation\":\"web-z9y8x\",\"machine\":\"web-z9y8x-4\",\"zone\":\"europe-west1-d\"}"
          address     = "", address_type = "INTERNAL", prefix_length = 0, region = "europe-west1", self_link = ""
        },
        {
          name        = "repool-0123456789abcdef0123-web-k3f2a-7", status = "RESERVED"
          description = "{\"generation\":\"web-k3f2a\",\"machine\":\"web-k3f2a-7\",\"zone\":\"europe-west1-b\"}"
          address     = "", address_type = "INTERNAL", prefix_length = 0, region = "europe-west1", self_link = ""
        },
        {
          name        = "repool-ffffffffffffffffffff-web-k3f2a-1", status = "IN_USE"
          description = "{\"generation\":\"web-k3f2a\",\"machine\":\"web-k3f2a-1\",\"zone\":\"europe-west1-b\"}"
          address     = "", address_type = "INTERNAL", prefix_length = 0, region = "europe-west1", self_link = ""
        },
      ]
    }
  }

  assert {
    condition = jsonencode([for one in output.repool_inventory : "${one.address} ${one.id} ${one.generation}"]) == jsonencode([
      "google_compute_address.machine[\"web-z9y8x-4\"] projects/my-project/regions/europe-west1/addresses/repool-0123456789abcdef0123-web-z9y8x-4 web-z9y8x",
      "google_compute_address.machine[\"web-k3f2a-7\"] projects/my-project/regions/europe-west1/addresses/repool-0123456789abcdef0123-web-k3f2a-7 web-k3f2a",
      "google_compute_instance.machine[\"web-z9y8x-4\"] projects/my-project/zones/europe-west1-d/instances/web-z9y8x-4 web-z9y8x",
    ])
    error_message = "The inventory is wrong."
  }
}
