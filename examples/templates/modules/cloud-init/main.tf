terraform {
  required_version = ">= 1.5"
}

locals {
  is_k3s = var.k3s_url != null
  labels = [for key, value in var.repool.labels : "${key}=${value}"]
  files  = local.is_k3s ? local.k3s_files : local.kubeadm_files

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

  scripts = {
    for machine, settings in local.settings : machine => join("\n", [
      join("", [for name, value in settings : "${name}='${replace(value, "'", "'\\''")}'\n"]),
      file("${path.module}/common.sh"),
      file("${path.module}/${local.is_k3s ? "k3s" : "kubeadm"}.sh"),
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
  description = "The cloud-config of each machine, by name. It holds the token."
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
}
