#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make lint": run checkpatch and shellcheck on all code, kernel-doc on the API's headers, layers.py
# on src/, sparse and W=1 on the module, the compiler's warnings on the tool, mypy on the Python
# scripts, and groff on the manual.  Any warning is a failure.
# shellcheck disable=SC2317 # the checks are called by name
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

"$TOP/scripts/setup.sh" test lint
source=$("$TOP/scripts/source.sh")
cd "$TOP"
status=0

# silent NAME COMMAND...: run the check called NAME.  It passes only if COMMAND succeeds and prints
# nothing.
silent()
{
	local name=$1 output

	shift
	if output=$("$@" 2>&1) && [[ ! $output ]]; then
		echo "lint: $name: clean"
	else
		printf '%s\nlint: %s: FAILED\n' "$output" "$name"
		status=1
	fi
}

# files FIND-EXPRESSION...: print the project's files that match, each ended by a NUL.
files()
{
	find .ci include samples scripts selftests src -type f ! -name '*.mod.c' \( "$@" \) -print0
}

checkpatch()
{
	files -name '*.[chS]' | xargs -0 -n 12 -P "$(nproc)" "$source/scripts/checkpatch.pl" \
		--no-tree --terse --quiet --no-summary --show-types --file
}

shell_scripts()
{
	files -name '*.sh' -o -name '*.bash' -o -path .ci/run | xargs -0 shellcheck -x
}

ignored_failures()
{
	files -name '*.sh' -o -path .ci/run | xargs -0 scripts/errexit.py
}

# Report lines of over 100 columns, except those that start a pr_*() message.  checkpatch reports
# long lines in whole files only with --strict.
long_lines()
{
	local file

	files -name '*.[chS]' -o -name '*.sh' -o -name '*.py' | while IFS= read -rd '' file; do
		expand "$file" | awk -v file="$file" 'length > 100 && !/^ *pr_[a-z_]+\("/ {
			print file ":" NR ": over 100 columns" }'
	done
}

# compile KERNEL MAKE-ARGUMENT...: build the module with W=1, and print the warnings.  Leave out
# warnings about the kernel's own headers, which this project can't fix.
compile()
{
	TREE=$TOP/build/lint/$1 scripts/build.sh "$1" module W=1 "${@:2}" 2>&1 |
		{ grep -vE "^$CACHE/|: note: in included file|^Skipping BTF" || true; }
}

# Check the code for the frame-pointer unwinder.  Debian's x86-64 kernels all use ORC, and building
# a kernel only for lint would take too long, so override the two options in the default kernel's
# configuration.  The resulting module is never loaded.
compile_with_frame_pointers()
{
	printf '#undef CONFIG_UNWINDER_ORC\n#define CONFIG_UNWINDER_FRAME_POINTER 1\n' \
		>build/lint/fp.h
	compile "$DEFAULT_KERNEL" C=1 KCPPFLAGS="-include $TOP/build/lint/fp.h" \
		CONFIG_UNWINDER_ORC= CONFIG_UNWINDER_FRAME_POINTER=y
}

compile_tool()
{
	scripts/tool.sh "$1" "$TOP/build/lint/$1/jitframe" CFLAGS="-O2 -Werror"
}

# Download the kernels and the arm64 root before the checks start.  A download prints a message,
# which silent() would take for a warning.
for kernel in $(kernels_for '(sparse|lint)'); do
	scripts/kernel.sh "$kernel"
	user_space_for "$kernel"
done
rm -rf build/lint
silent checkpatch checkpatch
silent "line length" long_lines
silent shellcheck shell_scripts
silent "failures that set -e ignores" ignored_failures
silent kernel-doc "$source/scripts/kernel-doc" -none -Wall include/jitframe/*.h
silent layers scripts/layers.py src
for kernel in $(kernels_for sparse); do
	silent "sparse and W=1 on $kernel" compile "$kernel" C=1
	silent "the tool's warnings on $kernel" compile_tool "$kernel"
done
silent "sparse and W=1 with frame pointers" compile_with_frame_pointers
for kernel in $(kernels_for lint); do
	silent "W=1 on $kernel" compile "$kernel"
done
silent mypy mypy --strict --ignore-missing-imports --no-error-summary --cache-dir=build/lint/mypy \
	src/tool/jitframe_drgn.py scripts/errexit.py scripts/layers.py
silent manual groff -man -ww -z docs/jitframe.8
exit $status
