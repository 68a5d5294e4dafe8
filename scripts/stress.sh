#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# stress.sh KERNEL SECONDS [SEED [deaf]]: see selftests/helpers/stress.c.
# HOOK in the environment keeps to one type of hook.  With PARALLEL=0, and on hosts that
# can't fetch the QEMU for it, the CPUs take turns instead of running in parallel.
# STAGED_RUN is the directory for the results of a caller that has staged KERNEL itself.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[[ ${2:-} =~ ^[1-9][0-9]*$ && ${3:-} =~ ^[0-9]*$ ]] ||
	die "the duration in seconds and the seed must be whole numbers"
hook=${HOOK:-any}
[[ $hook =~ ^(any|auto|kprobe|ftrace)$ ]] || die "HOOK must be auto, kprobe, ftrace or any"
! is_arm64 "$1" || [[ $hook != kprobe ]] || die "arm64 has no hook=kprobe"
out=${STAGED_RUN:-$TOP/build/results/$1-stress-$hook}
if [[ ! ${STAGED_RUN:-} ]]; then
	"$TOP/scripts/stage.sh" "$1"
	rm -rf "$out"
	mkdir -p "$out"
fi

# A private copy lets other builds go on meanwhile.
cp -r "$TOP/build/$1/kselftest/jitframe" "$out/tests"
options=(-c 4 -t $(($2 + 600)) -a "$SHORT_GRACE_PERIODS" -o "$out")
wrapper=()
if [[ ${PARALLEL:-1} != 0 && $DEBIAN && ${KVM:-0} != 1 ]]; then
	options+=(-p)
	wrapper=(bash -c 'insmod jf_stale.ko && "$@"' -)
fi
"$TOP/scripts/guest.sh" "${options[@]}" "$1" \
	env -C "$out/tests" "${wrapper[@]}" ./stress "$2" "${3:-$RANDOM}" "$hook" ${4:+"$4"}
