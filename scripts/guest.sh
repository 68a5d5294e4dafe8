#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# guest.sh [OPTION...] KERNEL COMMAND...: run COMMAND as root in a QEMU guest.
#
#   -a ARGS     add to the kernel's command line
#   -c CPUS     the number of CPUs (2)
#   -d IMAGE    the disk of the kernel "server", which server/image.sh has made
#   -i          connect the terminal, and set no time limit
#   -o DIR      the directory for console.log; the guest can write to it as /run/results
#   -p          run the guest's CPUs in parallel, with the newer QEMU of qemu.sh
#   -q ARGS     add to QEMU's arguments
#   -t SECONDS  the time limit (900)
#   -w PATTERN  don't fail for warnings in the kernel's log that match PATTERN; may be repeated
#
# The guest sees the host's files read-only, and COMMAND starts at the top of the source tree.
# The kernel "server" is different: its guest has only its own disk, whose changes are discarded,
# and the directory of -o, which is mounted on /mnt.  COMMAND starts there, after the services.
#
# KVM=1 uses KVM instead of emulation.  The exit status is COMMAND's, or 125 if the guest hung,
# crashed or logged a warning.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

DRIVERS=(virtio_pci 9pnet_virtio 9p virtiofs overlay)
declare -A UNPACK=([ko]=xz [xz]=xz [gz]=gzip [zst]=zstd)
# A line of the kernel's log that matches this pattern fails the run, unless -w allows the line.
TROUBLE='WARNING:|BUG:|Oops|Kernel panic|general protection|rcu.*(stall|detected)|INFO: task'
TROUBLE+='|UBSAN:|kmemleak: [0-9]+ new|unreferenced object'

append='' cpus=2 disk='' interactive='' out='' parallel='' limit=900 expected='^$' qemu_args=()
while getopts a:c:d:io:pq:t:w: option; do
	case $option in
	a) append+=" $OPTARG" ;;
	c) cpus=$OPTARG ;;
	d) disk=$OPTARG ;;
	i) interactive=1 limit=0 ;;
	o) out=$OPTARG ;;
	p) parallel=1 ;;
	q) read -ra more <<<"$OPTARG"; qemu_args+=("${more[@]}") ;;
	t) limit=$OPTARG ;;
	w) expected+="|$OPTARG" ;;
	*) exit 2 ;;
	esac
