# The members' places in the cluster's endpoint. A pool of workers has none.

locals {
  load_balancer_id = var.load_balancer_id != null ? var.load_balancer_id : try(local.stack.api_load_balancer_id, null)

  # A name of your own may lead to the stack's load balancer, but another address does not.
  is_other_endpoint = var.load_balancer_id == null && try(
    can(regex("^https://[0-9.]+(:|/|$)", var.repool_join.endpoint)) && trimsuffix(var.repool_join.endpoint, "/") != local.stack.api_endpoint,
    false,
  )
}

resource "hcloud_load_balancer_target" "api" {
  for_each = var.repool.endpoint_machines

  type             = "server"
  load_balancer_id = local.load_balancer_id
  server_id        = hcloud_server.machine[each.value].id

  # The firewall closes the public address.
  use_private_ip = true
}
