#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# offline_test.sh TOOL: test the jitframe command on exports and on copies of the debugfs files,
# which needs no kernel.
#
# data/export-v1.elf was made in an x86-64 6.12 guest, with the sample module and the workloads
# fexit_on_program, optimized_kprobe and socket_filter. data/export-v2.elf is a similar export from
# arm64.  Every later version of the command must be able to read both.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"

version_1_opens_whole()
{
	gives 0 --from "$EXPORT" list
	[[ $(wc -l <out) == 18 ]]
	has '^ffffffffc016db4c +71 bpf-prog +exact +18 tracing +.*_on_exit +prog:12:calls$' out
	gives 0 --from "$EXPORT" show calls
	has '0x0027 +./bpf/progs.bpf.c:21: if \(shared.input\)$' out
	gives 0 --from "$EXPORT" show ffffffffc04f0180
	has '0x0064 +copy of ffffffffacee7a17, whose rsp is rsp\+0' out
	gives 0 --from "$EXPORT" resolve --at 5.3 ffffffffc016d670
	has '_on_exit\+0x14; freed at 5.397548481' out
	gives 0 --from "$EXPORT" resolve ffffffffc016d670
	has '_loops\+0x24 .*progs.bpf.c:[0-9]+; bpf_prog_[0-9a-f]+_on_exit was here until' out
}

version_2_opens_whole()
{
	local EXPORT=${EXPORT%v1.elf}v2.elf edit

	gives 0 --from "$EXPORT" list
	[[ $(wc -l <out) == 14 ]]
	gives 0 --from "$EXPORT" show ffff80008014e2c0
	has "0x0008 +return address in x30, the traced function's at x29\+8, x29 saved at" out
	gives 0 --json --from "$EXPORT" show ffff80008014e2c0
	jq -e '.[0].rows[0].ra == ["x30", "x9"]' out >/dev/null
	gives 0 --from "$EXPORT" resolve ffff80008014dbec
	has '_calls\+0x64 .*progs.bpf.c:[0-9]+' out

	copy arm64
	gives 0 --from arm64 export arm64.elf
	has 'Machine: +AArch64' <(readelf -h arm64.elf)
	"$TOP/selftests/helpers/frames_agree.sh" arm64.elf arm64/layouts >out
	has '^[0-9]{2} rows agree' out
	sed -i 's/ra=x30,x9/ra=x10,x30/' arm64/layouts
	if "$TOP/selftests/helpers/frames_agree.sh" arm64.elf arm64/layouts >out; then
		echo "a wrong register went unnoticed"
		return 1
	fi
	for edit in 's/cpu aarch64/cpu vax/' '/^# cpu/d' 's/ ra=x30$//' s/ra=x30,x9/ra=x30,x8/; do
		copy arm64
		sed -i "$edit" arm64/layouts
		gives 3 --from arm64 list
	done
}

an_export_of_an_export_is_the_same()
{
	gives 0 --json --from "$EXPORT" export again.elf
	jq -e '.version == 1' out >/dev/null
	[[ $(stat -c %a again.elf) == 600 ]]
	"$tool" -j -f "$EXPORT" show calls >first.json
	"$tool" -j -f again.elf show calls >again.json
	cmp first.json again.json
	addr2line -fe again.elf $ADDRESS | xargs >out
	has "^$CALLS .*bpf/progs.bpf.c:19$" out
}

readelf_agrees_with_the_layouts()
{
	copy rows
	printf '%s\n' 'ffffffffd0000000-ffffffffd0100000 test partial - - owner gaps' \
		'	+0x0000 unknown conflict' '	+0x0010 cfa=dx+16384 bp=cfa-16384' \
		'	+0x0020 unknown sp-lost' '	+0xfffff cfa=sp+8 bp=same' >>rows/layouts
	gives 0 --from rows export rows.elf
	"$TOP/selftests/helpers/frames_agree.sh" rows.elf rows/layouts >out
	has '^[0-9]{3} rows agree' out

	sed -i 's/cfa=sp+40 /cfa=sp+48 /' rows/layouts
	if "$TOP/selftests/helpers/frames_agree.sh" rows.elf rows/layouts >out; then
		echo "a wrong row went unnoticed"
		return 1
	fi
}

json_has_every_answer()
{
	gives 0 --json --from "$EXPORT" list
	jq -e 'length == 17 and (.[] | select(.id == 18) | .target == "prog:12:calls")' out
	gives 0 --json --from "$EXPORT" show calls
	jq -e '.[0] | .rows[2].base == "bp" and .rows[2].bp == -16 and .lines[1].line == 19' out
	gives 1 --json --from "$EXPORT" resolve $ADDRESS 1
	jq -e '.[0].offset == 34 and .[0].line == 19 and .[1].found == false' out
	printf 'a\n%s\n' $ADDRESS | gives 0 --json --from "$EXPORT" resolve
	jq -e '.input_line == 2 and .name == "'$CALLS'"' out
	"$tool" --json --from missing list 2>/dev/null >out || true
	jq -e '.error | test("missing: No such file")' out
} >/dev/null

