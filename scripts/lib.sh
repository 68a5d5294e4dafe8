# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the host's scripts: paths, messages and the download cache.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${JITFRAME_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/jitframe}
PATH=$PATH:/usr/sbin:/sbin
# shellcheck disable=SC2034 # for the packaging scripts
VERSION=$(sed -nE 's/^#define JF_VERSION "(.*)"/\1/p' "$TOP/src/abi/version.h")
# Tests wait less, and freed addresses are reused sooner.
# shellcheck disable=SC2034 # for guests' command lines
SHORT_GRACE_PERIODS="rcupdate.rcu_expedited=1 rcupdate.rcu_tasks_lazy_ms=0"
export TOP CACHE

say() { echo "jitframe: $*" >&2; }
die() { say "$*"; exit 1; }

# kernels_for PATTERN: the test kernels of kernels.conf that have such a use.
kernels_for()
{
	awk -v use="$1" '/^[^#]/ && "," $4 "," ~ "," use "," { print $1 }' \
		"$TOP/scripts/kernels.conf" | xargs
}

# kernel_field KERNEL from|what|uses|lacks.  pick-kernel.sh writes a row for a user's own tree.
kernel_field()
{
	local -A column=([from]=2 [what]=3 [uses]=4 [lacks]=5)
	local table=$CACHE/kernels/$1/row

	[[ -f $table ]] || table=$TOP/scripts/kernels.conf
	awk -v name="$1" -v column="${column[$2]}" '$1 "" == name { print $column }' "$table"
}

# kernel_lists KERNEL uses|lacks WORD: is WORD in that list?
kernel_lists()
{
	[[ ,$(kernel_field "$1" "$2"), == *,"$3",* ]]
}

# is_arm64 KERNEL: its name says so.  The others are for x86-64, as the host is.
is_arm64()
{
	[[ $1 == *-arm64 ]]
}

# cpu_of KERNEL: the name of its folder in src/arch.
cpu_of()
{
	if is_arm64 "$1"; then echo arm64; else echo x86; fi
}

ARM64_PREFIX=aarch64-linux-gnu-

# user_space_for KERNEL: set the array "cross" to make's arguments for its guests' programs.
# shellcheck disable=SC2034 # for the caller
user_space_for()
{
	cross=()
	is_arm64 "$1" || return 0
	cross=(CROSS_COMPILE="$ARM64_PREFIX" SYSROOT="$("$TOP/scripts/arm64-root.sh")")
}

KERNELS=$(kernels_for '.*')
# shellcheck disable=SC2034 # for the other scripts
DEFAULT_KERNEL=${KERNELS%% *}

check_kernel()
{
	[[ $(kernel_field "$1" from) ]] ||
		die "'$1' is no directory and no test kernel; the test kernels are: $KERNELS"
}

# This machine's release, if it is one of Debian's whose packages the scripts know.
# shellcheck disable=SC2034 # for the other scripts
DEBIAN=$(sed -nE 's/^VERSION_CODENAME=(bookworm|trixie)$/\1/p' /etc/os-release 2>/dev/null) || true

# cached NAME STAMP COMMAND...
#
# Make $CACHE/NAME by running COMMAND in it, unless it was completed before
# with the same STAMP.  An interrupted attempt is started afresh.
cached()
{
	local dir=$CACHE/$1 stamp=$2

	shift 2
	mkdir -p "$(dirname "$dir")"
	(
		flock 9
		[[ -f $dir/.done && $(<"$dir/.done") == "$stamp" ]] && exit
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir" || exit
		"$@"
		echo "$stamp" >"$dir/.done"
	) 9>"$dir.lock"
}

# quietly LOG COMMAND...: show COMMAND's output only if it fails.
quietly()
{
	local log=$1

	shift
	"$@" >"$log" 2>&1 && return
	tail -n 40 "$log" >&2
	die "'$1' failed; its output is in $(realpath "$log")"
}
