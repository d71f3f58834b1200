# A change that would delete or replace anything is reported, and waits.
apiVersion: repool.dev/v1alpha1
kind: SharedStack
metadata: { name: network }
spec:
  template: { path: aws/shared }
  inputs: { region: eu-west-1, zones: [eu-west-1a, eu-west-1b] }
