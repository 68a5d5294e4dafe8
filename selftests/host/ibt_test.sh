#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# ibt_test.sh KERNEL DIRECTORY: on Bochs, whose CPU enforces IBT, check that the module makes no
# indirect call to a target that lacks an ENDBR.  The module and the selftests must already be built
# for KERNEL, in build/KERNEL/kselftest.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=$1
cd "$2" || exit

# The guest's script.  It prints a mark before and after each part, to divide up the console log.
# stty waits for the serial line to drain, so that the kernel's messages can't overtake a mark.
# With hook=kprobe, verify is expected to fail for kprobe slots, and for no other kind of code.
# shellcheck disable=SC2016 # for the guest's shell
JOB='
mark() { echo "$*"; stty sane; }
for hook in auto kprobe ftrace; do
	mark begin $hook
	insmod jitframe.ko hook=$hook
	./jitframe verify || test $hook = kprobe
	./workload all -- sh -ec "cat /sys/kernel/debug/jitframe/* /proc/kallsyms | wc -l
		./jitframe doctor"
	rmmod jitframe
	mark end $hook
done
mark begin control
test -e /dev/jf_target || insmod jf_target.ko
echo call-indirectly >/dev/jf_target
mark end control'

# part NAME: copy the console log between "begin NAME" and "end NAME" into the file NAME.
part()
{
	tr -d '\r' <console.log | sed -n "/^begin $1\$/,/^end $1\$/p" >"$1"
	has "^end $1\$" "$1"
}

the_guest_runs_each_hook()
{
	"$TOP/scripts/bochs.sh" "$kernel" . "$JOB"
}

# check_hook HOOK COUNT: check that the run with hook=HOOK logged no fault or warning, and that
# verify proved at least COUNT kinds of code.
check_hook()
{
	part "$1"
	lacks 'Missing ENDBR|CFI failure|cut here|BUG:' "$1"
	has '^ok +regions +all [0-9]+ are exact' "$1"
	(($(grep -c '^proven ' "$1") >= $2))
}

no_endbr_is_missing_by_default()	{ check_hook auto 7; }
no_endbr_is_missing_with_a_kprobe()	{ check_hook kprobe 7; }
no_endbr_is_missing_with_ftrace()	{ check_hook ftrace 8; }

# Check that the CPU does enforce IBT: jf_target.ko's deliberately bad call must be reported.
the_control_does_fault()
{
	part control
	has 'Missing ENDBR: kallsyms_lookup_name' control
}

run_tests the_guest_runs_each_hook no_endbr_is_missing_by_default \
	no_endbr_is_missing_with_a_kprobe no_endbr_is_missing_with_ftrace the_control_does_fault
