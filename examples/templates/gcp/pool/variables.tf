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
  description = "One Ubuntu image, 22.04 or later, as projects/PROJECT/global/images/NAME."
  type        = string
}

variable "zones" {
  description = "Zones of the stack's region. Machines take them in turn."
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
  description = "The name of the gcp/shared stack, which must be in the pool's uses."
  type        = string
  default     = "network"
}

variable "machine_type" {
  description = "It must suit the image's architecture."
  type        = string
  default     = "n2-standard-2"
}

variable "disk_gb" {
  description = "The size of the boot disk."
  type        = number
  default     = 50
}

variable "disk_type" {
  description = "Newer machine types, such as N4 and C4, need hyperdisk-balanced."
  type        = string
  default     = "pd-balanced"
}

variable "on_host_maintenance" {
  description = "A machine with a GPU needs TERMINATE."
  type        = string
  default     = "MIGRATE"
}

variable "secure_boot" {
  description = "Turn it off to load unsigned kernel modules."
  type        = bool
  default     = true
}

variable "service_account" {
  description = "The e-mail address of the machines' service account. Without it they have none."
  type        = string
  default     = null
}

variable "pods_reach_metadata" {
  description = "Lets every pod read the user data, with its token, and act as the service account."
  type        = bool
  default     = false
}

variable "ssh_authorized_keys" {
  description = "Public keys for the user ubuntu."
  type        = list(string)
  default     = []
}

variable "network_tags" {
  description = "More network tags, such as the controller manager's node-tags."
  type        = list(string)
  default     = []
}

variable "labels" {
  description = "More labels for the instances and their boot disks."
  type        = map(string)
  default     = {}
}
