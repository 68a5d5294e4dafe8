# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Part of kernel.sh: make the Debian 13 system of the server guest, without jitframe.  image.sh adds
# jitframe's packages and the services to a copy of this system.

SERVER_PACKAGES=systemd-sysv,udev,dbus,procps,iproute2,kmod,less,jq,initramfs-tools
SERVER_PACKAGES+=,linux-image-amd64,linux-headers-amd64,dkms,nginx,wrk,xdp-tools
SERVER_PACKAGES+=,linux-perf,bpftrace,bpftool,kdump-tools,makedumpfile,python3-drgn

# Fill the current directory with root.tar, which holds the whole system, and with its kernel:
# vmlinuz, initrd, release, and vmlinux with the debug information.
#
# The initramfs gets only the drivers for the guest's disk.  With Debian's default list of drivers,
# an emulated guest would take a minute to unpack the initramfs.
from_server()
{
	local release

	"$TOP/scripts/setup.sh" server
	say "installing Debian 13 into $PWD/root.tar; this takes about 5 minutes, once"
	sources_of trixie | sed -n 1p >sources.list
	# shellcheck disable=SC2016 # for mmdebstrap's shell
	quietly log mmdebstrap --mode=unshare --variant=apt --skip=output/dev \
		--include="$SERVER_PACKAGES" \
		--setup-hook='mkdir -p "$1"/etc/initramfs-tools/conf.d' \
		--setup-hook='echo MODULES=list >"$1"/etc/initramfs-tools/conf.d/guest' \
		--customize-hook='printf "%s\n" virtio_pci virtio_blk ext4 crc32c_generic \
			>>"$1"/etc/initramfs-tools/modules' \
		--customize-hook='chroot "$1" update-initramfs -u' \
		--customize-hook='download /vmlinuz vmlinuz' \
		--customize-hook='download /initrd.img initrd' \
		trixie root.tar sources.list
	release=$(tar -tf root.tar --wildcards './boot/vmlinuz-*')
	release=${release#*vmlinuz-}
	echo "$release" >release

	say "downloading the kernel's debug information, which is about 1 GB"
	use_suite trixie
	quietly apt/log apt-get "${APT_OPTS[@]}" download "linux-image-$release-dbg"
	# Only vmlinux is needed, so tar stops there, and dpkg-deb then fails on the closed pipe.
	tar -xO --occurrence "./usr/lib/debug/boot/vmlinux-$release" >vmlinux \
		< <(dpkg-deb --fsys-tarfile ./*.deb 2>/dev/null)
	rm -rf apt ./*.deb
}
