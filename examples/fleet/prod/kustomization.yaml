resources: [cluster.yaml, ../base]
patches:
  - target: { kind: NodePool|SharedStack }
    patch: |-
      - { op: add, path: /spec/cluster, value: prod }
  # Each pool takes a change once the pool of its name in staging has run it for a day.
  - target: { kind: NodePool }
    patch: |-
      - { op: add, path: /spec/rollout/after, value: [{ cluster: staging, for: 24h }] }
      - { op: copy, from: /metadata/name, path: /spec/rollout/after/0/pool }
  - target: { name: web }
    patch: |-
      - { op: replace, path: /spec/count, value: 12 }
  - target: { name: network }
    patch: |-
      - { op: add, path: /spec/inputs/zones/-, value: eu-west-1c }
  - path: api.yaml
