#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# setup.sh GROUP...: install the Debian packages that the groups need.
#
# This is the only place that uses sudo.  No package here is a kernel.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

declare -A PACKAGES=(
	[test]="build-essential clang libelf-dev zlib1g-dev pkgconf dwarves xz-utils cpio kmod rsync
		busybox-static qemu-system-x86 linux-perf bpftrace bpfcc-tools libbpf-dev jq time
		libdw-dev python3"
	[deb]="build-essential pkgconf libbpf-dev libelf-dev libdw-dev zlib1g-dev"
	[debuggers]="gdb python3-drgn makedumpfile"
	[release]="git"
	[install]="mmdebstrap git dpkg-dev"
	[lint]="build-essential perl sparse shellcheck groff-base mypy python3"
	[kernel]="build-essential bc bison flex libelf-dev libssl-dev dwarves python3"
	[fuzz]="clang llvm libclang-rt-dev"
	[perf]="clang llvm"
	[trixie]="mmdebstrap"
)

missing=()
for group; do
	[[ -v PACKAGES[$group] ]] || die "no group '$group'; choose from: ${!PACKAGES[*]}"
	for package in ${PACKAGES[$group]}; do
		[[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
			missing+=("$package")
	done
done
((${#missing[@]})) || exit 0

command -v apt-get >/dev/null || die "set-up needs Debian 12; missing: ${missing[*]}"
as_root=()
if ((EUID)); then
	command -v sudo >/dev/null || die "no sudo here; as root, install: ${missing[*]}"
	as_root=(sudo)
fi
say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
"${as_root[@]}" apt-get -qq update
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
	apt-get -qq install -y --no-install-recommends "${missing[@]}" >&2