names_stay_text()
{
	local name='a\040b\012\033[2J"\134\377'

	copy names
	printf '%s\n' "ffffffffd0000000-ffffffffd0000010 test exact - - owner $name" \
		'	+0x0000 cfa=sp+8 bp=same' >>names/layouts
	gives 0 --from names export names.elf
	gives 0 --from names.elf resolve ffffffffd0000001
	[[ $(<out) == "ffffffffd0000001 $name+0x1" ]]
	gives 0 --from names.elf show "$name"
	gives 0 --json --from names.elf list
	jq -e '.[-1].name == "a b\n\u001b[2J\"\\\ufffd"' out >/dev/null
	readelf -sW names.elf | grep -F "$name" >/dev/null
	gives 1 --from names.elf show $'\033[2J'
	lacks $'\033' out
}

bad_exports_are_refused()
{
	local size offset note status

	size=$(stat -c %s "$EXPORT")
	for offset in 0 3 64 1000 $((size - 1)); do
		head -c $offset "$EXPORT" >bad
		gives 3 --from bad list
		has 'bad is damaged or not an export .*: copy or export it again' out
	done
	gives 3 --from /bin/sh list
	has 'damaged or not an export' out

	# Change one byte at a time.  The command must either refuse the file or give the same
	# output as before.
	"$tool" --json --from "$EXPORT" show calls >good
	for ((offset = 0; offset < size; offset += 211)); do
		cat "$EXPORT" >bad
		overwrite bad $offset '\252'
		status=0
		"$tool" --json --from bad show calls >out 2>&1 || status=$?
		((status == 3)) || cmp out good
	done

	note=$(readelf -SW "$EXPORT" | awk '/note.jitframe/ { print $(NF - 5) }')
	cat "$EXPORT" >newer
	overwrite newer $((0x$note + 24)) '\003'
	gives 3 --from newer list
	has 'format version 3, and this jitframe reads up to 2: use a newer one' out
}

bad_copies_are_refused()
{
	local edit

	for edit in 2s/-/=/ 2d 3d 3s/sp+8/sp+99999/ 4s/0x0005/0xffff/ 3s/=sp/=r9/ 8s/f/0/; do
		copy bad-copy
		sed -i "$edit" bad-copy/layouts
		gives 3 --from bad-copy list
		has 'bad-copy is damaged: line [0-9]+ of its layouts: expected ' out
	done
	copy bad-copy
	sed -i 's/$/\r/' bad-copy/*
	gives 0 --from bad-copy resolve $ADDRESS
	has "$CALLS\+0x22; .*no line: only an export" out
}

a_failed_export_loses_nothing()
{
	mkdir target
	echo precious >target/file
	gives 3 --from missing export target/file
	(
		trap '' XFSZ
		ulimit -f 4
		gives 3 --from "$EXPORT" export target/file
	)
	has "can't write target/file: File too large" out
	[[ $(cat target/*) == precious ]]
	gives 3 --from "$EXPORT" export target
	gives 3 --from "$EXPORT" export no/such/file
	has 'No such file or directory' out
}

export_writes_to_standard_output()
{
	"$tool" --from "$EXPORT" export - | cat >piped.elf
	[[ ! -e - ]]
	gives 0 --from "$EXPORT" export named.elf
	cmp piped.elf named.elf
	gives 2 --json --from "$EXPORT" export -
	"$tool" --from "$EXPORT" export - >/dev/full 2>out && return 1
	has 'No space left' out
}

# A preloaded library replaces fsync(), to raise the signal just after export has written its
# temporary file.
a_signal_leaves_no_temporary_file()
{
	local signal status

	mkdir signalled
	cc -shared -fPIC -o raise.so -x c - <<-'END'
		#include <signal.h>
		#include <stdlib.h>
		int fsync(int fd) { return raise(atoi(getenv("SIGNAL"))); }
	END
	for signal in 1 10 15; do
		status=0
		# Under nohup, SIGHUP is ignored and a shell's "trap" can't undo that, so have env
		# restore the default action.
		env --default-signal=$signal SIGNAL=$signal LD_PRELOAD=./raise.so \
			ASAN_OPTIONS=verify_asan_link_order=0 \
			"$tool" --from "$EXPORT" export signalled/file || status=$?
		((status == 128 + signal))
		[[ $(ls signalled) == file ]]
		gives 0 --from signalled/file list
	done 2>/dev/null
}

# field NUMBER: print that column of ./out on one line, without the heading.
field()
{
	awk -v number="$1" 'NR > 1 { print $number }' out | xargs
}

selectors_choose_as_bpftools_do()
{
	gives 0 --from "$EXPORT" list id 13
	[[ $(field 1) == "ffffffffc016d64c ffffffffc016d724" ]]
	gives 0 --from "$EXPORT" list id 12 name calls
	[[ $(field 7) == "$CALLS" ]]
	gives 0 --from "$EXPORT" show tag 1C640A150E01166E
	has "$CALLS" out
	gives 0 --from "$EXPORT" list kind bpf-classic
	[[ $(field 2) == "1564 63" ]]
	gives 1 --from "$EXPORT" list id 12 kind sample
	has 'no region has id 12 and matches the other selectors' out
	gives 2 --from "$EXPORT" list id x
	gives 2 --from "$EXPORT" list tag 12
	gives 2 --from "$EXPORT" list calls
	has "'calls' isn't a selector" out

	with_filters
	gives 0 --from filters list pid 412
	has '^START .* TYPE +NAME +TARGET +LENGTH +PID +COMM$' out
	has ' seccomp +bpf_classic_filter +- +8 +412 +my\\040shop$' out
	gives 0 --json --from filters list pid 7
	jq -e '.[0] | .type == "socket" and .filter.comm == "dhcp" and .filter.length == 3' out
} >/dev/null

lists_columns_are_aligned()
{
	gives 0 --from "$EXPORT" list
	awk '{ print index($0, " " $3 " "), index($0, " " $7 " "), length($0) - length($8) }' out |
		sort -u >places
	[[ $(wc -l <places) == 1 ]] || has 'one set of places' places
}

history_and_stats_read_an_export()
{
	gives 0 --from "$EXPORT" history
	[[ $(wc -l <out) == 27 ]]
	field 6 | xargs -n 1 | sort -nc
	gives 0 --from "$EXPORT" history name b
	[[ $(field 4) == "4 10" && $(field 6) == "5.239516144 5.545517750" ]]
	gives 0 --json --from "$EXPORT" history id 6
	jq -e '.[0].died == 5.397548481 and .[0].has_lines == false' out >/dev/null

	copy counted
	sed -i 's/^hits .*/hits 70/; s/^miss_unknown_row .*/miss_unknown_row 3/' counted/stats
	gives 0 --from counted stats
	has "^unwound +70 frames were unwound with jitframe's unwind data$" out
	has '^missed +3 frames had an unknown stack layout' out
	lacks RCU out
	gives 0 --json --from counted stats
	jq -e '.mended == 70 and .missed == 3 and .births == 43' out >/dev/null
	jq -e '.hook_live == true and has("features_off") and .features_off == null' out >/dev/null
	sed -i 's/^hook_live .*/hook_live 0/' counted/stats
	gives 0 --json --from counted stats
	jq -e '.hook_live == false' out >/dev/null
	sed -i '/^hits_/d; /^compiled_mended /d' counted/stats
	printf '%s\n' 'hits_unreliable 2' 'hits_in_thunks 4' 'compiled_mended 5' \
		'hits_as_stock 60' >>counted/stats
	gives 0 --from counted stats
	has '^unwound +5 callers were found' out
	has '^fixed +19 frames would have been missing or wrong' out
	grep -A1 "unwound with jitframe's unwind data" out >part
	has "^of those +2 were in a kprobe's code, and left the trace unreliable" part
	gives 2 --from counted stats 1
	gives 2 stats 0
	gives 2 stats 1 x
}

