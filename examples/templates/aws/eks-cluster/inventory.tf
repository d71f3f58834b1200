# The stack creates nothing, so an apply that is killed leaves nothing, and is simply made again.
# The cluster must never be listed here: repool destroys what is listed and in no state, even with prevent_destroy.

variable "repool_inventory" {
  description = "Set by repool, to list what exists."
  type        = bool
  default     = false
}

output "repool_inventory" {
  value = var.repool_inventory ? [] : null
}
