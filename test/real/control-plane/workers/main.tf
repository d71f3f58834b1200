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
    machines = list(string)
    labels   = map(string)
  })
}

variable "directory" {
  description = "What the test's simulated kubelets follow."
  type        = string
}

variable "kubernetes_version" {
  type = string
}

resource "local_file" "machine" {
  for_each = toset(var.repool.machines)

  filename = "${var.directory}/kubelets/${each.key}.json"
  content  = jsonencode({ name = each.key, labels = var.repool.labels, kubernetes_version = var.kubernetes_version })
}
