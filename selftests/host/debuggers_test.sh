#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# debuggers_test.sh KERNEL DIRECTORY: check that debuggers unwind through generated code: gdb on a
# stopped guest, and drgn on the dump of a crashed guest.  KERNEL must be built from source, because
# both need its debug information.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=$1
vmlinux=$CACHE/kernels/$kernel/build/vmlinux
stage=$TOP/build/$kernel/kselftest/jitframe
sockets=$(mktemp -d)
trap 'rm -rf "$sockets"' EXIT
cd "$2" || exit

PROGRAM='bpf_prog_[0-9a-f]{16}'
ENTRY='(x64_sys_call )?(do_syscall_x64 )?do_syscall_64 entry_SYSCALL_64[a-z_]* '
GDB_ENTRY=$ENTRY
gdb=gdb tracer=ftrace_trampoline
if is_arm64 "$kernel"; then
	ENTRY='__invoke_syscall invoke_syscall el0_svc_common '
	ENTRY+='do_el0_svc el0_svc el0t_64_sync_handler el0t_64_sync '
	# QEMU 7 doesn't tell gdb which bits of a return address are its pointer authentication
	# code, so gdb's backtrace stops in compiled code before it reaches the entry code.
	GDB_ENTRY=''
	gdb=gdb-multiarch tracer='ftrace_ca[a-z]+'
fi
tool=$TOP/build/jitframe
MAKEFLAGS='' make -s -C "$TOP" tool

# start_guest DIRECTORY [OPTION...] KERNEL COMMAND...: boot a guest in the background, with a gdb
# stub, and set $guest to its process id.  It runs until COMMAND ends or gdb tells QEMU to quit.
start_guest()
{
	local stub="socket,id=gdb,path=$sockets/gdb,server=on,wait=off"

	mkdir "$1"
	"$TOP/scripts/guest.sh" -t 600 -o "$PWD/$1" -q "-chardev $stub -gdb chardev:gdb" "${@:2}" \
		>"$1/output" 2>&1 &
	guest=$!
}

# await PATTERN FILE: wait until a line of FILE matches PATTERN.  Fail if the guest exits first.
await()
{
	until grep -qsE "$1" "$2"; do
		kill -0 "$guest"
		sleep 0.2
	done
}

# debug COMMAND...: attach gdb to the guest, and run each COMMAND in gdb.
debug()
{
	local command commands=()

	for command in "target remote $sockets/gdb" "$@"; do
		commands+=(-ex "$command")
	done
	timeout 120 "$gdb" -nx -batch -iex 'set auto-load off' -ex 'set confirm off' \
		-ex 'set print frame-arguments none' -ex 'set width 0' "${commands[@]}" "$vmlinux"
}

gdb_unwinds_through_an_export()
{
	local callers="bpf_trampoline_[0-9]+ (find_task_by_vpid )?(do_getpgid )?"
	local program address steps=() i

	callers+="(__[a-z0-9]+_sys_getpgid )+$GDB_ENTRY"
	# shellcheck disable=SC2016 # for the guest's shell
	start_guest live -a nokaslr "$kernel" env -C "$stage" sh -c 'insmod jitframe.ko &&
		./workload fexit -- sh -c "./jitframe export /run/results/regions.elf &&
			echo ready && until test -e /run/results/done; do sleep 1; done"'
	trap 'touch live/done; wait' EXIT
	await ^ready live/output
	read -r address program < <("$tool" --from live/regions.elf list |
		awk '$7 ~ /_on_exit$/ { print $1, $7 }')

	for ((i = 0; i < 8; i++)); do
		steps+=(stepi bt)
	done
	debug "add-symbol-file live/regions.elf" "tbreak *$program" continue bt "${steps[@]}" \
		"tbreak *bpf_get_current_comm" continue bt detach >with
	fold_traces with >traces
	[[ $(grep -cE "^${program} $callers" traces) == 9 ]] || has 'nine traces' traces
	has "^(____bpf_get_current_comm )?bpf_get_current_comm $program $callers" traces
	has "^#0 +$program .* at .*tracing.bpf.c:[0-9]+" with

	debug "tbreak *0x$address" continue bt detach >without
	fold_traces without >traces
	has '^\?\? ' traces
	lacks "$PROGRAM|^\?\? \?\? ${callers#* }" traces
	touch live/done
	wait "$guest"
}

# Dump the guest's memory into crash/vmcore, and end the guest.  On x86-64 the dump is in kdump's
# compressed format.  QEMU leaves the utsname in its header empty, so fill that in for drgn.
make_dump()
{
	local field

	# drgn can't read a compressed dump from QEMU's arm64 machine, so make an ELF dump.
	if is_arm64 "$kernel"; then
		debug "monitor dump-guest-memory $PWD/crash/vmcore" "monitor quit" &>dumping || true
		"$TOP/selftests/host/like_kdump.py" crash/vmcore
		return
	fi
	debug "monitor dump-guest-memory -z $PWD/crash/flat" "monitor quit" &>dumping || true
	makedumpfile -R crash/vmcore <crash/flat >>dumping
	for field in 12:Linux "142:$(<"$CACHE/kernels/$kernel/release")" 207:1; do
		overwrite crash/vmcore "${field%%:*}" "${field#*:}"
	done
}

