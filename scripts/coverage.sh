#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# coverage.sh KERNEL...: run the oracle, and tabulate its findings by kind.
# With REUSE=1, tabulate the last run's results instead.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[[ ${REUSE:-} ]] || TESTS=oracle_test "$TOP/scripts/test.sh" "$@" >&2

columns='stepped | wrong | unreliable'
echo "| Kernel | Kind | Stock: $columns | jitframe: $columns |"
echo '|---|---|--:|--:|--:|--:|--:|--:|'
for kernel; do
	awk -v kernel="$kernel" '
		$3 == "stepped" {
			side = $4 == "stock" ? 0 : 3
			kinds[$5]
			for (i = 0; i < 3; i++)
				sum[$5, side + i] += $(7 + 2 * i)
		}
		END {
			for (kind in kinds) {
				printf "| %s | `%s` |", kernel, kind
				for (i = 0; i < 6; i++)
					printf " %d |", sum[kind, i]
				print ""
			}
		}' "$TOP/build/results/$kernel/output.log" | sort
done
