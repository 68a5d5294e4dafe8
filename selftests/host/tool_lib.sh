# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# For the scripts that test the command, which is their first argument, on files.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

tool=$(realpath "$1")
EXPORT=$TOP/selftests/host/data/export-v1.elf
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
# A sanitiser's status must be none of the tool's own.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

ADDRESS=ffffffffc016d93e
CALLS=bpf_prog_1c640a150e01166e_calls
ANSWER="$CALLS+0x22 ./bpf/progs.bpf.c:19"

# gives STATUS ARGUMENT...: run the tool, with its output in ./out.
gives()
{
	local status=0

	"$tool" "${@:2}" >out 2>&1 || status=$?
	((status == $1)) || { echo "status $status, not $1, from: ${*:2}"; head out; return 1; }
}

# copy DIRECTORY: the export's texts, as if copied from debugfs.
copy()
{
	local text

	mkdir -p "$1"
	for text in layouts history stats; do
		objcopy -I elf64-little --dump-section ".jitframe.$text=$1/$text" "$EXPORT" rest
	done
}

# In ./filters, the old filter is a sandbox's, and the young one a socket's.
with_filters()
{
	copy filters
	sed -i '/^ffffffffc016d024/s/ jitframe /&seccomp 8 412 my\\040shop /
		/^ffffffffc016d83c/s/ jitframe /&socket 3 7 dhcp /' filters/layouts
}
