#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Check the names that the real perf gives to generated code and to modules' code, in reports that
# are made after the generated code has been freed.  The arguments, if any, name the tests to run.
#
# ktap_test_result runs each test as a condition, where "set -e" would have no effect.  So a
# command whose failure no later check would notice needs "|| return".
# shellcheck disable=SC2317,SC2016 # the tests are called by name; scripts for inner shells and perl
set -u
cd "$(dirname "$0")" || exit
# shellcheck source=/dev/null
. ./ktap_helpers.sh
# shellcheck source=selftests/lib/checks.sh
. ./checks.sh

work=$(mktemp -d)
trap 'rmmod jf_hooked jitframe 2>/dev/null; rm -rf "$work"' EXIT

WORKLOADS=(seccomp fexit)
KINDS=(bpf-classic bpf-prog bpf-trampoline module)
if [[ $HOSTTYPE == x86_64 ]]; then
	WORKLOADS+=(function_tracer)
	KINDS+=(ftrace-trampoline)
fi
# A perl program that runs the workloads' code, and jf_hooked's if that module is loaded, until it
# is killed or for as many seconds as its argument says.
export BUSY='$SIG{ALRM} = sub { exit }; alarm shift;
	while (1) {
		getpgrp(1) for 1 .. 300;
		open(RUN, ">", "/sys/module/jf_hooked/parameters/run") && syswrite(RUN, 3000);
	}'
export SNAPSHOT="cat /proc/kallsyms >$work/kallsyms
	cat /sys/kernel/debug/jitframe/regions >$work/regions"
export RECORD="perf record -q -g -e cpu-clock:k -F 499 -o $work/data"

# check_names [OPTION...]: write the verdict of check_names.pl on the recording to $work/verdict.
check_names()
{
	perf script -v -i "$work/data" -F time,ip,sym "$@" 2>"$work/messages" |
		./check_names.pl "$work/kallsyms" "$work/regions" >"$work/verdict"
}

has_no_mistake()
{
	local kind

	sed 's/^/# /' "$work/verdict"
	for kind in "${KINDS[@]}"; do
		has "^$kind [1-9]" "$work/verdict" || return
	done
	lacks mistake "$work/verdict"
}

# perf has two ways to find the kernel's symbols.  For root in the boot that was recorded, it uses
# /proc/kcore, which "perf annotate" needs.  Otherwise it uses only a list of symbols.
all_names_are_right()
{
	check_names && has 'Using /proc/kcore' "$work/messages" && has_no_mistake &&
		cat /proc/kallsyms >"$work/symbols" &&
		check_names --kallsyms "$work/symbols" && has_no_mistake
}

# record_older_code COMMANDS: run COMMANDS while the workloads and jf_hooked are loaded.
record_older_code()
{
	insmod jf_hooked.ko && ./workload "${WORKLOADS[@]}" -- sh -ec "$SNAPSHOT; $1"
}

code_from_before_the_recording_is_named()
{
	record_older_code '$RECORD -a perl -e "$BUSY" 8' && all_names_are_right
}

a_recording_of_one_task_has_the_names_too()
{
	record_older_code '$RECORD perl -e "$BUSY" 8' && all_names_are_right
}

# This shows that the other cases can fail.
the_stock_kernel_gives_wrong_names()
{
	record_older_code 'rmmod jitframe; $RECORD -a perl -e "$BUSY" 8' && check_names || return
	sed 's/^/# /' "$work/verdict"
	has '^bpf-trampoline .*, [1-9]' "$work/verdict" &&
		has '^bpf-classic .*, [1-9]' "$work/verdict"
}

# The last loop is after the death of the code, whose records must leave the modules' names alone.
code_and_a_module_from_during_the_recording_are_named()
{
	$RECORD -a sh -ec 'insmod jf_hooked.ko
		./workload "$@" -- sh -ec "$SNAPSHOT; perl -e \"\$BUSY\" 8"
		perl -e "$BUSY" 3' - "${WORKLOADS[@]}" && all_names_are_right
}

# On arm64, a module that is over 128 MiB away from vmlinux calls ftrace through a PLT.  The PLT has
# no symbol, and /proc/kallsyms makes it a part of the module's last function.  Trace
# jf_hooked's functions so that some samples hit the PLT, and expect perf to give them that name.
the_plt_of_a_module_from_during_the_recording_is_named()
{
	local KINDS=(module) tracer=/sys/kernel/tracing/instances/jitframe status=0

	mkdir $tracer || return
	$RECORD -a sh -ec 'insmod jf_hooked.ko
		echo "jfh_*" >$1/set_ftrace_filter; echo function >$1/current_tracer
		sh -ec "$SNAPSHOT"; perl -e "$BUSY" 8' - $tracer || status=1
	rmdir $tracer
	((!status)) && all_names_are_right
}

# The kernel itself tells a recording of one task nothing about code that other tasks create.  The
# task has no seccomp filter, since the workload installs that only for itself.
code_that_another_task_creates_is_named()
{
	local KINDS=("${KINDS[@]:1}") task status=0

	perl -e "$BUSY" 900 &
	task=$!
	$RECORD -p $task sh -ec 'sleep 1; insmod jf_hooked.ko
		./workload "$@" -- sh -ec "$SNAPSHOT; sleep 8"' - "${WORKLOADS[@]:1}" || status=1
	kill $task
	wait $task
	((!status)) && all_names_are_right
}

# The code is created after the first of the two recorded tasks has exited, after a second recording
# has started, and before the first recording's events are enabled.
a_recording_keeps_hearing_of_new_code()
{
	local KINDS=("${KINDS[@]:1}") first task status=0

	sleep 900 &
	first=$!
	perl -e "$BUSY" 900 &
	task=$!
	mkfifo "$work/control" "$work/ack"
	export ENABLE="echo enable >$work/control; read -r ack <$work/ack"
	$RECORD -D -1 --control "fifo:$work/control,$work/ack" -p $first,$task \
		sh -ec 'kill $1; perf record -q -e cpu-clock:k -o "$2" true; shift 2
			insmod jf_hooked.ko
			./workload "$@" -- sh -ec "$SNAPSHOT; $ENABLE; sleep 8"' \
		- $first "$work/second" "${WORKLOADS[@]:1}" || status=1
	kill $first $task 2>/dev/null
	wait $first $task
	((!status)) && all_names_are_right
}

# When jitframe is unloaded its regions go, but their code stays, and must keep its names.  As with
# any module that has been unloaded, perf has no names for jitframe's own functions.  check_names.pl
# ignores those once they are labelled "[bpf]".
unloading_jitframe_keeps_the_names()
{
	record_older_code '$RECORD -a sh -ec "rmmod jitframe; perl -e \"\$BUSY\" 8"' &&
		sed -i 's/\[jitframe\]/[bpf]/' "$work/kallsyms" && check_names && has_no_mistake
}

TESTS=(code_from_before_the_recording_is_named a_recording_of_one_task_has_the_names_too
       the_stock_kernel_gives_wrong_names code_and_a_module_from_during_the_recording_are_named
       the_plt_of_a_module_from_during_the_recording_is_named
       code_that_another_task_creates_is_named a_recording_keeps_hearing_of_new_code
       unloading_jitframe_keeps_the_names)
(($# == 0)) || TESTS=("$@")

ktap_print_header
ktap_set_plan ${#TESTS[@]}
for test in "${TESTS[@]}"; do
	insmod jitframe.ko || ktap_exit_fail_msg "can't load jitframe"
	ktap_test_result "$test" "$test"
	rmmod jf_hooked jitframe 2>/dev/null
done
ktap_finished
