#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# A guest's init.  It makes the host's files, which it can't change, its root,
# and runs /job there.  For another CPU, that is the directory which /userland names.
#
# ttyS1 has the job's output, and ttyS2 its status.
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev

while read -r module; do
	insmod "/modules/$module"
done </modules/order
mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000 host /host || poweroff -f

# Where the kernel has overlayfs, the root takes writes, and has the kernel's files.
mkdir /changes
mount -t tmpfs changes /changes
mkdir /changes/upper /changes/work
files=/host$(cat /userland)
if mount -t overlay -o "lowerdir=$files,upperdir=/changes/upper,workdir=/changes/work" root /root \
	2>/dev/null; then
	kernel=$(cat /kernel)/root
	mkdir -p /root/usr/lib/modules /root/usr/src
	# perf reads the whole tree each time, which takes an emulated arm64 a quarter of a minute.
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

# The tree and the cache may lie under a directory that is now empty.
while read -r dir; do
	mkdir -p "/root$dir"
	mount --bind "/host$dir" "/root$dir"
done </keep
mkdir /root/run/results
mount -t 9p -o trans=virtio,version=9p2000.L results /root/run/results
ip link set lo up
cp /job /root/run/job

[ -e /interactive ] || stty -F /dev/ttyS1 -onlcr
# A session's end discards the output that is still queued.  Setting the modes waits for it.
# shellcheck disable=SC2016 # for the inner shell
setsid -c sh -c 'chroot /root /bin/bash /run/job; status=$?; stty sane; exit $status' \
	<>/dev/ttyS1 >&0 2>&0
echo "exit $?" >/dev/ttyS2
poweroff -f
