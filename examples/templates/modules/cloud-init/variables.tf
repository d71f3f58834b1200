variable "repool" {
  description = "The template's own repool variable."
  type = object({
    machines = list(string)
    labels   = map(string)
    taints   = list(object({ key = string, value = string, effect = string }))

    # Only a control plane needs these.
    cluster       = optional(string)
    role          = optional(string)
    first_machine = optional(string)
  })
}

variable "repool_join" {
  description = "The template's own repool_join variable. kubeadm needs it."
  type        = object({ endpoint = string, token = string, ca_cert_hash = string, certificate_key = optional(string) })
  sensitive   = true
  default     = null
}

variable "kubernetes_version" {
  description = "Such as 1.34.3; for k3s, such as 1.34.3+k3s1."
  type        = string

  validation {
    # kubeadm's v1beta4 configuration came with 1.31.
    condition     = can(regex("^1\\.(3[1-9]|[4-9]\\d)\\.\\d+(\\+k3s\\d+)?$", var.kubernetes_version))
    error_message = "The kubernetes_version must be 1.31.0 or later, written as 1.34.3 or 1.34.3+k3s1."
  }
}

variable "k3s_url" {
  description = "The k3s server, such as https://10.0.0.2:6443. With it, machines join as k3s agents."
  type        = string
  default     = null
}

variable "k3s_token" {
  description = "The k3s server's agent token."
  type        = string
  sensitive   = true
  default     = null
}

variable "node_cidr" {
  description = "A machine waits until it has an address in this range, and makes that its node's address."
  type        = string
}

variable "set_node_ip" {
  description = "If false, the kubelet is not given that address, and a cloud controller manager names the node's."
  type        = bool
  default     = true
}

variable "nodes" {
  description = "Each machine's provider ID and further labels, by its name. At boot, cloud-init's instance data replaces each {{ key }}."
  type        = map(object({ provider_id = optional(string, ""), labels = optional(map(string), {}) }))
  default     = {}

  validation {
    condition = alltrue([
      for text in flatten([for node in values(var.nodes) : [node.provider_id, keys(node.labels), values(node.labels)]]) :
      can(regex("^([\\w.:/()-]|\\{\\{ *[\\w.-]+ *\\}\\})*$", text))
    ])
    error_message = "A provider ID or label in nodes may hold only letters, digits, the characters ._:/()- and keys such as {{ v1.instance_id }}."
  }
}

variable "package_repository" {
  description = "For kubeadm: a mirror of pkgs.k8s.io, with a directory such as v1.34/deb for each minor version."
  type        = string
  default     = "https://pkgs.k8s.io/core:/stable:"
  nullable    = false

  validation {
    condition     = can(regex("^https://\\S+$", var.package_repository))
    error_message = "The package_repository must be an https:// URL, since its signing key comes from it too."
  }
}

variable "registry_mirrors" {
  description = "The URL of a mirror to try first, by the name of an image registry."
  type        = map(string)
  default     = {}

  validation {
    condition = alltrue([
      for registry, url in var.registry_mirrors : can(regex("^\\w[\\w.:-]* https?://\\S+$", "${registry} ${url}"))
    ])
    error_message = "Each of registry_mirrors must be a registry's name with a URL, such as docker.io: https://mirror.example.com."
  }
}

variable "kubelet_args" {
  description = "More kubelet flags, by name without dashes in front."
  type        = map(string)
  default     = {}

  validation {
    condition     = length(setintersection(keys(var.kubelet_args), ["node-labels", "register-with-taints", "hostname-override", "node-ip"])) == 0
    error_message = "The kubelet_args cannot set a node's labels, taints, name or address. Use the pool's labels and taints."
  }
}

variable "ssh_authorized_keys" {
  description = "Public keys for the image's default user."
  type        = list(string)
  default     = []
}

variable "pod_cidr" {
  description = "For a new cluster: the range of its pods."
  type        = string
  default     = "10.244.0.0/16"
  nullable    = false

  validation {
    condition     = can(cidrnetmask(var.pod_cidr))
    error_message = "The pod_cidr must be an IPv4 range, such as 10.244.0.0/16."
  }
}

variable "service_cidr" {
  description = "For a new cluster: the range of its Services."
  type        = string
  default     = "10.96.0.0/12"
  nullable    = false

  validation {
    condition     = can(cidrnetmask(var.service_cidr))
    error_message = "The service_cidr must be an IPv4 range, such as 10.96.0.0/12."
  }
}

variable "api_server_names" {
  description = "For a new cluster: more DNS names and addresses for the API servers' certificates."
  type        = list(string)
  default     = []

  validation {
    condition     = alltrue([for name in var.api_server_names : can(regex("^((\\*\\.)?[a-z0-9]([a-z0-9.-]*[a-z0-9])?|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*)$", name))])
    error_message = "Each of api_server_names must be a DNS name in lower case or an address, with no scheme or port."
  }
}

variable "floating_address" {
  description = "For a control plane: an IPv4 address that keepalived gives to one member whose API server is ready."
  type        = string
  default     = null

  validation {
    condition     = var.floating_address == null || can(cidrnetmask("${var.floating_address}/32"))
    error_message = "The floating_address must be an IPv4 address, such as 192.168.1.10."
  }
}
