#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# stage.sh KERNEL: build the modules and the selftests for a test kernel, and install them in
# build/KERNEL/kselftest, from where a guest runs them.  The other scripts call this "staging" the
# kernel.  Only what has changed is compiled or linked again.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=${1:?usage: stage.sh KERNEL}
check_kernel "$kernel"
[[ $kernel != server ]] || die "the kernel 'server' is only for make test and make shell"
"$TOP/scripts/setup.sh" test
source=$("$TOP/scripts/source.sh")
"$TOP/scripts/kernel.sh" "$kernel"

# All kernels for one CPU share the directory in which the selftests are compiled, so only one
# stage.sh may build at a time.  Lock this file.
exec 9<"$0"
flock 9

say "building for Linux $(<"$CACHE/kernels/$kernel/release")"
mkdir -p "$TOP/build/$kernel"
quietly "$TOP/build/$kernel/build.log" "$TOP/scripts/build.sh" "$kernel" test-modules
unset MAKEFLAGS
strip='strip'
user_space_for "$kernel"
if is_arm64 "$kernel"; then
	strip=${ARM64_PREFIX}strip
	cross+=(LIBBPF="$("$TOP/scripts/source.sh" arm64)" OUTPUT="$TOP/build/selftests-arm64")
fi
quietly "$TOP/build/$kernel/selftests.log" make -j"$(nproc)" -C "$TOP/selftests" install \
	KSRC="$source" PREBUILT="$TOP/build/$kernel" INSTALL_PATH="$TOP/build/$kernel/kselftest" \
	"${cross[@]}"
# insmod reads the whole of a module's file, which is slow in an emulated guest, and nearly all of
# the file is debug information.  Strip the installed copies; the originals in build/KERNEL keep
# theirs.
"$strip" --strip-debug "$TOP/build/$kernel"/kselftest/jitframe/*.ko
