# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Sourced by the scripts that test "jitframe resolve" with the regions of data/export-v1.elf.

# shellcheck source=selftests/host/tool_lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/tool_lib.sh"

# BACK is an address in the program ON_EXIT.  A call on line 23 returns to it, and it is also the
# first instruction of line 24.  So its source line shows whether resolve took it for a return
# address (CALL), for an exact address (NEXT), or couldn't tell (EITHER).
ON_EXIT=bpf_prog_27f883a1146eea69_on_exit
BACK=ffffffffc016db78
CALL=./bpf/common.h:23
NEXT=./bpf/common.h:24
EITHER="$NEXT, or $CALL if it is a return address"

# filters INPUT OUTPUT [OPTION...]: check that resolve turns INPUT into OUTPUT, and that a second
# run leaves OUTPUT unchanged.  Both are printf formats, in which @ stands for $ADDRESS.
# shellcheck disable=SC2059
filters()
{
	printf -- "${1//@/$ADDRESS}" | gives 0 --from "$EXPORT" resolve "${@:3}"
	cmp out <(printf -- "${2//@/$ADDRESS}") || { cat -v out; return 1; }
	passes_again "${@:3}"
}

# passes_again [OPTION...]: check that resolve leaves its own output, ./out, unchanged.
passes_again()
{
	"$tool" --from "$EXPORT" resolve "$@" <out >again
	cmp out again || { cat -v again; return 1; }
}

# pasted NAME: resolve data/pasted/NAME.txt or NAME.json into ./out, and set $input to its path.
pasted()
{
	input=$(echo "$TOP/selftests/host/data/pasted/$1".*)
	gives 0 --from "$EXPORT" resolve <"$input"
	[[ $(wc -l <out) == "$(wc -l <"$input")" ]]
	passes_again
}

# is LINE TEXT: check that line number LINE of ./out is exactly TEXT.
is()
{
	[[ $(sed -n "$1p" out) == "$2" ]] || has "line $1 as $2" out
}

# each_gets LINE TEXT...: check that resolve adds the source line LINE to each TEXT exactly once,
# and adds no other line of common.h.
each_gets()
{
	local text

	for text in "${@:2}"; do
		printf '%b\n' "$text" | gives 0 --from "$EXPORT" resolve
		[[ $(grep -o 'common.h:[0-9]*' out | xargs) == "${1#./bpf/}" ]] || has "only $1" out
		passes_again
	done
}
