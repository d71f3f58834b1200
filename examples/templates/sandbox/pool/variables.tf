variable "repool" {
  description = "Set by repool."
  type = object({
    name     = optional(string) # These two may be left out when the template is applied by hand.
    owner    = optional(string)
    machines = list(string)
    labels   = map(string)
    taints   = list(object({ key = string, value = string, effect = string }))
  })
}

variable "machines_dir" {
  description = "The absolute path of the directory that the sandbox's kubelets follow."
  type        = string
}

variable "image" {
  description = "Any text. The Node reports it as its OS image."
  type        = string
  default     = "sandbox-1.0"
}

variable "kubernetes_version" {
  description = "The Node reports it as its kubelet's version. Null means that of the sandbox's control plane."
  type        = string
  default     = null
}

variable "boot_seconds" {
  description = "How long a machine takes to join. Null means the sandbox's default."
  type        = number
  default     = null
}

variable "fault" {
  description = "never-joins: no Node appears. pods-fail: pods start but never become Ready."
  type        = string
  default     = "none"

  validation {
    condition     = contains(["none", "never-joins", "pods-fail"], var.fault)
    error_message = "The fault must be none, never-joins or pods-fail."
  }
}

variable "startup_taint_seconds" {
  description = "If above zero, the Node registers with a start-up taint that goes after this long."
  type        = number
  default     = 0
}
