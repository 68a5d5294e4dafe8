#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# qemu.sh EMULATOR [ARGUMENT...]: run EMULATOR, such as qemu-system-x86_64, from the QEMU in Debian
# 13's backports.  The first use unpacks that QEMU and its libraries into the cache.
#
# "guest.sh -p" uses this QEMU to give each of the guest's CPUs its own thread.  In that mode,
# guests of Debian 12's QEMU crash when the kernel patches its own text.  The newer QEMU has one
# such race left, which a guest can work around by loading jf_stale.ko: see stress.sh.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$TOP/scripts/apt.sh"

unpack_qemu()
{
	"$TOP/scripts/setup.sh" trixie
	say "unpacking QEMU into $PWD (not installed)"
	sources_of trixie >sources.list
	quietly log mmdebstrap --mode=chrootless --variant=extract \
		--aptopt='APT::Default-Release "trixie-backports"' \
		--include=qemu-system-x86,qemu-system-arm trixie root sources.list
}

cached qemu 2 unpack_qemu </dev/null
root=$CACHE/qemu/root
libraries=$root/usr/lib/x86_64-linux-gnu
export QEMU_MODULE_DIR=$libraries/qemu
exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" \
	"$root/usr/bin/$1" -L "$root/usr/share/qemu" -L "$root/usr/share/seabios" "${@:2}"
