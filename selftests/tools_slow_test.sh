#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Run the real perf, bpftrace and bcc beside jitframe, and check the stacks and names that they
# print.  The arguments, if any, name the tests to run.
#
# ktap_test_result runs each test as a condition, where "set -e" would have no effect.  So a
# command whose failure no later check would notice needs "|| return".
# shellcheck disable=SC2317 # the tests are called by name
set -u
cd "$(dirname "$0")" || exit
# shellcheck source=/dev/null
. ./ktap_helpers.sh
# shellcheck source=selftests/lib/checks.sh
. ./checks.sh

REGIONS=/sys/kernel/debug/jitframe/regions
SYSCALL=__x64_sys_getpgid
ENTRY='(x64_sys_call )?do_syscall_64 entry_SYSCALL_64_after_hwframe'
INTERRUPT='asm_[a-z_]+'
if [[ $HOSTTYPE == aarch64 ]]; then
	SYSCALL=__arm64_sys_getpgid
	ENTRY='invoke_syscall el0_svc_common[^ ]* do_el0_svc el0_svc'
	ENTRY+=' el0t_64_sync_handler el0t_64_sync'
	INTERRUPT='el0t_64_[a-z]+'
fi
# The function that the workloads trace.  This must match probed() in lib/tracers.c.
PROBED=do_getpgid
grep -qw $PROBED /proc/kallsyms || PROBED=find_task_by_vpid

# count_kprobe_program has ./workload run this script again with the option below, to count the runs
# of the workload's BPF program with "perf stat -b".  PERF_BPF may name a perf that was built with
# BPF counters, which Debian's isn't.
if [[ ${1:-} == --count-parents-program ]]; then
	id=$(awk '$1 == "prog_id:" { print $2; exit }' /proc/$PPID/fdinfo/*)
	exec "${PERF_BPF:-perf}" stat -x, -a -e cpu-clock -b "$id" sleep 1
fi

# A perl program that calls getpgid() for as many seconds as its argument says.  It stops after a
# time and not after a count, because on a slow host the sampling leaves it little time to run.
# shellcheck disable=SC2016 # for perl
export BUSY='$SIG{ALRM} = sub { exit }; alarm shift; getpgrp(1) while 1'

work=$(mktemp -d)
trap 'rmmod jitframe 2>/dev/null; rm -rf "$work"' EXIT

# Turn the stacks on standard input into one line each, of bare function names, innermost first.
fold_stacks()
{
	awk '/^[ \t]+[^ \t]/ {
		name = $1 ~ /^[0-9a-f]+$/ && NF > 1 ? $2 : $1
		sub(/\+.*/, "", name)
		gsub(/^b\047|\047$/, "", name)
		stack = stack name " "
		next
	     }
	     stack { print stack; stack = "" }
	     END { if (stack) print stack }'
}

# Profile the system, and print the stacks of the samples in the BPF congestion control.
sample_congestion_control()
{
	./workload -i 300000 struct_ops -- \
		perf record -q -a -g -e cpu-clock -F 200 -o "$work/perf.data" sleep 2 &&
		perf script -i "$work/perf.data" -F comm,ip,sym 2>/dev/null |
		fold_stacks | grep _cc_acked
}

perf_goes_through_struct_ops()
{
	local chain='_cc_acked [^ ]+ (tcp_clean_rtx_queue[^ ]* )?tcp_ack tcp_rcv_established '

	rmmod jitframe || return
	sample_congestion_control >"$work/stock"
	insmod jitframe.ko || return
	sample_congestion_control >"$work/stacks"
	has "$chain.*$ENTRY" "$work/stacks" || return
	! grep -vE "$chain" "$work/stacks" || return
	# If the kernel gives struct_ops trampolines no symbol, x86's stock unwinder must stop at
	# one.
	[[ $HOSTTYPE == x86_64 ]] || return 0
	./workload struct_ops -- grep -q ' bpf__tcp' /proc/kallsyms ||
		{ has _cc_acked "$work/stock" && ! grep tcp_ack "$work/stock"; }
}

