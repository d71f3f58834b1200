# Functions that make the machine a k3s agent.

# A key that ends in + adds to the list in config.yaml.
print_k3s_settings() {
  local flags=${provider_id:+provider-id=$provider_id}
  # k3s always passes the kubelet an address. This one leaves the choice to the cloud controller manager.
  $set_node_ip || flags+=${flags:+,}node-ip=0.0.0.0
  printf 'node-ip: %s\nflannel-iface: %s\n' "$address" "$interface"
  [[ -z $flags ]] || echo "kubelet-arg+: [\"${flags//,/\", \"}\"]"
  [[ -z $labels ]] || echo "node-label+: [\"${labels//,/\", \"}\"]"
}

join_cluster() {
  identify_node
  mkdir -p /etc/rancher/k3s/config.yaml.d
  print_k3s_settings >/etc/rancher/k3s/config.yaml.d/repool.yaml

  # The installer of that very release, so that a machine added next year is built like the first.
  retry fetch "https://raw.githubusercontent.com/k3s-io/k3s/v${version/+/%2B}/install.sh" /opt/repool/install-k3s.sh
  retry env "INSTALL_K3S_VERSION=v$version" sh /opt/repool/install-k3s.sh agent
}
