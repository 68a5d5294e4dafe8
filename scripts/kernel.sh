#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kernel.sh NAME: put a test kernel into the cache, unless it is there.
#
# $CACHE/kernels/NAME then holds vmlinuz, release, build (the tree that
# modules are built against) and root/lib/modules.  Nothing is installed.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$TOP/scripts/apt.sh"

# Make the packages unpacked in ./root usable where they lie.
relocate()
{
	local release=$1 headers=root/usr/src/linux-headers-$1

	if [[ ! -d root/lib/modules ]]; then
		mkdir -p root/lib
		ln -s ../usr/lib/modules root/lib/modules
	fi
	sed -i "s| /usr/src/| $PWD/root/usr/src/|; s|=/usr/src/|=$PWD/root/usr/src/|" \
		"$headers/Makefile"
	ln -s "$headers" build
	ln -s "$(find root -type f -name 'vmlinuz*' -print -quit)" vmlinuz
	echo "$release" >release
	quietly depmod.log depmod -b root "$release"
	rm -rf apt
}

# from_bookworm FLAVOUR: what linux-image-FLAVOUR points to today.
from_bookworm()
{
	local image headers shared

	use_suite bookworm
	image=$(depends_on "linux-image-$1" '^linux-image-')
	headers=$(depends_on "linux-headers-$1" '^linux-headers-')
	shared=$(depends_on "$headers" '^linux-(headers|kbuild)-')
	# shellcheck disable=SC2086 # a list of package names
	unpack root "$image" "$headers" $shared
	relocate "${image#linux-image-}"
}

from_backports()
{
	local headers release shared

	use_suite trixie
	headers=$(newest "^linux-headers-$1\\.[0-9]+\\+deb13-amd64\$")
	release=${headers#linux-headers-}
	shared=$(depends_on "$headers" '^linux-(headers|kbuild|base)-')
	# shellcheck disable=SC2086 # a list of package names
	unpack root "linux-binary-unsigned-$release" "linux-modules-$release" "$headers" $shared
	relocate "$release"
}

# from_source CONFIG...: tinyconfig and the given fragments, of which a later one has the last word.
from_source()
{
	local wanted

	if grep -qx CONFIG_CC_IS_CLANG=y "$@"; then
		"$TOP/scripts/setup.sh" clang
		export LLVM=-19
	fi
	unpack_source build
	say "building Linux in $PWD; this takes about 20 CPU minutes, once"
	unset MAKEFLAGS
	quietly log make -C build tinyconfig
	(cd build && quietly ../log scripts/kconfig/merge_config.sh -m .config "$@")
	wanted=$(grep -h '^CONFIG_' "$@" | grep -xFf build/.config)
	quietly log make -C build olddefconfig
	if grep -vxFf build/.config <<<"$wanted" >&2; then
		die "the kernel's configuration dropped the options above"
	fi
	quietly log make -C build -j"$(nproc)" bzImage modules
	quietly log make -C build modules_install INSTALL_MOD_PATH="$PWD/root"
	find build -name '*.o' ! -path 'build/scripts/*' ! -path 'build/tools/*' -delete
	rm -f build/.tmp_vmlinux*
	ln -s build/arch/x86/boot/bzImage vmlinuz
	cp build/include/config/kernel.release release
}

name=${1:?usage: kernel.sh NAME}
check_kernel "$name"
what=$(kernel_field "$name" what)
case $(kernel_field "$name" from) in
bookworm)
	"$TOP/scripts/setup.sh" bookworm
	cached "kernels/$name" 1 from_bookworm "$what" ;;
backports)
	"$TOP/scripts/trixie.sh" true
	cached "kernels/$name" 1 from_backports "$what" ;;
source)	"$TOP/scripts/setup.sh" kernel
	configs=()
	for config in base ${what//,/ }; do
		configs+=("$TOP/scripts/config/$config.config")
	done
	cached "kernels/$name" "$(grep -h CONFIG_ "${configs[@]}" | sha256sum)" \
		from_source "${configs[@]}" ;;
tree)	;;
*)	die "kernels.conf gives $name no source that is known here" ;;
esac
