variable "repool" {
  description = "Set by repool."
  type = object({
    cluster = string
    pool    = string
    name    = string
    owner   = string
  })
}

variable "subscription_id" {
  description = "In lower case."
  type        = string
}

variable "resource_group" {
  description = "An existing resource group, such as the control plane's, for the stack and its pools."
  type        = string
}

variable "location" {
  description = "Such as westeurope."
  type        = string
}

variable "cidr" {
  description = "The subnet's range. In an existing network, it must be a free part of that."
  type        = string
  default     = "10.40.0.0/16"
}

variable "virtual_network_id" {
  description = "An existing network, such as the control plane's. Without it the stack makes one."
  type        = string
  default     = null
}

variable "security_group_id" {
  description = "An existing security group, such as the controller manager's. Without it the stack makes one."
  type        = string
  default     = null
}

variable "route_table_id" {
  description = "A route table for the subnet, such as the one that holds the pods' routes."
  type        = string
  default     = null
}

variable "nat_gateway_id" {
  description = "A NAT gateway for the subnet."
  type        = string
  default     = null
}

variable "public_ips" {
  description = "Turn it off only if the subnet has another way out, such as a NAT gateway."
  type        = bool
  default     = true
}

variable "trusted_cidrs" {
  description = "May reach every port: the control plane, and nodes outside this stack."
  type        = list(string)
  default     = []
}

variable "ingress" {
  description = "Single ports to open."
  type        = list(object({ port = number, protocol = optional(string, "tcp"), cidrs = list(string) }))
  default     = []
}

variable "tags" {
  description = "More tags for every resource."
  type        = map(string)
  default     = {}
}
