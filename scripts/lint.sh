#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Check all code with checkpatch and shellcheck, the API's kernel-doc, the
# module's source with sparse and W=1, and the tool with its manual.  Any warning is a failure.
# shellcheck disable=SC2317 # the checks are called by name
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

"$TOP/scripts/setup.sh" test lint
source=$("$TOP/scripts/source.sh")
cd "$TOP"
status=0

# silent NAME COMMAND...: COMMAND must succeed, and print nothing.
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

files()
{
	find .ci include samples scripts selftests src -type f ! -name '*.mod.c' \( "$@" \) -print0
}

checkpatch()
{
	files -name '*.[ch]' | xargs -0 -n 12 -P "$(nproc)" "$source/scripts/checkpatch.pl" \
		--no-tree --terse --quiet --no-summary --show-types --file
}

shell_scripts()
{
	files -name '*.sh' -o -path .ci/run | xargs -0 shellcheck -x
}

compat_only()
{
	! grep -rnE --include='*.[ch]' 'LINUX_VERSION|JF_LINUX_FROM|jf_lookup_name' src include |
		grep -v '^src/compat/'
}

# checkpatch mentions these only in its strict mode.
long_lines()
{
	local file

	files -name '*.[ch]' -o -name '*.sh' -o -name '*.py' | while IFS= read -rd '' file; do
		expand "$file" | awk -v file="$file" 'length > 100 && !/^ *pr_[a-z_]+\("/ {
			print file ":" NR ": over 100 columns" }'
	done
}

# The kernel's own headers aren't ours to fix.
compile()
{
	rm -rf build/lint
	TREE=$TOP/build/lint scripts/build.sh 6.12 module W=1 C=2 2>&1 |
		{ grep -vE "^$CACHE/|: note: in included file|^Skipping BTF" || true; }
}

compile_tool()
{
	MAKEFLAGS='' make -s -C src/tool OUTPUT="$TOP/build/lint/jitframe" CFLAGS="-O2 -Werror"
}

"$TOP/scripts/kernel.sh" 6.12
silent checkpatch checkpatch
silent "line length" long_lines
silent shellcheck shell_scripts
silent kernel-doc "$source/scripts/kernel-doc" -none -Wall include/jitframe/*.h
silent "version tests" compat_only
silent "sparse and W=1" compile
silent "the tool's warnings" compile_tool
silent mypy mypy --strict --ignore-missing-imports --no-error-summary --cache-dir=build/lint/mypy \
	src/tool/jitframe_drgn.py
silent manual groff -man -ww -z docs/jitframe.8
exit $status
