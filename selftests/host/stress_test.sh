#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# stress_test.sh KERNEL DIRECTORY: a short run of "make stress".
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=$1 out=$2

half_a_minute_of_stress_is_clean()
{
	STAGED_RUN=$out "$TOP/scripts/stress.sh" "$kernel" 30
}

run_tests half_a_minute_of_stress_is_clean
