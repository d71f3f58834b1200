# Only pods that tolerate its taint run here.
apiVersion: repool.dev/v1alpha1
kind: NodePool
metadata: { name: batch }
spec:
  count: 1
  taints: [{ key: dedicated, value: batch, effect: NoSchedule }]