# completes WORD...: print the completions that bash would offer for the last WORD.
completes()
{
	COMP_WORDS=("$tool" "$@") COMP_CWORD=$#
	_jitframe
	echo "${COMPREPLY[*]}"
}

each_command_has_help_and_completion()
{
	local commands command

	# shellcheck source=src/tool/jitframe.bash
	. "$TOP/src/tool/jitframe.bash"
	gives 0 --help
	commands=$(awk '/^  [a-z]/ { print $1 }' out | xargs)
	[[ $(completes '') == "$commands" ]]
	for command in $commands; do
		gives 0 "$command" --help
		has "^Usage: jitframe .OPTION\.\.\.. $command" out
		has "^\.B[IR]? $command( |\$)" "$TOP/docs/jitframe.8"
	done
	lacks --from out
	[[ $(completes resolve --as) == --assume && $(completes resolve --assume r) == return ]]
	[[ $(completes -f "$EXPORT" show cal) == calls ]]
	[[ $(completes -f "$EXPORT" list kind kp) == "kprobe-buffer kprobe-slot" ]]
	[[ $(completes -f "$EXPORT" history tag 56) == 56111ab9b126635a ]]
}

bad_usage_is_explained()
{
	gives 2
	has '^Usage' out
	gives 2 lsit
	has "no command 'lsit'" out
	gives 2 show
	has 'show takes NAME\|ADDRESS' out
	gives 2 --frm x list
	gives 2 --from "$EXPORT" --a 5 resolve "$ADDRESS"
	has "there is no option '--a'" out
	gives 2 --at yesterday resolve
	has "seconds since boot.*not 'yesterday'" out
	gives 2 --from "$EXPORT" resolve oops.txt
	has 'give it as standard input' out
	gives 0 --help
	gives 0 --version
	has "^jitframe $VERSION$" out
}

run_tests version_1_opens_whole version_2_opens_whole an_export_of_an_export_is_the_same \
	readelf_agrees_with_the_layouts json_has_every_answer names_stay_text \
	bad_exports_are_refused bad_copies_are_refused a_failed_export_loses_nothing \
	export_writes_to_standard_output a_signal_leaves_no_temporary_file \
	selectors_choose_as_bpftools_do lists_columns_are_aligned history_and_stats_read_an_export \
	each_command_has_help_and_completion bad_usage_is_explained
