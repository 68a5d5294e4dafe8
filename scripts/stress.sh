#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# stress.sh KERNEL SECONDS [SEED [deaf]]: see selftests/helpers/stress.c.
# HOOK in the environment keeps to one type of hook.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[[ ${2:-} =~ ^[1-9][0-9]*$ && ${3:-} =~ ^[0-9]*$ ]] ||
	die "the duration in seconds and the seed must be whole numbers"
hook=${HOOK:-any}
[[ $hook =~ ^(any|auto|kprobe|ftrace)$ ]] || die "HOOK must be auto, kprobe, ftrace or any"
"$TOP/scripts/stage.sh" "$1"

# A private copy lets other builds go on meanwhile.
out=$TOP/build/results/$1-stress-$hook
rm -rf "$out"
mkdir -p "$out"
cp -r "$TOP/build/$1/kselftest/jitframe" "$out/tests"
"$TOP/scripts/guest.sh" -c 4 -t $(($2 + 600)) -a "$SHORT_GRACE_PERIODS" -o "$out" "$1" \
	env -C "$out/tests" ./stress "$2" "${3:-$RANDOM}" "$hook" ${4:+"$4"}