perf_names_new_generated_code()
{
	perf record -q -a -e cpu-clock -o "$work/perf.data" -- ./workload seccomp -- sleep 1 &&
		perf script -i "$work/perf.data" -D 2>/dev/null | grep KSYMBOL >"$work/events" ||
		return
	has 'KSYMBOL .* name bpf_classic_filter' "$work/events"
}

count_kprobe_program()
{
	./workload kprobe_program -- "$0" --count-parents-program >"$work/counts" 2>&1
	grep -qE '^[0-9.]*[1-9][0-9.]*,msec,cpu-clock' "$work/counts"
}

# Succeed if "perf stat -b" can count a BPF program on this kernel without jitframe.
stock_counts_programs()
{
	local status=0

	rmmod jitframe || ktap_exit_fail_msg "can't unload jitframe"
	count_kprobe_program || status=1
	insmod jitframe.ko || ktap_exit_fail_msg "can't load jitframe"
	return $status
}

perf_counts_a_kprobe_program()
{
	count_kprobe_program || has 'a count' "$work/counts"
}

perf_traces_with_stacks()
{
	perf trace --no-syscalls --call-graph fp --max-stack 16 -e sched:sched_switch \
		sleep 0.1 2>&1 | fold_stacks >"$work/stacks"
	has "__schedule schedule do_nanosleep .*$ENTRY" "$work/stacks"
}

# bpftrace_stacks PROBE: save in $work/stacks the stack that bpftrace takes at PROBE, while
# getpgid() runs under an fexit program.
bpftrace_stacks()
{
	local action='/comm == "workload"/ { printf("%s", kstack); exit(); }'

	./workload fexit -- bpftrace -e "$1 $action" 2>&1 | fold_stacks >"$work/stacks"
}

bpftrace_has_full_chains()
{
	local callers="do_getpgid bpf_trampoline_[0-9]+ (do_getpgid )?$SYSCALL $ENTRY"

	[[ $PROBED == do_getpgid ]] || callers="$SYSCALL $ENTRY"
	bpftrace_stacks kprobe:security_task_getpgid &&
		has "^security_task_getpgid $callers" "$work/stacks" &&
		bpftrace_stacks kretprobe:security_task_getpgid &&
		has "^$callers" "$work/stacks" &&
		bpftrace_stacks kfunc:security_task_getpgid &&
		has "bpf_trampoline_[0-9]+ security_task_getpgid $callers" "$work/stacks" &&
		bpftrace_stacks tracepoint:sched:sched_switch &&
		has "__schedule .*($ENTRY|$INTERRUPT) " "$work/stacks"
}

# Take stacks at a kprobe and a kretprobe on one function, and print each distinct list of callers.
callers_at_both_ends()
{
	local probes=kprobe:security_task_getpgid,kretprobe:security_task_getpgid

	bpftrace -e "$probes { printf(\"%s\", kstack); }" -c '/usr/bin/perl -e getpgrp(1)' 2>&1 |
		fold_stacks | tee "$work/stacks" | sed 's/^security_task_getpgid //' | sort -u
}

bpftrace_has_the_same_callers_at_entry_and_return()
{
	callers_at_both_ends >"$work/ours"
	[[ $(wc -l <"$work/stacks") == 2 && $(wc -l <"$work/ours") == 1 ]] &&
		has "^$SYSCALL $ENTRY" "$work/ours" || has 'one list' "$work/stacks" || return
	rmmod jitframe || return
	callers_at_both_ends >"$work/stock"
	insmod jitframe.ko || return
	[[ $(wc -l <"$work/stock") == 2 ]] || has 'two lists' "$work/stock"
}

# Print the stacks of perf's samples in a seccomp filter, an fexit program and its trampoline.
# "perf report" runs while that code is still loaded, and so it reads /proc/kcore.
sample_generated_code()
{
	# shellcheck disable=SC2016 # for the inner shell
	./workload seccomp fexit -- env -C "$work" sh -ec '
		perf record -q -g -e cpu-clock -F 499 -o data perl -e "$BUSY" 40
		perf report -i data -v --stdio --no-children -g none --sort sym >report 2>&1
		perf script -i data -F comm,ip,sym 2>/dev/null' | fold_stacks |
		grep -E '^bpf_(prog_[0-9a-f]{16}|trampoline_[0-9]|classic_filter)'
}

