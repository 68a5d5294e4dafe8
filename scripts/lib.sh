# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the scripts that run on the host: paths, messages, lookups in kernels.conf, and the
# cache of downloads and builds.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${JITFRAME_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/jitframe}
PATH=$PATH:/usr/sbin:/sbin
# shellcheck disable=SC2034 # for the packaging scripts
VERSION=$(sed -nE 's/^#define JF_VERSION "(.*)"/\1/p' "$TOP/src/abi/version.h")
# Kernel parameters that shorten RCU grace periods.  The selftests and the stress test boot with
# them, so that the tests wait less, and so that the addresses of freed code are reused sooner.
# shellcheck disable=SC2034 # for guests' command lines
SHORT_GRACE_PERIODS="rcupdate.rcu_expedited=1 rcupdate.rcu_tasks_lazy_ms=0"
export TOP CACHE

say() { echo "jitframe: $*" >&2; }
die() { say "$*"; exit 1; }

# kernels_for PATTERN: print the kernels that have a word matching PATTERN in the USES column of
# kernels.conf.
kernels_for()
{
	awk -v use="$1" '/^[^#]/ && "," $4 "," ~ "," use "," { print $1 }' \
		"$TOP/scripts/kernels.conf" | xargs
}

# kernel_field KERNEL from|what|uses|lacks: print that column of KERNEL's row in kernels.conf.  A
# user's own kernel tree isn't in kernels.conf; pick-kernel.sh writes its row into the cache.
kernel_field()
{
	local -A column=([from]=2 [what]=3 [uses]=4 [lacks]=5)
	local table=$CACHE/kernels/$1/row

	[[ -f $table ]] || table=$TOP/scripts/kernels.conf
	awk -v name="$1" -v column="${column[$2]}" '$1 "" == name { print $column }' "$table"
}

# kernel_lists KERNEL uses|lacks WORD: succeed if that column of KERNEL's row contains WORD.
kernel_lists()
{
	[[ ,$(kernel_field "$1" "$2"), == *,"$3",* ]]
}

# is_arm64 KERNEL: succeed if KERNEL is for arm64.  Every other kernel is for x86-64, like the host.
is_arm64()
{
	[[ $1 == *-arm64 ]]
}

# cpu_of KERNEL: print the name of the folder in src/arch for KERNEL's CPU.
cpu_of()
{
	if is_arm64 "$1"; then echo arm64; else echo x86; fi
}

ARM64_PREFIX=aarch64-linux-gnu-

# user_space_for KERNEL: set the array "cross" to the arguments that make needs to build user-space
# programs for KERNEL's guests.  The array is empty for x86-64.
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

# check_kernel NAME: exit with a message unless NAME has a row in kernels.conf or in the cache.
check_kernel()
{
	[[ $(kernel_field "$1" from) ]] ||
		die "'$1' is neither a directory nor a test kernel; choose one of: $KERNELS"
}

# "bookworm" or "trixie" if this machine runs Debian 12 or 13.  On any other system DEBIAN is empty,
# and the scripts neither install nor download anything.
# shellcheck disable=SC2034 # for the other scripts
DEBIAN=$(sed -nE 's/^VERSION_CODENAME=(bookworm|trixie)$/\1/p' /etc/os-release 2>/dev/null) || true

# cached NAME STAMP COMMAND...
#
# Fill the directory $CACHE/NAME by running COMMAND in it.  Do nothing if COMMAND has completed
# there before with the same STAMP, so change STAMP to force a rebuild.  What an interrupted attempt
# left is deleted first.  A lock makes a second caller wait for the first.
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

# quietly LOG COMMAND...: run COMMAND with its output in the file LOG.  If COMMAND fails, show the
# end of LOG and exit.
quietly()
{
	local log=$1

	shift
	"$@" >"$log" 2>&1 && return
	tail -n 40 "$log" >&2
	die "'$1' failed; its output is in $(realpath "$log")"
}
