unit: group
inputs:
  type: object
  required: [region, eks_cluster, subnet_ids, instance_profile]
  anyOf: [{ required: [ami] }, { required: [kubernetes_version] }]
  properties:
    region: { type: string, pattern: '^[a-z]+(-[a-z]+)+-[0-9]+$' }
    eks_cluster: { type: string }
    ami: { type: string, pattern: '^ami-[0-9a-f]+$' }
    ami_type: { enum: [x86_64/standard, arm64/standard, x86_64/nvidia, arm64/nvidia, x86_64/neuron] }
    kubernetes_version: { type: string, pattern: '^1\.[0-9]+(\.[0-9]+)?$' }
    subnet_ids: { type: array, items: { type: string, pattern: '^subnet-' }, minItems: 1 }
    instance_profile: { type: string }
    security_group_ids: { type: array, items: { type: string, pattern: '^sg-' } }
    instance_type: { type: string }
    disk_gb: { type: integer, minimum: 20 }
    kms_key: { type: string, pattern: '^(arn:|alias/)' }
    metadata_hop_limit: { type: integer, minimum: 1, maximum: 64 }
    kubelet_args: { type: object, additionalProperties: { type: string } }
    tags: { type: object, additionalProperties: { type: string } }
