#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# dwarf_test.sh KERNEL DIRECTORY: in compiled code, the module finds the return address by reading
# ahead from the interrupted instruction.  Check its answer against the compiler's DWARF call-frame
# information, at every instruction of KERNEL's vmlinux.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$TOP/scripts/apt.sh"

kernel=$1
checker=$TOP/build/host/$(cpu_of "$kernel")/against_dwarf
cd "$2" || exit

# fetch_vmlinux RELEASE: extract only vmlinux from Debian's debug package.  The package also has
# every module's debug information, which would take gigabytes.
fetch_vmlinux()
{
	use_suite bookworm arm64
	say "downloading linux-image-$1-dbg into $PWD (not installed)"
	quietly apt/log apt-get "${APT_OPTS[@]}" download "linux-image-$1-dbg"
	{ dpkg --fsys-tarfile ./*.deb || true; } 2>/dev/null |
		tar -xO --occurrence "./usr/lib/debug/boot/vmlinux-$1" >vmlinux
	rm -r apt ./*.deb
}

find_vmlinux()
{
	local release

	vmlinux=$CACHE/kernels/$kernel/build/vmlinux
	[[ $(kernel_field "$kernel" from) == bookworm ]] || return 0
	release=$(<"$CACHE/kernels/$kernel/release")
	cached "vmlinux/$kernel" "$release" fetch_vmlinux "$release"
	vmlinux=$CACHE/vmlinux/$kernel/vmlinux
}

each_answer_agrees()
{
	find_vmlinux
	MAKEFLAGS='' make -s -C "$TOP/selftests/host" "$checker"
	ASAN_OPTIONS=detect_leaks=0 "$checker" "$vmlinux"
	echo "With one path in every function:"
	ASAN_OPTIONS=detect_leaks=0 "$checker" "$vmlinux" one-path
}

# Check that the comparison can fail.  Patch many epilogues so that they no longer restore the frame
# pointer, and expect at least 1,000 disagreements.
changed_code_disagrees()
{
	local change='s/\x5d\xe9/\x5b\xe9/g'

	find_vmlinux
	! is_arm64 "$kernel" || change='s/\xfd\x7b\xc2\xa8/\x1f\x20\x03\xd5/g'
	perl -0777 -pe "$change" "$vmlinux" >changed
	ASAN_OPTIONS=detect_leaks=0 "$checker" changed >control || true
	rm changed
	has '^ *[1-9][0-9]{3,} .* disagree$' control
}

run_tests each_answer_agrees changed_code_disagrees
