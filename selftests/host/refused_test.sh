#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# refused_test.sh KERNEL DIRECTORY: the module can't be safe on a kernel that is built with LTO
# (tested on x86-64) or is too old (tested on arm64).  Check that for such a KERNEL the build fails
# with the reason, and that "jitframe doctor" gives the same reason.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=$1
cd "$2" || exit

by_build='CONFIG_LTO off: an inlined copy'
by_doctor='it must be built without CONFIG_LTO: an inlined copy'
if is_arm64 "$kernel"; then
	by_build='Linux 6.12 or later'
	by_doctor='it is Linux 6\.1\..*, not 6\.12 or later'
fi

the_build_is_refused_with_the_reason()
{
	if "$TOP/scripts/build.sh" "$kernel" module >build.log 2>&1; then
		return 1
	fi
	has "error: .*jitframe needs $by_build" build.log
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
