output "network_id" {
  value = hcloud_network_subnet.nodes.network_id
}

output "subnet_id" {
  value = hcloud_network_subnet.nodes.id
}

output "cidr" {
  value = var.cidr
}

output "firewall_id" {
  value = hcloud_firewall.nodes.id
}

output "ssh_key_ids" {
  value = hcloud_ssh_key.this[*].id
}

output "api_endpoint" {
  value = one([
    for attachment in hcloud_load_balancer_network.api :
    "https://${var.api_load_balancer.public ? hcloud_load_balancer.api[0].ipv4 : attachment.ip}:6443"
  ])
}

output "api_load_balancer_id" {
  value = one(hcloud_load_balancer.api[*].id)
}

output "placement_group_id" {
  value = one(hcloud_placement_group.members[*].id)
}
