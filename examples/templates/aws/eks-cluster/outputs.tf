# No version among them: a pool rolls when an output that it was given changes, even one that is held back.

output "region" {
  value = var.region
}

output "eks_cluster" {
  value = aws_eks_cluster.this.name
}

output "endpoint" {
  value = aws_eks_cluster.this.endpoint
}
