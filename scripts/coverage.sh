#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# coverage.sh KERNEL...: run the oracle, and tabulate its findings by kind.
# Each of our figures is that of the worst run, hook=kprobe's aside.
# With REUSE=1, tabulate the last run's results instead.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[[ ${REUSE:-} ]] || TESTS=oracle_test CASE='' "$TOP/scripts/test.sh" "$@" >&2

columns='stepped | wrong | unreliable'
echo "| Kernel | Kind | Stock: $columns | jitframe: $columns |"
echo '|---|---|--:|--:|--:|--:|--:|--:|'
for kernel; do
	kernel=$("$TOP/scripts/pick-kernel.sh" "$kernel")
	# arm64 calls no walk through an exception reliable, with or without the module.
	awk -v kernel="$kernel" -v cpu="$(cpu_of "$kernel")" '
		$3 == "stepped" && $4 != "hook=kprobe" {
			kinds[$5]
			runs[$4]
			for (i = 0; i < 3; i++)
				sum[$5, $4, i] += $(7 + 2 * i)
		}
		function cell(i, n) { printf " %s |", i == 2 && cpu == "arm64" ? "-" : n + 0 }
		END {
			for (kind in kinds) {
				printf "| %s | `%s` |", kernel, kind
				for (i = 0; i < 3; i++)
					cell(i, sum[kind, "stock", i])
				for (i = 0; i < 3; i++) {
					worst = sum[kind, "found", i]
					for (run in runs) {
						n = sum[kind, run, i]
						if (run != "stock" && (i ? n > worst : n < worst))
							worst = n
					}
					cell(i, worst)
				}
				print ""
			}
		}' "$TOP/build/results/$kernel/output.log" | sort
done
