#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# test.sh [-s] [RUN...]: run the selftests, in at most two guests at a time.
#
# A RUN is "host", a kernel's name or directory, KERNEL:VARIANT for one of the boot variants
# below, or KERNEL:PROGRAM,... for only those test programs.  -s adds the slow tests, where
# kernels.conf asks for them.  With no RUN, it is those of "make test", or with -s all.
# Each run's KTAP output is kept in build/results/RUN/output.log.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

# guest.sh's options for each variant, and what the guest must then report.
declare -A OPTIONS=(
	[plain]=""
	[nomitigations]="-a mitigations=off"
	[thunks]="-q -cpu -q EPYC -a spectre_v2=retpoline -a retbleed=unret"
	[srso]="-q -cpu -q EPYC-Milan,-erms,-fsrm -a spectre_v2=retpoline"
	[calldepth]="-q -cpu -q Skylake-Client,-erms -a spectre_v2=retpoline -a retbleed=stuff"
	[hardened]="-a sysctl.net.core.bpf_jit_harden=2"
	[nodebugfs]="-a debugfs=off"
	[fatal]="-w NULL.pointer|Oops|WARNING:.(can.t.access|stack|missing|kernel.stack)"
)
OPTIONS[fatal]+="|exit_tasks_rcu|WARNING:.*(kernel/(kprobes|trace/fprobe)|target_walks).c"
# On arm64, a kprobe's handler that dies leaves its exception unfinished.
UNFINISHED_EXCEPTION="|WARNING:.*(kernel/context_tracking.c|arm64/kernel/process.c)"
# The emulated CPU lacks a microcode update, and the kernel says so at boot.
OPTIONS[thunks]+=" -w Speculative.Return.Stack.Overflow:.WARNING"
OPTIONS[srso]+=" -w Speculative.Return.Stack.Overflow:.WARNING"
OPTIONS[calldepth]+=" -a indirect_target_selection=off"
declare -A PROOF=(
	[nomitigations]="grep -q ^Vulnerable /sys/devices/system/cpu/vulnerabilities/spectre_v2"
	[thunks]="grep -q 'return thunk' /sys/devices/system/cpu/vulnerabilities/retbleed"
	[srso]="grep -q 'Safe RET' /sys/devices/system/cpu/vulnerabilities/spec_rstack_overflow"
	[calldepth]="grep -q Stuffing /sys/devices/system/cpu/vulnerabilities/retbleed"
	[hardened]="grep -qx 2 /proc/sys/net/core/bpf_jit_harden"
)
# These variants run one program of their own, instead of the selftests.
declare -A PROGRAM=([nodebugfs]=no_debugfs.sh [fatal]=fatal)
for when in {before,during}-{insmod,rmmod}; do
	OPTIONS[ftrace-dies-$when]=''
	PROGRAM[ftrace-dies-$when]="dead_ftrace -t ${when/-/_}"
done
# And these are scripts in selftests/host, which boot their own guests.
declare -A SCRIPT=([debuggers]=debuggers_test.sh [install]=install_test.sh
	[release]=release_test.sh [ibt]=ibt_test.sh [upstream]=upstream_test.sh
	[refused]=refused_test.sh [bti]=bti_test.sh [native]=native_test.sh
	[dwarf]=dwarf_test.sh [stress]=stress_test.sh [overflow]=overflow_test.sh)
RESULTS=$TOP/build/results
SEEDS=$TOP/build/fuzz-test
STAGED=$TOP/build/staged

slow=''
[[ ${1:-} != -s ]] || { slow=1; shift; }

