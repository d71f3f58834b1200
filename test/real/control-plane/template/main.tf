terraform {
  required_providers {
    local = {
      source  = "hashicorp/local"
      version = "~> 2.5"
    }
  }
}

variable "repool" {
  type = object({
    machines          = list(string)
    labels            = map(string)
    endpoint_machines = map(string)
    first_machine     = optional(string)
  })
}

variable "repool_join" {
  sensitive = true
}

variable "directory" {
  description = "What the test's cloud follows."
  type        = string
}

variable "image" {
  type = string
}

variable "kubernetes_version" {
  type    = string
  default = null
}

resource "local_sensitive_file" "machine" {
  for_each = toset(var.repool.machines)

  filename = "${var.directory}/machines/${each.key}.json"
  content = jsonencode({
    name    = each.key
    labels  = var.repool.labels
    image   = var.image
    version = var.kubernetes_version
    first   = each.key == var.repool.first_machine
    # The first machine is built before the cluster has a CA.
    join = merge(var.repool_join, each.key == var.repool.first_machine ? { ca_cert = "", ca_cert_hash = "" } : {})
  })
}

resource "local_file" "backend" {
  for_each = var.repool.endpoint_machines

  filename = "${var.directory}/backends/${each.value}"
  content  = local_sensitive_file.machine[each.value].filename
}
