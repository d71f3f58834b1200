unit: machine
inputs:
  type: object
  required: [machines_dir]
  additionalProperties: false
  properties:
    machines_dir:
      description: The absolute path of the directory that the sandbox's kubelets follow.
      type: string
      pattern: "^/"
    image:
      description: Any text. The Node reports it as its OS image.
      type: string
    kubernetes_version:
      description: The Node reports it as its kubelet's version.
      type: string
    boot_seconds:
      description: How long a machine takes to join.
      type: number
      minimum: 0
    fault:
      description: "never-joins: no Node appears. pods-fail: pods start but never become Ready."
      enum: [none, never-joins, pods-fail]
    startup_taint_seconds:
      description: If above zero, the Node registers with a start-up taint that goes after this long.
      type: number
      minimum: 0