# variants_for USE [VARIANT...]: for each kernel with that use, the VARIANTs, or the one called USE.
variants_for()
{
	local use=$1 kernel

	(($# == 1)) || shift
	for kernel in $(kernels_for "$use"); do
		echo "${@/#/$kernel:}"
	done
}

# The long runs come first, so that neither guest is left idle at the end.
all_runs()
{
	variants_for upstream
	variants_for native
	echo "$KERNELS"
	variants_for ibt
	variants_for bti
	variants_for variants nomitigations thunks srso calldepth hardened install release nodebugfs
	variants_for overflow
	variants_for debuggers
	variants_for dwarf
	variants_for fatal fatal ftrace-dies-{before,during}-{insmod,rmmod}
}

# shellcheck disable=SC2046 # lists of names
if ((!$#)) && [[ $slow ]]; then
	set -- $(all_runs) host
elif ((!$#)) && [[ $DEBIAN ]]; then
	set -- $(kernels_for test) "$DEFAULT_KERNEL:ftrace-dies-before-rmmod" host
elif ((!$#)); then
	kernel=$("$TOP/scripts/pick-kernel.sh")
	set -- "$kernel" host
fi
runs=()
for each; do
	kernel=${each%%:*}
	[[ $each == host ]] || each=$("$TOP/scripts/pick-kernel.sh" "$kernel")${each#"$kernel"}
	! kernel_lists "${each%:*}" uses refused || each=${each%:*}:refused
	runs+=("$each")
done
set -- "${runs[@]}"

# stage KERNEL: only once, as another guest may be running its files.
stage()
{
	(
		flock 9
		[[ -s $STAGED/$1 ]] || { "$TOP/scripts/stage.sh" "$1" && echo staged >&9; }
	) 9>>"$STAGED/$1"
}

# split RUN: set its kernel, its variant or "plain", and the programs that it keeps to, if any.
split()
{
	kernel=${1%:*} variant=plain programs=${TESTS:-}
	case $1 in
	*:*_test)	programs=${1#*:} programs=${programs//,/ } ;;
	*:*)		variant=${1#*:} ;;
	esac
}

run_guest()
{
	local kernel variant programs install tests=() options test use

	split "$1"
	[[ $variant == refused ]] || stage "$kernel" >&3 2>&3 || return
	if [[ -v SCRIPT[$variant] ]]; then
		"$TOP/selftests/host/${SCRIPT[$variant]}" "$kernel" "$RESULTS/$1" 2>&1 |
			sed 's/^/# /'
		return
	fi
	install=$TOP/build/$kernel/kselftest
	read -ra options <<<"${OPTIONS[$variant]}"
	[[ $variant != fatal ]] || ! is_arm64 "$kernel" || options[-1]+=$UNFINISHED_EXCEPTION
	if [[ -v PROGRAM[$variant] ]]; then
		"$TOP/scripts/guest.sh" -o "$RESULTS/$1" "${options[@]}" "$kernel" \
			env -C "$install/jitframe" bash -c "./${PROGRAM[$variant]}" |
			sed 's/^/# /'
		return
	fi
	# TESTS is for several kernels, but a RUN's own programs must all be there for its CPU.
	if [[ $1 == *:*_test ]]; then
		for test in $programs; do
			grep -qxF "jitframe:$test" "$install/kselftest-list.txt" ||
				die "$kernel has no test program called $test" 2>&3
		done
	fi
	while read -r test; do
		if [[ $test == *_slow_test* ]]; then
			[[ $slow && $variant == plain ]] || continue
			use=${test#*:}
			kernel_lists "$kernel" uses "${use%%_slow_test*}" || continue
			[[ $use != tools* ]] || export ARM64_TOOLS=1
		fi
		[[ ! $programs || " $programs " == *" ${test#*:} "* ]] || continue
		tests+=(-t "$test")
	done <"$install/kselftest-list.txt"
	((${#tests[@]})) || die "$1 has no $programs, or only among the slow tests" 2>&3

	options+=(-a "$SHORT_GRACE_PERIODS")
	# QEMU is very slow to write to a page that held code, unless plain stores have wiped it.
	! is_arm64 "$kernel" || options+=(-a page_poison=on)
	# There, single-stepping one RCU read section can take most of a minute.  kmemleak would
	# track each allocation for nothing: only the stress test scans.
	if kernel_lists "$kernel" uses slow; then
		options+=(-t 6000 -a rcupdate.rcu_cpu_stall_timeout=300 -a kmemleak=off)
	fi
	"$TOP/scripts/guest.sh" -t 3600 -o "$RESULTS/$1" "${options[@]}" "$kernel" bash -c \
		"${PROOF[$variant]:-true} || { echo 'the boot variant took no effect'; exit 1; }
		\"\$@\"" - \
		env "PERF_BPF=$perf" "$install/run_kselftest.sh" "${tests[@]}"
}

run_host()
{
	local target

	MAKEFLAGS='' nice make -s -C "$TOP/selftests/host" run_tests | sed 's/^/# /' || return
	nice "$TOP/scripts/fuzz.sh" "$kernel" "$SEEDS" -seed=1 -runs=200000 |
		sed 's/^/# # /' && echo "# ok 1 fuzzing_finds_nothing" || return
	for target in text export; do
		nice "$TOP/scripts/fuzz-tool.sh" $target "$SEEDS" -seed=1 -runs=3000 |
			sed 's/^/# # /' && echo "# ok 1 fuzzing_${target}_finds_nothing" || return
	done
}

# Keep all of a run's output, and show the verdicts.
run()
{
	local runner=run_guest

	[[ $1 != host ]] || runner=run_host
	rm -rf "${RESULTS:?}/$1"
	mkdir -p "$RESULTS/$1"
	{ "$runner" "$1" 2>&1 || echo "not ok 0 the run as a whole: status $?"; } |
		tee "$RESULTS/$1/output.log" | sed -unE "s/^(# )?((not )?ok .*)/[$1] \\2/p"
}

may_skip()
{
	local lack test

	# A tarball or a shallow clone has no first release to test against.
	[[ $1 != *:release ]] || return 0
	while read -r lack test; do
		# shellcheck disable=SC2053 # it is a pattern
		[[ $2 == $test ]] || continue
		kernel_lists "${1%:*}" lacks "$lack" && return
		# A kernel that has thunks uses none with mitigations=off, or on some real CPUs.
		[[ $lack == thunks && ($1 == *:nomitigations || ${KVM:-} == 1) ]] && return
	done <"$TOP/selftests/expected-skips"
	return 1
}

passed=0 failed=0 skipped=0

fail()
{
	echo "FAILED on $1: $2 (see ${RESULTS#"$TOP"/}/$1/output.log)"
	failed=$((failed + 1))
}

# explain RUN VERDICT: show the last that the case printed, since a CI machine's logs may be gone.
explain()
{
	verdict=$2 awk '$0 == ENVIRON["verdict"] { printf "%s", said; exit }
		{ said = /^(# )?(not )?ok / ? "" : said "    " $0 "\n" }' \
		"$RESULTS/$1/output.log" | tail -n 40
}

# Count test cases.  A program's own verdict counts only if no case explains it.
count()
{
	local line name before=$((passed + failed)) explained=''

	while IFS= read -r line; do
		name=$(cut -d ' ' -f 4 <<<"$line")
		case $line in
		"# ok "*"# SKIP"*)
			if may_skip "$1" "$name"; then
				skipped=$((skipped + 1))
			else
				fail "$1" "unexpected skip: ${line#\# }"
			fi ;;
		"# ok "*"# XFAIL"* | "# ok "*"# XPASS"*)
				fail "$1" "no failure is expected: ${line#\# }" ;;
		"# ok "*)	passed=$((passed + 1)) ;;
		"# not ok "*)	fail "$1" "${line#\# }"; explain "$1" "$line"; explained=1 ;;
		"not ok 0 "* | "ok "*"# SKIP"*)
				fail "$1" "$line" ;;
		"not ok "*)	[[ $explained ]] || fail "$1" "$line"; explained='' ;;
		esac
	done < <(grep -aE '^(# )?(not )?ok ' "$RESULTS/$1/output.log")
	((passed + failed > before)) || fail "$1" "no test ran"
}

"$TOP/scripts/setup.sh" test fuzz ${slow:+tools}
for each; do
	split "$each"
	[[ -v OPTIONS[$variant] || -v SCRIPT[$variant] ]] ||
		die "no variant is called '$variant'; choose one of: ${!OPTIONS[*]} ${!SCRIPT[*]}"
	[[ ! -v SCRIPT[$variant] ]] || "$TOP/scripts/setup.sh" "$variant"
	for program in $programs; do
		[[ $(find "$TOP/selftests" -name "$program" -o -name "$program.c") ]] ||
			die "no test program is called $program"
	done
done
rm -rf "$STAGED"
mkdir -p "$STAGED"
exec 3>&2
# One kernel comes first, so that errors in the source show at once.  It gives the fuzzer's seeds.
kernel=$(printf '%s\n' "$@" | grep -vxE 'host|.*:refused' | cut -d : -f 1 | sort | tail -n 1) ||
	kernel=$("$TOP/scripts/pick-kernel.sh")
stage "$kernel"
perf=${slow:+$("$TOP/scripts/perf.sh")}

if [[ " $* " == *" host "* ]]; then
	rm -rf "$SEEDS"
	"$TOP/scripts/seeds.sh" "$kernel" "$SEEDS"
	run host &
fi
# Guests spend much of their time waiting, so the other kernels are fetched or built meanwhile.
for each; do
	[[ $each == host ]] || nice -n 19 "$TOP/scripts/kernel.sh" "${each%:*}"
done &
(
	for each; do
		[[ $each != host ]] || continue
		(($(jobs -rp | wc -l) < 2)) || wait -n
		run "$each" &
	done
	wait
)
wait

for each; do
	count "$each"
done
echo "$passed passed, $failed failed, $skipped skipped"
((!failed))
