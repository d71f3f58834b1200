variable "repool" {
  description = "Set by repool."
  type = object({
    name     = string
    owner    = string
    machines = list(string)
    slots    = map(number)
    ordinals = map(number)
    labels   = map(string)
    taints   = list(object({ key = string, value = string, effect = string }))

    # Only a control plane needs these.
    cluster       = optional(string)
    role          = optional(string)
    first_machine = optional(string)
  })
}

variable "repool_join" {
  description = "Set by repool if the Cluster has join.kubeadm."
  type        = object({ endpoint = string, token = string, ca_cert_hash = string, certificate_key = optional(string) })
  sensitive   = true
  default     = null
}

variable "hosts" {
  description = "The hypervisors, which machines take in turn."
  type = list(object({
    address = string
    user    = optional(string, "repool")
    port    = optional(number, 22)
    zone    = optional(string)
  }))

  validation {
    condition     = length(var.hosts) > 0 && alltrue([for host in var.hosts : can(regex("^\\w[\\w.-]*@\\w[\\w.-]*$", "${host.user}@${host.address}"))])
    error_message = "List at least one host, each with a DNS name or an IPv4 address as its address."
  }
}

variable "image" {
  description = "The name of a cloud image in each host's storage pool."
  type        = string

  validation {
    condition     = can(regex("^\\w[\\w.+-]*$", var.image))
    error_message = "The image must be a name of letters, digits and the characters ._+-."
  }
}

variable "bridge" {
  description = "The bridge on each host that machines connect to."
  type        = string

  validation {
    condition     = can(regex("^\\w[\\w.+-]*$", var.bridge))
    error_message = "The bridge must be a name of letters, digits and the characters ._+-."
  }
}

variable "cidr" {
  description = "The IPv4 range of that bridge's network."
  type        = string

  validation {
    condition     = can(cidrnetmask(var.cidr))
    error_message = "The cidr must be an IPv4 range, such as 192.168.1.0/24."
  }
}

variable "kubernetes_version" {
  description = "1.31 or later, such as 1.34.3; for k3s, such as 1.34.3+k3s1."
  type        = string
}

variable "k3s_url" {
  description = "The k3s server. With it, machines join as k3s agents, and not through kubeadm."
  type        = string
  default     = null
}

variable "k3s_token" {
  description = "The k3s server's agent token. Give it in secretInputs."
  type        = string
  sensitive   = true
  default     = null
}

variable "kubelet_args" {
  description = "More kubelet flags, by name without dashes in front."
  type        = map(string)
  default     = {}
}

variable "package_repository" {
  description = "For kubeadm: a mirror of https://pkgs.k8s.io/core:/stable:."
  type        = string
  default     = null
}

variable "registry_mirrors" {
  description = "The URL of a mirror to try first, by the name of an image registry."
  type        = map(string)
  default     = {}
}

variable "storage_pool" {
  description = "A libvirt storage pool of type dir, for the image and the disks."
  type        = string
  default     = "default"

  validation {
    condition     = can(regex("^\\w[\\w.+-]*$", var.storage_pool))
    error_message = "The storage_pool must be a name of letters, digits and the characters ._+-."
  }
}

variable "cpus" {
  description = "Virtual CPUs for each machine."
  type        = number
  default     = 2
}

variable "memory_mb" {
  description = "Memory for each machine, in MiB."
  type        = number
  default     = 4096
}

variable "disk_gb" {
  description = "The size of the root disk, in GiB."
  type        = number
  default     = 40
}

variable "addresses" {
  description = "Fixed addresses for the machines, old and new together. Without any, they use DHCP."
  type        = list(string)
  default     = []
}

variable "gateway" {
  description = "The default route, for fixed addresses."
  type        = string
  default     = null
}

variable "nameservers" {
  description = "DNS servers, for fixed addresses."
  type        = list(string)
  default     = []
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
}

variable "service_cidr" {
  description = "For a new cluster: the range of its Services."
  type        = string
  default     = "10.96.0.0/12"
}

variable "api_server_names" {
  description = "For a new cluster: more DNS names and addresses for the API servers' certificates."
  type        = list(string)
  default     = []
}

variable "floating_address" {
  description = "For a control plane: a free address in cidr, which one member whose API server is ready holds."
  type        = string
  default     = null
}
