#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# seeds.sh KERNEL DIRECTORY: collect the first inputs for fuzz.sh.  Boot KERNEL, run every workload
# of the selftests, and copy the machine code that the kernel generated for them to
# DIRECTORY/CPU/seeds-KERNEL.  Run stage.sh for KERNEL first.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

(($# == 2)) || die "usage: seeds.sh KERNEL DIRECTORY"
seeds=$2/$(cpu_of "$1")/seeds-$1
rm -rf "$seeds"
"$TOP/scripts/guest.sh" -a "$SHORT_GRACE_PERIODS" -o "$seeds" "$1" \
	env -C "build/$1/kselftest/jitframe" \
	sh -c 'insmod jitframe.ko && ./workload all -- ./dump_code /run/results'
mv "$seeds/console.log" "$2/seeds.log"
