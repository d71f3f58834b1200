# Dedicated nodes, which lose their pods one at a time and get half an hour to recover by themselves.
apiVersion: repool.dev/v1alpha1
kind: NodePool
metadata: { name: database }
spec:
  count: 3
  labels: { node-role.kubernetes.io/database: "" }
  annotations: { example.com/owner: storage-team }
  taints: [{ key: dedicated, value: database, effect: NoSchedule }]
  healing: { after: 30m, maxUnhealthy: 1 }
  rollout: { maxDrainingNodes: 1 }
