# All that `repool plan --preflight` needs. It can change nothing, and sees no Secret or ConfigMap.
#   kubectl apply -f preflight-role.yaml
#   kubectl create token repool-preflight -n repool-system
apiVersion: v1
kind: ServiceAccount
metadata:
  name: repool-preflight
  namespace: repool-system
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: repool-preflight
rules:
  # Its UID tells which cluster this is.
  - { apiGroups: [""], resources: [namespaces], resourceNames: [kube-system], verbs: [get] }
  - { apiGroups: [""], resources: [nodes, pods, persistentvolumes, services], verbs: [list] }
  - { apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets], verbs: [list] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list] }
  - { apiGroups: [storage.k8s.io], resources: [volumeattachments], verbs: [list] }
  # For the APIs that an upgrade removes.
  - { nonResourceURLs: [/metrics], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: repool-preflight
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: repool-preflight }
subjects:
  - { kind: ServiceAccount, name: repool-preflight, namespace: repool-system }
