# Added to the template's copy, since one run can read only the outputs of another.

variable "before" {
  type    = any
  default = null
}

locals {
  cloud_config = yamldecode(nonsensitive(google_compute_instance.machine["web-k3f2a-1"].metadata["user-data"]))
}

output "cloud_config" {
  value = local.cloud_config
}

output "files" {
  value = { for file in local.cloud_config.write_files : file.path => file.content }
}

output "zones" {
  value = { for name, machine in google_compute_instance.machine : name => machine.zone }
}

output "machines" {
  value     = { for name, machine in google_compute_instance.machine : name => jsonencode([machine, google_compute_address.machine[name]]) }
  sensitive = true
}
