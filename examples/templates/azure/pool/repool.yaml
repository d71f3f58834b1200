unit: machine
include: [../../modules/cloud-init]
inputs:
  type: object
  required: [image, ssh_public_key, kubernetes_version]
  dependencies: { k3s_url: [k3s_token], k3s_token: [k3s_url] }
  properties:
    # Never "latest", or a gallery's image without a version: a machine that is added later would differ from the others.
    image: { type: string, pattern: '^(([^:/]+:){3}|/.+/versions/)[0-9]+\.[0-9]+\.[0-9]+$|^/.+/Microsoft\.Compute/images/[^/]+$' }
    ssh_public_key: { type: string, pattern: '^ssh-(rsa|ed25519) ' }
    kubernetes_version: { type: string, pattern: '^1\.(3[1-9]|[4-9][0-9])\.[0-9]+(\+k3s[0-9]+)?$' }
    k3s_url: { type: string, pattern: '^https://' }
    k3s_token: { type: string }
    kubelet_args: { type: object, additionalProperties: { type: string } }
    package_repository: { type: string, pattern: '^https://' }
    registry_mirrors: { type: object, additionalProperties: { type: string, pattern: '^https?://' } }
    stack: { type: string }
    zones: { type: array, items: { type: string, pattern: '^[1-9]$' }, uniqueItems: true }
    vm_size: { type: string, pattern: '^Standard_' }
    disk_gb: { type: integer, minimum: 30, maximum: 4095 }
    disk_type: { enum: [Premium_LRS, Premium_ZRS, StandardSSD_LRS, StandardSSD_ZRS, Standard_LRS] }
    secure_boot: { type: boolean }
    identity_id: { type: string, pattern: '^/subscriptions/[-0-9a-f]{36}/resource[Gg]roups/[^/]+/providers/Microsoft\.ManagedIdentity/userAssignedIdentities/[^/]+$' }
    pods_reach_metadata: { type: boolean }
    tags:
      type: object
      maxProperties: 45
      propertyNames: { pattern: '^(?![Rr][Ee][Pp][Oo][Oo][Ll]-)[^<>%&\\?/]{1,512}$' }
      additionalProperties: { type: string, maxLength: 256 }
