#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# bench.sh KERNEL [GROUP...]: run the benchmark, selftests/helpers/bench.c, in a guest with one CPU.
# With KVM=1 the results are in nanoseconds, and otherwise in guest instructions.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=${1:?usage: bench.sh KERNEL [GROUP...]}
shift
"$TOP/scripts/stage.sh" "$kernel"

# Under emulation, real time says little.  With "-icount shift=0", QEMU advances the guest's clock
# by one nanosecond for each instruction, so the benchmark's timings are counts of instructions.
# "-cpu max" restores the ERMS and FSRM features, which guest.sh removes only to speed up the tests.
unit=nanoseconds options=()
[[ ${KVM:-0} == 1 ]] || unit=instructions options=(-q "-icount shift=0,sleep=off")
[[ ${KVM:-0} == 1 ]] || is_arm64 "$kernel" || options+=(-q "-cpu max")
printf '\nLinux %s, in %s:\n\n' "$(<"$CACHE/kernels/$kernel/release")" "$unit"
"$TOP/scripts/guest.sh" -c 1 -t 1800 -o "$TOP/build/results/$kernel-bench" "${options[@]}" \
	"$kernel" env -C "build/$kernel/kselftest/jitframe" ./bench "$@"
