#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Measure the speed and the peak memory of "jitframe resolve" on this machine.  The input is lines
# in the format of "perf script", each with a random address in one of 10,000 made-up BPF programs.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

REGIONS=10000

"$TOP/scripts/setup.sh" test
MAKEFLAGS='' make -s -C "$TOP/src/tool"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

awk -v count=$REGIONS 'BEGIN {
	for (i = 0; i < count; i++) {
		printf "ffffffffc%07x-ffffffffc%07x bpf-prog exact ", 256 * i, 256 * i + 200
		printf "%d - jitframe bpf_prog_%016x_name\n", i + 1, i
		print "\t+0x0000 cfa=sp+8 bp=same"
	}
}' >layouts
"$TOP/build/jitframe" --from . export regions.elf

printf '\njitframe resolve, against %d regions:\n\n' $REGIONS
echo '| Lines | CPU seconds | Lines a second | Peak memory, KiB | Time against the first row |'
echo '|--:|--:|--:|--:|--:|'
for lines in 1000000 10000000; do
	awk -v count=$REGIONS -v lines=$lines 'BEGIN {
		for (i = 0; i < lines; i++)
			printf "\tffffffffc%07x [unknown] ([unknown])\n",
			       256 * int(count * rand()) + int(200 * rand())
	}' >input
	resolved=$(env time -f "$lines %U %S %M" -a -o usage \
		"$TOP/build/jitframe" --from regions.elf resolve <input | grep -c ' bpf_prog_')
	((resolved == lines)) || die "only $resolved of $lines lines were resolved"
done
awk '{ time = $2 + $3; first = first ? first : time
       printf "| %d | %.2f | %.0f | %d | %.1f |\n", $1, time, $1 / time, $4, time / first }' usage
