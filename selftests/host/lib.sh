# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the host's test scripts.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"
# shellcheck source=/dev/null
. "$("$TOP/scripts/source.sh")/tools/testing/selftests/kselftest/ktap_helpers.sh"
# shellcheck source=selftests/lib/checks.sh
. "$TOP/selftests/lib/checks.sh"

# overwrite FILE OFFSET BYTES: write BYTES, which may have printf's escapes, into FILE at OFFSET.
overwrite()
{
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# The commit of the first release, for the tests of compatibility.
RELEASE=30c908b
# Where that release is unpacked.  Each script has its own directory, since two may run at once.
FIRST=$TOP/build/first-release/${0##*/}

has_first_release()
{
	git -C "$TOP" cat-file -e "$RELEASE^{commit}" 2>/dev/null
}

unpack_first_release()
{
	rm -rf "$FIRST"
	mkdir -p "$FIRST"
	git -C "$TOP" archive $RELEASE | tar -x -C "$FIRST"
}

# build_first_release KERNEL: build the first release's module, tool and sample in $FIRST.  The
# sample is linked against that release's module.
build_first_release()
{
	local -x KDIR=$CACHE/kernels/$1/build MAKEFLAGS=''

	unpack_first_release
	quietly build.log make -j"$(nproc)" -C "$FIRST" module tool
	quietly build.log make -C "$FIRST/samples/generator" \
		JITFRAME_INCLUDE="$FIRST/include" JITFRAME_SYMVERS="$FIRST/Module.symvers"
}

# run_tests FUNCTION...: run each function as a test case, and print the results as KTAP.  A case
# stops and fails at its first failing command.  If CASES is set, run only the functions it names.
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
			shopt -s inherit_errexit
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
