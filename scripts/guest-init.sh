#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# A guest's init.  It makes the host's files its read-only root, and runs /job
# there.  ttyS0 has the kernel's log, ttyS1 the job's output, ttyS2 its status.
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev

while read -r module; do
	insmod "/modules/$module"
done </modules/order
mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000 host /host || poweroff -f

mount --bind /host /root
mount -t proc proc /root/proc
mount -t sysfs sys /root/sys
mount --bind /dev /root/dev
ln -s /proc/self/fd /dev/fd
for dir in tmp run; do
	mount -t tmpfs tmp "/root/$dir"
done
mount -t debugfs debug /root/sys/kernel/debug
mount -t tracefs tracing /root/sys/kernel/tracing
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
setsid -c chroot /root /bin/bash /run/job <>/dev/ttyS1 >&0 2>&0
status=$?
# Setting a line's modes waits until its output has gone.
stty -F /dev/ttyS1 sane
echo "exit $status" >/dev/ttyS2
poweroff -f
