#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# frames_agree.sh EXPORT LAYOUTS: check that the call frame information which readelf finds in
# EXPORT, a file from "jitframe export", has exactly the known rows of LAYOUTS, jitframe's layouts
# file.  Also fail if readelf warns about EXPORT.
# shellcheck disable=SC2317 # each CPU's functions are called by name
set -euo pipefail
shopt -s inherit_errexit

# Each CPU has two functions, which print the layouts file and the export in a common format: a line
# for each row, with its address, the CFA, and where the frame pointer and the return addresses are.
x86_layouts()
{
	local first cfa bp entry start

	while read -r first cfa bp entry; do
		case $first in
		'#')	;;
		+*)	[[ $cfa != unknown ]] || continue
			bp=${bp#bp=}
			bp=${bp/same/s}
			entry=${entry:+vexp}
			printf '%016x r%s %s %s\n' $((start + first)) "${cfa#cfa=}" "${bp/cfa/c}" \
				"${entry:-c-8}" ;;
		*)	start=0x${first%-*} ;;
		esac
	done <"$1"
}

x86_export()
{
	readelf --wide --debug-dump=frames-interp "$1" 2>&1 |
		awk '/[Ww]arning|[Ee]rror/ || (length($1) == 16 && NF == 4) { $1 = $1; print }'
}

# An arm64 row may list two return addresses.  The first is the caller's pc, and the last its x30.
arm64_layouts()
{
	local first cfa bp ra start

	while read -r first cfa bp ra; do
		case $first in
		'#')	;;
		+*)	[[ $cfa != unknown ]] || continue
			[[ $ra == ra=* ]] || ra=origin,same
			ra=${ra#ra=}
			printf '%016x %s %s %s %s\n' $((start + first)) "${cfa#cfa=}" "${bp#bp=}" \
				"${ra%,*}" "${ra#*,}" ;;
		*)	start=0x${first%-*} ;;
		esac
	done <"$1"
}

arm64_export()
{
	readelf --wide --debug-dump=frames "$1" 2>&1 | awk '
		function place() {
			if (/same_value/) return "same"
			if (!/DW_OP_or/) return /DW_CFA_offset/ ? $NF : "origin"
			if (match($0, /breg[0-9]+/)) return "x" substr($0, RSTART + 4, RLENGTH - 4)
			return "cfa" (substr($0, index($0, "consts: ") + 8) + 0)
		}
		/[Ww]arning|[Ee]rror/
		/ FDE /			{ at = substr($NF, 4, 16) }
		/DW_CFA_advance_loc/	{ at = $NF }
		/DW_CFA_def_cfa:/	{ cfa = ($2 == "r31" ? "sp+" : "bp+") $NF; next }
		$2 == "r29"		{ bp = place() }
		$2 == "r32"		{ pc = place() }
		$2 == "r30"		{ print at, cfa, bp, pc, place() }'
}

cpu=x86
! grep -q '^# cpu aarch64' "$2" || cpu=arm64
expected=$("${cpu}_layouts" "$2")
[[ $expected ]] || { echo "$2 has no rows"; exit 1; }
found=$("${cpu}_export" "$1")
diff <(echo "$expected") <(echo "$found")
warnings=$(readelf --wide --all --debug-dump=info,abbrev,line "$1" 2>&1 >/dev/null)
[[ ! $warnings ]] || { echo "$warnings"; exit 1; }
echo "$(wc -l <<<"$expected") rows agree"
