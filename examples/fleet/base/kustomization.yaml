# What every environment has. It names no Cluster, so it can build nothing by itself.
resources: [network.yaml, web.yaml, api.yaml, batch.yaml, database.yaml]
patches:
  # What every pool has. Change the ami here, and it goes to dev, then to staging, then to prod.
  - target: { kind: NodePool }
    patch: |-
      apiVersion: repool.dev/v1alpha1
      kind: NodePool
      metadata: { name: any }
      spec:
        uses: [network]
        template: { path: aws/pool }
        inputs: { ami: ami-0123456789abcdef0, kubernetes_version: 1.34.3 }
        engine: { name: opentofu, version: ">=1.10" }
        rollout: { maxSurge: 25% }
