#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Print the path of a small Debian root file system for arm64, and unpack it into the cache first if
# necessary.  It is of the same Debian release as this machine.  arm64 guests use it as their root,
# and the cross-compiler uses it as the sysroot for the tests.  None of its programs runs on the
# host.
#
# With ARM64_TOOLS=1, print the path of a larger root that also has perf and bpftrace.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$TOP/scripts/apt.sh"

name=arm64
packages=base-files,bash,dash,coreutils,diffutils,findutils,grep,sed,gawk,util-linux,mount,procps
packages+=,kmod,busybox-static,jq,time,perl-base,binutils
packages+=,libc6-dev,libbpf-dev,libelf-dev,libdw-dev
if [[ ${ARM64_TOOLS:-} ]]; then
	name+=-tools
	packages+=,linux-perf,bpftrace
fi

make_root()
{
	local dir target link

	"$TOP/scripts/setup.sh" arm64
	say "unpacking a Debian root for arm64 into $PWD (not installed)"
	sources_of "$DEBIAN" | sed -n 1p >sources.list
	quietly log mmdebstrap --mode=chrootless --variant=extract --architectures=arm64 \
		--skip=check/qemu --include="$packages" "$DEBIAN" root sources.list
	ln -sf gawk root/usr/bin/awk
	# Some releases have files in both /bin and /usr/bin, and the same goes for sbin and lib.
	# Merge each pair under /usr, because guest-init.sh adds files only there.
	for dir in bin sbin lib; do
		[[ -L root/$dir || ! -d root/$dir ]] ||
			cp -a --remove-destination "root/$dir" root/usr
		rm -rf "root/${dir:?}"
		ln -s "usr/$dir" root
	done
	# The cross-linker runs on the host, where an absolute symbolic link would lead out of this
	# root and to the host's own libraries.  Make those links relative.
	find root/usr/lib -lname '/*' -printf '%l %p\n' | while read -r target link; do
		ln -sfr "root$target" "$link"
	done
}

cached "$name" "$DEBIAN $packages" make_root </dev/null
echo "$CACHE/$name/root"
