#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Print the path of a directory that has the parts of the Linux source which the tests and lint
# need: kselftest's harness, libbpf (built), the user-space copy of the x86 instruction decoder,
# checkpatch and kernel-doc.  The first use puts them into the cache.  On Debian they come from the
# linux-source package.  On other distributions they are copied from the tree that LINUX_SOURCE
# names.
#
# With the argument "arm64", print instead the path of a libbpf.a that is built for arm64.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$TOP/scripts/apt.sh"

PARTS=(tools/{arch/x86,arch/arm64,build,include,lib,scripts} LICENSES
       arch/arm64/include/uapi/asm/bpf_perf_event.h
       tools/testing/selftests/{lib.mk,kselftest,'kselftest*.h',run_kselftest.sh}
       scripts/{checkpatch.pl,const_structs.checkpatch,spelling.txt,kernel-doc,bpf_doc.py})

copy_parts()
{
	local harness=$LINUX_SOURCE/tools/testing/selftests/kselftest_harness.h

	grep -qs FIXTURE_TEARDOWN_PARENT "$harness" ||
		die "the tests need the source of Linux 6.12 or later, and $LINUX_SOURCE isn't" \
		    "that: unpack it, and name it with LINUX_SOURCE="
	# shellcheck disable=SC2048,SC2086 # they are patterns
	(cd "$LINUX_SOURCE" && tar -c --exclude='*.o' ${PARTS[*]}) | tar -x
}

fetch()
{
	if [[ $DEBIAN ]]; then
		unpack_source . "${PARTS[@]}"
	else
		LINUX_SOURCE=${LINUX_SOURCE:-/usr/src/linux} copy_parts
	fi
	unset MAKEFLAGS
	quietly log make -C tools/lib/bpf -j"$(nproc)" OUTPUT="$PWD/tools/lib/bpf/" \
		EXTRA_CFLAGS="-O2 -Wno-error" DESTDIR="$PWD/libbpf" prefix= \
		"$PWD/tools/lib/bpf/libbpf.a" install_headers
	cp tools/lib/bpf/libbpf.a libbpf
	awk -f tools/arch/x86/tools/gen-insn-attr-x86.awk tools/arch/x86/lib/x86-opcode-map.txt \
		>tools/arch/x86/lib/inat-tables.c
}

build_for_arm64()
{
	unset MAKEFLAGS
	cp -r "$CACHE"/source/{arch,tools,scripts} .
	quietly log make -C tools/lib/bpf clean
	quietly log make -C tools/lib/bpf -j"$(nproc)" ARCH=arm64 CROSS_COMPILE="$ARM64_PREFIX" \
		OUTPUT="$PWD/tools/lib/bpf/" EXTRA_CFLAGS="-O2 -Wno-error --sysroot=$1" \
		"$PWD/tools/lib/bpf/libbpf.a"
	mv tools/lib/bpf/libbpf.a .
	rm -r arch tools scripts
}

cached source "${PARTS[*]}" fetch
if [[ ${1:-} == arm64 ]]; then
	root=$("$TOP/scripts/arm64-root.sh")
	cached libbpf-arm64 "$(stat -c %Y "$CACHE/source/.done")" build_for_arm64 "$root"
	echo "$CACHE/libbpf-arm64/libbpf.a"
else
	echo "$CACHE/source"
fi
