# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # select.sh sets "cases"
#
# Part of test.sh: read the output.log of each run that has ended, report the failures, and count
# the verdicts.  In a log, a case's verdict starts with "# ok" or "# not ok", and a whole program's
# verdict starts with "ok" or "not ok".
passed=0 failed=0 skipped=0

# may_skip RUN CASE: succeed if CASE is allowed to skip in RUN.  That is so if
# selftests/expected-skips lists CASE under something that kernels.conf says RUN's kernel lacks.
may_skip()
{
	local lack test

	# The "release" variant gets the first release from git's history, which a tarball or a
	# shallow clone doesn't have.
	[[ $1 != *:release ]] || return 0
	while read -r lack test; do
		# shellcheck disable=SC2053 # $test is a pattern
		[[ $2 == $test ]] || continue
		kernel_lists "${1%:*}" lacks "$lack" && return
		# A kernel that was built with retpoline thunks doesn't use them with
		# mitigations=off, nor on some real CPUs.
		[[ $lack == thunks && ($1 == *:nomitigations || ${KVM:-} == 1) ]] && return
	done <"$TOP/selftests/expected-skips"
	return 1
}

# fail RUN MESSAGE: report and count one failure.
fail()
{
	echo "FAILED on $1: $2 (see ${RESULTS#"$TOP"/}/$1/output.log)"
	failed=$((failed + 1))
}

# explain RUN VERDICT: print the last 40 lines that a failed case wrote before its VERDICT line.  On
# a CI machine, the log itself may be gone by the time that somebody looks at the failure.
explain()
{
	verdict=$2 awk '$0 == ENVIRON["verdict"] { printf "%s", said; exit }
		{ said = /^(# )?(not )?ok / ? "" : said "    " $0 "\n" }' \
		"$RESULTS/$1/output.log" | tail -n 40
}

# count RUN: add RUN's cases to the totals.  A program fails whenever one of its cases does, so the
# program's own "not ok" is counted only if none of its cases failed, as after a crash or a timeout.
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
				fail "$1" "no case may be marked XFAIL: ${line#\# }" ;;
		"# ok "*)	passed=$((passed + 1)) ;;
		"# not ok "*)	fail "$1" "${line#\# }"; explain "$1" "$line"; explained=1 ;;
		"not ok 0 "* | "ok "*"# SKIP"*)
				fail "$1" "$line" ;;
		"not ok "*)	[[ $explained ]] || fail "$1" "$line"; explained='' ;;
		esac
	done < <(grep -aE '^(# )?(not )?ok ' "$RESULTS/$1/output.log")
	((passed + failed > before)) || fail "$1" "no test ran"
}

# has_passed RUN: succeed if an earlier test.sh has carried out RUN to its end, with the same choice
# of tests and cases as now, and nothing failed.
has_passed()
{
	local passed=0 failed=0 skipped=0

	describe_selection | cmp -s - "$RESULTS/$1/selection" || return
	count "$1" >/dev/null
	((!failed))
}

# check_cases RUN...: count a failure for each name in CASE that has no verdict in any RUN.
# kselftest's harness reports success when its options select no case, so a misspelt name would
# otherwise go unnoticed.
check_cases()
{
	local each name ran

	# Print the whole name of each case that ran, and each of the name's parts, one to a line.
	ran=$(for each; do
		sed -nE 's/^# (not )?ok [0-9]+ ([^ ]+).*/\2/; T; p; y/./\n/; p' \
			"$RESULTS/$each/output.log"
	done)
	for name in "${cases[@]}"; do
		! grep -qxF "$name" <<<"$ran" || continue
		echo "FAILED: no case called '$name' ran.  Check CASE= against the program's" \
			"source, or run the program without CASE= to see the names of its cases."
		failed=$((failed + 1))
	done
}

# summarise RUN...: report the failures of all RUNs, and print the totals, which .ci/run parses.
# Succeed only if nothing failed.
summarise()
{
	local each

	for each; do
		count "$each"
	done
	((!${#cases[@]})) || check_cases "$@"
	echo "$passed passed, $failed failed, $skipped skipped"
	((!failed))
}
