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

# The commits of the releases, for the tests of compatibility.
# shellcheck disable=SC2034 # for the tests
FIRST_RELEASE=30c908b LAST_RELEASE=2ac0ec5
# Where a release is unpacked.  Each script has its own directory, since two may run at once.
OLD=$TOP/build/old-release/${0##*/}

# has_release COMMIT: succeed if the git history has COMMIT.  A tarball or a shallow clone doesn't.
has_release()
{
	git -C "$TOP" cat-file -e "$1^{commit}" 2>/dev/null
}

unpack_release()
{
	rm -rf "$OLD"
	mkdir -p "$OLD"
	git -C "$TOP" archive "$1" | tar -x -C "$OLD"
}

# build_release COMMIT KERNEL: build that release's module, tool and sample in $OLD.  The sample is
# linked against that release's module.
build_release()
{
	local -x KDIR=$CACHE/kernels/$2/build MAKEFLAGS=''

	unpack_release "$1"
	quietly build.log make -j"$(nproc)" -C "$OLD" module tool
	quietly build.log make -C "$OLD/samples/generator" \
		JITFRAME_INCLUDE="$OLD/include" JITFRAME_SYMVERS="$OLD/Module.symvers"
}

# fold_traces FILE: print each of gdb's or drgn's backtraces in FILE as one line of function names,
# without offsets.
fold_traces()
{
	awk '{ sub(/^crash> /, "") }
	     /^#0 / && trace { print trace; trace = "" }
	     /^#[0-9]/ { trace = trace ($3 == "in" ? $4 : $2) " " }
	     END { print trace }' "$1" | sed -E 's/\+0x[0-9a-f]+(\/0x[0-9a-f]+)?//g'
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
