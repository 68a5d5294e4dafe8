#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# bochs.sh KERNEL DIRECTORY SCRIPT: run SCRIPT, the text of a busybox shell script, as root in a
# Bochs guest.  Bochs enforces x86's indirect branch tracking (IBT), which QEMU doesn't emulate.
#
# Run stage.sh for KERNEL first.  SCRIPT starts in a copy of the directory of tests and modules that
# stage.sh installed.  Its output and the kernel's log go to DIRECTORY/console.log.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

LIMIT=3000	# seconds

(($# == 3)) || die "usage: bochs.sh KERNEL DIRECTORY SCRIPT"
kernel=$1 out=$(realpath "$2") script=$3
"$TOP/scripts/setup.sh" ibt
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Write the guest's initramfs to standard output.  Bochs can't share files with its host, so the
# initramfs has to hold the tests, their shared libraries and SCRIPT.
make_initramfs()
{
	local stage=$TOP/build/$kernel/kselftest/jitframe

	mkdir -p root/{bin,dev,proc,run,sys,tmp}
	cp "$(type -P busybox)" root/bin
	cp -r "$stage" root/tests
	ldd "$stage/jitframe" "$stage/workload" | grep -oE '/[^ ]*\.so[^ ]*' | sort -u |
		xargs cp -L --parents -t root
	cat >root/init <<-EOF
		#!/bin/busybox sh
		/bin/busybox --install -s /bin
		mount -t devtmpfs dev /dev
		mount -t proc proc /proc
		mount -t sysfs sys /sys
		mount -t debugfs debug /sys/kernel/debug
		mount -t tracefs tracing /sys/kernel/tracing
		ip link set lo up
		cd /tests
		sh -e /job
		echo "the job ended with status \$?"
		stty sane
		poweroff -f
	EOF
	chmod +x root/init
	echo "$script" >root/job
	(cd root && find . | cpio --quiet -o -H newc)
}

mkdir iso
make_initramfs >iso/initrd
cp -L "$CACHE/kernels/$kernel/vmlinuz" /usr/lib/ISOLINUX/isolinux.bin \
	/usr/lib/syslinux/modules/bios/ldlinux.c32 iso
cat >iso/isolinux.cfg <<EOF
default linux
label linux
kernel vmlinuz
append initrd=initrd console=ttyS0,115200 loglevel=5 ibt=warn cryptomgr.notests $SHORT_GRACE_PERIODS
EOF
genisoimage -quiet -o boot.iso -b isolinux.bin -c boot.cat -no-emul-boot -boot-load-size 4 \
	-boot-info-table iso

cat >bochsrc <<EOF
cpu: model=tigerlake, ips=200000000, reset_on_triple_fault=0
memory: guest=1024, host=1024
ata0-master: type=cdrom, path=boot.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev="$out/console.log"
display_library: term
speaker: enabled=0
sound: driver=dummy
log: bochs.log
panic: action=fatal
EOF
# Debian's Bochs starts in its debugger, so give it the command "c" to continue.  It needs a
# terminal, which script(1) provides.  It exits with a failure when the guest powers off, so ignore
# its status, and look in the guest's log instead.
echo c >commands
TERM=vt100 script -qc "timeout --foreground -s KILL $LIMIT bochs -q -f bochsrc -rc commands" \
	/dev/null </dev/null >terminal || true
if ! grep -q '^the job ended with status 0' "$out/console.log"; then
	tail -n 40 "$out/console.log" bochs.log >&2
	die "the $kernel guest failed on Bochs; its log is $out/console.log"
fi
