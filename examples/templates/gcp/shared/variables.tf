variable "repool" {
  description = "Set by repool."
  type = object({
    cluster = string
    pool    = string
    name    = string
    owner   = string
  })
}

variable "project" {
  description = "The project's ID, and not its number."
  type        = string
}

variable "region" {
  description = "Such as europe-west1."
  type        = string
}

variable "cidr" {
  description = "The subnet's range. In an existing network, it must be free there."
  type        = string
  default     = "10.40.0.0/16"
}

variable "network" {
  description = "The name of an existing network in the project, such as the control plane's. Without it the stack makes one."
  type        = string
  default     = null
}

variable "public_ips" {
  description = "Turn it off only if the subnet has another way out, such as Cloud NAT."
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
