resources: [cluster.yaml, ../base]
patches:
  - target: { kind: NodePool|SharedStack }
    patch: |-
      - { op: add, path: /spec/cluster, value: dev }
  - target: { kind: NodePool }
    patch: |-
      - { op: replace, path: /spec/count, value: 1 }
