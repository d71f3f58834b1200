# What the controller may do. The chart, `repool bootstrap` and `repool doctor` all read this.
# With no namespace, it is a ClusterRole. With `when`, it is bound only if that value is true.
- name: repool
  rules:
    - { apiGroups: [""], resources: [namespaces], resourceNames: [kube-system, repool-system], verbs: [get] }
    - { apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch, delete] }
    - { apiGroups: [""], resources: [pods], verbs: [get, list, watch, delete] }
    - { apiGroups: [""], resources: [pods/eviction], verbs: [create] }
    - { apiGroups: [""], resources: [persistentvolumes, services], verbs: [list, watch] }
    - { apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, delete] }
    - { apiGroups: ["*"], resources: ["*/scale"], verbs: [get, patch] }
    - { apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, patch] }
    - { apiGroups: [apps], resources: [daemonsets, replicasets, statefulsets], verbs: [list, watch] }
    - { apiGroups: [storage.k8s.io], resources: [volumeattachments], verbs: [list, watch] }
    - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch] }
    - { nonResourceURLs: [/metrics], verbs: [get] }
- name: repool
  namespace: repool-system
  rules:
    - { apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, update, patch, delete] }
    - { apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, delete] }
    - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, create, update, patch, delete] }
    - { apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, delete] }
- name: repool
  namespace: kube-node-lease
  rules:
    - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, delete] }
# Events on Nodes are kept in this namespace.
- name: repool
  namespace: default
  rules:
    - { apiGroups: [""], resources: [events], verbs: [create] }
# Each run gets an account of its own, with a part of the rights above.
- name: repool-jobs
  namespace: repool-system
  when: jobs
  rules:
    - { apiGroups: [""], resources: [serviceaccounts], verbs: [list, create, delete] }
    - { apiGroups: [""], resources: [serviceaccounts/token], verbs: [create] }
    - { apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [create] }
- name: repool-join
  namespace: kube-system
  when: joinTokens
  rules:
    - { apiGroups: [""], resources: [secrets], verbs: [get, create, patch, delete] }
- name: repool-join
  namespace: kube-public
  when: joinTokens
  rules:
    - { apiGroups: [""], resources: [configmaps], resourceNames: [cluster-info], verbs: [get] }
# The addresses of the API servers, which are those of etcd's members too.
- name: repool-control-plane
  namespace: default
  when: controlPlane
  rules:
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], resourceNames: [kubernetes], verbs: [get] }
# kubeadm's own role, by which a joining machine reads the Secret kubeadm-certs, and the two places in which
# kubeadm keeps the cluster's version.
- name: repool-control-plane
  namespace: kube-system
  when: controlPlane
  rules:
    - { apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [create] }
    - { apiGroups: [""], resources: [configmaps], resourceNames: [kubeadm-config], verbs: [get, patch] }
    - { apiGroups: [apps], resources: [daemonsets], resourceNames: [kube-proxy], verbs: [get, patch] }
- name: repool-metrics-auth
  when: metricsAuth
  rules:
    - { apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create] }
    - { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
