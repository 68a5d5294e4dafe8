#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# doubt_test.sh TOOL: test that "jitframe resolve" never gives a wrong source line with no sign of
# doubt, on text that logs, mail clients and other tools have changed.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/resolve_lib.sh
. "$(dirname "$0")/resolve_lib.sh"

# In the export, a copy of ON_EXIT was at REUSED from 5.217 s to 5.398 s, and LOOPS from 5.55 s on.
REUSED=ffffffffc016d670
LOOPS=bpf_prog_d51943ac232569ad_loops
SYMBOL=$ON_EXIT+0x2c/0x47

# resolves TEXT [OPTION...]: resolve TEXT, which may have printf's escapes, into ./out.
resolves()
{
	printf '%b\n' "$1" | gives 0 --from "$EXPORT" resolve "${@:2}"
}

# sample TIME FRAME: print a sample of "perf script" for resolves().
sample()
{
	printf '%s\n' "shop 412 [000] $1: 1 cpu-clock:\n\t$2 ([kernel.kallsyms])"
}

a_symbol_from_before_its_code_is_doubted()
{
	pasted before-birth
	has "/0x5d \(.*, unsure: it didn't live at that time\)$" out
	resolves "[    5.400000]  $CALLS+0x22/0x5d"
	has 'unsure: it was created just after that time' out
	resolves "[    1.000000]  [<$ADDRESS>] $CALLS+0x22/0x5d"
	has "unsure: it didn't live at that time" out
	resolves "[    6.000000]  $CALLS+0x22/0x5d"
	lacks unsure out

	# The module found this filter when it was loaded, at 4.57 s, and can't know its age.
	resolves '[    4.000000]  0xffffffffc016d030'
	has "bpf_classic_filter\+0xc, unsure: the history doesn't reach back" out
}

the_time_picks_one_of_several_regions_of_a_name()
{
	mkdir builds
	echo '# nothing lives' >builds/layouts
	printf 'ffffffffd0000%s00-ffffffffd0000%s40 %s\n' >builds/history \
		1 1 "bpf-prog 1 10.0 20.0 - - - - $CALLS" \
		2 2 "bpf-prog 2 30.0 40.0 - - - - $CALLS" \
		3 3 "bpf-classic - 10.0 20.0 seccomp 8 412 shop bpf_classic_filter" \
		4 4 "bpf-classic - 15.0 40.0 socket 3 7 dhcp bpf_classic_filter"
	printf '%s\n' '1 ffffffffd0000100 5 1 old.c' '2 ffffffffd0000200 9 1 new.c' >builds/lines
	EXPORT=builds
	resolves "[12.000000]  $CALLS+0x14/0x40\n[35.000000]  $CALLS+0x14/0x40
[25.000000]  $CALLS+0x14/0x40\n[12.000000]  bpf_classic_filter+0x8/0x40
[35.000000]  bpf_classic_filter+0x8/0x40\n[17.000000]  bpf_classic_filter+0x8/0x40"
	has '^.12.*\(old.c:5, ' out
	has '^.35.*\(new.c:9, ' out
	has '^.12.*installed by shop' out
	has '^.35.*installed by dhcp' out
	[[ $(grep -E '^.(25|17)' out | grep -c '(unsure: several regions fit that symbol)') == 2 ]]
}

code_that_ran_after_it_was_freed_is_named()
{
	pasted after-free
	has "$REUSED \($ON_EXIT\+0x14, freed at 5.397.*, unsure: .*, or $LOOPS\+0x24 " out
	gives 0 --json --from "$EXPORT" resolve <"$input"
	jq -e ".name == \"$ON_EXIT\" and .alternative.name == \"$LOOPS\" and .doubt" out >/dev/null
}

