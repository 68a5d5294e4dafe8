#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# trixie.sh [-d] COMMAND...: run COMMAND in a chroot of a small Debian 13 system.  It uses a user
# namespace, so the caller need not be root.
#
# Building modules for Debian 13's kernels needs that release's glibc and compiler.  The source
# tree, the cached kernels and ccache's files are visible in the chroot at their usual paths.
#
# With -d, the system has Debian 13's debuggers instead of its compilers, because Debian 12's drgn
# and crash are too old.  The drgn script and build/jitframe are where our Debian package puts them,
# and COMMAND starts in the current directory, which must be in the source tree.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$TOP/scripts/apt.sh"

PACKAGES=base-files,bash,dash,coreutils,diffutils,findutils,grep,sed,gawk,make,gcc-14,gcc
PACKAGES+=,libc6-dev,libelf1t64,libdw1t64,libssl3t64,libxxhash0,pahole,kmod,bpftrace,ccache
PACKAGES+=,gcc-14-aarch64-linux-gnu
name=trixie directory=$TOP option=()
if [[ ${1:-} == -d ]]; then
	name=trixie-debuggers directory=$PWD option=(-d)
	PACKAGES=base-files,dash,coreutils,python3-drgn,crash,binutils,libbpf1
	shift
fi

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
	root=$CACHE/$name/root
	shift
	for dir in /dev /proc "$TOP" "$CACHE"/{kernels,ccache}; do
		mkdir -p "$root$dir"
		mount --rbind "$dir" "$root$dir"
	done
	if ((${#option[@]})); then
		mkdir -p "$root/usr/share/jitframe"
		mount --bind "$TOP/src/tool" "$root/usr/share/jitframe"
		touch "$root/usr/bin/jitframe"
		mount --bind "$TOP/build/jitframe" "$root/usr/bin/jitframe"
	fi
	exec chroot "$root" env -C "$directory" PATH=/usr/bin:/usr/sbin TMPDIR=/tmp LC_ALL=C "$@"
fi

cached $name "$PACKAGES" make_root </dev/null
mkdir -p "$CACHE"/{kernels,ccache}
exec unshare --map-root-user --mount "$0" "${option[@]}" --inside "$@"
