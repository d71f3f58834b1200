resources: [cluster.yaml, ../base]
patches:
  - target: { kind: NodePool|SharedStack }
    patch: |-
      - { op: add, path: /spec/cluster, value: staging }
  # Each pool takes a change once the pool of its name in dev has run it for an hour.
  - target: { kind: NodePool }
    patch: |-
      - { op: add, path: /spec/rollout/after, value: [{ cluster: dev, for: 1h }] }
      - { op: copy, from: /metadata/name, path: /spec/rollout/after/0/pool }
  - path: network.yaml
