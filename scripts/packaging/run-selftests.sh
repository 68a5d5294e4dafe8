#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# jitframe-selftests [OPTION...]: build the modules for the running kernel, and run the installed
# selftests.  The options are those of kselftest's run_kselftest.sh.
set -euo pipefail

fail()
{
	echo "jitframe-selftests: $*" >&2
	exit 1
}

tests=/usr/libexec/jitframe
case ${1:-} in
-h | --help | -l | --list)	exec $tests/kselftest/run_kselftest.sh "$@" ;;
esac
((EUID == 0)) || fail "the tests load modules: run this as root, on a test machine"
[[ ! -d /sys/module/jitframe ]] || fail "the tests load jitframe themselves: rmmod it first"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r /usr/src/jitframe-@VERSION@/. /usr/share/jitframe/selftests/. $tests/kselftest .
mkdir samples
cp -r /usr/share/jitframe/sample samples/generator
make -j"$(nproc)" test-modules &>build.log || { tail -n 20 build.log; fail "the build failed"; }
cp jitframe.ko selftests/modules/*.ko samples/generator/*.ko kselftest/jitframe
strip --strip-debug kselftest/jitframe/*.ko

# run_kselftest.sh exits with 0 even if tests fail, so look for failures in its output.
kselftest/run_kselftest.sh "$@" | tee results
! grep -aq '^not ok' results
