#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Print the path of a cached Debian root for arm64, of this machine's release.  It is an arm64
# guest's root, and has the libraries that the tests are built with.  Nothing in it runs here.
#
# With ARM64_TOOLS=1, it is a larger one that also has perf and bpftrace.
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
	# Some releases have files in both /bin and /usr/bin.  The guest adds to the latter.
	for dir in bin sbin lib; do
		[[ -L root/$dir || ! -d root/$dir ]] ||
			cp -a --remove-destination "root/$dir" root/usr
		rm -rf "root/${dir:?}"
		ln -s "usr/$dir" root
	done
	# The linker follows links from outside the root.
	find root/usr/lib -lname '/*' -printf '%l %p\n' | while read -r target link; do
		ln -sfr "root$target" "$link"
	done
}

cached "$name" "$DEBIAN $packages" make_root </dev/null
echo "$CACHE/$name/root"
