#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Measure two things that users notice, first on the stock kernel and then with jitframe loaded:
# how many kernel stacks of a perf profile are cut, and how long a live patch takes while bpftrace
# runs.  Run this as root on x86-64, from the folder of the installed selftests.
set -euo pipefail

PROFILE_SECONDS=20
PATCH_SECONDS=35
PATCH=/sys/kernel/livepatch/jf_patch_a

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# start_bpftrace PROGRAM: run PROGRAM in the background, and return when it is attached.
start_bpftrace()
{
	: >"$work/bpftrace"
	bpftrace -B none -e "$1 interval:ms:100 /!@up/ { @up = 1; print(\"attached\"); }" \
		>"$work/bpftrace" 2>&1 &
	tracer=$!
	until grep -q '^attached' "$work/bpftrace"; do
		kill -0 $tracer 2>/dev/null || { cat "$work/bpftrace" >&2; exit 1; }
		sleep 0.2
	done
}

stop_bpftrace()
{
	kill -INT $tracer
	wait $tracer
}

# The profiled work: ordinary programs that start processes, copy files and write to pipes.
keep_busy()
{
	local folder=$work/$1 end=$((SECONDS + PROFILE_SECONDS))

	while ((SECONDS < end)); do
		mkdir "$folder"
		tar -C "$work" -c files | tar -C "$folder" -x
		find "$folder" -type f -exec cat {} + | dd bs=512 of=/dev/null status=none
		rm -r "$folder"
	done
}

symbol_address()
{
	awk -v name="$1" '$3 == name { print $1 }' /proc/kallsyms
}

# Read the output of perf script, and count the kernel stacks of tasks other than the idle task.  A
# stack is whole if its outermost kernel frame is in the kernel's entry code or in ret_from_fork.
# The "" makes awk compare addresses as strings, which is exact for sixteen hexadecimal digits.
count_cut_stacks()
{
	awk -v start="$(symbol_address __entry_text_start)" \
	    -v end="$(symbol_address __entry_text_end)" '
		function finish() {
			if (frames && !idle) {
				stacks++
				cut += !whole
				in_thunk += !whole && name ~ /thunk|^srso_|^its_/
			}
			frames = 0
		}
		/^[^\t]/ { finish(); idle = $1 == "swapper" }
		/^\t *ffff/ {
			frames++
			name = $2
			whole = ($1 "" >= start "" && $1 "" < end "") || name ~ /^ret_from_fork/
		}
		END {
			finish()
			if (!stacks) {
				print "perf recorded no kernel stack" >"/dev/stderr"
				exit 1
			}
			printf "%d of %d (%.2f%%), %d in thunks", cut, stacks, 100 * cut / stacks,
				in_thunk
		}'
}

# Profile the whole system, while bpftrace counts system calls.
profile()
{
	start_bpftrace 'tracepoint:raw_syscalls:sys_enter { @[comm] = count(); }'
	perf record -q -a -g --kernel-callchains -e cpu-clock:k -F 499 -o "$work/perf.data" \
		bash -ec 'keep_busy first & keep_busy second; wait $!'
	stop_bpftrace
	perf script -i "$work/perf.data" -F comm,ip,sym | count_cut_stacks
}

# Apply a live patch of a system call that nobody uses, while bpftrace traces the returns of
# schedule_timeout().  Kernel threads such as kcompactd then sleep under a BPF trampoline.
time_live_patch()
{
	local start

	start_bpftrace 'kretfunc:schedule_timeout { @[comm] = count(); }'
	# Let the threads that wake periodically go back to sleep through the trampoline.
	sleep 2
	insmod jf_patch_a.ko target=__x64_sys_sched_get_priority_min
	start=${EPOCHREALTIME/./}
	while (($(<$PATCH/transition) && ${EPOCHREALTIME/./} - start < PATCH_SECONDS * 10**6)); do
		sleep 0.1
	done
	if (($(<$PATCH/transition))); then
		printf 'unfinished after %d s' $PATCH_SECONDS
	else
		printf '%.2f s' "$((${EPOCHREALTIME/./} - start))e-6"
	fi
	stop_bpftrace
	echo 0 >$PATCH/enabled
	while [[ -e $PATCH ]]; do sleep 0.2; done
	until rmmod jf_patch_a 2>/dev/null; do sleep 0.2; done
}

measure()
{
	printf '| %s | ' "$1"
	profile
	printf ' | '
	time_live_patch
	printf ' |\n'
}

export PROFILE_SECONDS work
export -f keep_busy
# The test patch needs symbols from jf_target.
insmod jf_target.ko
mkdir "$work/files"
head -c 4M /dev/zero | split -b 16K - "$work/files/"
echo "Linux $(uname -r)"
echo "spectre_v2: $(</sys/devices/system/cpu/vulnerabilities/spectre_v2)"
printf '\n| | Cut kernel stacks in perf | A live patch under bpftrace |\n|---|---|---|\n'
measure "The stock kernel"
insmod jitframe.ko
measure "With jitframe"
rmmod jitframe jf_target
