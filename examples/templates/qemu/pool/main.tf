terraform {
  required_version = ">= 1.5"

  required_providers {
    local = {
      source  = "hashicorp/local"
      version = "~> 2.6"
    }
  }
}

locals {
  hosts = [for host in var.hosts : merge(host, { target = "${host.user}@${host.address}:${host.port}" })]

  # Without DHCP, a machine would have none.
  nameservers = length(var.nameservers) > 0 ? var.nameservers : compact([var.gateway])

  machines = {
    # Ordinals, unlike slots, put a new machine on the host of the one that it replaces.
    for machine, ordinal in var.repool.ordinals : machine => {
      host   = element(local.hosts, ordinal)
      domain = "${machine}.${var.repool.owner}"
      # 52 marks an address as locally administered. The other 40 bits make a clash unlikely.
      mac = join(":", concat(["52"], regexall("..", substr(sha256("${machine}.${var.repool.owner}"), 0, 10))))
      # Slots, unlike ordinals, are never shared with a live machine of the other generation.
      address = try(var.addresses[var.repool.slots[machine]], null)
    }
  }

  # The three files of cloud-init's NoCloud datasource.
  seeds = {
    for name, machine in local.machines : name => [
      module.cloud_init.user_data[name],
      yamlencode({ instance-id = terraform_data.machine[name].id, local-hostname = name }),
      yamlencode({
        version = 2
        ethernets = {
          eth0 = merge(
            { match = { macaddress = machine.mac }, set-name = "eth0", dhcp4 = machine.address == null },
            machine.address == null ? {} : { addresses = ["${machine.address}/${split("/", var.cidr)[1]}"] },
            var.gateway == null ? {} : { routes = [{ to = "0.0.0.0/0", via = var.gateway }] },
            length(local.nameservers) == 0 ? {} : { nameservers = { addresses = local.nameservers } },
          )
        }
      }),
    ]
  }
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
  node_cidr           = var.cidr
  pod_cidr            = var.pod_cidr
  service_cidr        = var.service_cidr
  api_server_names    = var.api_server_names
  floating_address    = var.floating_address
  ssh_authorized_keys = var.ssh_authorized_keys

  nodes = {
    for name, machine in local.machines : name => {
      provider_id = "qemu://{{ v1.instance_id }}"
      labels      = { "topology.kubernetes.io/zone" = coalesce(machine.host.zone, machine.host.address) }
    }
  }
}

# Its id is the UUID of the libvirt domain. It does not make the domain itself: a failure would taint it, and the engine
# runs no destroy-time provisioner for a tainted resource.
resource "terraform_data" "machine" {
  for_each = local.machines

  input            = each.value.domain
  triggers_replace = each.value.host.target

  provisioner "local-exec" {
    when        = destroy
    interpreter = ["sh", "${path.module}/ssh.sh", self.triggers_replace]
    command     = "destroy ${self.id}"
  }

  lifecycle {
    precondition {
      condition     = length(var.addresses) == 0 || each.value.address != null
      error_message = "The pool has run out of addresses. A rollout needs one for each old and each new machine, so list more, or lower rollout.maxSurge."
    }

    precondition {
      condition     = length(var.addresses) == 0 || var.gateway != null
      error_message = "With addresses, also set gateway."
    }

    precondition {
      condition     = alltrue([for address in var.addresses : cidrhost("${address}/${split("/", var.cidr)[1]}", 0) == cidrhost(var.cidr, 0)])
      error_message = "All addresses must be in cidr."
    }

    precondition {
      condition = var.floating_address == null ? true : (
        !contains(concat(var.addresses, [var.gateway]), var.floating_address) &&
        cidrhost("${var.floating_address}/${split("/", var.cidr)[1]}", 0) == cidrhost(var.cidr, 0)
      )
      error_message = "The floating_address must be in cidr, and be neither the gateway nor one of addresses."
    }

    precondition {
      condition     = var.repool.role != "ControlPlane" || (var.cpus >= 2 && var.memory_mb >= 2048)
      error_message = "kubeadm refuses a smaller control-plane machine than cpus: 2 and memory_mb: 2048."
    }
  }
}

resource "terraform_data" "boot" {
  for_each = local.machines

  triggers_replace = [terraform_data.machine[each.key].id, module.cloud_init.user_data[each.key]]

  provisioner "local-exec" {
    interpreter = ["sh", "${path.module}/ssh.sh", each.value.host.target]
    command = join(" ", [
      "create", terraform_data.machine[each.key].id, each.value.domain, var.repool.name, var.storage_pool, var.image,
      var.cpus, var.memory_mb, var.disk_gb, var.bridge, each.value.mac,
    ])

    # It holds the token, so it is on no command line. Marked as sensitive, it would hide the host's errors too.
    environment = { SEED = nonsensitive(join(" ", [for text in local.seeds[each.key] : base64encode(text)])) }
  }
}
