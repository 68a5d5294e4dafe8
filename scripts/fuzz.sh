#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fuzz.sh DIRECTORY [LIBFUZZER-OPTION...]: fuzz the analyser, starting from what
# seeds.sh has put there.  Then print how much of the analyser the inputs cover.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

work=${1:?usage: fuzz.sh DIRECTORY [LIBFUZZER-OPTION...]}
shift
"$TOP/scripts/setup.sh" fuzz
make -s -C "$TOP/selftests/host" fuzzers

mkdir -p "$work/corpus"
cd "$work"
quietly fuzz.log "$TOP/build/host/fuzz" -max_len=4096 -timeout=10 "$@" corpus seeds-*/
grep -E '^(INFO: Seed|Done)' fuzz.log

LLVM_PROFILE_FILE=coverage.raw quietly coverage.log "$TOP/build/host/fuzz-coverage" -runs=0 \
	corpus seeds-*/
llvm-profdata merge -o coverage.data coverage.raw
llvm-cov report -instr-profile=coverage.data "$TOP/build/host/fuzz-coverage" "$TOP/src/layout" \
	"$TOP/src/arch/x86/layout" |
	awk '$1 == "TOTAL" { print "Covered", $8 - $9, "of", $8, "lines of the analyser:", $10 }'