every_log_gives_its_time()
{
	local rip="RIP: 0010:0x$REUSED" text
	local field=_SOURCE_MONOTONIC_TIMESTAMP received=__MONOTONIC_TIMESTAMP

	pasted journal
	jq -e ".MESSAGE | contains(\"($ON_EXIT+0x14, \")" out >/dev/null
	for text in "4,1,5300000,-;$rip" "> 6.12.0,4,1,5300000,-,caller=T412;$rip" \
		    "[\302\240\302\240\302\240 5.300000] $rip" "[\240\240\240\2405.300000] $rip" \
		    "[=C2=A0=C2=A05.300000] $rip" "[\t5.300000 ] $rip" "[5.300000] $rip" \
		    "[    5.300000 <    9.000000>] $rip" "[    9.000000] [    5.300000] $rip" \
		    "{\n   \"time\":     5.300000,\n   \"msg\": \"$rip\"\n}" \
		    "[    5.300000] RIP:\n0010:0x$REUSED" "{\"log\":\"[\\\\u00a05.300000] $rip\"}" \
		    "{\"MESSAGE\":\"$rip\",\"$received\":\"9000000\",\"$field\":\"5300000\"}" \
		    "{\"$received\":\"5300000\",\"MESSAGE\":\"$rip\"}" \
		    "$field=9000000\nMESSAGE=a\n\n$field=5300000\nPRIORITY=4\nMESSAGE=$rip" \
		    "{\n\t\"$field\" : \"9000000\"\n}\n{\n\t\"MESSAGE\" : \"$rip\",
\t\"$field\" : \"5300000\"\n}\n{\n\t\"$field\" : \"9000000\"\n}"; do
		resolves "$text"
		has "\($ON_EXIT\+0x14, " out
	done

	# These are a difference, a time of day, and the time of another entry.
	for text in "[  +5.300000] $rip" "[09:10:5.300000] $rip" \
		    "$field=5300000\n\nMESSAGE=$rip"; do
		resolves "$text"
		has "\($LOOPS\+0x24 .* was here until " out
	done
}

a_repeated_fault_address_was_interrupted()
{
	pasted repeated-fault
	[[ $(grep -cF "$SYMBOL ($NEXT)" out) == 2 ]]
	resolves "pc : $SYMBOL\nlr : $SYMBOL\nsp : 0\n $SYMBOL"
	[[ $(grep -o ':2[34]' out | xargs) == ':24 :23 :24' ]]

	# Without the line of RIP, or in another task's stack, the address proves nothing.
	resolves " ? asm_exc_page_fault+0x26/0x30\n ? f+0x1/0x2\n ? $SYMBOL"
	has "\($EITHER\)" out
	resolves "RIP: 0010:$SYMBOL\nCall Trace:\n f+0x1/0x2\nCall Trace:\n g+0x1/0x2\n $SYMBOL"
	is 6 " $SYMBOL ($CALL)"
}

a_stack_may_have_its_outermost_frame_first()
{
	local entry=asm_sysvec_apic_timer_interrupt

	pasted root-first
	has "\+0x2c \($NEXT\)$" out
	each_gets $NEXT "  $ON_EXIT+44\n  $entry+26\n  ${entry#asm_}+110" "f;$entry;$ON_EXIT+44;g 1"
	each_gets $CALL "  do_syscall_64+1\n  $ON_EXIT+44\n  bpf_get_current_comm+9"
	filters "  do_syscall_64+1\n  $ON_EXIT+44\n" "  do_syscall_64+1\n  $ON_EXIT+44 ($EITHER)\n"
}

a_mark_counts_across_a_wrapped_line()
{
	pasted wrapped
	is 2 "0010:$SYMBOL ($NEXT)"
	each_gets $NEXT "> [ 9.000000] pc :\n> $SYMBOL" "RIP: 0010:\n$SYMBOL" "PC is\nat $SYMBOL" \
		"[ 9.000000] Call\ntrace:\n[ 9.000000]  $SYMBOL" \
		"[ 9.000000]  el1h_64_irq+0x6c/0x70\n[ 9.000000]\n$SYMBOL"
	each_gets $CALL "[ 9.000000] lr :\n$SYMBOL"
	resolves "[ 9.000000] BUG: KASAN: use-after-free in\n$SYMBOL"
	is 2 "$SYMBOL ($EITHER)"
}

a_shared_prefix_changes_nothing()
{
	pasted prefixed
	has "/0x47 \($CALL\)$" out

	# A label that each line of a list of samples has doesn't make the list a stack trace.
	resolves "ip: $SYMBOL\nip: $SYMBOL"
	[[ $(grep -cF "($EITHER)" out) == 2 ]]
}

