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
    role     = optional(string)
  })

  validation {
    condition     = var.repool.role != "ControlPlane"
    error_message = "This template builds only workers. aws/pool, hetzner/pool and qemu/pool can build a control plane."
  }
}

variable "repool_join" {
  description = "Set by repool if the Cluster has join.kubeadm."
  type        = object({ endpoint = string, token = string, ca_cert_hash = string })
  sensitive   = true
  default     = null
}

variable "image" {
  description = "One version of an Ubuntu image, 22.04 or later, as PUBLISHER:OFFER:SKU:VERSION or as an ID."
  type        = string
}

variable "ssh_public_key" {
  description = "An RSA or Ed25519 key for the user ubuntu. Azure makes no machine without a key or a password."
  type        = string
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
  description = "The name of the azure/shared stack, which must be in the pool's uses."
  type        = string
  default     = "network"
}

variable "zones" {
  description = "Machines take them in turn. Give an empty list in a location that has none."
  type        = list(string)
  default     = ["1", "2", "3"]
}

variable "vm_size" {
  description = "It must suit the image's architecture."
  type        = string
  default     = "Standard_D2s_v5"
}

variable "disk_gb" {
  description = "The size of the OS disk."
  type        = number
  default     = 50
}

variable "disk_type" {
  description = "The kind of OS disk."
  type        = string
  default     = "Premium_LRS"
}

variable "secure_boot" {
  description = "Turn it off to load unsigned kernel modules, or if the size or the image has no Trusted Launch."
  type        = bool
  default     = true
}

variable "identity_id" {
  description = "The ID of a user-assigned managed identity. Without it the machines have none."
  type        = string
  default     = null
}

variable "pods_reach_metadata" {
  description = "Lets every pod act as the machine's identity."
  type        = bool
  default     = false
}

variable "tags" {
  description = "More tags for every resource."
  type        = map(string)
  default     = {}
}
