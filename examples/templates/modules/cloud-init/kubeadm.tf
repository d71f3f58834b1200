locals {
  # Without repool_join these are empty, and the output's precondition says what to do.
  join      = try(merge(var.repool_join, { authority = regex("^https://([^/]+)", var.repool_join.endpoint)[0] }), {})
  authority = lookup(local.join, "authority", "")
  endpoint  = can(regex(":\\d+$", local.authority)) ? local.authority : "${local.authority}:443"

  containerd_mirror_files = {
    for registry, url in var.registry_mirrors :
    "/etc/containerd/certs.d/${registry}/hosts.toml" => "[host.${jsonencode(url)}]\ncapabilities = [\"pull\", \"resolve\"]\n"
  }

  discovery = {
    bootstrapToken = {
      apiServerEndpoint = local.endpoint
      token             = lookup(local.join, "token", "")
      caCertHashes      = [lookup(local.join, "ca_cert_hash", "")]
    }
  }

  registrations = {
    for machine in var.repool.machines : machine => {
      name      = machine
      criSocket = "unix:///run/containerd/containerd.sock"
      taints    = var.repool.taints
      kubeletExtraArgs = [
        for name, value in merge(var.kubelet_args, { node-labels = join(",", local.labels) }) :
        { name = name, value = value }
      ]
    }
  }

  kubeadm_files = {
    for machine in var.repool.machines : machine => {
      "/etc/repool/containerd.toml" = file("${path.module}/containerd.toml")
      "/etc/repool/kubeadm.yaml" = yamlencode({
        apiVersion       = "kubeadm.k8s.io/v1beta4"
        kind             = "JoinConfiguration"
        discovery        = local.discovery
        nodeRegistration = local.registrations[machine]
      })
    }
  }
}