# count_wrong_callers FILE: count the stacks in FILE that lack the expected callers.  A trampoline's
# last instruction returns to the traced function's caller, so that function's frame may be absent.
count_wrong_callers()
{
	local fexit="((bpf_prog_[^ ]+ )?bpf_trampoline_[0-9]+ $PROBED|bpf_trampoline_[0-9]+)"
	local filter='bpf_classic_filter __seccomp_filter [^ ]+ syscall_trace_enter '

	grep -cvE "^($fexit $SYSCALL $ENTRY|$filter)" "$1"
}

perf_names_all_code_and_loses_no_caller()
{
	local kind

	rmmod jitframe || return
	sample_generated_code >"$work/stock"
	insmod jitframe.ko || return
	sample_generated_code >"$work/stacks"
	echo "# wrong callers: $(count_wrong_callers "$work/stock") of $(wc -l <"$work/stock")" \
	     "stock, $(count_wrong_callers "$work/stacks") of $(wc -l <"$work/stacks") ours"
	for kind in prog_ trampoline_ classic_filter; do
		has "^bpf_$kind" "$work/stacks" && has "\[k\] bpf_$kind" "$work/report" || return
	done
	has 'Using /proc/kcore' "$work/report" && has "\[k\] $SYSCALL" "$work/report" &&
		lacks '\[k\] (0x)?ffff' "$work/report" || return
	(($(count_wrong_callers "$work/stock") > 0 && $(count_wrong_callers "$work/stacks") == 0))
}

# count_folded FILE: print the number of samples and of frames in FILE, an output of fold.sh.
count_folded()
{
	awk '{ samples += $NF; frames += $NF * gsub(/;/, "") } END { print samples, frames }' "$1"
}

# The filter and the programs are loaded before "perf record" starts, and are freed before "perf
# script" and "jitframe resolve" run.
perf_script_keeps_every_frame_through_resolve()
{
	local first last

	./workload seccomp fexit -- ./workload -i 30000 struct_ops -- sh -ec "
		cp $REGIONS $work/regions
		perf record -q -g -e cpu-clock -F 499 -o $work/data perl -e \"\$BUSY\" 15" &&
		perf script -i "$work/data" >"$work/script" 2>/dev/null &&
		./jitframe resolve <"$work/script" >"$work/resolved" || return
	./fold.sh <"$work/script" >"$work/before" || return
	./fold.sh <"$work/resolved" >"$work/after" || return
	echo "# samples and frames: $(count_folded "$work/before")," \
	     "then $(count_folded "$work/after")"
	[[ $(count_folded "$work/before") == "$(count_folded "$work/after")" ]] &&
		has ';bpf_classic_filter' "$work/after" &&
		has ';bpf_prog_[^;]*_on_exit' "$work/after" &&
		lacks unsure "$work/resolved" &&
		has 'on_exit.*(tracing.bpf.c|common.h):[0-9]' "$work/resolved" || return
	while IFS='- ' read -r first last _; do
		awk -v first="x$first" -v last="x$last" \
			'/^\t/ && "x" $1 >= first && "x" $1 < last && $2 !~ /^(bpf|ftrace)_/' \
			"$work/resolved"
	done < <(tail -n +2 "$work/regions") >"$work/unnamed"
	[[ ! -s $work/unnamed ]] || has 'no line' "$work/unnamed"
}

# report_old_filter [OPTION]: profile a process whose seccomp filter is older than the recording,
# passing OPTION to "perf record".  Then report from a saved kallsyms, as on another machine.
report_old_filter()
{
	# shellcheck disable=SC2016 # for the inner shell
	./workload seccomp -- env -C "$work" OPTION="${1:-}" sh -ec '
		perl -e "$BUSY" 600 &
		perf record -q $OPTION -e cpu-clock -F 499 -o data -p $! sleep 15
		kill $!
		cat /proc/kallsyms >kallsyms' &&
		perf report -i "$work/data" --kallsyms "$work/kallsyms" --stdio --sort sym \
			>"$work/report" 2>&1
}

