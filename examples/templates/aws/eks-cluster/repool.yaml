inputs:
  type: object
  required: [region, eks_cluster, kubernetes_version]
  properties:
    region: { type: string, pattern: '^[a-z]+(-[a-z]+)+-[0-9]+$' }
    eks_cluster: { type: string }
    kubernetes_version: { type: string, pattern: '^1\.[0-9]+(\.[0-9]+)?$' }
