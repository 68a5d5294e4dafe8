#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Print the path of a perf that supports "perf stat -b", which counts events in a BPF program.
# Debian's perf is built without BUILD_BPF_SKEL and so lacks that option.  This script builds perf
# from Debian's Linux source the first time, and keeps it in the cache.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$TOP/scripts/apt.sh"

PARTS=(tools scripts include arch/x86 arch/arm64/tools kernel/bpf Makefile)

build()
{
	"$TOP/scripts/setup.sh" kernel perf
	unpack_source linux "${PARTS[@]}"
	say "building perf in $PWD; this takes about 3 CPU minutes, once"
	unset MAKEFLAGS
	quietly log make -C linux/tools/perf -j"$(nproc)" WERROR=0 DEBUG=1 BUILD_BPF_SKEL=1 \
		NO_{LIBTRACEEVENT,JEVENTS,LIBPYTHON,LIBPERL,LIBLLVM,SLANG}=1 \
		NO_{LIBDW,DWARF,SHELLCHECK}=1 perf
	strip -o perf linux/tools/perf/perf
	rm -rf linux
}

cached perf 1 build
echo "$CACHE/perf/perf"
