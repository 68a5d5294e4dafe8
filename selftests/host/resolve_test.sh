#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# resolve_test.sh TOOL: test "jitframe resolve" on the kinds of logs and stack traces that people
# paste.  The regions come from data/export-v1.elf, so no kernel is needed.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/resolve_lib.sh
. "$(dirname "$0")/resolve_lib.sh"

a_call_trace_gets_the_call()
{
	pasted call-trace
	is 4 "[   41.201281]  $ON_EXIT+0x2c/0x47 ($CALL)"
	is 5 "[   41.201290]  bpf_trampoline_51539607574+0x7c/0xd8 (for prog:12:calls)"
}

an_interrupted_instruction_gets_its_own_line()
{
	pasted interrupted
	is 1 "[   41.201113] RIP: 0010:$ON_EXIT+0x2c/0x47 ($NEXT)"
}

perfs_frames_survive_a_fold()
{
	local fold=$TOP/selftests/helpers/fold.sh

	pasted perf-script
	is 3 $'\t'"$ADDRESS $CALLS+0x22 ([kernel.kallsyms],./bpf/progs.bpf.c:19)"
	"$fold" <out >folded
	has "^shop;tc_run;$CALLS;bpf_ktime_get_ns 1$" folded
	has '^shop;__seccomp_filter;bpf_classic_filter 1$' folded

	# If a program has several functions, perf gives the main one a different tag than the
	# kernel does.
	filters "\t@ bpf_prog_0123456789abcdef_calls+0x22 (k)" \
		"\t@ bpf_prog_0123456789abcdef_calls+0x22 (k,./bpf/progs.bpf.c:19)"

	# Check that this test can fail: fold.sh drops a frame if the answer is put between its
	# address and its symbol.
	sed "s/$ADDRESS/& ($CALLS+0x22)/" "$input" | "$fold" >folded
	has '^shop;tc_run;bpf_ktime_get_ns 1$' folded
}

sample_time_picks_the_region()
{
	pasted perf-times
	has $'^\t'"ffffffffc016d670 $ON_EXIT\+0x14 .*CLOCK_MONOTONIC" <(sed -n 2p out)
	has $'^\t''ffffffffc016d670 [^ ]*_loops\+0x24 .*CLOCK_MONOTONIC' <(sed -n 5p out)
	gives 0 --from "$EXPORT" resolve --at 5.3 <"$input"
	[[ $(grep -c "$ON_EXIT" out) == 2 ]]

	# A frame isn't renamed after code that was born long after the sample.
	printf 'shop 1 1.000000: cpu-clock:\n\t%s [unknown] ([unknown])\n' $ADDRESS |
		gives 0 --from "$EXPORT" resolve
	has "^.$ADDRESS .unknown. \(.unknown.,$CALLS.*unsure:_it_didn't_live_at_that_time\)$" out
}

folded_stacks_keep_their_frames()
{
	pasted folded
	has '^shop;do_syscall_64;[^; ]*_loops\+0x24[^; ]* 12$' out
	filters "a b;0x$BACK;0x$BACK 3\n" "a b;$ON_EXIT+0x2c($CALL);$ON_EXIT+0x2c($NEXT) 3\n"
	filters "a;0x${BACK}_[k];asm_exc_nmi_[k] 3" "a;$ON_EXIT+0x2c($NEXT)_[k];asm_exc_nmi_[k] 3"
	filters "a;[unknown <$BACK>];f 3" "a;$ON_EXIT+0x2c($CALL);f 3"
	filters "3 f+5;$ON_EXIT+44;g+1" "3 f+5;$ON_EXIT+44($CALL);g+1"
	filters "a;0xffffffffc016d030 1" "a;bpf_classic_filter+0xc(bpf-classic) 1"
}

json_stays_json()
{
	local number=18446744072637307198

	pasted json-log
	jq -se '(.[0].stack | endswith("/0x5d (./bpf/progs.bpf.c:19)")) and
		(.[1].frame.address_resolved | endswith("progs.bpf.c:19"))' out >/dev/null
	has "\"address\":$number," out
	filters "[1, $number]" "[1, \"$number ($ANSWER)\"]"
	filters "{\"a\": \"$number\"}" "{\"a\": \"$number ($ANSWER)\"}"
	filters "[-$number, 0.$number, ${number}e1]" "[-$number, 0.$number, ${number}e1]"
	filters "\"$ON_EXIT\\\\u002B0x2c\\\\/0x47\"" "\"$ON_EXIT\\\\u002B0x2c\\\\/0x47 ($CALL)\""
	filters "{\"\\\\n    f+1\\\\n    $ON_EXIT+44\\\\n\": 3}" \
		"{\"\\\\n    f+1\\\\n    $ON_EXIT+44 ($CALL)\\\\n\": 3}"
	jq -nc --arg log "{\"ip\":$number}" '{$log}' | gives 0 --from "$EXPORT" resolve
	jq -e ".log | fromjson | .ip_resolved == \"$ANSWER\"" out >/dev/null
}

