#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# release_test.sh KERNEL DIRECTORY: check that the first release's tool and sample work with today's
# module, and that each tool reads the other's exports.  The module and the selftests must already
# be built for KERNEL, in build/KERNEL/kselftest.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

TESTS=(the_first_releases_tool_and_sample_work exports_open_in_both_tools)

kernel=$1
stage=$TOP/build/$kernel/kselftest/jitframe
cd "$2" || exit

# Rebuild the first release's sample against today's headers and Module.symvers.  A module that uses
# jitframe must be rebuilt for each version, but its source must need no change.
rebuild_first_sample()
{
	local -x KDIR=$CACHE/kernels/$kernel/build MAKEFLAGS=''
	local goal

	for goal in clean modules; do
		quietly build.log make -C "$OLD/samples/generator" $goal \
			JITFRAME_INCLUDE="$TOP/include" \
			JITFRAME_SYMVERS="$TOP/build/$kernel/Module.symvers"
	done
}

the_first_releases_tool_and_sample_work()
{
	build_release $FIRST_RELEASE "$kernel"
	rebuild_first_sample
	# shellcheck disable=SC2016 # for the guest's shell
	"$TOP/scripts/guest.sh" -o "$PWD" "$kernel" env -C "$stage" OLD="$OLD" sh -ec '
		insmod jitframe.ko
		insmod "$OLD/samples/generator/jitframe_sample.ko"
		./workload tail_calls -- true
		exec ./workload fexit socket_filter optimized_kprobe -- sh -ec "
			until grep -q _nested /sys/kernel/debug/jitframe/history; do sleep 1; done
			cd /run/results
			cat /sys/kernel/debug/jitframe_sample >stack
			$OLD/build/jitframe doctor >doctor
			$OLD/build/jitframe show on_exit >shown
			$OLD/build/jitframe export old.elf
			$PWD/jitframe export new.elf"'
	has '^sample_generated\+0x15/0x1b$' stack
	has '^sample_show\+' stack
	has '^ok +regions +all [0-9]+ are exact$' doctor
	has 'return address at rbp\+8, rbp saved at rbp\+0$' shown
	has 'tracing.bpf.c:[0-9]+: ' shown
}

# Reduce the output of "list" to what both versions print.  Today's tool also knows the type of a
# classic filter, and prints more columns at the end.
first_columns()
{
	awk '{ print $1, $2, $3, $4, $5, $3 == "bpf-classic" ? "-" : $6, $7, $8 }'
}

# The old and the new tool must print the same for each export, whichever of them wrote it.
exports_open_in_both_tools()
{
	local file name dead

	for file in old.elf new.elf "$OLD/selftests/host/data/export-v1.elf"; do
		"$OLD/build/jitframe" --from "$file" list >listed
		has ' sample +exact .* sample_generated ' listed
		diff <(first_columns <listed) \
			<("$stage/jitframe" --from "$file" list | first_columns)
		for name in on_exit kprobe_at_do_getpgid; do
			"$OLD/build/jitframe" --from "$file" show $name >shown
			diff -b shown <("$stage/jitframe" --from "$file" show $name)
		done
	done
	objcopy --dump-section .jitframe.history=history new.elf discarded
	dead=$(awk '/_nested$/ { print substr($1, 1, 16), $5 }' history)
	"$OLD/build/jitframe" --from new.elf resolve --at "${dead#* }" "${dead% *}" >resolved
	has '_nested\+0x0; freed at ' resolved
}

if has_release $FIRST_RELEASE; then
	run_tests "${TESTS[@]}"
else
	ktap_print_header
	ktap_set_plan ${#TESTS[@]}
	for test in "${TESTS[@]}"; do
		ktap_test_skip "$test as the git history, with commit $FIRST_RELEASE, is missing"
	done
	ktap_finished
fi
