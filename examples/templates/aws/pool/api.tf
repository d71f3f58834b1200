# The members' places in the cluster's endpoint. A pool of workers has none.

locals {
  target_group_arn = var.target_group_arn != null ? var.target_group_arn : try(local.stack.api_target_group_arn, null)

  # A name of your own may lead to the stack's load balancer, but that of another load balancer does not.
  is_other_endpoint = var.target_group_arn == null && try(
    strcontains(var.repool_join.endpoint, ".amazonaws.com") && lower(trimsuffix(var.repool_join.endpoint, "/")) != local.stack.api_endpoint,
    false,
  )
}

resource "aws_lb_target_group_attachment" "api" {
  for_each = var.repool.endpoint_machines

  target_group_arn = local.target_group_arn
  target_id        = aws_instance.machine[each.value].id
  port             = 6443

  # So it is deleted first.
  depends_on = [terraform_data.deregistration]
}

# A load balancer can send a target new connections for minutes after its removal, and the provider does not wait for
# that. repool has the API server stopped only once this apply has ended.
resource "terraform_data" "deregistration" {
  for_each = var.repool.endpoint_machines

  input = var.deregistration_seconds

  provisioner "local-exec" {
    when    = destroy
    command = "sleep ${self.input}"
  }
}
