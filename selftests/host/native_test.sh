#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# native_test.sh KERNEL DIRECTORY: build, install and remove the packages inside an arm64 guest,
# with a native compiler.  KERNEL must be one of Debian 12's.  The source is that of the last
# commit, so it lacks uncommitted changes.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$TOP/scripts/apt.sh"

kernel=$1
release=$(<"$CACHE/kernels/$kernel/release")
cd "$2" || exit

PACKAGES=base-files,base-passwd,bash,dash,coreutils,diffutils,findutils,grep,sed,gawk,gzip,tar
PACKAGES+=,util-linux,dpkg,libc-bin,dkms,build-essential,pkgconf,libbpf-dev,libelf-dev,libdw-dev
PACKAGES+=,debhelper,dh-dkms,pahole,linux-headers-$release

# register DEB: record DEB as installed in the root's dpkg database.  The host can't run an arm64
# package's scripts, so packages are only unpacked, but dpkg must know them to check dependencies.
register()
{
	local name info=root/var/lib/dpkg/info file

	name=$(dpkg-deb -f "$1" Package)
	[[ $(dpkg-deb -f "$1" Multi-Arch) != same ]] || name+=:arm64
	printf '%s\n' "$(dpkg-deb -f "$1")" 'Status: install ok installed' '' >>"$info/../status"
	dpkg-deb --fsys-tarfile "$1" | tar -t |
		sed 's|^\./$|/.|; s|^\.||; s|/$||' >"$info/$name.list"
	rm -rf control
	dpkg-deb -e "$1" control
	for file in shlibs symbols; do
		[[ ! -f control/$file ]] || cp "control/$file" "$info/$name.$file"
	done
}

make_root()
{
	local deb

	say "unpacking a Debian 12 root for arm64 into $PWD (not installed)"
	use_suite bookworm arm64
	# shellcheck disable=SC2086 # a list of names
	quietly log apt-get "${APT_OPTS[@]}" install -y --download-only --no-install-recommends \
		${PACKAGES//,/ }
	mkdir -p root/var/lib/dpkg/{info,updates} root/{dev,proc,sys}
	echo 1 >root/var/lib/dpkg/info/format
	for deb in apt/archives/*.deb; do
		dpkg -x "$deb" root
		register "$deb"
	done
	ln -sf gawk root/usr/bin/awk
	ln -sf gcc root/usr/bin/cc
	cp root/usr/share/base-passwd/passwd.master root/etc/passwd
	cp root/usr/share/base-passwd/group.master root/etc/group
	touch "root/lib/modules/$release"/modules.{order,builtin,builtin.modinfo}
	rm -rf apt control
}

# DKMS builds the module, which takes about half an hour.
JOB='make deb DEB_BUILD_PROFILES=noinsttest
dpkg -i build/deb/*_arm64.deb build/deb/*_all.deb
modprobe jitframe; jitframe doctor; jitframe verify; rmmod jitframe
dpkg --purge jitframe jitframe-dkms
! modprobe jitframe'

packages_build_install_and_purge()
{
	git -C "$TOP" archive --prefix=clone/ HEAD >clone.tar
	# shellcheck disable=SC2016 # for the guest's shell
	"$TOP/scripts/guest.sh" -p -t 7200 -o "$PWD" "$kernel" bash -ec 'cd /tmp
		mkdir upper work root
		mount -t overlay -o "lowerdir=$0,upperdir=upper,workdir=work" root root
		for dir in dev proc sys; do mount --rbind /$dir root/$dir; done
		chroot root tar -x -C /tmp </run/results/clone.tar
		chroot root env -C /tmp/clone bash -ec "$1"' \
		"$CACHE/bookworm-arm64/root" "$JOB" &>job || { tail -n 30 job; false; }
	has '^proven +bpf-classic' job
}

(set -e; cached bookworm-arm64 "$PACKAGES" make_root)
run_tests packages_build_install_and_purge