interleaved_stacks_are_kept_apart()
{
	local entry=asm_sysvec_apic_timer_interrupt+0x1b/0x20 t='[ 9.000000]'

	each_gets $NEXT "${t}[ C0]  $entry\n${t}[ C1]  f+0x1/0x2\n${t}[ C0]  $SYMBOL" \
		"- node1 kernel:  $entry\n- node2 kernel:  f+0x1/0x2\n- node1 kernel:  $SYMBOL"
	each_gets $CALL "${t}[ T1]  f+0x1/0x2\n${t}[ T2]  $entry\n${t}[ T1]  $SYMBOL" \
		"- db-01 kernel:  f+0x1/0x2\n- web-01 kernel:  $entry\n- db-01 kernel:  $SYMBOL"

	# A time is not a host's name, so a stack goes on when the second changes.
	each_gets $NEXT "Jan 01 10:00:01 kernel:  $entry\nJan 01 10:00:02 kernel:  $SYMBOL" \
		"1700000000.123456 kernel:  $entry\n1700000000.123999 kernel:  $SYMBOL"
}

frames_without_offsets_still_count()
{
	local entry=asm_sysvec_apic_timer_interrupt

	each_gets $NEXT "[ 9.000000] $entry (./arch/x86/idtentry.h:702)\n[ 9.000000] $SYMBOL" \
		" => $entry\n => $SYMBOL" " asm_fred_entrypoint_kernel+0x41/0x70\n $SYMBOL" \
		"Call trace:^M\n $SYMBOL^M"
	each_gets $CALL "bpf_get_current_comm (kernel/bpf/helpers.c:250)\n$SYMBOL" \
		"    [<00000000a1b2c3d4>] f+0x1/0x2\n    [<000000001b2c3d4e>] $SYMBOL" \
		"                 do_syscall_64+1\n                 $ON_EXIT+44\n! 6us [-ENOMEM]  f"
	resolves "[ 9.000000] ? asm_exc_page_fault (./arch/x86/idtentry.h:623)
[ 9.000000] ? $SYMBOL"
	has "\($EITHER\)" out
}

a_disassembly_is_not_a_stack()
{
	resolves "   0xffffffffc016db73:\tcall   0x1234\n   0x$BACK:\tmov    (%rdi),%rax"
	has "$BACK \($ON_EXIT\+0x2c $EITHER\)" out
}

# An oops of arm64 doesn't mark the interrupted frame, which may be all that "grep" has left.
an_excerpt_from_arm64_may_start_at_an_exception()
{
	local line

	EXPORT=$TOP/selftests/host/data/export-v2.elf
	line=$("$tool" --json --from "$EXPORT" list kind bpf-prog | jq -r '.[0].start')
	resolves "[ 90.000000]  $line\n[ 90.000000]  $line\n[ 90.000000]  f+0x1/0x2" --json
	jq -se 'map(.address_kind) == [null, "return"]' out >/dev/null
}

# is_left_alone MESSAGE: check that resolve copies its standard input, and prints only MESSAGE.
is_left_alone()
{
	tee input | "$tool" --from "$EXPORT" resolve >out 2>message
	cmp out input
	has "$1" message
	[[ $(wc -l <message) == 1 ]]
}

half_a_frame_gets_no_answer()
{
	local text

	is_left_alone 'quoted-printable, .* on line 2; decode' \
		<"$TOP/selftests/host/data/pasted/broken-by-mail.txt"
	for text in "$ON_EXIT+0x2c=\n/0x47" "$ON_EXIT+0x2c/0x4=\n7" "ffffffffc016=\ndb78" \
		    "bpf_prog_27f8=\n83a1146eea69_on_exit+0x2c" "my_=\nsample_generated+0x2"; do
		printf '%b\n' "$text" | is_left_alone quoted-printable
	done
	for text in "+0x2\nc/0x47" "+0x2c\n/0x47" "+4\n4" "+0x2\nc ([kernel.kallsyms])" "+0x2>" \
		    "+0x2..." "+0x2\342\200\246" "+0x2c/" "+0x2[    9.000000] another line" \
		    "+0x2 c/0x47" "+0x2^M\nc/0x47^M" "+0x2<br>\nc/0x47"; do
		printf '%b\n' " $ON_EXIT$text" | is_left_alone 'on line 1 seems cut off or wrapped'
	done
	printf '[ 9.000000]  %s\n' f+0x1/0x2 "$ON_EXIT+0x2" | is_left_alone 'on line 2 seems cut'
	echo "RIP: 0010:$ON_EXIT+0x2" | is_left_alone 'on line 1 seems cut'
	# The program is too small for this offset to have had another digit.
	each_gets $NEXT "RIP: 0010:$ON_EXIT+0x2c"
	resolves "RIP: 0010:$ON_EXIT+0x5"
	has '\+0x5 \(\./bpf/' out
	printf ' sample_generated+0x2\nc/0x47\n' | is_left_alone 'on line 1 seems cut'
	filters "$CALLS+0x22/ksys_read+0x1/P" "$CALLS+0x22 (./bpf/progs.bpf.c:19)/ksys_read+0x1/P"
	gives 2 --from "$EXPORT" resolve "$ON_EXIT+0x2="
	has 'only half of a frame' out

	# This is the command that the message gives.
	python3 -m quopri -d <"$TOP/selftests/host/data/pasted/broken-by-mail.txt" |
		gives 0 --from "$EXPORT" resolve
	has "/0x47 \($NEXT\)$" out
}

