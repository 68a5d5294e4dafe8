#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# The init process of a QEMU guest.  guest.sh puts it into the initramfs, with these files:
#
#   /job          the bash script to run
#   /userland     the host's directory to use as the root; empty if that is the host's own root
#   /kernel       the guest kernel's directory in the host's cache
#   /keep         the host's directories that must be visible at their usual paths
#   /modules      the drivers that are needed to mount the host's files
#   /interactive  present if the job's terminal is the user's
#
# This script mounts the host's files read-only over 9p or virtiofs, builds a root from them in
# /root, runs the job there, and powers off.  The job's input and output are ttyS1.  Its exit status
# goes to ttyS2.
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev

while read -r module; do
	insmod "/modules/$module"
done </modules/order
# The kernel passes the unknown parameter jitframe_shares to init, as a variable.
if [ "${jitframe_shares:-}" = virtiofs ]; then
	type=virtiofs host_options=ro results_options=rw
else
	type=9p results_options=trans=virtio,version=9p2000.L
	host_options=ro,$results_options,cache=loose,msize=512000
fi
mount -t $type -o $host_options host /host || poweroff -f

# If the kernel has overlayfs, make the root writable by an overlay in memory, and link the guest
# kernel's modules and headers into it.  Otherwise the root is read-only.
mkdir /changes
mount -t tmpfs changes /changes
mkdir /changes/upper /changes/work
files=/host$(cat /userland)
if mount -t overlay -o "lowerdir=$files,upperdir=/changes/upper,workdir=/changes/work" root /root \
	2>/dev/null; then
	kernel=$(cat /kernel)/root
	mkdir -p /root/usr/lib/modules /root/usr/src
	# Link the modules only in an x86-64 guest.  perf reads the whole tree of modules each time
	# that it starts, which takes a quarter of a minute on an emulated arm64.
	[ "$files" != /host ] || ln -sf "$kernel/lib/modules/$(uname -r)" /root/usr/lib/modules
	for headers in "/host$kernel"/usr/src/*; do
		ln -sf "${headers#/host}" /root/usr/src
	done
else
	mount --bind "$files" /root
fi
mount -t proc proc /root/proc
mount -t sysfs sys /root/sys
mount --bind /dev /root/dev
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
for dir in tmp run; do
	mount -t tmpfs tmp "/root/$dir"
done
mount -t debugfs debug /root/sys/kernel/debug
mount -t tracefs tracing /root/sys/kernel/tracing
mount -t securityfs security /root/sys/kernel/security
mount -t bpf bpf /root/sys/fs/bpf

# The source tree and the cache may be under /tmp or /run, which the mounts above have hidden, and
# arm64's root doesn't have them at all.  Mount them at the paths that they have on the host.
while read -r dir; do
	mkdir -p "/root$dir"
	mount --bind "/host$dir" "/root$dir"
done </keep
mkdir /root/run/results
mount -t $type -o $results_options results /root/run/results
ip link set lo up
cp /job /root/run/job

[ -e /interactive ] || stty -F /dev/ttyS1 -onlcr
# When the job's session ends, the tty discards any output that is still queued.  stty waits for the
# queue to drain before it sets the modes, so run "stty sane" as the session's last command.
# shellcheck disable=SC2016 # for the inner shell
setsid -c sh -c 'chroot /root /bin/bash /run/job; status=$?; stty sane; exit $status' \
	<>/dev/ttyS1 >&0 2>&0
echo "exit $?" >/dev/ttyS2
poweroff -f
