# Its nodes join through IAM, so it has no join.
apiVersion: repool.dev/v1alpha1
kind: Cluster
metadata: { name: eks }
spec:
  connection: { context: eks }
