output "region" {
  value = var.region
}

output "vpc_id" {
  value = local.vpc_id
}

output "cidr" {
  value = var.cidr
}

output "subnet_ids" {
  description = "In the order of the zones."
  value       = [for zone in var.zones : aws_subnet.zone[zone].id]
}

output "security_group_id" {
  value = aws_security_group.nodes.id
}

output "api_endpoint" {
  value = one([for balancer in aws_lb.api : "https://${lower(balancer.dns_name)}:6443"])
}

output "api_target_group_arn" {
  value = one(aws_lb_target_group.api[*].arn)
}
