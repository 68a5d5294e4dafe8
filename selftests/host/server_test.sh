#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# server_test.sh server DIRECTORY: use jitframe as an operator would, in the Debian 13 guest of
# scripts/server.  selftests/server/jobs.sh has the commands that run in the guest.  The dumps are
# read on the host, by Debian 13's debuggers.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

SERVER=$TOP/selftests/server
SCRIPT=/usr/share/jitframe/jitframe_drgn.py
PROGRAM='bpf_prog_[0-9a-f]{16}'
TRAMPOLINE='bpf_trampoline_[0-9]+'
SYSCALL='(do_syscall_x64 )?do_syscall_64 entry_SYSCALL_64[a-z_]* '
# The verifier may replace a call of bpf_loop() by a loop in the program itself.
PRCTL="(____bpf_loop )?(bpf_loop )?${PROGRAM}_on_prctl $TRAMPOLINE (bpf_lsm_task_prctl )?"
PRCTL+="security_task_prctl (__[a-z0-9]+_sys_prctl )+$SYSCALL"
READING="bpf_copy_from_user_task ${PROGRAM}_read_byte ${PROGRAM}_touch_page $PRCTL"
# The name of DIRECTORY has a colon, so make can't build the packages there.
packages=$TOP/build/server/packages
image=$2/server.img
cd "$2" || exit

# prepare DIRECTORY: make DIRECTORY, which the guest will see as /mnt, and change to it.
prepare()
{
	rm -rf "$1"
	mkdir "$1"
	cd "$1"
	cp "$SERVER"/{jobs.sh,panic.py} .
	clang -target bpf -O2 -g -Wall -Werror -D__TARGET_ARCH_x86 \
		-idirafter /usr/include/x86_64-linux-gnu -c "$SERVER/panic.bpf.c" -o panic.bpf.o
}

# in_guest JOB: boot the server, and run that job of jobs.sh.
in_guest()
{
	"$TOP/scripts/guest.sh" -t 3000 -d "$image" -o "$PWD" server ./jobs.sh "$1"
}

# crash_by JOB: run a job that crashes the kernel, and link to the dump that kdump-tools has saved.
crash_by()
{
	prepare "$1"
	trap 'rm -rf crash' EXIT
	in_guest "$1" &>guest.log || true
	has 'makedumpfile Completed' console.log
	ln -s crash/*/dump.* vmcore
	ln -s "$CACHE/kernels/server/vmlinux" .
}

debugger()
{
	"$TOP/scripts/trixie.sh" -d "$@"
}

# backtrace FILE [PID]: save the output of the documented "bt" in FILE, and its function names on
# one line in FILE.folded.  Fail unless FILE has every frame that drgn gives without jitframe.
backtrace()
{
	local task=${2:-'prog.crashed_thread().object'}

	debugger drgn -c vmcore -s vmlinux $SCRIPT bt "${@:2}" >"$1" 2>messages
	fold_traces "$1" >"$1.folded"
	debugger drgn -c vmcore -s vmlinux -e "
before = [frame.pc for frame in stack_trace($task)]
print(stack_trace($task), file=open('$1.plain', 'w'))
execscript('$SCRIPT', 'load')
after = [frame.pc for frame in stack_trace($task)]
print('$1: plain drgn gives', len(before), 'frames, and with jitframe', len(after))
assert len(after) == sum(line[0] == '#' for line in open('$1')), 'bt and load disagree'
remaining = iter(after)
assert all(pc in remaining for pc in before), 'a frame of plain drgn is missing'" 2>messages ||
		{ tail -n 1 messages; cat "$1.plain" "$1"; return 1; }
}

# crash_backtrace FILE [PID]: like backtrace(), by the documented commands for crash.
crash_backtrace()
{
	if [[ ! -e regions.elf ]]; then
		debugger drgn -c vmcore -s vmlinux $SCRIPT save saved 2>messages
		debugger jitframe --from saved export regions.elf
	fi
	printf '%s\n' 'gdb add-symbol-file regions.elf' ${2:+"set $2"} 'gdb bt' exit |
		debugger crash vmlinux vmcore >"$1"
	fold_traces "$1" >"$1.folded"
}

# has_line FUNCTION COMMENT FILE: check that FILE gives FUNCTION's frame the line of panic.bpf.c
# that ends with COMMENT.
has_line()
{
	local line

	line=$(grep -nF "/* $2 */" "$SERVER/panic.bpf.c" | cut -d : -f 1)
	has "${PROGRAM}_$1 .*panic\.bpf\.c:$line\b" "$3"
}

has_the_reading_lines()
{
	has_line read_byte reads "$1"
	has_line touch_page 'touches a page' "$1"
	has_line on_prctl 'touches all pages' "$1"
}

a_dump_after_sysrq_under_fexit_has_the_whole_stack()
{
	local chain="panic sysrq_handle_crash __handle_sysrq write_sysrq_trigger $TRAMPOLINE"

	chain+=" .*vfs_write ksys_write $SYSCALL"
	crash_by sysrq_under_fexit
	backtrace panicked
	has "$chain" panicked.folded
	lacks bpf_trampoline panicked.plain
	debugger drgn -c vmcore -s vmlinux 2>messages >twice \
		-e "execscript('$SCRIPT', 'bt', '1'); execscript('$SCRIPT', 'bt', '2')"
	has '^Task 2 .kthreadd' twice
	crash_backtrace in-crash
	has "$chain" in-crash.folded
}