read_dump()
{
	"$TOP/scripts/trixie.sh" -d drgn --quiet -c crash/vmcore -s "$vmlinux" \
		/usr/share/jitframe/jitframe_drgn.py "$@"
}

# drgn doesn't read the call-frame information in the .eh_frame of our arm64 kernel, and follows
# frame records instead.  Make drgn read that section, so that it unwinds as on Debian's kernels.
backtrace_by_eh_frame()
{
	cat >by_eh_frame.py <<-EOF
		import drgn
		kernel = prog.main_module()
		kernel.loaded_file_status = drgn.ModuleFileStatus.WANT
		kernel.try_file(kernel.debug_file_path)
		drgn.execscript("/usr/share/jitframe/jitframe_drgn.py", "bt")
	EOF
	"$TOP/scripts/trixie.sh" -d drgn --quiet -c crash/vmcore -s "$vmlinux" by_eh_frame.py
}

# Debian 12's drgn is too old for "bt", but the other commands work with it.
read_dump_with_hosts_drgn()
{
	drgn --quiet -c crash/vmcore -s "$vmlinux" "$TOP/src/tool/jitframe_drgn.py" "$@"
}

# crash MODULE SAMPLE: load both modules in a guest, crash it under a BPF program, and leave its
# dump in crash/vmcore until the test case ends.
crash()
{
	rm -rf crash dumping saved
	# shellcheck disable=SC2016 # for the guest's shell
	start_guest crash -a panic=0 -q "-device vmcoreinfo -m 768M" "$kernel" env -C "$stage" \
		bash -c 'insmod "$0" && insmod "$1" sleep=600 &&
		./workload tail_calls -- true && ./workload sleepable -- ./crash.sh' "$1" "$2"
	trap '[[ -e dumping ]] || make_dump; wait; rm -f crash/{flat,vmcore}' EXIT
	await 'end Kernel panic' crash/console.log
	make_dump
}

drgn_unwinds_through_a_dump()
{
	local helper="jft_oops $tracer bpf_copy_from_user"
	local hook='bpf_trampoline_[0-9]+ (bpf_lsm_task_prctl )?security_task_prctl'
	local whole="$helper ${PROGRAM}_may_sleep $hook (__[a-z0-9]+_sys_prctl )+$ENTRY" file

	crash jitframe.ko jitframe_sample.ko

	# The guest copied its debugfs files into crash/ just before it crashed.  The files that the
	# drgn script rebuilds from the dump must match them.
	read_dump save saved
	for file in layouts history; do
		has "$PROGRAM" "saved/$file"
		diff <(grep -v '^#' "crash/$file") <(grep -v '^#' "saved/$file")
	done
	has tail_calls.bpf.c crash/lines
	diff crash/lines <(head -n "$(wc -l <crash/lines)" saved/lines)

	diff <(read_dump_with_hosts_drgn layouts) saved/layouts
	[[ $DEBIAN != bookworm ]] || has 'need drgn 0.0.31' <(read_dump_with_hosts_drgn bt 2>&1)

	read_dump bt >panicked
	fold_traces panicked >traces
	has "$whole" traces
	has '_may_sleep .*/tracing.bpf.c:46\b' panicked
	! is_arm64 "$kernel" || has "$whole" <(fold_traces <(backtrace_by_eh_frame))

	read_dump bt "$(<crash/sleeper)" >asleep
	fold_traces asleep >traces
	has "sample_callback sample_generated sample_show seq_read_iter .* $ENTRY" traces
	has 'the dump has no task 999999' <(read_dump bt 999999 2>&1)
}

# reads_a_dump_of COMMIT COLUMNS: today's drgn script must also read a dump in which an earlier
# release's module was loaded.  In each line of the layouts, the last COLUMNS columns before the
# name are new since that release, and must be empty.
reads_a_dump_of()
{
	local file new=$2

	build_release "$1" "$kernel"
	crash "$OLD/jitframe.ko" "$OLD/samples/generator/jitframe_sample.ko"

	read_dump save saved
	# The history has one column fewer, since it has no cgroup.
	for file in layouts history; do
		has "$PROGRAM" "saved/$file"
		diff -b <(grep -v '^#' "crash/$file") \
			<(grep -v '^#' "saved/$file" | sed -E "s/( +-){$new} ([^ ]+)$/ \2/")
		new=$((new - 1))
	done
	read_dump bt >panicked
	has '_may_sleep .*/tracing.bpf.c:46\b' panicked
	has "_may_sleep bpf_trampoline_.* $ENTRY" <(fold_traces panicked)
}

drgn_reads_a_dump_of_the_first_release()
{
	reads_a_dump_of $FIRST_RELEASE 5
}

drgn_reads_a_dump_of_the_last_release()
{
	reads_a_dump_of $LAST_RELEASE 1
}

tests=(gdb_unwinds_through_an_export drgn_unwinds_through_a_dump)
# The first release supports only x86-64.
if ! is_arm64 "$kernel" && has_release $FIRST_RELEASE; then
	tests+=(drgn_reads_a_dump_of_the_{first,last}_release)
fi
run_tests "${tests[@]}"
