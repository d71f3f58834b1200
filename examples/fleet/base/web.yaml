# Change count to scale in place, and restartedAt to replace every machine.
apiVersion: repool.dev/v1alpha1
kind: NodePool
metadata: { name: web }
spec:
  count: 3
  restartedAt: "2026-01-15"
