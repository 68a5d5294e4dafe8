#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Tests of scripts/layers.py, which "make lint" runs.  Each test adds a violation of one rule to a
# copy of src/, and expects the script to report it.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# finds FILE TEXT PATTERN: append TEXT to a copy of src/FILE.  Succeed if layers.py then fails with
# a message that matches PATTERN.
finds()
{
	rm -rf src
	cp -r "$TOP/src" .
	printf '%b\n' "$2" >>"src/$1"
	if "$TOP/scripts/layers.py" src 2>out; then
		echo "'$2' in $1 passed"
		return 1
	fi
	has "$3" out
}

# finds_call FILE FUNCTION PATTERN: like finds, but append a function that calls FUNCTION.  No
# #include is added, so layers.py must notice the call itself.
finds_call()
{
	finds "$1" "static void planted(void)\n{\n\t$2();\n}" "$3"
}

the_tree_passes()
{
	"$TOP/scripts/layers.py" "$TOP/src"
}

an_include_that_goes_up_fails()
{
	finds registry/region.c '#include "hook/hook.h"' 'hook is not below registry'
	finds registry/region.c '#include "../api/api.h"' 'api is not below registry'
	finds arch/x86/state.c '#include <arch/hook.h>' 'hook is not below layout'
	finds providers/ftrace.c '#include "hook/hook.h"' 'hook is not below providers'
	finds tool/table/table.c '#include "tool/input/load.h"' 'input is not below tool/table'
	finds tool/cmd/list.c '#include "compat/version.h"' 'compat is not below tool/cmd'
	finds api/api.c '#include "analyser.h"' 'instead of an <arch/\*.h>'
}

a_call_that_goes_up_fails()
{
	finds_call registry/region.c jf_hook_stop 'calls jf_hook_stop in hook/hook.c, but'
	finds_call base/stats.c jitframe_query 'api is not below base'
	finds_call tool/elf/write.c program_of 'tool/input is not below tool/elf'
}

a_circle_fails()
{
	finds_call registry/region.c jf_registry_count 'need each other: .*registry/region'
	finds tool/base/print.c '#include "tool/base/util.h"' 'need each other: .*tool/base/print'
}

a_version_test_outside_compat_fails()
{
	finds api/api.c '#if LINUX_VERSION_CODE > 1\n#endif' 'api/api.c:[0-9]+: .* a version test'
	finds arch/x86/orc.c '#ifdef JF_HAS_XOL_INSN\n#endif' 'a version test'
	finds_call hook/hook.c 'jf_call(task_curr)' 'an unexported symbol'
}

a_register_outside_arch_fails()
{
	finds hook/hook.c '#define FIRST(regs) regs->di' "'regs->di' is knowledge of a CPU"
	finds tool/cmd/show.c '#define NAME "rbp"' "'rbp' is knowledge of a CPU"
	finds compat/bpf.c '#include <asm/insn.h>' 'knowledge of a CPU'
}

a_loose_file_fails()
{
	finds loose.c '' 'loose.c: it is in no layer'
	finds arch/x86/loose.c '' 'arch/x86/loose.c: it is in no layer'
}

run_tests the_tree_passes an_include_that_goes_up_fails a_call_that_goes_up_fails \
	a_circle_fails a_version_test_outside_compat_fails a_register_outside_arch_fails \
	a_loose_file_fails
