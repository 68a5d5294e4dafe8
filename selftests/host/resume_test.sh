#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Tests of RESUME=1.  Each test runs "make test" in a copy of the scripts, whose only test program
# is probe_test.sh.  That program adds a line to the file "starts" whenever it runs.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
mkdir -p selftests/host src/abi
cp -r "$TOP"/{Makefile,scripts} .
cp "$TOP/src/abi/version.h" src/abi
unset MAKEFLAGS KERNEL CASE RESUME

# probe_does COMMAND: from now on, make probe_test.sh run COMMAND to print its verdict.
probe_does()
{
	printf '%s\n' '#!/bin/bash' "echo >>'$work/starts'" "$1" >selftests/host/probe_test.sh
	chmod +x selftests/host/probe_test.sh
}

# start_afresh COMMAND: like probe_does, and delete the results of earlier runs.
start_afresh()
{
	rm -rf build starts
	probe_does "$1"
}

# make_gives SUMMARY STARTS TARGET [VARIABLE=VALUE...]: make TARGET, in a process group of its own.
# Check that a line of output is SUMMARY, and that probe_test.sh has run STARTS times in all.
make_gives()
{
	setsid -w make -s TESTS=probe_test "${@:3}" &>out || true
	has "^$1\$" out
	[[ $(wc -l <starts) == "$2" ]]
}

a_passed_run_is_counted_and_not_repeated()
{
	start_afresh 'echo ok 1 probe'
	make_gives '1 passed, 0 failed, 0 skipped' 1 test
	make_gives '1 passed, 0 failed, 0 skipped' 1 test RESUME=1
	has 'not repeating host, which passed at commit ' out
	make_gives '1 passed, 0 failed, 0 skipped' 2 test
}

a_failed_run_is_repeated()
{
	start_afresh 'echo ok 1 first; echo not ok 2 second'
	make_gives '1 passed, 1 failed, 0 skipped' 1 test
	probe_does 'echo ok 1 first; echo ok 2 second'
	make_gives '2 passed, 0 failed, 0 skipped' 2 test RESUME=1
}

# The log of the interrupted run has a passed case and no failed one.
an_interrupted_run_is_repeated()
{
	start_afresh 'echo ok 1 first; echo ok 2 second'
	make_gives '2 passed, 0 failed, 0 skipped' 1 test
	probe_does "echo ok 1 first
		until grep -q first '$work/out'; do sleep 0.1; done
		kill -KILL 0"
	make_gives '.host. ok 1 first' 2 test
	probe_does 'echo ok 1 first; echo ok 2 second'
	make_gives '2 passed, 0 failed, 0 skipped' 3 test RESUME=1
}

a_run_without_the_slow_tests_is_repeated_for_test_all()
{
	start_afresh 'echo ok 1 probe'
	make_gives '1 passed, 0 failed, 0 skipped' 1 test
	make_gives '1 passed, 0 failed, 0 skipped' 2 test-all RESUME=1
}

run_tests a_passed_run_is_counted_and_not_repeated a_failed_run_is_repeated \
	an_interrupted_run_is_repeated a_run_without_the_slow_tests_is_repeated_for_test_all