perf_names_a_filter_that_is_older_than_the_recording()
{
	# With --per-thread, jitframe doesn't tell perf of older code, so the filter has no name.
	report_old_filter --per-thread && has '\[k\] (0x)?ffff' "$work/report" &&
		report_old_filter || return
	[[ $(grep -c '\[k\] bpf_classic_filter' "$work/report") == 1 ]] ||
		has 'one row for the filter' "$work/report" || return
	lacks '\[k\] (0x)?ffff' "$work/report"
}

# bpftrace looks up symbols after it has unloaded its program, so it can't name that program's
# frames.  "jitframe resolve" must name them.
bpftraces_own_frames_get_their_names()
{
	local callers="security_task_getpgid\+"

	bpftrace -e 'kfunc:security_task_getpgid { @[kstack] = count(); }' \
		-c '/usr/bin/perl -e getpgrp(1)' >"$work/kstack" 2>&1 &&
		./jitframe resolve <"$work/kstack" >"$work/resolved" || return
	sed -n '/^@/,$p' "$work/resolved" | head -n 5 | sed 's/^/# /'
	grep -B 1 -m 1 "^ *$callers" "$work/resolved" >"$work/top"
	has 'bpf_trampoline_[0-9_]+\+.*for security_task_getpgid' "$work/top" &&
		has 'bpf_prog_[0-9a-f]{16}_[a-z_]*security_[a-z_0-9]*\+' "$work/resolved"
}

bcc_counts_full_chains()
{
	./workload fexit -- stackcount-bpfcc -K -D 2 t:sched:sched_switch 2>&1 |
		tee "$work/bcc" | fold_stacks >"$work/stacks"
	has '^Tracing' "$work/bcc" &&
		has "__schedule schedule do_nanosleep .*$ENTRY" "$work/stacks"
}

a_realistic_set_is_exact()
{
	./workload all -- bpftrace -e "kprobe:$PROBED, kfunc:vfs_read { @[kstack] = count(); }" \
		-c "/bin/cp $REGIONS $work/regions" >/dev/null || return
	has ' bpf-classic ' "$work/regions" && has ' bpf_prog_.*vfs_read$' "$work/regions" &&
		! awk 'NR > 1 && $3 != "exact"' "$work/regions" | grep .
}

# The five functions of getpgid() whose returns the next tests hook, and those of them that the
# second function calls.
CALLEES='find_task_by_vpid security_task_getpgid pid_vnr'
HOOKED="$SYSCALL do_getpgid $CALLEES"
TRACING=/sys/kernel/tracing

add_kretprobes()
{
	local function

	for function; do
		echo "r:jitframe_returns/$function $function" >>$TRACING/kprobe_events || return
	done
	echo 1 >$TRACING/events/jitframe_returns/enable
}

remove_kretprobes()
{
	echo 0 >$TRACING/events/jitframe_returns/enable &&
		echo -:jitframe_returns/ >>$TRACING/kprobe_events
}

add_graph_tracer()
{
	echo "$@" >$TRACING/set_ftrace_filter && echo function_graph >$TRACING/current_tracer
}

remove_graph_tracer()
{
	echo nop >$TRACING/current_tracer && echo >$TRACING/set_ftrace_filter
}

# profile_getpgid SAMPLES: save at least that many kernel stacks of a loop of getpgid() in
# $work/stacks.  Without the sysctl, the kernel would lower the rate under emulation.
profile_getpgid()
{
	local limit=/proc/sys/kernel/perf_cpu_time_max_percent old

	old=$(<$limit)
	echo 0 >$limit
	: >"$work/stacks"
	while (($(wc -l <"$work/stacks") < $1)); do
		perf record -q -g --kernel-callchains -e cpu-clock:k -c 500000 -m 4096 \
			-o "$work/perf.data" perl -e "$BUSY" 4 || break
		perf script -i "$work/perf.data" -F comm,ip,sym 2>/dev/null | fold_stacks |
			grep . >>"$work/stacks" || break
	done
	echo "$old" >$limit
}

