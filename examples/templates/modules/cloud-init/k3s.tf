locals {
  k3s_mirror_files = length(var.registry_mirrors) == 0 ? {} : {
    "/etc/rancher/k3s/registries.yaml" = yamlencode({
      mirrors = { for registry, url in var.registry_mirrors : registry => { endpoint = [url] } }
    })
  }

  k3s_files = {
    for machine in var.repool.machines : machine => {
      "/etc/rancher/k3s/config.yaml" = yamlencode({
        server      = var.k3s_url
        token       = var.k3s_token
        node-name   = machine
        node-label  = local.labels
        node-taint  = [for taint in var.repool.taints : "${taint.key}=${taint.value}:${taint.effect}"]
        kubelet-arg = [for name, value in var.kubelet_args : "${name}=${value}"]
      })
    }
  }
}
