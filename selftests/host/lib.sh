# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the host's test scripts.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"
# shellcheck source=/dev/null
. "$("$TOP/scripts/source.sh")/tools/testing/selftests/kselftest/ktap_helpers.sh"

# has PATTERN FILE: does a line match?  If not, show the file.
has()
{
	grep -aqE -- "$1" "$2" && return
	echo "no '$1' in $2:"
	head -n 60 "$2"
	return 1
}

# lacks PATTERN FILE
lacks()
{
	[[ -s $2 ]] || { echo "$2 is empty"; return 1; }
	if grep -aE -- "$1" "$2"; then
		echo "unexpected '$1' in $2"
		return 1
	fi
}

# run_tests FUNCTION...: each ends, and fails, at its first command that fails.
# CASES names the only ones to run.
run_tests()
{
	local test

	# shellcheck disable=SC2086 # a list of names
	[[ ! ${CASES:-} ]] || set -- $CASES
	ktap_print_header
	ktap_set_plan $#
	for test; do
		(
			set -eE -o pipefail
			trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
			"$test"
		) 2>&1 | sed -u 's/^/# /'
		if ((PIPESTATUS[0])); then
			ktap_test_fail "$test"
		else
			ktap_test_pass "$test"
		fi
	done
	ktap_finished
}
