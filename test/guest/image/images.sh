#!/bin/bash
# Usage: images.sh VERSION PROGRAM...
# Writes out/images, an OCI layout with all that kubeadm pulls. An image with none of the programs is busybox, which sleeps.
set -euo pipefail
version=$1 oci=application/vnd.oci.image
mkdir -p out/images/blobs/sha256 programs
cp -t programs "${@:2}"

# layer NAME. The program goes to /opt, and in its place comes a script with the text on standard input.
layer() {
  install -D -t "layers/$1/opt" "programs/$1"
  # The Kubernetes programs need no library, but they do name the loader.
  install -D -t "layers/$1/lib64" /lib64/ld-linux-x86-64.so.2
  { echo '#!/bin/sh'; cat; } | install -D /dev/stdin "layers/$1/bin/$1"
}

# conda-forge's etcd is 3.4, which lacks two of kubeadm's flags and the paths that it probes. Those are plain files here.
layer etcd <<'SCRIPT'
for flag; do
  shift
  case $flag in --feature-gates=* | --*watch-progress-notify* | --listen-metrics-urls=*) ;; *) set -- "$@" "$flag" ;; esac
done
httpd -p 127.0.0.1:2381 -h /probes
exec /opt/etcd "$@"
SCRIPT
for probe in livez readyz; do install -D /dev/null "layers/etcd/probes/$probe"; done
# With etcd 3.4 the cache fails watches with "Too large resource version".
layer kube-apiserver <<<'exec /opt/kube-apiserver "$@" --watch-cache=false'
# An emulated CPU can be too late to renew a lease, and a restart would take minutes.
for name in kube-controller-manager kube-scheduler; do
  layer $name <<<"exec /opt/$name \"\$@\" --leader-elect-lease-duration=90s --leader-elect-renew-deadline=80s --leader-elect-retry-period=10s"
done
mmdebstrap --variant=extract --include=iptables --skip=output/dev bookworm layers/kube-proxy
for name in ip{,6}tables{,-save,-restore}; do ln -s xtables-nft-multi "layers/kube-proxy/usr/sbin/$name"; done
install -D -t layers/kube-proxy/usr/local/bin programs/kube-proxy

# blob TYPE. Stores standard input, and prints its descriptor's fields.
blob() {
  cat >blob
  local digest=$(sha256sum blob | cut -c-64) size=$(wc -c <blob)
  mv blob "out/images/blobs/sha256/$digest"
  echo "\"mediaType\":\"$oci.$1\",\"size\":$size,\"digest\":\"sha256:$digest\""
}

entries=()
for image in $(programs/kubeadm config images list --kubernetes-version "$version"); do
  name=${image##*/} && root=layers/${name%:*}
  install -D -t "$root/bin" "$(command -v busybox)"
  for applet in sh sleep httpd wget; do ln -s busybox "$root/bin/$applet"; done
  files=$(tar --create --directory "$root" . | blob layer.v1.tar)
  config=$(blob config.v1+json <<<'{"os":"linux","architecture":"amd64",
    "config":{"Env":["PATH=/bin:/usr/sbin"],"Cmd":["sleep","86400"]},"rootfs":{"type":"layers","diff_ids":['"${files##*\"digest\":}"']}}')
  manifest=$(blob manifest.v1+json <<<"{\"schemaVersion\":2,\"mediaType\":\"$oci.manifest.v1+json\",\"config\":{$config},\"layers\":[{$files}]}")
  entries+=("{$manifest,\"annotations\":{\"io.containerd.image.name\":\"$image\"}}")
done
(IFS=, && echo "{\"schemaVersion\":2,\"manifests\":[${entries[*]}]}") >out/images/index.json
echo '{"imageLayoutVersion":"1.0.0"}' >out/images/oci-layout
