# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the other parts of test.sh use the tables
#
# Part of test.sh: the tables of variants.  A variant is the word after the colon in a run such as
# 6.12:thunks.  It boots the kernel with other options, runs something other than the selftests,
# or does both.  A run without a variant has the variant "plain".  docs/testing.md says what each
# variant tests.

# For each variant, the options to give to guest.sh.  They are split at spaces, so the patterns
# after -w have "." where the kernel's log has a space.  guest.sh explains -erms and -fsrm.
declare -A GUEST_OPTIONS=(
	[plain]=""
	[nomitigations]="-a mitigations=off"
	[thunks]="-q -cpu -q EPYC -a spectre_v2=retpoline -a retbleed=unret"
	[srso]="-q -cpu -q EPYC-Milan,-erms,-fsrm -a spectre_v2=retpoline"
	[calldepth]="-q -cpu -q Skylake-Client,-erms -a spectre_v2=retpoline -a retbleed=stuff"
	[hardened]="-a sysctl.net.core.bpf_jit_harden=2"
	[nodebugfs]="-a debugfs=off"
	[scs]="-a arm64.nopauth -a arm64.nobti"
	[fatal]="-w NULL.pointer|Oops|WARNING:.(can.t.access|stack|missing|kernel.stack)"
)
GUEST_OPTIONS[fatal]+="|exit_tasks_rcu|WARNING:.*(kernel/(kprobes|trace/fprobe)|target_walks).c"
# The "fatal" variant causes an oops in a kprobe's handler.  On arm64 the task then dies without
# returning from the debug exception, and the kernel logs these warnings as well.
UNFINISHED_EXCEPTION="|WARNING:.*(kernel/context_tracking.c|arm64/kernel/process.c)"
# The tests of return hooks also walk from return_to_handler on the stock kernel, whose ORC unwinder
# then warns.  hooked_steps_test checks for itself that there is no such warning with jitframe.
STOCK_WARNING='WARNING: stack going in the wrong direction\? at return_to_handler'
# QEMU's AMD CPUs lack the microcode update for SRSO, and the kernel warns of that at boot.
GUEST_OPTIONS[thunks]+=" -w Speculative.Return.Stack.Overflow:.WARNING"
GUEST_OPTIONS[srso]+=" -w Speculative.Return.Stack.Overflow:.WARNING"
GUEST_OPTIONS[calldepth]+=" -a indirect_target_selection=off"

# A kernel may ignore a boot option, and the tests would then pass without testing the variant.  So
# the guest first runs this command, which succeeds only if the options have taken effect.
declare -A BOOT_CHECK=(
	[nomitigations]="grep -q ^Vulnerable /sys/devices/system/cpu/vulnerabilities/spectre_v2"
	[thunks]="grep -q 'return thunk' /sys/devices/system/cpu/vulnerabilities/retbleed"
	[srso]="grep -q 'Safe RET' /sys/devices/system/cpu/vulnerabilities/spec_rstack_overflow"
	[calldepth]="grep -q Stuffing /sys/devices/system/cpu/vulnerabilities/retbleed"
	[hardened]="grep -qx 2 /proc/sys/net/core/bpf_jit_harden"
	[scs]="dmesg | grep -q 'Enabling dynamic shadow call stack'"
)

# Instead of the selftests, each of these variants runs one program from selftests/helpers in the
# guest.
declare -A GUEST_PROGRAM=([nodebugfs]=no_debugfs.sh [fatal]=fatal)
for when in {before,during}-{insmod,rmmod}; do
	GUEST_OPTIONS[ftrace-dies-$when]=''
	GUEST_PROGRAM[ftrace-dies-$when]="dead_ftrace -t ${when/-/_}"
done

# Instead of the selftests, each of these variants runs one script from selftests/host on the host.
# The script boots any guests that it needs.
declare -A HOST_SCRIPT=([debuggers]=debuggers_test.sh [install]=install_test.sh
	[release]=release_test.sh [ibt]=ibt_test.sh [upstream]=upstream_test.sh
	[refused]=refused_test.sh [bti]=bti_test.sh [native]=native_test.sh
	[dwarf]=dwarf_test.sh [stress]=stress_test.sh [overflow]=overflow_test.sh
	[server]=server_test.sh)

# runs_selftests VARIANT: succeed if VARIANT runs the ordinary selftests, and not a program or a
# script of its own.
runs_selftests()
{
	[[ ! -v GUEST_PROGRAM[$1] && ! -v HOST_SCRIPT[$1] ]]
}

# only_variant_of KERNEL: if the selftests can't be staged for KERNEL, print the one variant that it
# runs instead.  The module must fail to build for a "refused" kernel, and the server guest gets the
# module from DKMS.
only_variant_of()
{
	kernel_field "$1" uses | grep -xE 'refused|server' || true
}

# variants_for USE [VARIANT...]: print KERNEL:VARIANT for each VARIANT, and for each kernel that has
# USE in the USES column of kernels.conf.  If no VARIANT is given, USE is also the variant's name.
variants_for()
{
	local use=$1 kernel

	(($# == 1)) || shift
	for kernel in $(kernels_for "$use"); do
		echo "${@/#/$kernel:}"
	done
}

# Print the guests' runs of "make test-all".  The long runs come first, so that near the end one
# guest isn't still busy with a long run while there is no work left for the second.
all_runs()
{
	variants_for upstream
	variants_for native
	echo "$KERNELS"
	variants_for ibt
	variants_for bti bti scs
	variants_for variants nomitigations thunks srso calldepth hardened install release nodebugfs
	variants_for overflow
	variants_for debuggers
	variants_for dwarf
	variants_for fatal fatal ftrace-dies-{before,during}-{insmod,rmmod}
}
