#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# test.sh [-s] [RUN...]: run the tests, in at most two guests at a time, and print a summary.
#
# A RUN is one of these:
#
#   KERNEL              the selftests, on a kernel from kernels.conf or in a built kernel tree
#   KERNEL:VARIANT      a variant from test/variants.sh
#   KERNEL:PROGRAM,...  only those selftests
#   host                the tests that need no kernel, and a short run of each fuzzer
#
# -s adds the slow tests, on the kernels for which kernels.conf asks for them.  With no RUN, the
# runs are those of "make test", or with -s those of "make test-all".
#
# Two variables in the environment narrow that down.  With either of them, "host" no longer runs
# the whole host suite or the fuzzers.
#
#   TESTS  the only programs to run.  If all are host tests, no kernel is fetched or booted.
#   CASE   the only cases of those programs to run
#
# Each run's KTAP output is kept in build/results/RUN/output.log.  With RESUME=1 in the environment,
# a run that has already passed there is not repeated, and the summary includes its earlier results.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/test/variants.sh
. "$TOP/scripts/test/variants.sh"
# shellcheck source=scripts/test/select.sh
. "$TOP/scripts/test/select.sh"
# shellcheck source=scripts/test/run.sh
. "$TOP/scripts/test/run.sh"
# shellcheck source=scripts/test/results.sh
. "$TOP/scripts/test/results.sh"

RESULTS=$TOP/build/results
SEEDS=$TOP/build/fuzz-test
STAGED=$TOP/build/staged
COMMIT=$(git -C "$TOP" describe --always --dirty 2>/dev/null) || COMMIT=unknown

slow=''
[[ ${1:-} != -s ]] || { slow=1; shift; }
select_runs "$@"
set --
for each in "${runs[@]}"; do
	if [[ ${RESUME:-} == 1 ]] && has_passed "$each"; then
		say "not repeating $each, which passed at commit $(<"$RESULTS/$each/commit")"
	else
		set -- "$@" "$each"
	fi
done
if ((!$#)); then
	summarise "${runs[@]}"
	exit
fi
exec 3>&2

# TESTS names only host tests, so no kernel is needed.
if [[ $* == host && ${#host_tests[@]} != 0 ]]; then
	"$TOP/scripts/setup.sh" test
	run host
	summarise "${runs[@]}"
	exit
fi

host_suite=''
[[ " $* " != *" host "* || ${#host_tests[@]} != 0 ]] || host_suite=1
"$TOP/scripts/setup.sh" test ${host_suite:+fuzz} ${slow:+tools}
for each; do
	parse_run "$each"
	[[ ! -v HOST_SCRIPT[$variant] ]] || "$TOP/scripts/setup.sh" "$variant"
done

# Build for one kernel before any run starts, so that a compile error is shown once and early.
rm -rf "$STAGED"
mkdir -p "$STAGED"
first_kernel=$(printf '%s\n' "$@" | grep -vxE 'host|.*:(refused|server)' | cut -d : -f 1 | sort |
	tail -n 1) || first_kernel=$("$TOP/scripts/pick-kernel.sh")
stage "$first_kernel"
perf=${slow:+$("$TOP/scripts/perf.sh")}

if [[ $host_suite ]]; then
	rm -rf "$SEEDS"
	"$TOP/scripts/seeds.sh" "$first_kernel" "$SEEDS"
fi
if [[ " $* " == *" host "* ]]; then
	run host &
fi
# Guests spend much of their time waiting, so fetch or build the other kernels meanwhile.
for each; do
	[[ $each == host ]] || nice -n 19 "$TOP/scripts/kernel.sh" "${each%:*}"
done &
# In this subshell, "jobs" counts only the guests' runs, and not the two jobs above.
(
	for each; do
		[[ $each != host ]] || continue
		(($(jobs -rp | wc -l) < 2)) || wait -n
		run "$each" &
	done
	wait
)
wait
summarise "${runs[@]}"