# Print how many of the stacks don't reach the kernel's entry code.
count_cut()
{
	local entries='entry_SYSCALL[^ ]*|syscall_return_via_sysret|asm_[^ ]+|el0t_64_[a-z]+'

	grep -cvE "($entries|ret_to_user) \$" "$work/stacks"
}

# While only the CALLEES are hooked, print how many of the stacks are in one of them or in the graph
# tracer's code, and don't go on through all the callers.
count_lacking()
{
	local callees="(${CALLEES// /|})" tracer='ftrace_ca[^ ]*|ftrace_trampoline'
	local callers=$SYSCALL

	[[ $PROBED != do_getpgid ]] || callers="do_getpgid $SYSCALL"
	{
		grep -E "(^| )($callees|return_to_handler|$tracer) " "$work/stacks" |
			grep -vE "(^| )($callees|return_to_handler) $callers $ENTRY"
		grep -E "(^| )($tracer) $callers " "$work/stacks"
	} | wc -l
}

# compare_profiles HOOK FUNCTIONS COUNT SAMPLES ONE_IN: profile getpgid() with add_HOOK on the
# FUNCTIONS, first on the stock kernel.  The command COUNT must find more than one bad stack in
# ONE_IN there, and at most that many among SAMPLES stacks with jitframe.
compare_profiles()
{
	local stock stock_total bad total

	# shellcheck disable=SC2086 # a list of names
	"add_$1" $2 || return
	rmmod jitframe
	profile_getpgid $(($4 / 4))
	stock=$($3) stock_total=$(wc -l <"$work/stacks")
	insmod jitframe.ko
	profile_getpgid "$4"
	bad=$($3) total=$(wc -l <"$work/stacks")
	"remove_$1" || return
	echo "# $3 under $1: $stock of $stock_total on the stock kernel," \
	     "$bad of $total with jitframe"
	((total >= $4 && bad * $5 <= total && stock * $5 > stock_total))
}

perf_is_whole_under_kretprobes()
{
	compare_profiles kretprobes "$HOOKED" count_cut 20000 2000
}

perf_is_whole_under_the_graph_tracer()
{
	compare_profiles graph_tracer "$HOOKED" count_cut 20000 2000
}

perf_loses_no_caller_under_the_graph_tracer()
{
	compare_profiles graph_tracer "$CALLEES" count_lacking 4000 100
}

TESTS=(perf_goes_through_struct_ops perf_names_new_generated_code perf_traces_with_stacks
       bpftrace_has_full_chains a_realistic_set_is_exact bpftraces_own_frames_get_their_names
       perf_script_keeps_every_frame_through_resolve
       perf_names_a_filter_that_is_older_than_the_recording)
if [[ $HOSTTYPE == aarch64 ]]; then
	TESTS+=(perf_names_all_code_and_loses_no_caller perf_loses_no_caller_under_the_graph_tracer
		bpftrace_has_the_same_callers_at_entry_and_return)
else
	TESTS+=(perf_counts_a_kprobe_program bcc_counts_full_chains
		perf_is_whole_under_kretprobes perf_is_whole_under_the_graph_tracer)
fi
(($# == 0)) || TESTS=("$@")

ktap_print_header
ktap_set_plan ${#TESTS[@]}
insmod jitframe.ko || ktap_exit_fail_msg "can't load jitframe"
for test in "${TESTS[@]}"; do
	if [[ $test == perf_counts_* ]] && ! stock_counts_programs; then
		tail -n 5 "$work/counts" | sed 's/^/#   /'
		ktap_test_skip "$test as 'perf stat -b' counts nothing here without jitframe either"
	else
		ktap_test_result "$test" "$test"
	fi
done
rmmod jf_target 2>/dev/null
ktap_finished
