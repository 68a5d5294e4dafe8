#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# upstream.sh livepatch|ftrace DIRECTORY: run the kernel's own selftests of that name, from
# DIRECTORY, with jitframe loaded.  Tests that fail or skip are run again without jitframe.  Print a
# verdict for each test: "passed"; "broken" if it passes only without jitframe; "unsupported" if it
# skips; or "fails-anyway".
# shellcheck disable=SC2317 # the runners are called by name
set -u

module=$PWD/jitframe.ko
cp -r "$2/$1" /tmp
cd "/tmp/$1" || exit

# Each runner takes one test, and returns 0 if it passes and 4 if this kernel can't run it.
run_livepatch()
{
	"./$1"
}

run_ftrace()
{
	./ftracetest -vv "$1" >result
	cat result
	# ftracetest runs some tests twice, the second time in a tracing instance, so use its
	# totals.
	grep -q '^# of failed: *0' result || return 1
	grep -q '^# of passed: *[1-9]' result || return 4
}

if [[ $1 == livepatch ]]; then
	tests=(test-*.sh)
else
	tests=(test.d/{dynevent,ftrace,kprobe,tracer}/*.tc)
fi

insmod "$module" || exit
declare -A status
for test in "${tests[@]}"; do
	if "run_$1" "$test" &>"/run/results/${test##*/}.log"; then
		echo "passed $test"
	else
		status[$test]=$?
	fi
done
"${module%.ko}" doctor
rmmod jitframe || exit

for test in "${!status[@]}"; do
	if "run_$1" "$test" &>"/run/results/${test##*/}.stock.log"; then
		echo "broken $test"
	elif ((${status[$test]} == 4)); then
		echo "unsupported $test"
	else
		echo "fails-anyway $test"
	fi
done
