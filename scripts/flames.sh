#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# flames.sh KERNEL: draw the README's flame graphs.  In a guest, perf profiles one process that runs
# under a seccomp filter, and another that uses a BPF TCP congestion control.  The graph from the
# stock kernel is build/flames/before.png, and the graph with jitframe loaded is after.png.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=${1:?usage: flames.sh KERNEL}
out=$TOP/build/flames
"$TOP/scripts/setup.sh" flames
"$TOP/scripts/stage.sh" "$kernel"

# shellcheck disable=SC2016 # for the guest's shell
"$TOP/scripts/guest.sh" -o "$out" "$kernel" env -C "build/$kernel/kselftest/jitframe" bash -ec '
	profile()
	{
		./workload -i 30000 struct_ops -- ./workload seccomp -- \
			perf record -q -a -g -e cpu-clock -F 499 -o /tmp/data \
			perl -e "alarm 5; \$SIG{ALRM} = sub { exit }; getpgrp(1) while 1"
		perf script -i /tmp/data
	}
	profile >/run/results/before.txt
	insmod jitframe.ko
	profile | ./jitframe resolve >/run/results/after.txt'

cd "$out"
declare -A titles=([before]="The stock kernel" [after]="With jitframe")
for side in before after; do
	# Drop the user-space frames, and keep only the stacks of the two busy processes.
	awk '!/^\t/ || $1 ~ /^ffff/' "$side.txt" | "$TOP/selftests/helpers/fold.sh" |
		grep -E '^(perl|workload);' |
		perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl --title "${titles[$side]}" \
			--width 1000 --minwidth 6 --hash >"$side.svg"
	rsvg-convert "$side.svg" >"$side.png"
done
say "the graphs are in $out"
