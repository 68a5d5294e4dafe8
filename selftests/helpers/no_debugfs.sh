#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a kernel booted with debugfs=off, the module works without its files.
# shellcheck source=/dev/null
. ./ktap_helpers.sh

# jf_target's own ftrace trampoline gets a name only from jitframe.
# shellcheck disable=SC2317 # called by name
fixes_stacks()
{
	insmod jf_target.ko && echo ftrace vfs_read >/dev/jf_target && echo catch >/dev/jf_target &&
		read -r _ </proc/version && grep -q '^ftrace_trampoline+' /dev/jf_target
}

ktap_print_header
ktap_set_plan 3
ktap_test_result "loads" insmod jitframe.ko
ktap_test_result "says_that_it_has_no_debugfs" grep -q 'jitframe: loaded: .*no debugfs' <(dmesg)
ktap_test_result "fixes_stacks" fixes_stacks
ktap_finished
