# What carries the owner tag, in any generation. repool destroys what no state holds, from the end of the list.

variable "repool_inventory" {
  description = "Set by repool, to list what exists."
  type        = bool
  default     = false
}

locals {
  owner_tag = { "repool.dev/owner" = var.repool.owner }
}

data "aws_vpcs" "owned" {
  count = var.repool_inventory ? 1 : 0
  tags  = local.owner_tag
}

data "aws_vpc" "owned" {
  for_each = toset(flatten(data.aws_vpcs.owned[*].ids))
  id       = each.key
}

data "aws_subnets" "owned" {
  count = var.repool_inventory ? 1 : 0
  tags  = local.owner_tag
}

data "aws_subnet" "owned" {
  for_each = toset(flatten(data.aws_subnets.owned[*].ids))
  id       = each.key
}

data "aws_security_groups" "owned" {
  count = var.repool_inventory ? 1 : 0
  tags  = local.owner_tag
}

data "aws_security_group" "owned" {
  for_each = toset(flatten(data.aws_security_groups.owned[*].ids))
  id       = each.key
}

data "aws_route_tables" "owned" {
  count = var.repool_inventory ? 1 : 0
  tags  = local.owner_tag
}

data "aws_route_table" "owned" {
  for_each       = toset(flatten(data.aws_route_tables.owned[*].ids))
  route_table_id = each.key
}

data "aws_route_tables" "given" {
  count = var.repool_inventory && var.route_table_id != null ? 1 : 0

  filter {
    name   = "route-table-id"
    values = [var.route_table_id]
  }
}

data "aws_route_table" "given" {
  for_each       = toset(flatten(data.aws_route_tables.given[*].ids))
  route_table_id = each.key
}

# No other data source lists gateways.
data "aws_resourcegroupstaggingapi_resources" "gateways" {
  count = var.repool_inventory ? 1 : 0

  resource_type_filters = ["ec2:internet-gateway"]

  tag_filter {
    key    = "repool.dev/owner"
    values = [var.repool.owner]
  }
}

# This needs no further permission, so a stack with no load balancer can ask too. A listener ends with its load balancer.
data "aws_resourcegroupstaggingapi_resources" "api" {
  for_each = toset(var.repool_inventory ? ["targetgroup", "loadbalancer"] : [])

  resource_type_filters = ["elasticloadbalancing:${each.key}"]

  tag_filter {
    key    = "repool.dev/owner"
    values = [var.repool.owner]
  }
}

locals {
  gateways = {
    for gateway in flatten(data.aws_resourcegroupstaggingapi_resources.gateways[*].resource_tag_mapping_list) :
    basename(gateway.resource_arn) => gateway
  }

  tagged = concat(
    [for id, one in data.aws_vpc.owned : { address = "aws_vpc.this", id = id, tags = one.tags }],
    [for id, one in local.gateways : { address = "aws_internet_gateway.this", id = id, tags = one.tags }],
    [for id, one in data.aws_route_table.owned : { address = "aws_route_table.this", id = id, tags = one.tags }],
    [for id, one in data.aws_subnet.owned : { address = "aws_subnet.zone", id = id, tags = one.tags }],
    # The nodes' group names the load balancer's, so it must go first.
    [for id, one in data.aws_security_group.owned : { address = "aws_security_group.api", id = id, tags = one.tags } if endswith(one.name, "-api")],
    [for id, one in data.aws_security_group.owned : { address = "aws_security_group.nodes", id = id, tags = one.tags } if !endswith(one.name, "-api")],
    flatten([
      for kind in [["targetgroup", "aws_lb_target_group.api"], ["loadbalancer", "aws_lb.api"]] : [
        for one in data.aws_resourcegroupstaggingapi_resources.api[kind[0]].resource_tag_mapping_list :
        { address = kind[1], id = one.resource_arn, tags = one.tags }
      ] if var.repool_inventory
    ]),
  )

  # These two take no tags, and cannot be made a second time. They are ours if their table or subnet is.
  routes = [
    for id, table in data.aws_route_table.owned : {
      address    = "aws_route.internet"
      id         = "r-${id}1080289494" # The provider's own: it ends in the CRC-32 of the destination.
      generation = table.tags["repool.dev/generation"]
      attributes = { route_table_id = id, destination_cidr_block = "0.0.0.0/0" }
    } if contains(table.routes[*].cidr_block, "0.0.0.0/0")
  ]
  associations = [
    for association in flatten([for table in merge(data.aws_route_table.owned, data.aws_route_table.given) : table.associations]) : {
      address    = "aws_route_table_association.zone"
      id         = association.route_table_association_id
      generation = data.aws_subnet.owned[association.subnet_id].tags["repool.dev/generation"]
    } if anytrue([for id in keys(data.aws_subnet.owned) : id == association.subnet_id])
  ]
}

output "repool_inventory" {
  value = !var.repool_inventory ? null : concat(
    [for one in local.tagged : { address = one.address, id = one.id, generation = one.tags["repool.dev/generation"] }],
    local.routes,
    local.associations,
  )
}
