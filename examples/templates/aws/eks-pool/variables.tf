variable "repool" {
  description = "Set by repool."
  type = object({
    cluster     = string
    pool        = string
    name        = string
    owner       = string
    size        = number
    min_size    = number
    max_size    = number
    labels      = map(string)
    node_labels = map(string)
    taints      = list(object({ key = string, value = string, effect = string }))
  })
}

variable "region" {
  description = "Such as eu-west-1."
  type        = string
}

variable "eks_cluster" {
  description = "The cluster's name in EKS."
  type        = string
}

variable "kubernetes_version" {
  description = "Such as 1.34. By default, the Cluster's kubernetesVersion."
  type        = string
  default     = null
}

variable "ami" {
  description = "An EKS-optimized Amazon Linux 2023 image. By default, the one that AWS recommends for the version."
  type        = string
  default     = null
}

variable "ami_type" {
  description = "Which of the recommended images to take, without an ami."
  type        = string
  default     = "x86_64/standard"
}

variable "subnet_ids" {
  description = "The group spreads over these."
  type        = list(string)
}

variable "instance_profile" {
  description = "The name of an IAM instance profile whose role may join the cluster, and is no managed node group's."
  type        = string
}

variable "security_group_ids" {
  description = "Without any, the nodes get the security group that EKS made for the cluster."
  type        = list(string)
  default     = []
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

variable "kms_key" {
  description = "The ARN of the key for the disks. It is required if the account's default EBS key is customer managed."
  type        = string
  default     = null
}

variable "metadata_hop_limit" {
  description = "1 keeps pods, but those on the host's network, from the instance's role and user data."
  type        = number
  default     = 1
}

variable "kubelet_args" {
  description = "More kubelet flags, by name without dashes in front."
  type        = map(string)
  default     = {}
}

variable "tags" {
  description = "More tags for every resource."
  type        = map(string)
  default     = {}
}
