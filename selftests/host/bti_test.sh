#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# bti_test.sh KERNEL DIRECTORY: check that the module is safe under arm64's BTI (branch target
# identification).  Passing selftests on KERNEL prove that only if the guest's CPU enforces BTI, and
# if the module would fault without the thunks through which it calls unexported functions.  This
# script checks both.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=$1
stage=$TOP/build/$kernel/kselftest/jitframe
cd "$2" || exit

FAULT='Internal error: Oops - BTI'

# in_guest DIRECTORY SCRIPT: run SCRIPT in a guest, with the results in DIRECTORY.  Some cases crash
# the guest on purpose, so its exit status is ignored.
in_guest()
{
	mkdir -p "$1"
	"$TOP/scripts/guest.sh" -t 300 -o "$PWD/$1" "$kernel" env -C "$stage" sh -ec "$2" \
		>"$1/output" 2>&1 || true
}

# use_module DIRECTORY: run one selftest with DIRECTORY/jitframe.ko.  The test makes the module
# report a classic filter to perf, for which it calls two of the kernel's static functions.
use_module()
{
	in_guest "$1" 'cp users_test ./*.ko /tmp; cd /tmp; cp /run/results/jitframe.ko .
		./users_test -t perf_names_a_filter_to_root_alone'
}

the_cpu_enforces_bti()
{
	in_guest cpu 'insmod jf_target.ko; echo call-indirectly >/dev/jf_target'
	has "$FAULT" cpu/console.log
}

the_module_does_not_fault()
{
	install -D -t whole "$stage/jitframe.ko"
	use_module whole
	has '^ok 1 ' whole/output
}

# Patch each thunk's "ret x16" into "br x16", which BTI checks.  The same selftest must then fault.
the_module_faults_without_thunks()
{
	mkdir control
	perl -0777 -pe 's/\x00\x02\x5f\xd6/\x00\x02\x1f\xd6/g or die' "$stage/jitframe.ko" \
		>control/jitframe.ko
	use_module control
	has "$FAULT" control/console.log
	has ' pc : perf_iterate_sb' control/console.log
	has ' lr : .* \[jitframe\]' control/console.log
}

run_tests the_cpu_enforces_bti the_module_does_not_fault the_module_faults_without_thunks
