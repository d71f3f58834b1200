locals {
  # Typhoon splits its taints at commas and repeats the flag in the kubelet's unit, but a kubelet keeps only the last.
  # So they go as one, joined by an escape that systemd turns into a comma.
  node_taints = [join("\\x2c", [for taint in var.repool.taints : "${taint.key}=${taint.value}:${taint.effect}"])]
}
