#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# build.sh KERNEL [MAKE-ARGUMENT...]: run the top Makefile, with KDIR set to a test kernel.
#
# kbuild writes its output beside the sources, so builds for two kernels would overwrite each other.
# Each kernel therefore gets its own tree of symbolic links to the sources, and make runs in that
# tree.  The tree is build/KERNEL, unless TREE in the environment names another.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=${1:?usage: build.sh KERNEL [MAKE-ARGUMENT...]}
tree=${TREE:-$TOP/build/$kernel}
shift
"$TOP/scripts/kernel.sh" "$kernel"

mkdir -p "$tree"
find "$tree" -xtype l -delete
(
	cd "$TOP"
	find Makefile Kbuild include src samples selftests -type f \
		\( -name '*.[chS]' ! -name '*.mod.c' -o -name Makefile -o -name Kbuild \) |
		while read -r file; do
			[[ $tree/$file -ef $file ]] && continue
			mkdir -p "$tree/$(dirname "$file")"
			ln -sf "$TOP/$file" "$tree/$file"
		done
)

# Debian 13's kernels need that release's compiler and glibc, so their builds run under trixie.sh.
runner=()
[[ $(kernel_field "$kernel" from) != backports ]] || runner=("$TOP/scripts/trixie.sh")
! is_arm64 "$kernel" || set -- ARCH=arm64 CROSS_COMPILE="$ARM64_PREFIX" "$@"
unset MAKEFLAGS KERNEL
exec "${runner[@]}" make -s -j"$(nproc)" -C "$tree" KDIR="$CACHE/kernels/$kernel/build" "$@"
