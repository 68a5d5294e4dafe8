#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# stress.sh KERNEL SECONDS [SEED [deaf]]: run the stress test, selftests/helpers/stress.c, for
# SECONDS in a guest with four CPUs.  With "deaf", which "make stress DEAF=1" passes, the test keeps
# the module from seeing BPF code being created and freed.  The run must then fail, which shows that
# the test can detect wrong stacks.
#
# These variables in the environment apply:
#
#   HOOK        Always load the module with this value of hook=.  By default each value is used.
#   PARALLEL=0  Run the guest's CPUs in turn, and not in parallel.  That also happens on a host
#               that can't download the QEMU of qemu.sh.
#   STAGED_RUN  The directory for the results.  The caller has run stage.sh for KERNEL already.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[[ ${2:-} =~ ^[1-9][0-9]*$ && ${3:-} =~ ^[0-9]*$ ]] ||
	die "the duration in seconds and the seed must be whole numbers"
hook=${HOOK:-any}
[[ $hook =~ ^(any|auto|kprobe|ftrace)$ ]] || die "HOOK must be auto, kprobe, ftrace or any"
! is_arm64 "$1" || [[ $hook != kprobe ]] || die "arm64 has no hook=kprobe: leave out HOOK="
out=${STAGED_RUN:-$TOP/build/results/$1-stress-$hook}
if [[ ! ${STAGED_RUN:-} ]]; then
	"$TOP/scripts/stage.sh" "$1"
	rm -rf "$out"
	mkdir -p "$out"
fi

# Run a private copy of the tests, so that a build during this long run can't change their files.
cp -r "$TOP/build/$1/kselftest/jitframe" "$out/tests"
options=(-c 4 -t $(($2 + 600)) -a "$SHORT_GRACE_PERIODS" -o "$out")
wrapper=()
# When the CPUs run in parallel, QEMU can go on running an instruction that the kernel has patched
# away.  That happens on a stock kernel too.  On x86 a stale int3 crashes the kernel, and on arm64 a
# stale nop skips a tracer.  So load jf_stale.ko (selftests/modules/stale.c), which makes the kernel
# store each patch twice: the second store makes QEMU drop its stale translation.  jf_stale.ko
# doesn't catch or hide any trap, so a real bug in patching still crashes the guest.
if [[ ${PARALLEL:-1} != 0 && $DEBIAN && ${KVM:-0} != 1 ]]; then
	options+=(-p)
	wrapper=(bash -c 'insmod jf_stale.ko && "$@"' -)
fi
"$TOP/scripts/guest.sh" "${options[@]}" "$1" \
	env -C "$out/tests" "${wrapper[@]}" ./stress "$2" "${3:-$RANDOM}" "$hook" ${4:+"$4"}
