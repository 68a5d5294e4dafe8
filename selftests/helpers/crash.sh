#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Crash the kernel in a helper that the "sleepable" workload's BPF program calls.  Run this only in
# a test guest, under "./workload sleepable".  It first saves in /run/results what the crash dump
# should contain: the pid of a sleeping task, and jitframe's layouts, lines and history.
set -eu
[[ -d /run/results ]] || { echo "this crashes the kernel, and is for test guests" >&2; exit 1; }

cat /sys/kernel/debug/jitframe_sample &
echo $! >/run/results/sleeper
insmod jf_target.ko
echo ftrace-oops bpf_copy_from_user >/dev/jf_target
until grep -q sample_callback /proc/$!/stack; do
	sleep 0.1
done
# Give the kernel time to free the code that has been released, so that the copies stay true.
sleep 3
cp /sys/kernel/debug/jitframe/{l*,history} /run/results
echo catch >/dev/jf_target
exec setpriv --nnp true
