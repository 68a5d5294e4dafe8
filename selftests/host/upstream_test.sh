#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# upstream_test.sh KERNEL DIRECTORY: with the module loaded, run the kernel's own livepatch and
# ftrace selftests, and load the programs of its BPF selftests.  The module and our selftests must
# already be built for KERNEL, in build/KERNEL/kselftest.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=$1
upstream=$("$TOP/scripts/upstream.sh" "$kernel") || exit
cd "$2" || exit

# in_guest NAME COMMAND...: run COMMAND in a guest, and keep a copy of its output in NAME.log.
in_guest()
{
	"$TOP/scripts/guest.sh" -t 3000 -a "$SHORT_GRACE_PERIODS" -o "$PWD/$1" "$kernel" \
		env -C "build/$kernel/kselftest/jitframe" "${@:2}" | tee "$1.log"
}

all_bpf_programs_are_exact()
{
	# shellcheck disable=SC2016 # for the guest's shell
	in_guest bpf sh -c 'insmod jitframe.ko && ./foreign "$0"/bpf/*.o' "$upstream"
	(($(awk '/ programs loaded/ { print $1 }' bpf.log) >= 500))
}

# check_suite NAME LEAST [TEST...]: run the kernel's suite NAME, and check that at least LEAST tests
# pass.  The tests that pass without the module but fail with it must be exactly the TESTs.
check_suite()
{
	in_guest "$1" ./upstream.sh "$1" "$upstream"
	(($(grep -c '^passed ' "$1.log") >= $2))
	has '^[a-z]+ +regions ' "$1.log"
	lacks '^problem +(features|regions)' "$1.log"
	diff <(sed -n 's|^broken \(.*/\)\?||p' "$1.log") <(printf '%s\n' "${@:3}" | grep .)
}

# test-ftrace.sh sets kernel.ftrace_enabled to 0, which the kernel refuses while the module's
# permanent ftrace_ops are registered.
livepatch_tests_pass()
{
	check_suite livepatch 6 test-ftrace.sh
}

ftrace_tests_pass()
{
	check_suite ftrace 50
}

run_tests all_bpf_programs_are_exact livepatch_tests_pass ftrace_tests_pass
