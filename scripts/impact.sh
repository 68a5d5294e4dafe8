#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# impact.sh KERNEL: print the README's figures of what a user notices, on the stock kernel and with
# jitframe.  selftests/helpers/impact.sh takes the measurements in a guest.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=${1:?usage: impact.sh KERNEL}
! is_arm64 "$kernel" || die "make impact needs an x86-64 kernel; for arm64, run make coverage"
"$TOP/scripts/setup.sh" tools
"$TOP/scripts/stage.sh" "$kernel"
"$TOP/scripts/guest.sh" -o "$TOP/build/results/$kernel-impact" "$kernel" \
	env -C "build/$kernel/kselftest/jitframe" ./impact.sh