a_region_wins_over_the_nearest_symbol()
{
	pasted nearest-symbol
	has $'^\t''ffffffffc04f00b0 kprobe_at_do_getpgid\+0x34 ' out
	lacks 'unsure' out
	resolves "$(sample 9.000000 'ffffffffc04ea010 cleanup_module+0x165')"
	has 'c04ea010 ftrace_trampoline\+0x10 ' out
	resolves "$(sample 9.000000 "$ADDRESS acme_exit")"
	has "$ADDRESS $CALLS\+0x22 " out
	resolves "#1  0x$BACK in acme_exit ()"
	is 1 "#1  0x$BACK in $ON_EXIT+0x2c () at $CALL"

	# perf took this name from the /proc/kallsyms of a later time.
	resolves "$(sample 5.300000 "$REUSED $LOOPS+0x24")"
	has "$REUSED $ON_EXIT\+0x14 .*,or_$LOOPS" out
	resolves "$(sample 9.000000 "$REUSED $LOOPS+0x24")" --at 5.3
	has "$REUSED $ON_EXIT\+0x14 .*,or_$LOOPS" out

	# Long after the region was freed, a module may really have been at its address.
	filters "$(sample 60.000000 'ffffffffc04f00b0 acme_read+0xb0')" \
		"$(sample 60.000000 'ffffffffc04f00b0 acme_read+0xb0')"
}

another_boot_needs_evidence_that_no_tool_makes_up()
{
	local symbol

	for symbol in acme_read+0x400/0x500 acme_read+0x8 bpf_prog_0123456789abcdef_earlier+0x22; do
		resolves "$(sample 9.000000 "$ADDRESS $symbol")"
		has 'another.boot' out
		lacks 'bpf\.c' out
	done
}

perf_reports_addresses_get_their_top_byte()
{
	pasted perf-report
	has "0x00ffffffc016d93e \($CALLS\+0x22 ./bpf/progs.bpf.c:19\)$" out
	resolves '  0.40%  shop  [unknown]  [k] 0x0085d4350009d004'
	has 'sample_generated\+0x4' out
	# With five levels of page tables, this is a valid address in user space.
	filters '[.] 0x0085d4350009d004\n' '[.] 0x0085d4350009d004\n'
}

# resolve looks at the lines after a frame, but a stream may send no more lines for hours.
a_stream_that_pauses_is_answered()
{
	local line

	coproc "$tool" --from "$EXPORT" resolve
	echo "RIP: 0010:$SYMBOL" >&"${COPROC[1]}"
	read -r -t 60 line <&"${COPROC[0]}"
	[[ $line == *"($NEXT)" ]]
}

no_stack_gets_a_wrong_line_alone()
{
	"$TOP/selftests/host/resolve_stacks.py" "$tool" "$EXPORT" "${SEED:-1}"
}

run_tests a_symbol_from_before_its_code_is_doubted the_time_picks_one_of_several_regions_of_a_name \
	code_that_ran_after_it_was_freed_is_named every_log_gives_its_time \
	a_repeated_fault_address_was_interrupted a_stack_may_have_its_outermost_frame_first \
	a_mark_counts_across_a_wrapped_line a_shared_prefix_changes_nothing \
	interleaved_stacks_are_kept_apart frames_without_offsets_still_count \
	a_disassembly_is_not_a_stack an_excerpt_from_arm64_may_start_at_an_exception \
	half_a_frame_gets_no_answer a_region_wins_over_the_nearest_symbol \
	another_boot_needs_evidence_that_no_tool_makes_up \
	perf_reports_addresses_get_their_top_byte a_stream_that_pauses_is_answered \
	no_stack_gets_a_wrong_line_alone
