# These are the values of `repool bootstrap --values` too. values.schema.json and docs/guides/install.md describe each one.

repo: "" # required
branch: ""
path: ""

image: "" # by default repool:<version>. No image is published: build and push your own
imagePullPolicy: IfNotPresent
imagePullSecrets: []

# The names of Secrets in repool-system. secret-files.yaml gives the keys of each.
secrets:
  gitToken: ""
  gitSsh: ""
  githubApp: ""
  statusSigning: ""
  allowedSigners: ""
  webhook: ""
  notify: ""
  backupKey: "" # by default repool makes one
caConfigMap: ""

env: {} # any flag of `repool run`. A manifest may name only the Secrets in REPOOL_ALLOW_SECRETS, as in "aws,hcloud"
envFrom: []

joinTokens: false # for join.kubeadm. It is as good as cluster admin
controlPlane: false # for a pool with role: ControlPlane. It needs joinTokens too
metricsAuth: false

replicas: 2
# The controller ends in seconds. The rest is for an engine that runs as its child process, to stop and store its state.
terminationGracePeriodSeconds: 60
resources:
  requests: { cpu: 100m, memory: 512Mi }
priorityClassName: ""
nodeSelector: {}
tolerations: []
podLabels: {}
podAnnotations: {}
serviceAccountAnnotations: {}
volumes: []
volumeMounts: []

# Each run of the engine is a Job, with the image, labels, priority, nodeSelector and tolerations above.
jobs: true
jobResources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 2Gi }
jobServiceAccountName: "" # for a cloud identity that every run is to have
jobAnnotations: {}
jobVolumeMounts: [] # of `volumes`. A run also gets ConfigMaps, and the volumes whose paths its variables name
