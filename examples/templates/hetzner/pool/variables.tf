variable "repool" {
  description = "Set by repool."
  type = object({
    cluster  = string
    pool     = string
    name     = string
    owner    = string
    machines = list(string)
    ordinals = map(number)
    labels   = map(string)
    taints   = list(object({ key = string, value = string, effect = string }))
    shared   = any
  })
}

variable "repool_join" {
  description = "Set by repool if the Cluster has join.kubeadm."
  type        = object({ endpoint = string, token = string, ca_cert_hash = string })
  sensitive   = true
  default     = null
}

variable "server_type" {
  description = "Such as cx33."
  type        = string
}

variable "locations" {
  description = "Such as fsn1 and nbg1. Servers take them in turn."
  type        = list(string)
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

variable "stack" {
  description = "The name of the hetzner/shared stack, which must be in the pool's uses."
  type        = string
  default     = "network"
}

variable "image" {
  description = "The name or ID of an Ubuntu image, 22.04 or later."
  type        = string
  default     = "ubuntu-24.04"
}

variable "ssh_keys" {
  description = "Names of keys that the project already has, besides those of the stacks in uses."
  type        = list(string)
  default     = []
}
