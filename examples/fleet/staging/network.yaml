# A change that would replace the network builds a second one, and rolls the pools onto it.
apiVersion: repool.dev/v1alpha1
kind: SharedStack
metadata: { name: network }
spec:
  inputs:
    # Both generations sit in the control plane's VPC, so that their pods can reach each other.
    vpc_id: vpc-0123456789abcdef0
    route_table_id: rtb-0123456789abcdef0
    trusted_cidrs: [10.0.0.0/16]
    cidr: 10.0.64.0/18
  destructiveChanges: BlueGreen
