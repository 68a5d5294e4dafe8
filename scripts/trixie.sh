#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# trixie.sh COMMAND...: run COMMAND in a chroot of a small Debian 13 system.  It uses a user
# namespace, so the caller need not be root.
#
# Building modules for Debian 13's kernels needs that release's glibc and compiler.  The source
# tree, the cached kernels and ccache's files are visible in the chroot at their usual paths.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$TOP/scripts/apt.sh"

PACKAGES=base-files,bash,dash,coreutils,diffutils,findutils,grep,sed,gawk,make,gcc-14,gcc
PACKAGES+=,libc6-dev,libelf1t64,libdw1t64,libssl3t64,libxxhash0,pahole,kmod,bpftrace,ccache
PACKAGES+=,gcc-14-aarch64-linux-gnu

make_root()
{
	"$TOP/scripts/setup.sh" trixie
	say "unpacking a Debian 13 root into $PWD (not installed)"
	sources_of trixie | sed -n 1p >sources.list
	quietly log mmdebstrap --mode=chrootless --variant=extract --include="$PACKAGES" \
		trixie root sources.list
	ln -sf gawk root/usr/bin/awk
}

# The last line of this script runs it again with --inside, in the new namespaces.
if [[ ${1:-} == --inside ]]; then
	root=$CACHE/trixie/root
	shift
	for dir in /dev /proc "$TOP" "$CACHE"/{kernels,ccache}; do
		mkdir -p "$root$dir"
		mount --rbind "$dir" "$root$dir"
	done
	exec chroot "$root" env -C "$TOP" PATH=/usr/bin:/usr/sbin TMPDIR=/tmp LC_ALL=C "$@"
fi

cached trixie "$PACKAGES" make_root
mkdir -p "$CACHE"/{kernels,ccache}
exec unshare --map-root-user --mount "$0" --inside "$@"
