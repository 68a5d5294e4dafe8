#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# refused_test.sh KERNEL DIRECTORY: the module can't work on a kernel that is built with LTO, that
# lacks CONFIG_KALLSYMS_ALL, or that is as old as Debian 11's.  Check that for such a KERNEL the
# build fails with the reason and with no error from the compiler, and that "jitframe doctor" gives
# the same reason.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=$1
cd "$2" || exit

case $kernel in
*-lto)	by_build='needs CONFIG_LTO off: an inlined copy'
	by_doctor='it must be built without CONFIG_LTO: an inlined copy' ;;
5.10)	by_build='lacks: kallsyms_on_each_match_symbol\(\) CONFIG_RETHOOK\.'
	by_doctor='it must be built with CONFIG_RETHOOK' ;;
*)	by_build='lacks: CONFIG_KALLSYMS_ALL\.'
	by_doctor='it must be built with CONFIG_KALLSYMS_ALL' ;;
esac

the_build_is_refused_with_the_reason()
{
	if "$TOP/scripts/build.sh" "$kernel" module >build.log 2>&1; then
		return 1
	fi
	has "jitframe .*$by_build" build.log
	[[ $(grep -c ':[0-9]*: .*error:' build.log) == 0 ]]
}

doctor_gives_the_same_reason()
{
	quietly tool.log "$TOP/scripts/tool.sh" "$kernel" "$TOP/build/$kernel/jitframe"
	cp "$TOP/build/$kernel/jitframe" .
	# shellcheck disable=SC2016 # for the guest's shell
	"$TOP/scripts/guest.sh" -o "$PWD" "$kernel" sh -ec 'mount -t tmpfs boot /boot
		cp "$0" "/boot/config-$(uname -r)"
		! /run/results/jitframe doctor' "$CACHE/kernels/$kernel/build/.config" >doctor
	has "^problem +kernel +$by_doctor" doctor
}

run_tests the_build_is_refused_with_the_reason doctor_gives_the_same_reason
