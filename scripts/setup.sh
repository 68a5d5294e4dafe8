#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# setup.sh GROUP...: install any missing Debian packages of the GROUPs, which are the keys of
# PACKAGES below.  On other distributions, install nothing, and fail with a list of what is missing.
#
# This is the only script that uses sudo.  It never installs a kernel.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

declare -A PACKAGES=(
	[test]="build-essential clang libelf-dev zlib1g-dev pkgconf pahole xz-utils cpio kmod rsync
		busybox-static qemu-system-x86 libbpf-dev jq time libdw-dev python3 iproute2"
	[tools]="linux-perf bpftrace bpfcc-tools"
	[deb]="build-essential pkgconf libbpf-dev libelf-dev libdw-dev zlib1g-dev debhelper dh-dkms"
	[rpm]="build-essential pkgconf libbpf-dev libelf-dev libdw-dev zlib1g-dev rpm"
	[rpmlint]="rpmlint cpio busybox-static"
	[deb-selftests]="clang rsync xz-utils python3"
	[flames]="linux-perf libdevel-nytprof-perl librsvg2-bin fonts-dejavu-core"
	[debuggers]="gdb gdb-multiarch python3-drgn makedumpfile"
	[release]="git"
	[install]="mmdebstrap git dpkg-dev lintian"
	[ibt]="bochs bochsbios bochs-term vgabios genisoimage isolinux syslinux-common"
	[upstream]="build-essential clang-19 bpftool"
	[bti]="perl"
	[dwarf]="perl libdw-dev"
	[native]="git"
	[stress]=""
	[overflow]=""
	[refused]="build-essential"
	[lint]="build-essential perl sparse shellcheck groff-base mypy python3"
	[kernel]="build-essential bc bison flex libelf-dev libssl-dev pahole python3"
	[clang19]="clang-19 lld-19 llvm-19"
	[clang22]="clang-22 lld-22 llvm-22"
	[fuzz]="clang llvm libclang-rt-dev"
	[perf]="clang llvm"
	[bookworm]="gcc-12"
	[bookworm-arm64]="gcc-12-aarch64-linux-gnu"
	[arm64]="gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-system-arm mmdebstrap"
	[server]="jq mmdebstrap uidmap e2fsprogs git clang libbpf-dev qemu-system-x86"
	[trixie]="mmdebstrap"
	[ci]="ccache"
)

# Other distributions have no dpkg to ask.  There, a package counts as installed if its command in
# this table succeeds.  A package that isn't in the table counts if a program of its name is in
# PATH.
declare -A INSTALLED_IF=(
	[build-essential]="type gcc make"
	[busybox-static]="type busybox && ! ldd \$(type -P busybox)"
	[libbpf-dev]="pkg-config --atleast-version=1.0 libbpf"
	[libclang-rt-dev]="ls \$(clang -print-resource-dir)/lib/*/libclang_rt.fuzzer*"
	[libdw-dev]="pkg-config libdw"
	[libelf-dev]="pkg-config libelf"
	[libssl-dev]="pkg-config openssl"
	[zlib1g-dev]="pkg-config zlib"
	[bpfcc-tools]="type profile-bpfcc"
	[groff-base]="type groff"
	[iproute2]="type ip tc"
	[linux-perf]="type perf"
	[llvm]="type llvm-cov llvm-profdata"
	[pkgconf]="type pkg-config"
	[python3-drgn]="type drgn"
	[qemu-system-x86]="type qemu-system-x86_64"
	[xz-utils]="type xz"
)

is_installed()
{
	if [[ $DEBIAN ]]; then
		# With multiarch, dpkg-query prints a line for each architecture of a library.  Only
		# the host's own architecture counts.
		dpkg-query -Wf '${db:Status-Status} ${Architecture}\n' "$1" 2>/dev/null |
			grep -xE "installed (all|$(dpkg --print-architecture))" >/dev/null
	else
		eval "${INSTALLED_IF[$1]:-type -P $1}" &>/dev/null
	fi
}

# Several scripts may call this one at the same time, and only one apt-get can run.  Lock this file.
exec 9<"$0"
flock 9

missing=()
for group; do
	[[ -v PACKAGES[$group] ]] || die "no group '$group'; choose from: ${!PACKAGES[*]}"
	for package in ${PACKAGES[$group]}; do
		[[ " ${missing[*]} " == *" $package "* ]] || is_installed "$package" ||
			missing+=("$package")
	done
done
((${#missing[@]})) || exit 0

[[ $DEBIAN ]] || die "install this distribution's packages for what Debian calls: ${missing[*]}"
as_root=()
if ((EUID)); then
	command -v sudo >/dev/null || die "no sudo here; as root, install: ${missing[*]}"
	as_root=(sudo)
fi
say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
"${as_root[@]}" apt-get -qq update >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
	apt-get -qq install -y --no-install-recommends "${missing[@]}" >&2
