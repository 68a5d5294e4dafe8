#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kernel.sh NAME: download or build the kernel that kernels.conf calls NAME, unless it is in the
# cache already.
#
# $CACHE/kernels/NAME then holds vmlinuz, release (a file with the kernel's "uname -r"), build (the
# tree that modules are built against) and root/lib/modules.  Nothing is installed on the host.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$TOP/scripts/apt.sh"
# shellcheck source=scripts/server/root.sh
. "$TOP/scripts/server/root.sh"

# relocate RELEASE: make the kernel packages that were unpacked into ./root usable from there.  The
# headers' Makefile names /usr/src, so point it into ./root.  Then add the files and links that the
# top of this script lists.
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

# unpack_kbuild SUITE HEADERS: unpack the linux-kbuild package that the package HEADERS depends on.
# Its programs, such as modpost, run on the host, so take the amd64 package even for an arm64
# kernel.
unpack_kbuild()
{
	local kbuild

	kbuild=$(depends_on "$2" '^linux-kbuild-')
	[[ $architecture == amd64 ]] || use_suite "$1"
	unpack root "$kbuild"
}

# from_release RELEASE FLAVOUR: unpack the kernel and the headers that the metapackages
# linux-image-FLAVOUR and linux-headers-FLAVOUR of that Debian release currently depend on.
from_release()
{
	local image headers shared

	use_suite "$1" "$architecture"
	image=$(depends_on "linux-image-$2" '^linux-image-')
	headers=$(depends_on "linux-headers-$2" '^linux-headers-')
	shared=$(depends_on "$headers" '^linux-headers-')
	# shellcheck disable=SC2086 # a list of package names
	unpack root "$image" "$headers" $shared
	unpack_kbuild "$1" "$headers"
	relocate "${image#linux-image-}"
}

# from_backports VERSION: unpack the newest Linux VERSION.x in Debian 13's backports, with its
# headers.
from_backports()
{
	local headers release shared

	use_suite trixie "$architecture"
	headers=$(newest "^linux-headers-$1\\.[0-9]+\\+deb13-$architecture\$")
	release=${headers#linux-headers-}
	shared=$(depends_on "$headers" '^linux-(headers|base)-')
	# shellcheck disable=SC2086 # a list of package names
	unpack root "linux-binary-unsigned-$release" "linux-modules-$release" "$headers" $shared
	unpack_kbuild trixie "$headers"
	relocate "$release"
}

# from_source CONFIG...: build Debian's Linux source, configured as tinyconfig plus the given
# fragments.  If two fragments set the same option, the later fragment wins.
from_source()
{
	local wanted clang image=arch/x86/boot/bzImage

	if [[ $architecture == arm64 ]]; then
		image=arch/arm64/boot/Image
		export ARCH=arm64 CROSS_COMPILE=$ARM64_PREFIX
	fi
	if grep -qx CONFIG_CC_IS_CLANG=y "$@"; then
		clang=$(sed -nE 's/^# CONFIG_CC_IS_CLANG, version ([0-9]+):.*/\1/p' "$@")
		"$TOP/scripts/setup.sh" "clang${clang:=19}"
		export LLVM=-$clang
	fi
	unpack_source build
	say "building Linux in $PWD; this takes about 20 CPU minutes, once"
	unset MAKEFLAGS
	quietly log make -C build tinyconfig
	(cd build && quietly ../log scripts/kconfig/merge_config.sh -m .config "$@")
	wanted=$(grep -h '^CONFIG_' "$@" | grep -xFf build/.config)
	quietly log make -C build olddefconfig
	if grep -vxFf build/.config <<<"$wanted" >&2; then
		die "olddefconfig dropped the options above: add what they depend on to" \
			"the fragments in scripts/config"
	fi
	quietly log make -C build -j"$(nproc)" "${image##*/}" modules
	quietly log make -C build modules_install INSTALL_MOD_PATH="$PWD/root"
	find build -name '*.o' ! -path 'build/scripts/*' ! -path 'build/tools/*' -delete
	rm -f build/.tmp_vmlinux*
	ln -s "build/$image" vmlinuz
	cp build/include/config/kernel.release release
}

name=${1:?usage: kernel.sh NAME}
check_kernel "$name"
what=$(kernel_field "$name" what)
architecture=amd64
if is_arm64 "$name"; then
	architecture=arm64
	"$TOP/scripts/setup.sh" arm64
fi
from=$(kernel_field "$name" from)
case $from in
bullseye)
	cached "kernels/$name" 1 from_release bullseye "$what" ;;
bookworm)
	"$TOP/scripts/setup.sh" bookworm
	! is_arm64 "$name" || "$TOP/scripts/setup.sh" bookworm-arm64
	cached "kernels/$name" 1 from_release bookworm "$what" ;;
backports)
	"$TOP/scripts/trixie.sh" true
	cached "kernels/$name" 1 from_backports "$what" ;;
source | source-*)
	"$TOP/scripts/setup.sh" kernel
	[[ $from == source ]] || SOURCE_VERSION=${from#source-}
	configs=()
	for config in base ${what//,/ }; do
		configs+=("$TOP/scripts/config/$config.config")
	done
	cached "kernels/$name" "$(grep -h CONFIG_ "${configs[@]}" | sha256sum)" \
		from_source "${configs[@]}" ;;
server)
	cached "kernels/$name" "$SERVER_PACKAGES" from_server ;;
# pick-kernel.sh has already made the cache's entry for a user's own kernel tree.
tree)	;;
*)	die "in kernels.conf, $name has '$from' as its FROM, which that file doesn't explain" ;;
esac
