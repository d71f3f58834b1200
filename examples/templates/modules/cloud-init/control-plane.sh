# Functions that make the machine a member of a kubeadm control plane.

# The probes check no certificate, since they send no secret.
probe() {
  curl --silent --show-error --insecure --max-time 10 --output /dev/null "$@" "https://$endpoint/readyz"
}

# The address goes only to a machine whose API server is ready, and stays there until that one is not.
start_keepalived() {
  retry env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends keepalived
  retry apt-mark hold keepalived
  sed "s/@INTERFACE@/$interface/" /etc/repool/keepalived.conf >/etc/keepalived/keepalived.conf
  systemctl restart keepalived
}

make_cluster() {
  if probe 2>/dev/null; then
    echo "an API server already answers at $endpoint, so this machine makes no new cluster" >&2
    return 1
  fi
  retry kubeadm config images pull --config /etc/repool/kubeadm.yaml
  kubeadm init --config /etc/repool/kubeadm.yaml --upload-certs --skip-token-print --skip-certificate-key-print
}

# kubeadm is never tried again: it may have changed etcd, and repool replaces a machine that fails.
start_member() {
  sed -i "s/@ADDRESS@/$address/" /etc/repool/kubeadm.yaml
  systemctl daemon-reload
  systemctl enable --now repool-hide-user-data repool-stop-api-server
  [[ ! -e /etc/repool/keepalived.conf ]] || start_keepalived
  if $is_first; then
    make_cluster
  else
    retry probe --fail
    kubeadm join --config /etc/repool/kubeadm.yaml
  fi
}
