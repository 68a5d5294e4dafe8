#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# frames_agree.sh EXPORT LAYOUTS: does readelf find in the export the rows that
# the layouts file has, no more and no fewer, and nothing to warn of?
set -euo pipefail

# Both give: the address, the CFA, where rbp is, and where the return address is.
from_layouts()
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

from_export()
{
	readelf --wide --debug-dump=frames-interp "$1" 2>&1 |
		awk '/[Ww]arning|[Ee]rror/ || (length($1) == 16 && NF == 4) { $1 = $1; print }'
}

expected=$(from_layouts "$2")
diff <(echo "$expected") <(from_export "$1")
warnings=$(readelf --wide --all --debug-dump=info,abbrev,line "$1" 2>&1 >/dev/null)
[[ ! $warnings ]] || { echo "$warnings"; exit 1; }
echo "$(wc -l <<<"$expected") rows agree"
