#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# upstream.sh KERNEL: print the path of a directory that has Linux's own selftests, built for
# KERNEL: the BPF programs as bpf/*.o, and the suites livepatch/ and ftrace/.  The first use builds
# them into the cache.  They come from Debian's source of Linux 6.12, so KERNEL must be a 6.12.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$TOP/scripts/apt.sh"

kernel=${1:?usage: upstream.sh KERNEL}
source=$("$TOP/scripts/source.sh")

# Compile the BPF selftests' programs against KERNEL's BTF, which is copied out of a guest.  Some
# programs need types that only a newer kernel or a test module has.  They fail to compile, and are
# left out.
compile_programs()
{
	local tests=linux/tools/testing/selftests/bpf

	mkdir bpf
	"$TOP/scripts/guest.sh" -o "$PWD/bpf" "$kernel" cp /sys/kernel/btf/vmlinux /run/results
	bpftool btf dump file bpf/vmlinux format c >$tests/vmlinux.h
	find $tests/progs -name '*.c' -printf '%f\n' | sed 's/\.c$//' |
		xargs -P "$(nproc)" -I NAME clang-19 --target=bpf -mcpu=v4 -O2 -g -w \
			-fno-strict-aliasing -D__TARGET_ARCH_x86 -DENABLE_ATOMICS_TESTS -I$tests \
			-I"$source/libbpf/include" -Ilinux/tools/include/uapi \
			-idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu \
			-c $tests/progs/NAME.c -o bpf/NAME.o 2>bpf.log || true
}

build()
{
	"$TOP/scripts/setup.sh" upstream
	unpack_source linux tools/include 'tools/testing/selftests/'{bpf,livepatch,ftrace}
	say "building the kernel's selftests in $PWD; this takes about 10 CPU minutes, once"
	compile_programs
	mv linux/tools/testing/selftests/{livepatch,ftrace} .
	rm -rf linux
	unset MAKEFLAGS
	quietly log make -j"$(nproc)" -C "$CACHE/kernels/$kernel/build" \
		M="$PWD/livepatch/test_modules" modules
	cc livepatch/test_klp-call_getpid.c -o livepatch/test_klp-call_getpid
}

"$TOP/scripts/kernel.sh" "$kernel"
cached "upstream/$kernel" "$(<"$CACHE/kernels/$kernel/release")" build
echo "$CACHE/upstream/$kernel"
