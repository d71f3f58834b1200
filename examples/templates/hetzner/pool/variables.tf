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

    # Only a control plane has these.
    role              = optional(string)
    first_machine     = optional(string)
    endpoint_machines = optional(map(string), {})
  })
}

variable "repool_join" {
  description = "Set by repool if the Cluster has join.kubeadm."
  type        = object({ endpoint = string, token = string, ca_cert_hash = string, certificate_key = optional(string) })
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

variable "load_balancer_id" {
  description = "For a control plane: your own load balancer in the stack's network, in place of the stack's."
  type        = number
  default     = null
}
