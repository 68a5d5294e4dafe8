#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fuzz.sh KERNEL DIRECTORY [LIBFUZZER-OPTION...]: fuzz the analyser, which derives stack layouts
# from machine code, for KERNEL's CPU.  The fuzzer starts from the code that seeds.sh has put in
# DIRECTORY.  Afterwards, print how many of the analyser's lines the inputs cover.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

(($# >= 2)) || die "usage: fuzz.sh KERNEL DIRECTORY [LIBFUZZER-OPTION...]"
cpu=$(cpu_of "$1")
work=$2/$cpu fuzzer=$TOP/build/host/$cpu/fuzz
shift 2
"$TOP/scripts/setup.sh" fuzz
make -s -C "$TOP/selftests/host" "$fuzzer" "$fuzzer-coverage"

mkdir -p "$work/corpus"
cd "$work"
quietly fuzz.log "$fuzzer" -max_len=4096 -timeout=10 "$@" corpus seeds-*/
grep -E '^(INFO: Seed|Done)' fuzz.log

LLVM_PROFILE_FILE=coverage.raw quietly coverage.log "$fuzzer-coverage" -runs=0 corpus seeds-*/
llvm-profdata merge -o coverage.data coverage.raw
llvm-cov report -instr-profile=coverage.data "$fuzzer-coverage" "$TOP"/src/{layout,compiled} \
	"$TOP/src/arch/$cpu" |
	awk '$1 == "TOTAL" { print "Covered", $8 - $9, "of", $8, "lines of the analyser:", $10 }'
