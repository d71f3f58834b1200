output "project" {
  value = var.project
}

output "region" {
  value = var.region
}

output "network_id" {
  value = local.network_id
}

output "subnet_id" {
  value = google_compute_subnetwork.nodes.id
}

output "cidr" {
  value = var.cidr
}

output "network_tag" {
  value = local.name
}

output "public_ips" {
  value = var.public_ips
}
