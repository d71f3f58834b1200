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

variable "ami" {
  description = "An Ubuntu image, 22.04 or later, in the stack's region."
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
  description = "The name of the aws/shared stack, which must be in the pool's uses."
  type        = string
  default     = "network"
}

variable "instance_type" {
  description = "It must suit the image's architecture."
  type        = string
  default     = "m7i.large"
}

variable "disk_gb" {
  description = "The size of the root disk."
  type        = number
  default     = 50
}

variable "instance_profile" {
  description = "The name of an IAM instance profile."
  type        = string
  default     = null
}

variable "metadata_hop_limit" {
  description = "1 keeps pods, but those on the host's network, from the instance's role and user data."
  type        = number
  default     = 1
}

variable "ssh_authorized_keys" {
  description = "Public keys for the user ubuntu."
  type        = list(string)
  default     = []
}

variable "tags" {
  description = "More tags for every resource."
  type        = map(string)
  default     = {}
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

variable "target_group_arn" {
  description = "For a control plane: the target group of your own load balancer, in place of the stack's."
  type        = string
  default     = null
}

variable "deregistration_seconds" {
  description = "For a control plane: how long the load balancer gets to forget a member that leaves."
  type        = number
  default     = 180
}
