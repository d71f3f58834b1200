# Takes over from a group that Terraform made, and leaves its size to the cluster autoscaler.
apiVersion: repool.dev/v1alpha1
kind: NodePool
metadata: { name: workers }
spec:
  cluster: eks
  autoscaling: { min: 3, max: 20 }
  template: { path: aws/eks-pool }
  inputs:
    region: eu-west-1
    eks_cluster: shop
    ami: ami-0123456789abcdef0
    subnet_ids: [subnet-0123456789abcdef0]
    instance_profile: shop-nodes
  replaces:
    matchLabels: { eks.amazonaws.com/nodegroup: legacy-workers }