an_offset_past_the_end_is_flagged()
{
	pasted past-the-end
	has "^    [^ ]*_xdp_other\+146 \(outside that symbol: $ON_EXIT\+0x16 " out
	filters "  $CALLS+0x70\n" "  $CALLS+0x70 (outside that symbol)\n"
	echo "  bpf_prog_781927548a907026_on_iteration+238" | gives 0 --from "$EXPORT" resolve
	has 'outside that symbol: bpf_trampoline_6442467735\+0x12, freed at 5.749956720' out
}

another_boots_log_gets_no_line()
{
	pasted other-boot
	has 'other code at this address: is this from another boot' <(sed -n 2p out)
	lacks "calls|bpf\.c" out

	# A bare address later in that log gets no line either, until a frame's address and symbol
	# agree with the export again.
	{ cat "$input"; printf '%s\n' $ADDRESS "[<$ADDRESS>] $CALLS+0x22/0x5d" $ADDRESS; } |
		gives 0 --from "$EXPORT" resolve
	has "^$ADDRESS \(unsure: an earlier frame contradicted" <(sed -n 3p out)
	is 5 "$ADDRESS ($ANSWER)"
}

a_freed_symbol_gets_what_its_address_gets()
{
	pasted freed-symbol
	has '_b\+0x14/0x1c \(freed at 5.239516144, no line: ' out
	gives 0 --from "$EXPORT" resolve --at 5.2 ffffffffc016d760
	mv out by-address
	gives 0 --from "$EXPORT" resolve --at 5.2 bpf_prog_56111ab9b126635a_b+0x14/0x1c
	cmp out by-address
}

return_addresses_are_recognized()
{
	local symbol=$ON_EXIT+0x2c/0x47 sample='shop 4 [000] 9.000000: 1 cpu-clock:'
	local entry=asm_sysvec_apic_timer_interrupt

	each_gets $CALL "[<0>] $symbol" " => $symbol" " => 0x$BACK" " ? $symbol" "> $symbol" \
		"  sh-1 [000] ..... 9.000000: f <-0x$BACK" "lr : $symbol" "[ 9.000000]  0x$BACK" \
		"Dec  1 10:00:00 host kernel:  $symbol" "4,1,9000000,-; $symbol" \
		"[Tue Dec  1 10:00:00 2026]  $symbol [bpf]" "[ 9.000000][  T1]  $symbol" \
		"host kernel: trace#012 f+0x1/0x2#012 $symbol#012" \
		"\033[32m[ 9.000000]\033[0m $symbol" \
		"$sample\n\t401000 f (a.out)\n\t$BACK [unknown] ([unknown])" \
		"@[\n    f+1\n    $ON_EXIT+44\n]: 1" "\tf+1\n\t0x$BACK" \
		"  b'f'\n  $ON_EXIT+0x2c [bpf]" \
		"#2  0x$BACK in ?? ()" " #2 [ffffc90000003d10] $ON_EXIT at $BACK" "#2  0x$BACK" \
		"#2 at 0x$BACK ($symbol)" "#2  $symbol" "x\r $symbol\ry" "b'f+1\\\\n $symbol\\\\n'"
	each_gets $NEXT "pc : $symbol" "RIP: 0010:0x$BACK" "Call trace:\n $symbol" " $symbol (P)" \
		"$sample\n\t$BACK $ON_EXIT+0x2c (bpf)" "    $sample  $BACK [unknown] ([unknown])" \
		"$sample\n\tffffffff81000000 $entry+0x1a (k)\n\t$BACK [unknown] ([unknown])" \
		"    $entry+26\n    $ON_EXIT+44" "[<0>] el1h_64_irq+0x6c/0x70\n[<0>] $symbol" \
		"#0  0x$BACK in ?? ()" "#1  <signal handler called>\n#2  0x$BACK in ?? ()"
	filters "#2  0x$BACK in ?? ()\n" "#2  0x$BACK in $ON_EXIT+0x2c () at $CALL\n"
}

