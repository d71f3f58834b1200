#!/bin/bash
# Usage: build.sh DIRECTORY PROGRAMS VERSION SERVER...
# Makes a cloud image from Debian's packages, and the packages that a machine installs on it at boot. PROGRAMS is the
# conda-forge environment that holds that VERSION of Kubernetes, and each SERVER is a program of the control plane.
set -euo pipefail
here=$(dirname "$(realpath "$0")") programs=$2 version=$3
cd "$1"
mkdir -p out/{debian,kubernetes}
bash "$here/images.sh" "$version" "$programs"/bin/{kubeadm,kube-proxy} "${@:4}"

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 -subj /CN=mirror \
  -addext subjectAltName=IP:10.200.0.1 -keyout out/mirror.key -out out/mirror.crt

# As in Ubuntu's cloud images, netplan and systemd-networkd run the network, and containerd and conntrack are missing.
mmdebstrap --variant=apt \
  --include=linux-image-cloud-amd64,zstd,systemd-sysv,systemd-resolved,dbus,udev,kmod,procps,iproute2,e2fsprogs \
  --include=cloud-init,cloud-guest-utils,netplan.io,openssh-server,sudo,curl,ca-certificates \
  --customize-hook='rm -f "$1"/var/cache/apt/archives/*.deb' \
  --customize-hook='APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get install -yd containerd conntrack iptables ethtool' \
  --customize-hook='APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get install -yd --no-install-recommends keepalived' \
  --customize-hook='mv "$1"/var/cache/apt/archives/*.deb out/debian' \
  bookworm root

cp "$here/cloud.cfg" root/etc/cloud/cloud.cfg.d/99-guest.cfg
rm -f root/etc/apt/sources.list.d/* root/etc/apt/apt.conf.d/*proxy* root/etc/ssh/ssh_host_*
echo 'deb [trusted=yes] https://10.200.0.1/debian/ /' >root/etc/apt/sources.list
cat out/mirror.crt >>root/etc/ssl/certs/ca-certificates.crt
echo 'LABEL=root / ext4 defaults 0 0' >root/etc/fstab
ln -sf ../run/systemd/resolve/stub-resolv.conf root/etc/resolv.conf
systemctl --root root enable systemd-networkd
systemctl --root root mask apt-daily.timer apt-daily-upgrade.timer e2scrub_reap.service

# A FAT partition for the boot loader, and then the root. Neither is mounted, so the build needs no loop device.
mkdir boot
mv root/boot/vmlinuz-* boot/vmlinuz
mv root/boot/initrd.img-* boot/initrd
cp "$here/syslinux.cfg" boot
truncate --size 4G disk
printf '%s\n' 'start=1MiB, size=127MiB, type=c, bootable' 'start=128MiB, type=83' | sfdisk --quiet disk
dd if=/usr/lib/syslinux/mbr/mbr.bin of=disk conv=notrunc status=none
mformat -i disk@@1M -F -T $((127 * 2048)) -H 2048 -h 64 -s 32 ::
mcopy -i disk@@1M boot/* ::
syslinux --install --offset $((1 << 20)) disk
write_image() {
  mkfs.ext4 -q -F -L root -d root -E offset=$((128 << 20)) disk 3968M
  qemu-img convert -O qcow2 disk "out/$1.qcow2"
}
write_image debian

# package NAME VERSION DEPENDS. The packages are laid out as those of pkgs.k8s.io, and like 1.31.14's need no conntrack.
package() {
  mkdir -p "$1/DEBIAN"
  printf '%s\n' "Package: $1" "Version: $2" "Depends: $3" Architecture:\ amd64 'Maintainer: none' "Description: $1" \
    >"$1/DEBIAN/control"
  dpkg-deb -Znone --build "$1" out/kubernetes
  rm -r "$1"
}
install -D -t kubernetes-cni/opt/cni/bin "$programs"/lib/cni/{bridge,host-local,loopback}
package kubernetes-cni 1.3.0-1.1 libc6
install -D -t kubelet/usr/bin "$programs/bin/kubelet"
install -D -m 644 -t kubelet/lib/systemd/system "$here/kubelet.service"
install -d kubelet/etc/kubernetes/manifests
package kubelet "$version-1.1" 'iptables, kubernetes-cni, iproute2, mount, util-linux, ethtool'
install -D -t kubeadm/usr/bin "$programs/bin/kubeadm"
install -D -m 644 -t kubeadm/lib/systemd/system/kubelet.service.d "$here/10-kubeadm.conf"
package kubeadm "$version-1.1" libc6
# Empty, and of a later patch, so that a machine which ignored its version could not join.
package kubelet "${version}0-1.1" libc6
package kubeadm "${version}0-1.1" libc6

for repository in out/{debian,kubernetes}; do (cd "$repository" && apt-ftparchive packages . >Packages); done

# A second image has all those packages and container images already, which spares each emulated machine minutes.
mkdir root/debs
cp out/debian/*.deb out/kubernetes/{kubernetes-cni_*,*_"$version"-*}.deb root/debs
mount -t proc proc root/proc
DEBIAN_FRONTEND=noninteractive chroot root sh -c 'apt-get install --yes --no-install-recommends /debs/*.deb'
umount root/proc
rm -r root/debs
printf '%s\n' 'version = 2' 'disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]' >containerd.toml
mount -t tmpfs tmpfs /run
containerd --config containerd.toml --root "$PWD/root/var/lib/containerd" --log-level error &
trap 'kill $!' EXIT
tar --create --directory out/images . | ctr --connect-timeout 5m --namespace k8s.io images import -
trap - EXIT
kill $! && wait
write_image installed
