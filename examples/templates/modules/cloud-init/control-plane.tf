locals {
  is_control_plane = var.repool.role == "ControlPlane"
  joiners          = [for machine in var.repool.machines : machine if machine != var.repool.first_machine]
  endpoint_host    = replace(local.endpoint, "/:\\d+$/", "")
  certificate_key  = try(coalesce(local.join.certificate_key), "")

  # kubeadm adds its own taint only to a machine that names none.
  member_taints = distinct(concat([{ key = "node-role.kubernetes.io/control-plane", value = "", effect = "NoSchedule" }], [
    for taint in var.repool.taints : taint if "${taint.key}:${taint.effect}" != "node-role.kubernetes.io/control-plane:NoSchedule"
  ]))

  # kubeadm taints a member only at the end. With the flag, no pod gets there first.
  member_registrations = {
    for machine, registration in local.registrations : machine => merge(registration, {
      taints = local.member_taints
      kubeletExtraArgs = concat(registration.kubeletExtraArgs, [{
        name  = "register-with-taints"
        value = join(",", [for taint in local.member_taints : "${taint.key}=${taint.value}:${taint.effect}"])
      }])
    })
  }

  kubeadm_common = { apiVersion = "kubeadm.k8s.io/v1beta4", patches = { directory = "/etc/repool/patches" } }
  api_server     = { advertiseAddress = "@ADDRESS@", bindPort = 6443 }

  # Nothing here may depend on the CA, which does not exist yet when this machine is made.
  init_configurations = {
    for machine, registration in local.member_registrations : machine => join("---\n", [
      yamlencode(merge(local.kubeadm_common, {
        kind             = "InitConfiguration"
        bootstrapTokens  = [{ token = lookup(local.join, "token", ""), ttl = "2h" }]
        certificateKey   = local.certificate_key
        localAPIEndpoint = local.api_server
        nodeRegistration = registration
        # kubeadm calls its API server through the endpoint, and a load balancer can take minutes to use a new target.
        timeouts = { controlPlaneComponentHealthCheck = "10m", kubernetesAPICall = "10m" }
      })),
      yamlencode({
        apiVersion           = local.kubeadm_common.apiVersion
        kind                 = "ClusterConfiguration"
        clusterName          = var.repool.cluster
        kubernetesVersion    = "v${var.kubernetes_version}"
        controlPlaneEndpoint = local.endpoint
        networking           = { podSubnet = var.pod_cidr, serviceSubnet = var.service_cidr }
        apiServer            = { certSANs = distinct(compact(concat(var.api_server_names, [var.floating_address]))) }
      }),
    ])
  }

  member_join_configurations = {
    for machine, registration in local.member_registrations : machine => yamlencode(merge(local.kubeadm_common, {
      kind             = "JoinConfiguration"
      discovery        = local.discovery
      controlPlane     = { certificateKey = local.certificate_key, localAPIEndpoint = local.api_server }
      nodeRegistration = registration
      # The others stay within the two minutes for which repool expects a failed machine's kubeadm to go on.
      timeouts = { controlPlaneComponentHealthCheck = "10m", kubernetesAPICall = "2m" }
    }))
  }

  # A patch, since a member takes the API server's flags from the cluster, which someone else may have made. The delay is
  # longer than health checks and kube-proxy need, and shorter than the minute for which repool waits.
  api_server_patch = jsonencode([
    { op = "add", path = "/spec/containers/0/command/-", value = "--shutdown-delay-duration=30s" },
    { op = "add", path = "/spec/terminationGracePeriodSeconds", value = 90 },
  ])

  # The user data holds the key to the cluster's CAs. Pods' packets pass PREROUTING, and the machine's own do not.
  hide_user_data_unit = <<-UNIT
    [Unit]
    Before=kubelet.service
    [Service]
    Type=oneshot
    RemainAfterExit=yes
    ExecStart=iptables --wait -t raw -I PREROUTING -d 169.254.169.254 -p tcp --dport 80 -j DROP
    [Install]
    RequiredBy=kubelet.service
  UNIT

  keepalived_files = var.floating_address == null ? {} : {
    "/etc/repool/keepalived.conf" = templatefile("${path.module}/keepalived.conf", {
      address = var.floating_address
      # Two clusters on one network need different ones, from 1 to 255.
      router_id = max(1, tonumber(split(".", var.floating_address)[3]))
    })
  }

  member_files = {
    for machine in var.repool.machines : machine => merge(local.kubeadm_files[machine], local.keepalived_files, {
      "/etc/repool/kubeadm.yaml"                           = (machine == var.repool.first_machine ? local.init_configurations : local.member_join_configurations)[machine]
      "/etc/repool/patches/kube-apiserver+json.json"       = local.api_server_patch
      "/opt/repool/stop-api-server.sh"                     = replace(file("${path.module}/stop-api-server.sh"), local.comments, "")
      "/etc/systemd/system/repool-hide-user-data.service"  = local.hide_user_data_unit
      "/etc/systemd/system/repool-stop-api-server.service" = <<-UNIT
        [Service]
        ExecStart=bash /opt/repool/stop-api-server.sh ${machine}
        Restart=on-failure
        RestartSec=10
        [Install]
        WantedBy=multi-user.target
      UNIT
    })
  }

  # A member is prepared as a worker is, up to the last step. Without comments, it leaves room in EC2's 16 KB.
  comments = "/(?m)^ *#.*\\n/"
  member_functions = replace(join("\n", [
    file("${path.module}/common.sh"),
    replace(file("${path.module}/kubeadm.sh"), "kubeadm join --config /etc/repool/kubeadm.yaml", "start_member"),
    file("${path.module}/control-plane.sh"),
  ]), local.comments, "")

  # Two ranges overlap if they agree in the bits of the shorter prefix.
  ranges = [var.node_cidr, var.pod_cidr, var.service_cidr]
  overlaps = [
    for pair in [[0, 1], [0, 2], [1, 2]] : length(distinct([
      for index in pair :
      cidrhost("${split("/", local.ranges[index])[0]}/${min([for each in pair : tonumber(split("/", local.ranges[each])[1])]...)}", 0)
    ])) == 1 if var.repool.first_machine != null
  ]
}
