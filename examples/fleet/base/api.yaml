# Keeps no machine for over a month. Older ones are replaced inside the Cluster's windows.
apiVersion: repool.dev/v1alpha1
kind: NodePool
metadata: { name: api }
spec:
  count: 2
  maxNodeAge: 30d
