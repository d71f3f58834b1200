unit: machine
include: [../../modules/cloud-init]
inputs:
  type: object
  required: [server_type, locations, kubernetes_version]
  dependencies: { k3s_url: [k3s_token], k3s_token: [k3s_url] }
  properties:
    server_type: { type: string }
    locations: { type: array, items: { type: string }, minItems: 1, uniqueItems: true }
    kubernetes_version: { type: string, pattern: '^1\.(3[1-9]|[4-9][0-9])\.[0-9]+(\+k3s[0-9]+)?$' }
    k3s_url: { type: string, pattern: '^https://' }
    k3s_token: { type: string }
    kubelet_args: { type: object, additionalProperties: { type: string } }
    package_repository: { type: string, pattern: '^https://' }
    registry_mirrors: { type: object, additionalProperties: { type: string, pattern: '^https?://' } }
    stack: { type: string }
    image: { type: string }
    ssh_keys: { type: array, items: { type: string } }
    pod_cidr: { type: string, pattern: '^[0-9.]+/[0-9]+$' }
    service_cidr: { type: string, pattern: '^[0-9.]+/[0-9]+$' }
    api_server_names: { type: array, items: { type: string } }
    load_balancer_id: { type: integer }
