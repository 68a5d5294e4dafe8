#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# image.sh IMAGE [PACKAGE.deb...]: make the server guest's disk, in the file IMAGE.
#
# The disk has the Debian 13 system that kernel.sh makes, the files of ./etc, and jitframe's
# PACKAGEs.  Without PACKAGEs, this script builds those of the source tree, in build/deb.
#
# apt installs the packages in a chroot on the host, where DKMS builds the module ten times faster
# than in an emulated guest.  Nothing is loaded into the host's kernel.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

# The last line of this script runs it again with --inside, as root in new namespaces.  The system
# is unpacked into a tmpfs of about 1.5 GB, which goes away with the namespaces.
if [[ ${1:-} == --inside ]]; then
	image=$2 root=$3/root bare=$3/bare
	mount -t tmpfs work "$3"
	shift 3
	mkdir -p "$root"/{dev,tmp/packages} "$bare"
	tar -x --numeric-owner -f "$CACHE/kernels/server/root.tar" -C "$root"
	cp "$@" "$root/tmp/packages"
	cp -r --no-preserve=mode "$TOP/scripts/server/etc" "$root"
	mount --rbind /dev "$root/dev"
	mount --rbind /proc "$root/proc"
	# The second command is the one that docs/install.md gives for loading the module at boot.
	chroot "$root" env -i PATH=/usr/sbin:/usr/bin sh -ec 'apt install -y /tmp/packages/*.deb ||
			{ tail -n 20 /var/lib/dkms/jitframe/*/build/make.log; exit 1; }
		echo jitframe | tee /etc/modules-load.d/jitframe.conf
		systemctl enable load.service job.service
		systemctl mask apt-daily.timer apt-daily-upgrade.timer serial-getty@ttyS0.service
		echo server >/etc/hostname
		rm -r /tmp/packages'
	# This bind mount shows the new root without the /dev and /proc that are mounted inside it.
	mount --bind "$root" "$bare"
	rm -f "$image"
	mke2fs -q -t ext4 -d "$bare" "$image.new" 4G
	exec mv "$image.new" "$image"
fi

image=${1:?usage: image.sh IMAGE [PACKAGE.deb...]}
shift
"$TOP/scripts/setup.sh" server
"$TOP/scripts/kernel.sh" server
mkdir -p "$(dirname "$image")"
if ((!$#)); then
	DEB_BUILD_PROFILES=noinsttest quietly "$image.log" "$TOP/scripts/packaging/deb.sh"
	set -- "$TOP"/build/deb/*.deb
fi

work=$(mktemp -d)
trap 'rmdir "$work"' EXIT
# The system's files have several owners, so a user who isn't root needs the ids of /etc/subuid.
namespaces=(--mount)
((!EUID)) || namespaces+=(--map-root-user --map-auto)
say "installing jitframe's packages into $image; this takes about 2 minutes"
quietly "$image.log" unshare "${namespaces[@]}" "$0" --inside "$image" "$work" "$@" </dev/null
