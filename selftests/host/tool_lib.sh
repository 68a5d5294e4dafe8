# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Sourced by the scripts that test the jitframe command on files.  Their first argument is the path
# of the command.  They run in a temporary directory.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

tool=$(realpath "$1")
EXPORT=$TOP/selftests/host/data/export-v1.elf
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
# Make the sanitisers exit with a status that the command never uses, so that a test which expects a
# failure can't mistake their report for it.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

# An address in the export, the program that contains it, and what resolve prints for it.
ADDRESS=ffffffffc016d93e
CALLS=bpf_prog_1c640a150e01166e_calls
ANSWER="$CALLS+0x22 ./bpf/progs.bpf.c:19"

# gives STATUS ARGUMENT...: run the command, with stdout and stderr in ./out, and check that it
# exits with STATUS.
gives()
{
	local status=0

	"$tool" "${@:2}" >out 2>&1 || status=$?
	((status == $1)) || { echo "status $status, not $1, from: ${*:2}"; head out; return 1; }
}

# copy DIRECTORY: extract the debugfs files that $EXPORT contains into DIRECTORY, for --from.
copy()
{
	local text

	mkdir -p "$1"
	for text in layouts history stats; do
		objcopy -I elf64-little --dump-section ".jitframe.$text=$1/$text" "$EXPORT" rest
	done
}

# Create ./filters, a copy of the export's debugfs files in which the two classic filters have
# processes.  The one that predates the module is a seccomp filter, and the other a socket filter.
with_filters()
{
	copy filters
	sed -i '/^ffffffffc016d024/s/ jitframe /&seccomp 8 412 my\\040shop /
		/^ffffffffc016d83c/s/ jitframe /&socket 3 7 dhcp /' filters/layouts
}
