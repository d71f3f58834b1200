unit: machine
include: [../../modules/cloud-init]
inputs:
  type: object
  required: [ami, kubernetes_version]
  dependencies: { k3s_url: [k3s_token], k3s_token: [k3s_url] }
  properties:
    ami: { type: string, pattern: '^ami-[0-9a-f]+$' }
    kubernetes_version: { type: string, pattern: '^1\.(3[1-9]|[4-9][0-9])\.[0-9]+(\+k3s[0-9]+)?$' }
    k3s_url: { type: string, pattern: '^https://' }
    k3s_token: { type: string }
    kubelet_args: { type: object, additionalProperties: { type: string } }
    package_repository: { type: string, pattern: '^https://' }
    registry_mirrors: { type: object, additionalProperties: { type: string, pattern: '^https?://' } }
    stack: { type: string }
    instance_type: { type: string }
    disk_gb: { type: integer, minimum: 20 }
    instance_profile: { type: string }
    metadata_hop_limit: { type: integer, minimum: 1, maximum: 64 }
    ssh_authorized_keys: { type: array, items: { type: string, pattern: '^(ssh|ecdsa|sk)-' } }
    tags: { type: object, additionalProperties: { type: string } }
    pod_cidr: { type: string, pattern: '^[0-9.]+/[0-9]+$' }
    service_cidr: { type: string, pattern: '^[0-9.]+/[0-9]+$' }
    api_server_names: { type: array, items: { type: string } }
    target_group_arn: { type: string, pattern: '^arn:.*:targetgroup/' }
    deregistration_seconds: { type: integer, minimum: 0, maximum: 600 }
