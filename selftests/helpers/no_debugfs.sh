#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a kernel booted with debugfs=off, the module works without its files.
# shellcheck source=/dev/null
. ./ktap_helpers.sh

# The stock kernel stops at a socket filter.  "catch" goes by the process's id.
# shellcheck disable=SC2317 # called by name
fixes_stacks()
{
	insmod jf_target.ko && echo ftrace skb_get_poff >/dev/jf_target &&
		(echo catch >/dev/jf_target &&
			exec ./workload socket_filter -- sh -c 'sleep 1; cat /dev/jf_target') |
		grep -A 1 '^bpf_classic_filter+' | grep -q '^sk_filter_trim_cap+'
}

# shellcheck disable=SC2317 # likewise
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
