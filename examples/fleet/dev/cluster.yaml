# Rolls at any time, all its pools at once, with its state in the cluster.
apiVersion: repool.dev/v1alpha1
kind: Cluster
metadata: { name: dev }
spec:
  connection: { context: dev }
  join: { kubeadm: { endpoint: "https://api.dev.example.com:6443" } }
  maxConcurrentRollouts: 4
