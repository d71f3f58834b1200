variable "region" {
  description = "Such as eu-west-1."
  type        = string
}

variable "eks_cluster" {
  description = "The cluster's name in EKS."
  type        = string
}

variable "kubernetes_version" {
  description = "Such as 1.34. Leave it to the Cluster's kubernetesVersion."
  type        = string
}
