unit: machine
include: [../../modules/cloud-init]
inputs:
  type: object
  required: [hosts, image, bridge, cidr, kubernetes_version]
  dependencies: { k3s_url: [k3s_token], k3s_token: [k3s_url], addresses: [gateway] }
  definitions:
    name: { type: string, pattern: '^\w[\w.+-]*$' }
    address: { type: string, pattern: '^[0-9]+(\.[0-9]+){3}$' }
    label: { type: string, pattern: '^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$', maxLength: 63 }
  properties:
    hosts:
      type: array
      minItems: 1
      items:
        type: object
        required: [address]
        additionalProperties: false
        properties:
          address: { $ref: '#/definitions/label' }
          user: { type: string, pattern: '^\w[\w.-]*$' }
          port: { type: integer, minimum: 1, maximum: 65535 }
          zone: { $ref: '#/definitions/label' }
    image: { $ref: '#/definitions/name' }
    bridge: { $ref: '#/definitions/name' }
    cidr: { type: string, pattern: '^[0-9.]+/[0-9]+$' }
    kubernetes_version: { type: string, pattern: '^1\.(3[1-9]|[4-9][0-9])\.[0-9]+(\+k3s[0-9]+)?$' }
    k3s_url: { type: string, pattern: '^https://' }
    k3s_token: { type: string }
    kubelet_args: { type: object, additionalProperties: { type: string } }
    package_repository: { type: string, pattern: '^https://' }
    registry_mirrors: { type: object, additionalProperties: { type: string, pattern: '^https?://' } }
    storage_pool: { $ref: '#/definitions/name' }
    cpus: { type: integer, minimum: 1 }
    memory_mb: { type: integer, minimum: 768 }
    disk_gb: { type: integer, minimum: 4 }
    addresses: { type: array, items: { $ref: '#/definitions/address' }, uniqueItems: true }
    gateway: { $ref: '#/definitions/address' }
    nameservers: { type: array, items: { $ref: '#/definitions/address' } }
    ssh_authorized_keys: { type: array, items: { type: string, pattern: '^(ssh|ecdsa|sk)-' } }
    pod_cidr: { type: string, pattern: '^[0-9.]+/[0-9]+$' }
    service_cidr: { type: string, pattern: '^[0-9.]+/[0-9]+$' }
    api_server_names: { type: array, items: { type: string } }
    floating_address: { $ref: '#/definitions/address' }