done
shift $((OPTIND - 1))
(($# >= 2)) || die "usage: guest.sh [OPTION...] KERNEL COMMAND..."
kernel=$1
shift
"$TOP/scripts/kernel.sh" "$kernel"
home=$CACHE/kernels/$kernel
out=${out:-$TOP/build/$kernel/guest}

# Succeed if the arm64 kernel should be booted with pseudo-NMIs.  It shouldn't if it has a shadow
# call stack and its cpu_switch_to() doesn't mask exceptions.  An NMI between the switch of sp and
# the switch of x18 crashes such a kernel, with or without jitframe.
can_take_pseudo_nmis()
{
	grep -qx CONFIG_ARM64_PSEUDO_NMI=y "$home/build/.config" || return
	! grep -qx CONFIG_SHADOW_CALL_STACK=y "$home/build/.config" ||
		grep -qs save_and_disable_daif "$home"/build/{.,source}/arch/arm64/kernel/entry.S
}

# On a CPU with ERMS or FSRM, the kernel clears and copies memory with "rep stosb" and "rep movsb".
# QEMU emulates those a byte at a time, which is slow, so remove both features.
emulator=qemu-system-x86_64 machine=q35 cpu=max,-erms,-fsrm console=ttyS0
ports=(-serial chardev:job -serial chardev:status)
userland='' busybox=$(type -P busybox)
# Without this, RHEL 9's kernel gathers entropy from timers, which crashes if NR_CPUS is small.
append+=" random.trust_cpu=on"
if is_arm64 "$kernel"; then
	# The architected algorithm for pointer authentication is slow to emulate.  pauth-impdef=on
	# selects QEMU's own, faster algorithm.
	emulator=qemu-system-aarch64 machine=virt,gic-version=3 cpu=max,pauth-impdef=on
	console=ttyAMA0
	! can_take_pseudo_nmis || append+=" irqchip.gicv3_pseudo_nmi=1"
	# The QEMU of qemu.sh can miss the event that ends a WFE, and then leaves a CPU asleep on a
	# spinlock that is free.  The timer's event stream wakes such a CPU.
	[[ ! $parallel ]] || append+=" clocksource.arm_arch_timer.evtstrm=1"
	ports=(-device "pci-serial-4x,chardev2=job,chardev3=status")
	userland=$("$TOP/scripts/arm64-root.sh") busybox=$userland/bin/busybox
	[[ ${KVM:-0} != 1 ]] || die "KVM can't run an arm64 guest on x86-64: leave out KVM=1"
fi

# job_script DIRECTORY COMMAND...: print a script that runs COMMAND in the guest's DIRECTORY.
job_script()
{
	echo 'export PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp'
	printf 'export TERM=%q\n' "${TERM:-dumb}"
	printf 'cd %q && exec' "$1"
	printf ' %q' "${@:2}"
}

# make_initramfs DIRECTORY COMMAND...: collect in DIRECTORY the files that guest-init.sh describes,
# with COMMAND as the job, and write them to standard output as a cpio archive.
make_initramfs()
{
	local root=$1 path name

	shift
	mkdir -p "$root"/{bin,dev,host,root,modules}
	cp "$busybox" "$root/bin"
	echo "$userland" >"$root/userland"
	cp "$TOP/scripts/guest-init.sh" "$root/init"
	for name in "${DRIVERS[@]}"; do
		modprobe -q -d "$home/root" -S "$(<"$home/release")" --show-depends "$name" || true
	done |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r path; do
			name=$(basename "${path%.ko*}").ko
			"${UNPACK[${path##*.}]}" -dcf "$path" >"$root/modules/$name"
			echo "$name"
		done >"$root/modules/order"
	printf '%s\n' "$TOP" "$CACHE" "$(realpath "$home/build")" >"$root/keep"
	echo "$home" >"$root/kernel"
	[[ -z $interactive ]] || touch "$root/interactive"
	job_script "$TOP" "$@" >"$root/job"
	(cd "$root" && find . | cpio --quiet -o -H newc)
}

# share_by_virtiofs TAG DIRECTORY: start a virtiofsd that exports DIRECTORY under TAG, and add the
# device for it to the array "shares".  virtiofsd can't export read-only, so it runs in a mount
# namespace of its own, in which the root's file systems are read-only.  It exits with QEMU.
share_by_virtiofs()
{
	local socket=$work/$1.socket daemon namespaces=(--mount)

	for daemon in /usr/libexec/virtiofsd /usr/lib/qemu/virtiofsd ''; do
		[[ ! -x $daemon ]] || break
	done
	[[ $daemon ]] || die "$kernel has no 9p, so its guests need virtiofsd: install that"
	((!EUID)) || namespaces+=(--map-root-user)
	# shellcheck disable=SC2016 # for the inner shell
	unshare "${namespaces[@]}" bash -ec 'mount --bind "$1" "$1"
		mount -t tmpfs run /var/run/
		[[ $3 != / ]] || findmnt -rno TARGET | grep -vxF -e "$1" -e /run |
			while read -r point; do mount -o remount,bind,ro "$point" || true; done
		cd "$3"
		exec "$0" --socket-path="$2" -o source=. -o sandbox=chroot -o cache=auto' \
		"$daemon" "$work" "$socket" "$2" &>"$out/$1.virtiofsd.log" </dev/null &
	daemons+=($!)
	until [[ -S $socket ]]; do
		kill -0 $! 2>/dev/null || die "virtiofsd failed: see $out/$1.virtiofsd.log"
		sleep 0.05
	done
	shares+=(-chardev "socket,id=$1,path=$socket" -device "vhost-user-fs-pci,chardev=$1,tag=$1")
}

work=$(mktemp -d) daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null || true; rm -rf "$work"' EXIT
mkdir -p "$out"
unmapped=security_model=none
results_share=(-virtfs "local,path=${out//,/,,},mount_tag=results,$unmapped")
if [[ $kernel == server ]]; then
	[[ -f $disk ]] || die "the server guest needs a disk: give -d the image that" \
		"scripts/server/image.sh has made"
	shares=("${results_share[@]}" -drive "file=${disk//,/,,},format=raw,if=virtio,snapshot=on")
	append+=" root=/dev/vda rw crashkernel=256M systemd.default_timeout_start_sec=900"
	append+=" systemd.default_device_timeout_sec=900"
elif grep -q '^CONFIG_9P_FS=' "$home/build/.config"; then
	shares=(-virtfs "local,path=/,mount_tag=host,$unmapped,readonly=on,multidevs=remap"
		"${results_share[@]}")
else
	shares=(-object "memory-backend-memfd,id=memory,size=2G,share=on" -M memory-backend=memory)
	append+=" jitframe_shares=virtiofs"
	# virtiofsd writes to the guest's memory without QEMU's knowledge, so QEMU would go on
	# running the code that a page held before.  If the guest clears each page first, QEMU
	# drops its translation of that code.
	append+=" init_on_alloc=1"
	share_by_virtiofs host /
	share_by_virtiofs results "$(realpath "$out")"
fi
if [[ $disk ]]; then
	job_script /mnt "$@" >"$out/job"
	ln -s "$home/initrd" "$work/initramfs"
else
	make_initramfs "$work/root" "$@" >"$work/initramfs"
fi

# By default one host thread runs all of the guest's CPUs in turn.  With a thread for each CPU, QEMU
# can go on running an instruction that the kernel has patched away: see qemu.sh and stress.sh.
qemu=("$emulator" -accel "tcg,thread=single" -cpu "$cpu")
if [[ ${KVM:-0} == 1 ]]; then
	qemu=("$emulator" -accel kvm -cpu host)
elif [[ $parallel ]]; then
	qemu=("$TOP/scripts/qemu.sh" "$emulator" -accel "tcg,thread=multi" -cpu "$cpu")
	# qemu.sh downloads QEMU on its first use.  Let it do so now, before the time limit starts.
	"${qemu[@]:0:2}" -version >/dev/null
fi
[[ $interactive ]] || exec </dev/null

status=0
timeout --foreground -k 5 "$limit" "${qemu[@]}" -M "$machine" -smp "$cpus" -m 2G \
	-nodefaults -display none -no-reboot \
	-kernel "$home/vmlinuz" -initrd "$work/initramfs" \
	-append "console=$console panic=-1 oops=panic loglevel=5 cryptomgr.notests$append" \
	"${shares[@]}" \
	-chardev "stdio,id=job,signal=$([[ $interactive ]] && echo off || echo on)" \
	-chardev "file,id=status,path=$work/status" -serial "file:$out/console.log" "${ports[@]}" \
	"${qemu_args[@]}" || status=$?

# guest_failed WHAT: show the end of the kernel's log, say WHAT the guest did, and exit.
guest_failed()
{
	tail -n 60 "$out/console.log" >&2
	say "the $kernel guest $1; its log is $out/console.log"
	exit 125
}

((status != 124)) || guest_failed "hung: it was stopped after $limit s"
grep -q '^exit ' "$work/status" || guest_failed "crashed"
if grep -E "$TROUBLE" "$out/console.log" | grep -vE "$expected" >&2; then
	guest_failed "logged a warning"
fi
exit "$(tr -dc 0-9 <"$work/status")"
