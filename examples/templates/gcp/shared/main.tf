terraform {
  required_version = ">= 1.5"

  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "~> 7.33"
    }
  }
}

provider "google" {
  project = var.project
  region  = var.region
}

locals {
  # Networks, subnets and firewall rules take no labels, so their names say whose they are.
  prefix       = "repool-${var.repool.owner}-"
  name         = "${local.prefix}${var.repool.name}"
  description  = "The stack ${var.repool.pool} of the cluster ${var.repool.cluster}"
  owns_network = var.network == null
  network_id   = local.owns_network ? google_compute_network.this[0].id : "projects/${var.project}/global/networks/${var.network}"
}

resource "google_compute_network" "this" {
  count = local.owns_network ? 1 : 0

  name                    = local.name
  description             = local.description
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "nodes" {
  name                     = local.name
  description              = local.description
  region                   = var.region
  network                  = local.network_id
  ip_cidr_range            = var.cidr
  private_ip_google_access = true
}
