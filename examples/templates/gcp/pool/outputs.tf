output "instance_ids" {
  value = { for name, machine in google_compute_instance.machine : name => machine.id }
}

output "private_ips" {
  value = { for name, address in google_compute_address.machine : name => address.address }
}
