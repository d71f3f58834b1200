unit: machine
include: [../../modules/cloud-init]
inputs:
  type: object
  required: [image, zones, kubernetes_version]
  dependencies: { k3s_url: [k3s_token], k3s_token: [k3s_url] }
  properties:
    # No family, with which a machine that is added later would differ from the others.
    image: { type: string, pattern: '^projects/[^/]+/global/images/[a-z][-a-z0-9]*$' }
    zones: { type: array, items: { type: string, pattern: '^[a-z]+-[a-z]+[0-9]+-[a-z0-9]+$' }, minItems: 1, uniqueItems: true }
    kubernetes_version: { type: string, pattern: '^1\.(3[1-9]|[4-9][0-9])\.[0-9]+(\+k3s[0-9]+)?$' }
    k3s_url: { type: string, pattern: '^https://' }
    k3s_token: { type: string }
    kubelet_args: { type: object, additionalProperties: { type: string } }
    package_repository: { type: string, pattern: '^https://' }
    registry_mirrors: { type: object, additionalProperties: { type: string, pattern: '^https?://' } }
    stack: { type: string }
    machine_type: { type: string }
    disk_gb: { type: integer, minimum: 20 }
    disk_type: { type: string }
    on_host_maintenance: { enum: [MIGRATE, TERMINATE] }
    secure_boot: { type: boolean }
    service_account: { type: string, pattern: '^[^@]+@.+\.gserviceaccount\.com$' }
    pods_reach_metadata: { type: boolean }
    ssh_authorized_keys: { type: array, items: { type: string, pattern: '^(ssh|ecdsa|sk)-' } }
    network_tags: { type: array, items: { type: string, pattern: '^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$' }, maxItems: 63 }
    labels:
      type: object
      maxProperties: 58
      propertyNames: { pattern: '^(?!repool-)[a-z][-_a-z0-9]{0,62}$' }
      additionalProperties: { type: string, pattern: '^[-_a-z0-9]{0,63}$' }
