#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# release_test.sh KERNEL DIRECTORY: what was built from the first release works with
# today's module.  KERNEL must be staged.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

RELEASE=30c908b
TESTS=(the_first_releases_tool_and_sample_work exports_open_in_both_tools)

kernel=$1
stage=$TOP/build/$kernel/kselftest/jitframe
first=$TOP/build/first-release
export KDIR=$CACHE/kernels/$kernel/build
cd "$2" || exit

# The sample is linked against that release's module, so symbol versions are checked too.
build_release()
{
	rm -rf "$first"
	mkdir "$first"
	git -C "$TOP" archive $RELEASE | tar -x -C "$first"
	unset MAKEFLAGS
	quietly build.log make -j"$(nproc)" -C "$first" module tool
	quietly build.log make -C "$first/samples/generator" \
		JITFRAME_INCLUDE="$first/include" JITFRAME_SYMVERS="$first/Module.symvers"
}

the_first_releases_tool_and_sample_work()
{
	build_release
	# shellcheck disable=SC2016 # for the guest's shell
	"$TOP/scripts/guest.sh" -o "$PWD" "$kernel" env -C "$stage" FIRST="$first" sh -ec '
		insmod jitframe.ko
		insmod "$FIRST/samples/generator/jitframe_sample.ko"
		./workload tail_calls -- true
		exec ./workload fexit socket_filter optimized_kprobe -- sh -ec "
			until grep -q _nested /sys/kernel/debug/jitframe/history; do sleep 1; done
			cd /run/results
			cat /sys/kernel/debug/jitframe_sample >stack
			$FIRST/build/jitframe doctor >doctor
			$FIRST/build/jitframe show on_exit >shown
			$FIRST/build/jitframe export old.elf
			$PWD/jitframe export new.elf"'
	has '^sample_generated\+0x15/0x1b$' stack
	has '^sample_show\+' stack
	has '^ok +regions +all [0-9]+ are exact$' doctor
	has 'return address at rbp\+8, rbp saved at rbp\+0$' shown
	has 'tracing.bpf.c:[0-9]+: ' shown
}

# Each tool makes the same of each export, whichever wrote it.
exports_open_in_both_tools()
{
	local file name dead

	for file in old.elf new.elf "$first/selftests/host/data/export-v1.elf"; do
		"$first/build/jitframe" --from "$file" list >listed
		has ' sample +exact .* sample_generated ' listed
		diff listed <("$stage/jitframe" --from "$file" list)
		for name in on_exit kprobe_at_do_getpgid; do
			"$first/build/jitframe" --from "$file" show $name >shown
			diff shown <("$stage/jitframe" --from "$file" show $name)
		done
	done
	objcopy --dump-section .jitframe.history=history new.elf discarded
	dead=$(awk '/_nested$/ { print substr($1, 1, 16), $5 }' history)
	"$first/build/jitframe" --from new.elf resolve --at "${dead#* }" "${dead% *}" >resolved
	has '_nested\+0x0; freed at ' resolved
}

if git -C "$TOP" cat-file -e "$RELEASE^{commit}" 2>/dev/null; then
	run_tests "${TESTS[@]}"
else
	ktap_print_header
	ktap_set_plan ${#TESTS[@]}
	for test in "${TESTS[@]}"; do
		ktap_test_skip "$test as the git history, with commit $RELEASE, is missing"
	done
	ktap_finished
fi
