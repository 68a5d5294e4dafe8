#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# bench.sh KERNEL [GROUP...]: run the benchmark, counting guest instructions.
# With KVM=1 it measures time instead.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=${1:?usage: bench.sh KERNEL [GROUP...]}
shift
"$TOP/scripts/stage.sh" "$kernel"

unit=nanoseconds options=()
[[ ${KVM:-0} == 1 ]] || unit=instructions options=(-q "-icount shift=0,sleep=off")
[[ ${KVM:-0} == 1 ]] || is_arm64 "$kernel" || options+=(-q "-cpu max")
printf '\nLinux %s, in %s:\n\n' "$(<"$CACHE/kernels/$kernel/release")" "$unit"
"$TOP/scripts/guest.sh" -c 1 -t 1800 -o "$TOP/build/results/$kernel-bench" "${options[@]}" \
	"$kernel" env -C "build/$kernel/kselftest/jitframe" ./bench "$@"