assume_sets_the_kind_of_address()
{
	filters "map[\n    $ON_EXIT+44\n" "map[\n    $ON_EXIT+44 ($EITHER)\n"
	filters " $BACK\n $BACK\n" \
		" $BACK ($ON_EXIT+0x2c $EITHER)\n $BACK ($ON_EXIT+0x2c $EITHER)\n"
	filters "$BACK" "$BACK ($ON_EXIT+0x2c $CALL)" --assume return
	filters "$BACK" "$BACK ($ON_EXIT+0x2c $NEXT)" --assume exact
	filters "RIP: $BACK" "RIP: $BACK ($ON_EXIT+0x2c $NEXT)" --assume return
	gives 0 --json --from "$EXPORT" resolve $BACK
	jq -e '.[0] | .line == 24 and .if_return_address.line == 23' out >/dev/null
	gives 2 --assume maybe resolve
}

a_symbol_is_an_argument()
{
	local form

	for form in $CALLS+0x22 $CALLS+0x22/0x5d $CALLS+34 calls+0x22 \
		    "f+0x1/0x2 $CALLS+0x22/0x5d"; do
		gives 0 --from "$EXPORT" resolve "$form"
		is 1 "$ADDRESS $ANSWER"
	done
	passes_again
	gives 1 --from "$EXPORT" resolve $CALLS+0x22/0x60
	gives 1 --from "$EXPORT" resolve nothing+0x1
	is 1 'nothing+0x1 unknown'
}

# copies COUNT: create ./copies, a directory like a copy of the module's debugfs files.  Its history
# has COUNT freed copies of one program, each with two source lines.
copies()
{
	local i start

	mkdir -p copies
	for ((i = 1; i <= $1; i++)); do
		printf -v start ffffffffd0%04x $i
		echo "${start}00-${start}40 bpf-prog $i 1.0 2.$i - - - - $CALLS" >&3
		printf '%s\n' "$i ${start}00 5 1 a.c" "$i ${start}10 6 1 a.c" >&4
	done 3>copies/history 4>copies/lines
	echo '# nothing lives' >copies/layouts
}

any_number_of_copies_agree_on_a_line()
{
	copies 500
	gives 0 --from copies export copies.elf
	gives 0 --from copies.elf resolve $CALLS+0x14
	has ' a.c:6; freed at .*; one of 500 copies$' out
	sed -i '$s/ 6 / 7 /' copies/lines
	echo " $CALLS+0x14/0x40" | gives 0 --from copies resolve
	has '/0x40 \(unsure: several regions fit that symbol\)$' out
}

a_filter_is_told_from_the_others()
{
	with_filters
	gives 0 --from filters resolve ffffffffc016d030 bpf_classic_filter+0x8/0x61c
	[[ $(grep -cF '; seccomp filter of 8 instructions held by my\040shop[412]' out) == 2 ]]
	gives 0 --from filters resolve ffffffffc016d840
	has '; socket filter of 3 instructions installed by dhcp\[7\]' out
	gives 1 --from filters resolve bpf_classic_filter+0x8
	has 'several regions fit that symbol' out
}

input_passes_if_addresses_are_hidden()
{
	local input=$TOP/selftests/host/data/pasted/call-trace.txt status=0

	copy hidden
	sed -i 's/^f[0-9a-f-]*/0000000000000000-0000000000000000/' hidden/{layouts,history}
	"$tool" --from hidden resolve <"$input" >out 2>message || status=$?
	((status == 3))
	cmp out "$input"
	has 'addresses are hidden' message
}

# is_refused: check that resolve rejects its standard input, and prints nothing but the message.
is_refused()
{
	gives 3 --from "$EXPORT" resolve
	has "^jitframe: the input isn't text: decompress it, or convert it" out
	[[ $(wc -l <out) == 1 && $(tail -c 1 out) == '' ]]
}

input_that_is_not_text_is_refused()
{
	local each

	for each in gzip xz 'iconv -t utf-16' 'iconv -t utf-16le' 'iconv -t utf-16be' \
		    'iconv -t utf-32'; do
		echo "at $ADDRESS" | $each | is_refused
	done

	# The first bytes of formats whose tools may not be installed.  In order: UTF-16BE with a
	# byte order mark, zstd, lz4, zip, bzip2, perf.data and a journal file.
	for each in '\xfe\xff\0a\0t\0\n' '\x28\xb5\x2f\xfd\x04\x58\xa1\0\0at ffff' \
		    '\x04\x22\x4d\x18\x64\x40\xa7\x14\0\0\x80at ffff' 'PK\x03\x04\x2d\0\0\0\x08\0' \
		    'BZh91AY&SY\x9d\x0a\xe3\x51\0\0\x04\x59\x80\0\x10\x40' \
		    'PERFILE2\x68\0\0\0\0\0\0\0' 'LPKSHHRH\0\0\0\0\x1c\0\0\0'; do
		printf '%b' "$each" | is_refused
	done
}

