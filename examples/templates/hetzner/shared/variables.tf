variable "repool" {
  description = "Set by repool."
  type = object({
    cluster = string
    pool    = string
    name    = string
    owner   = string
  })
}

variable "network_zone" {
  description = "The pools' locations must lie in it."
  type        = string
  default     = "eu-central"
}

variable "cidr" {
  description = "The subnet's range. In an existing network, it must be a free part of that."
  type        = string
  default     = "10.40.0.0/16"
}

variable "network_id" {
  description = "An existing network, such as the control plane's. Without it the stack makes one."
  type        = number
  default     = null
}

variable "ssh_public_key" {
  description = "The key for root. Leave it out of a BlueGreen stack, and use hetzner/ssh-key."
  type        = string
  default     = null
}

variable "ingress" {
  description = "Ports to open on the public addresses."
  type        = list(object({ port = number, protocol = optional(string, "tcp"), cidrs = list(string) }))
  default     = []
}

variable "api_load_balancer" {
  description = "With it, the stack makes a load balancer for a control-plane pool. {} makes a private one."
  type        = object({ public = optional(bool, false), type = optional(string, "lb11") })
  default     = null
}
