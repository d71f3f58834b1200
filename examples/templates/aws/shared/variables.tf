variable "repool" {
  description = "Set by repool."
  type = object({
    cluster = string
    pool    = string
    name    = string
    owner   = string
  })
}

variable "region" {
  description = "Such as eu-west-1."
  type        = string
}

variable "zones" {
  description = "One subnet in each. Add zones at the end: a zone's place decides its addresses."
  type        = list(string)
}

variable "cidr" {
  description = "Each subnet gets an eighth of it. In an existing VPC, it must be a free part of that."
  type        = string
  default     = "10.40.0.0/16"
}

variable "vpc_id" {
  description = "An existing VPC, such as the control plane's. Without it the stack makes one."
  type        = string
  default     = null
}

variable "route_table_id" {
  description = "For the subnets in an existing VPC. Without it they use its main table."
  type        = string
  default     = null
}

variable "public_ips" {
  description = "Turn it off only if the subnets have another way out, such as a NAT gateway."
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

variable "api_load_balancer" {
  description = "With it, the stack makes a load balancer for a control-plane pool. {} makes an internal one."
  type = object({
    public     = optional(bool, false)
    cidrs      = optional(list(string), [])
    subnet_ids = optional(list(string), [])
  })
  default = null
}
