#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# bench-timed.sh [TOOL]: measure the CPU time that "jitframe resolve" takes on this machine for a
# log in which each frame has its own timestamp, when very many classic BPF filters have had the
# frame's name or address.  If the tool searched all of those filters for each frame, its time would
# be quadratic.  The script fails if a target is missed.
#
# TOOL is the jitframe command to measure.  By default it is built from this tree.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

FILTERS=100000
FRAMES=1000

if (($#)); then
	tool=$(realpath "$1")
else
	"$TOP/scripts/setup.sh" test
	MAKEFLAGS='' make -s -C "$TOP/src/tool"
	tool=$TOP/build/jitframe
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# make_case CASE FILTERS FRAMES: write the directory CASE-FILTERS.  It has made-up copies of the
# module's debugfs files, which describe FILTERS filters, and two logs of FRAMES frames: "timed"
# with timestamps and "untimed" without.  Filter number i is created at second i + 1.  CASE is one
# of:
#
#   symbol   All the filters still exist, and have 32 different sizes.  Frames give a symbol, and
#            those in the second half of the log also give a size.  When a frame without a size
#            follows a frame with a size, resolve treats it as cut off and gives no answer.  So the
#            frames without a size come first.
#   address  The filters were at one address, one after another.  Frames give an address.
make_case()
{
	mkdir -p "$1-$2"
	awk -v by="$1" -v filters="$2" -v frames="$3" -v to="$1-$2/" 'BEGIN {
		print "# start-end" >to "layouts"
		for (i = 0; i < filters; i++) {
			if (by == "symbol")
				printf "ffffffffc%07x-ffffffffc%07x bpf-classic exact - %d.0 " \
				       "jitframe - - - - bpf_classic_filter\n" \
				       "\t+0x0000 cfa=sp+8 bp=same\n",
				       128 * i, 128 * i + 64 + i % 32, i + 1 >to "layouts"
			else
				printf "ffffffffc0000000-ffffffffc0000040 bpf-classic - " \
				       "%d.0 %d.5 - - - - bpf_classic_filter\n",
				       i + 1, i + 1 >to "history"
		}
		for (i = 0; i < frames; i++) {
			if (by == "symbol" && i >= frames / 2)
				frame = sprintf("bpf_classic_filter+0x%x/0x%x", i % 61, 64 + i % 32)
			else if (by == "symbol")
				frame = sprintf("bpf_classic_filter+0x%x", i % 61)
			else
				frame = sprintf("ffffffffc%07x", 16 + i % 4)
			printf "[%d.250000]  %s\n", 1 + i * filters / frames, frame >to "timed"
			printf " %s\n", frame >to "untimed"
		}
	}'
}

# seconds DIRECTORY LOG: resolve LOG nine times, and print the least CPU time that a run took.  Exit
# with an error unless every frame was resolved.
seconds()
{
	local TIMEFORMAT='%3U %3S' _

	for _ in {1..9}; do
		{ time "$tool" --json --from "$1" resolve <"$1/$2" >answers; } 2>&1
	done | awk 'NR == 1 || $1 + $2 < least { least = $1 + $2 } END { print least }'
	(($(grep -c '"found":true' answers) == $(wc -l <"$1/$2"))) ||
		die "some frames of $1/$2 weren't resolved"
}

# row WORK BASE SECONDS LIMIT: print the table's row for WORK.  Fail if SECONDS / BASE exceeds
# LIMIT.
row()
{
	awk -v work="$1" -v base="$2" -v seconds="$3" -v limit="$4" 'BEGIN {
		missed = seconds > limit * base
		printf "| %s | %.3f | %.3f | %.2f | %.2f: %s |\n", work, base, seconds,
		       seconds / base, limit, missed ? "MISSED" : "met"
		exit missed
	}'
}

printf '\njitframe resolve, for %d timed frames and %d filters, in CPU seconds:\n\n' \
	$FRAMES $FILTERS
printf '| Work | Base | Measured | Ratio | Target |\n|---|--:|--:|--:|---|\n'
status=0
for by in symbol address; do
	make_case $by $FILTERS $FRAMES
	make_case $by $((FILTERS / 10)) $((FRAMES / 10))
	timed=$(seconds "$by-$FILTERS" timed)
	untimed=$(seconds "$by-$FILTERS" untimed)
	tenth=$(seconds "$by-$((FILTERS / 10))" timed)
	row "By $by, against the same frames without times" "$untimed" "$timed" 2 || status=1
	row "By $by, against a tenth of the frames and filters" "$tenth" "$timed" 20 || status=1
	row "By $by, against half a second" 0.5 "$timed" 1 || status=1
done
exit $status
