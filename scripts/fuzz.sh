#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fuzz.sh KERNEL [LIBFUZZER-OPTION...]: fuzz the analyser, starting from the code
# that the workloads make on KERNEL, which must be staged.  Then print how much
# of the analyser the inputs cover.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=${1:?usage: fuzz.sh KERNEL [LIBFUZZER-OPTION...]}
work=${FUZZ_DIR:-$TOP/build/fuzz}
shift
"$TOP/scripts/setup.sh" fuzz
make -s -C "$TOP/selftests/host" fuzzers

if [[ ! -e $work/seeds-$kernel/done ]]; then
	"$TOP/scripts/guest.sh" -o "$work/seeds-$kernel" "$kernel" \
		env -C "build/$kernel/kselftest/jitframe" \
		sh -c 'insmod jitframe.ko && ./workload all -- ./dump_code /run/results'
	mv "$work/seeds-$kernel/console.log" "$work/seeds.log"
	touch "$work/seeds-$kernel/done"
fi

mkdir -p "$work/corpus"
cd "$work"
quietly fuzz.log "$TOP/build/host/fuzz" -max_len=4096 -timeout=10 "$@" corpus seeds-*/
grep -E '^(INFO: Seed|Done)' fuzz.log

LLVM_PROFILE_FILE=coverage.raw quietly coverage.log "$TOP/build/host/fuzz-coverage" -runs=0 \
	corpus seeds-*/
llvm-profdata merge -o coverage.data coverage.raw
llvm-cov report -instr-profile=coverage.data "$TOP/build/host/fuzz-coverage" "$TOP/src/layout" |
	awk '$1 == "TOTAL" { print "Covered", $8 - $9, "of", $8, "lines of the analyser:", $10 }'
