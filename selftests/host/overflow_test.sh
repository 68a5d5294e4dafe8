#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# overflow_test.sh KERNEL DIRECTORY: overflow an arm64 kernel's stack in a function's prologue.
# That panics the kernel, so each case boots a guest of its own, and reads its console afterwards.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=$1
cd "$2" || exit

# caller_in_dump COMMAND: in a new guest, run COMMAND and then overflow the stack.  Print the
# function that the panic's backtrace shows as the caller of the overflowing function.
caller_in_dump()
{
	"$TOP/scripts/guest.sh" -o "$PWD" "$kernel" \
		env -C "${MODULES:-$TOP/build/$kernel/kselftest/jitframe}" \
		sh -c "$1 && insmod jf_overflow.ko &&
			echo 1 >/sys/module/jf_overflow/parameters/now" \
		>guest.log 2>&1 || true
	sed -n '/kernel stack overflow/,$p' console.log | grep -A 1 ' jfv_overflowing+' |
		sed -nE '2s/.* (\w+)\+0x.*/\1/p'
}

the_stock_kernel_loses_the_caller()
{
	caller_in_dump true >caller
	has '^jfv_set$' caller
}

the_dump_of_an_overflow_has_the_caller()
{
	caller_in_dump 'insmod jitframe.ko' >caller
	has '^jfv_caller$' caller
}

run_tests the_stock_kernel_loses_the_caller the_dump_of_an_overflow_has_the_caller