a_dump_after_a_panic_in_bpf_has_every_tasks_stack()
{
	local file code

	crash_by panic_in_a_subprogram
	backtrace panicked
	crash_backtrace panicked-in-crash
	backtrace asleep "$(<sleeper)"
	crash_backtrace asleep-in-crash "$(<sleeper)"
	for file in panicked{,-in-crash} asleep{,-in-crash}; do
		has "$READING" "$file.folded"
		has_the_reading_lines "$file"
	done
	has '__crash_kexec panic check_panic_on_oom ' panicked.folded
	has '__schedule .* io_schedule ' asleep.folded

	backtrace interrupted "$(<spinner)"
	has "${PROGRAM}_spin $PRCTL" interrupted.folded
	has_line on_prctl spins interrupted

	# ext4's journal thread sleeps in the module jbd2, which has regions below and above it.
	code=$(cut -d ' ' -f 1 journal-code)
	[[ $(grep -m 1 ^f saved/layouts) < $code && $code < $(grep ^f saved/layouts | tail -n 1) ]]
	backtrace in-module "$(<journal)"
	has ' kjournald2 kthread ret_from_fork ret_from_fork_asm ' in-module.folded
}

drgn_unwinds_on_the_running_kernel()
{
	prepare live
	trap 'rm -f vmlinux' EXIT
	cp "$CACHE/kernels/server/vmlinux" .
	in_guest debug_the_running_kernel
	has "invalid choice: 'lod'" session.log
	fold_traces live >live.folded
	has "$READING" live.folded
	has_the_reading_lines live
}

# judge NAME: print the figures of the profile in the directory NAME, and save them in NAME/verdict.
judge()
{
	"$SERVER/cut_stacks.pl" <"$1/samples" >"$1/verdict"
	# shellcheck disable=SC2046 # the stock kernel has no history
	"$TOP/selftests/helpers/check_names.pl" "$1"/{kallsyms,regions} $(find "$1" -name history) \
		<"$1/samples" >>"$1/verdict"
	sed "s/^/$1: /" "$1/verdict"
}

perf_has_whole_stacks_and_right_names()
{
	local cut stacks kind

	prepare observed
	in_guest observe
	judge stock
	judge jitframe
	has '^@received: [1-9]' jitframe/traced
	read -r cut _ stacks _ <jitframe/verdict
	((stacks >= 10000 && cut * 2000 <= stacks))
	for kind in bpf-classic bpf-prog bpf-trampoline ftrace-trampoline module; do
		has "^$kind [1-9]" jitframe/verdict
	done
	lacks mistake jitframe/verdict

	# The stock kernel must fail both checks, or they prove nothing.
	read -r cut _ stacks _ <stock/verdict
	((cut * 2000 > stacks))
	has mistake stock/verdict
}

# This reads the files of the previous case.
list_tells_the_services_apart()
{
	cd observed
	has ' seccomp +bpf_classic_filter .* /system.slice/nginx.service$' jitframe/list
	has ' cgroup_skb .* cgroup:[0-9]+ .* /system.slice/nginx.service$' jitframe/list
	has ' kprobe .* link:[0-9]+ .* tcp_v4_(do_)?rcv,tcp_v4_(do_)?rcv$' jitframe/list
	has ' xdp .* xdp:lo$' jitframe/list
	# That includes the filters of the services that started before the module was loaded.
	jq -r '.[] | select(.type == "seccomp") | .cgroups[0]' list.json | sort | uniq -c |
		tee units
	has /system.slice/systemd-journald.service units
	lacks null units
}

the_last_releases_packages_upgrade_and_purge()
{
	local image=$PWD/upgrade/old.img

	unpack_release $LAST_RELEASE
	prepare upgrade
	trap 'rm -f old.img' EXIT
	DEB_BUILD_PROFILES=noinsttest quietly deb.log "$OLD/scripts/packaging/deb.sh"
	"$TOP/scripts/server/image.sh" "$image" "$OLD"/build/deb/*.deb
	cp "$packages"/*.deb .
	in_guest upgrade_and_purge >guest.log
	[[ $(xargs <versions) == "0.2.0 $VERSION" ]]
	[[ $(<dkms) == "jitframe/$VERSION, "*": installed" && $(wc -l <dkms) == 1 ]]
	has '^proven +bpf-prog ' verified
	[[ ! -s left ]] || { cat left; false; }
}

MAKEFLAGS='' make -s -C "$TOP" tool
DEB_BUILD_PROFILES=noinsttest quietly deb.log "$TOP/scripts/packaging/deb.sh" "$packages"
trap 'rm -f "$image"' EXIT
"$TOP/scripts/server/image.sh" "$image" "$packages"/*.deb || exit
tests=(a_dump_after_sysrq_under_fexit_has_the_whole_stack
       a_dump_after_a_panic_in_bpf_has_every_tasks_stack drgn_unwinds_on_the_running_kernel
       perf_has_whole_stacks_and_right_names list_tells_the_services_apart)
! has_release $LAST_RELEASE || tests+=(the_last_releases_packages_upgrade_and_purge)
run_tests "${tests[@]}"
