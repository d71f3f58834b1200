terraform {
  required_version = ">= 1.5"
}

locals {
  is_k3s = var.k3s_url != null
  labels = [for key, value in var.repool.labels : "${key}=${value}"]
  files  = local.is_k3s ? local.k3s_files : local.is_control_plane ? local.member_files : local.kubeadm_files

  mirror_files = local.is_k3s ? local.k3s_mirror_files : local.containerd_mirror_files

  # What the pool says in kubelet_args and labels beats what the template knows.
  settings = {
    for machine in var.repool.machines : machine => {
      machine            = machine
      version            = var.kubernetes_version
      node_cidr          = var.node_cidr
      set_node_ip        = tostring(var.set_node_ip)
      package_repository = trimsuffix(var.package_repository, "/")
      provider_id        = contains(keys(var.kubelet_args), "provider-id") ? "" : try(var.nodes[machine].provider_id, "")
      labels = join(",", [
        for key, value in try(var.nodes[machine].labels, {}) : "${key}=${value}" if !contains(keys(var.repool.labels), key)
      ])
    }
  }

  member_settings = {
    for machine, settings in local.settings :
    machine => merge(settings, { endpoint = local.endpoint, is_first = tostring(machine == var.repool.first_machine) })
  }

  worker_functions = join("\n", [file("${path.module}/common.sh"), file("${path.module}/${local.is_k3s ? "k3s" : "kubeadm"}.sh")])

  scripts = {
    for machine, settings in local.is_control_plane ? local.member_settings : local.settings : machine => join("\n", [
      join("", [for name, value in settings : "${name}='${replace(value, "'", "'\\''")}'\n"]),
      local.is_control_plane ? local.member_functions : local.worker_functions,
      "join_cluster\n",
    ])
  }

  # A machine's text depends on no other machine, so a resize leaves it as it is.
  config = {
    for machine in var.repool.machines : machine => merge(
      {
        hostname         = machine
        manage_etc_hosts = "localhost"
        ssh_pwauth       = false
        write_files = [
          for path, content in merge({ "/opt/repool/join.sh" = local.scripts[machine] }, local.files[machine], local.mirror_files) :
          { path = path, permissions = "0600", content = content }
        ]
        runcmd = [["bash", "/opt/repool/join.sh"]]
      },
      # cloud-init's schema refuses an empty list.
      length(var.ssh_authorized_keys) > 0 ? { ssh_authorized_keys = var.ssh_authorized_keys } : {},
    )
  }
}

output "user_data" {
  description = "The cloud-config of each machine, by name. It holds the token, and a member's also the certificate key."
  value       = { for machine, config in local.config : machine => "#cloud-config\n${yamlencode(config)}" }
  sensitive   = true

  precondition {
    condition     = local.is_k3s || var.repool_join != null
    error_message = "The machines have no way to join. Give the Cluster join.kubeadm, or give the pool k3s_url and k3s_token."
  }

  precondition {
    condition     = local.is_k3s == (var.k3s_token != null) && local.is_k3s == strcontains(var.kubernetes_version, "+k3s")
    error_message = "For k3s, set all of k3s_url, k3s_token and a kubernetes_version such as 1.34.3+k3s1. For kubeadm, set none of them."
  }

  precondition {
    condition     = !(local.is_control_plane && local.is_k3s)
    error_message = "A pool with role: ControlPlane needs kubeadm. k3s is supported only for workers."
  }

  precondition {
    condition     = !local.is_control_plane || local.is_k3s || local.certificate_key != ""
    error_message = "A control plane needs repool_join.certificate_key. Declare it in the template's repool_join."
  }

  precondition {
    condition     = !local.is_control_plane || local.is_k3s || length(local.joiners) == 0 || lookup(local.join, "ca_cert_hash", "") != ""
    error_message = "Until the cluster has a CA, only its first machine can be built."
  }

  precondition {
    condition     = !anytrue(local.overlaps)
    error_message = "The pod_cidr (${var.pod_cidr}), the service_cidr (${var.service_cidr}) and the nodes' range (${var.node_cidr}) must not overlap."
  }

  precondition {
    condition     = var.floating_address == null || local.is_control_plane
    error_message = "Only a pool with role: ControlPlane can have a floating_address."
  }

  precondition {
    # A DNS name may lead to it.
    condition = var.floating_address == null || (
      endswith(local.endpoint, ":6443") && (local.endpoint_host == var.floating_address || !can(cidrnetmask("${local.endpoint_host}/32")))
    )
    error_message = "With a floating_address, the cluster's endpoint must be that address, or a name for it, with port 6443."
  }
}
