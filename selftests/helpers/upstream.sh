#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# upstream.sh livepatch|ftrace DIRECTORY: run the kernel's own selftests of that name beside
# jitframe.  Those that fail or skip run again without it.  It prints a verdict for each:
# "passed", "unsupported", "fails-anyway" or "broken".
# shellcheck disable=SC2317 # the runners are called by name
set -u

module=$PWD/jitframe.ko
cp -r "$2/$1" /tmp
cd "/tmp/$1" || exit

# Both return 0 for a pass, and 4 for a test that this kernel can't run.
run_livepatch()
{
	"./$1"
}

run_ftrace()
{
	./ftracetest -vv "$1" >result
	cat result
	# Some run twice: the second time in a tracing instance.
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