# A UTF-8 byte order mark, NULs at the start, a stray control character, Latin-1, a terminal's
# control characters, and damage after the first 16 bytes.
unusual_text_is_accepted()
{
	local start

	filters '\357\273\277 => @\r\n' "\357\273\277 => @ ($ANSWER)\r\n"
	for start in '\0\0\0\0' 'a\0b' 'd\351c. \377\376' '\a\b\f\033[0m\033[0m' \
		     'sixteen bytes in\0\0\1\2'; do
		filters "$start\n@\n" "$start\n@ ($ANSWER)\n"
	done
}

arguments_are_taken_as_pasted()
{
	local form

	for form in $ADDRESS 0x$ADDRESS 0X${ADDRESS^^} "[<$ADDRESS>]" "$ADDRESS"$'\r' " $ADDRESS," \
		    "Dec  1 10:00:00 host kernel: [  12.500000] RIP: 0010:0x$ADDRESS"; do
		gives 0 --from "$EXPORT" resolve "$form"
		[[ $(<out) == "$ADDRESS $ANSWER" ]]
	done
	gives 0 --from "$EXPORT" resolve --at '[    5.300000]' ffffffffc016d670
	has _on_exit out
}

the_filter_adds_answers()
{
	filters '[  1.5]  [<@>] ?\r\n' "[  1.5]  [<@>] ($ANSWER) ?\r\n"
	filters 'RIP: 0010:0x@' "RIP: 0010:0x@ ($ANSWER)"
	filters "${ADDRESS^^}\n" "${ADDRESS^^} ($ANSWER)\n"
	filters '\033[31m@\033[0m\n' "\033[31m@ ($ANSWER)\033[0m\n"
	filters " $CALLS+34\n" " $CALLS+34 (./bpf/progs.bpf.c:19)\n"
	filters " ? $CALLS+0x22/0x5d\n" " ? $CALLS+0x22/0x5d (./bpf/progs.bpf.c:19)\n"

	# resolve reads 64 KiB at a time.  Put the address across that boundary.
	filters '%65530s@\n' "%65530s@ ($ANSWER)\n"
}

the_filter_leaves_the_rest_alone()
{
	local text

	for text in '' '\n\n' '\0\377\376 caf\303\251\r' 'ffffffff81000000 ffffffffc016d979\n' \
		    '0@ @0 x@ @_ c016d93e' "$CALLS+0x5d $CALLS+0x22/0x60 $CALLS+ $CALLS"; do
		filters "$text" "$text"
	done
}

# Ten times as much input, both as more lines and as one longer word, must take no more memory.
the_filter_has_constant_memory()
{
	local lines sizes=()

	for lines in 50000 500000; do
		seq -f "%g [<$ADDRESS>] and $CALLS+0x28/0x5d" $lines >input
		printf '%0*d' $((40 * lines)) 0 >>input
		env time -f %M -o size "$tool" --from "$EXPORT" resolve <input |
			grep -c ':19) .*:21)$' >out
		[[ $(<out) == "$lines" ]]
		sizes+=("$(<size)")
	done
	echo "peak memory in KiB: ${sizes[*]}"
	((sizes[1] < sizes[0] + 1024))
}

a_long_line_of_json_is_resolved_whole()
{
	jq -nc --arg frame "$ON_EXIT+44" \
		'{stacks: [range(40000) | "\n    f+1\n    \($frame)\n"],
		  long: ("\($frame) " * 40000)}' |
		gives 0 --from "$EXPORT" resolve
	jq -e '(.stacks | map(select(test("common.h:23"))) | length) == 40000 and
		(.long | split("common.h:24") | length) == 40001' out >/dev/null
}

properties_hold_for_random_text()
{
	"$TOP/selftests/host/resolve_properties.py" "$tool" "$EXPORT" "${SEED:-1}"
}

run_tests a_call_trace_gets_the_call an_interrupted_instruction_gets_its_own_line \
	perfs_frames_survive_a_fold sample_time_picks_the_region \
	folded_stacks_keep_their_frames json_stays_json an_offset_past_the_end_is_flagged \
	another_boots_log_gets_no_line a_freed_symbol_gets_what_its_address_gets \
	return_addresses_are_recognized assume_sets_the_kind_of_address \
	a_symbol_is_an_argument any_number_of_copies_agree_on_a_line \
	a_filter_is_told_from_the_others \
	input_passes_if_addresses_are_hidden input_that_is_not_text_is_refused \
	unusual_text_is_accepted arguments_are_taken_as_pasted \
	the_filter_adds_answers the_filter_leaves_the_rest_alone the_filter_has_constant_memory \
	a_long_line_of_json_is_resolved_whole properties_hold_for_random_text
