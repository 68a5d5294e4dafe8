#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# coverage.sh KERNEL...: print the tables of docs/coverage.md.  It runs oracle_test, which
# single-steps generated code and checks the stack trace at each instruction.  For each kind of
# code, the table gives the numbers of instructions that were stepped, that had a wrong trace, and
# whose trace the kernel marked unreliable.
#
# oracle_test runs each workload once on the stock kernel, and several times with the module.  Each
# figure for jitframe is the worst among those runs.  The run with hook=kprobe is left out, because
# that hook is known to be skipped inside other kprobes' handlers.
#
# A second table adds up the cases of hooked_steps_test, which steps code under return probes.
#
# With REUSE=1, take the results from the last run's logs, and boot no guest.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[[ ${REUSE:-} ]] || TESTS=oracle_test,hooked_steps_test CASE='' "$TOP/scripts/test.sh" "$@" >&2

columns='stepped | wrong | unreliable'
echo "| Kernel | Kind | Stock: $columns | jitframe: $columns |"
echo '|---|---|--:|--:|--:|--:|--:|--:|'
for kernel; do
	kernel=$("$TOP/scripts/pick-kernel.sh" "$kernel")
	# Add up the lines "# # stepped RUN KIND reached N wrong N unreliable N".  RUN is "stock"
	# without the module, and "found" if the module was loaded after the code was made.  The
	# last column is "-" on arm64, whose kernel never marks a walk through an exception
	# reliable, with or without the module.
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

columns='stepped | not exact | with a false frame | wrong and reliable'
printf '\n%s\n' "| Kernel | Cases | Stock: $columns | jitframe: $columns |"
echo '|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|'
for kernel; do
	kernel=$("$TOP/scripts/pick-kernel.sh" "$kernel")
	# Add up the lines "# # hooked RUN reached N exact N invented N trusted_wrong N".
	awk -v kernel="$kernel" '
		$3 == "hooked" {
			cases[$4]++
			for (i = 0; i < 4; i++)
				sum[$4, i] += i == 1 ? $6 - $8 : $(6 + 2 * i)
		}
		END {
			printf "| %s | %d |", kernel, cases["jitframe"]
			for (i = 0; i < 8; i++)
				printf " %d |", sum[i < 4 ? "stock" : "jitframe", i % 4]
			print ""
		}' "$TOP/build/results/$kernel/output.log"
done
