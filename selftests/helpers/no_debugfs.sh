#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Check that jitframe works without its files, on a kernel that was booted with debugfs=off.
# shellcheck source=/dev/null
. ./ktap_helpers.sh

# The stock unwinder stops at a socket filter, so a stack that reaches the filter's caller shows
# that jitframe works. jf_target takes stacks only in the process that wrote "catch", hence the
# exec.
# shellcheck disable=SC2317 # called by name
fixes_stacks()
{
	insmod jf_target.ko && echo ftrace skb_get_poff >/dev/jf_target &&
		(echo catch >/dev/jf_target &&
			exec ./workload socket_filter -- sh -c 'sleep 1; cat /dev/jf_target') |
		grep -A 1 '^bpf_classic_filter+' | grep -q '^sk_filter_trim_cap+'
}

# shellcheck disable=SC2317 # called by name
says_so()
{
	dmesg | grep -q 'jitframe: loaded: .*no debugfs'
}

ktap_print_header
ktap_set_plan 3
ktap_test_result "loads" insmod jitframe.ko
ktap_test_result "says_that_it_has_no_debugfs" says_so
ktap_test_result "fixes_stacks" fixes_stacks
ktap_finished
