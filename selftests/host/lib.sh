# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the host's test scripts.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"
# shellcheck source=/dev/null
. "$("$TOP/scripts/source.sh")/tools/testing/selftests/kselftest/ktap_helpers.sh"
# shellcheck source=selftests/lib/checks.sh
. "$TOP/selftests/lib/checks.sh"

# overwrite FILE OFFSET BYTES
overwrite()
{
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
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
