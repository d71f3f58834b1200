# The image is looked up when a generation is built. Its launch template then keeps it, whatever AWS recommends later.

locals {
  minor_version = var.kubernetes_version == null ? null : join(".", slice(split(".", var.kubernetes_version), 0, 2))
  image_id      = var.ami != null ? var.ami : one(data.aws_ssm_parameter.image[*].insecure_value)

  # An image whose name does not tell its version is taken on trust.
  image_names    = var.ami == null || var.kubernetes_version == null ? {} : { any = "*", fitting = "*-${local.minor_version}-*" }
  image_is_amiss = try(length(data.aws_ami_ids.named["any"].ids) > length(data.aws_ami_ids.named["fitting"].ids), false)
}

data "aws_ssm_parameter" "image" {
  count = var.ami == null && var.kubernetes_version != null ? 1 : 0

  name = "/aws/service/eks/optimized-ami/${local.minor_version}/amazon-linux-2023/${var.ami_type}/recommended/image_id"
}

# Unlike aws_ami, this does not fail once the image has been withdrawn.
data "aws_ami_ids" "named" {
  for_each = local.image_names

  owners             = ["amazon", "self"]
  include_deprecated = true

  filter {
    name   = "image-id"
    values = [var.ami]
  }

  filter {
    name   = "name"
    values = ["amazon-eks-node-${each.value}"]
  }
}
