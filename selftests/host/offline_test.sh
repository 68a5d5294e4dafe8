#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# offline_test.sh TOOL: the jitframe command on files, with no kernel.
#
# data/export-v1.elf was made in a 6.12 guest, with the sample and the workloads
# fexit_on_program, optimized_kprobe and socket_filter.  export-v2.elf is its like from arm64.
# Both must stay readable.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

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

# filters INPUT OUTPUT: both are formats for printf, in which @ is the address.
# shellcheck disable=SC2059
filters()
{
	printf -- "${1//@/$ADDRESS}" | gives 0 --from "$EXPORT" resolve
	cmp out <(printf -- "${2//@/$ADDRESS}") || { cat -v out; return 1; }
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

version_1_opens_whole()
{
	gives 0 --from "$EXPORT" list
	[[ $(wc -l <out) == 18 ]]
	has '^ffffffffc016db4c +71 bpf-prog +exact +18 tracing +.*_on_exit prog:12:calls$' out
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
	cmp <("$tool" -j -f "$EXPORT" show calls) <("$tool" -j -f again.elf show calls)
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
	filters "\t@ $CALLS+0x22 (bpf)\n" "\t@ ($ANSWER) $CALLS+0x22 (bpf)\n"
	filters " $CALLS+34\n" " $CALLS+34 (./bpf/progs.bpf.c:19)\n"
	filters " ? $CALLS+0x22/0x5d\n" " ? $CALLS+0x22/0x5d (./bpf/progs.bpf.c:19)\n"

	# The input is read in pieces of 64 KiB.
	filters '%65530s@\n' "%65530s@ ($ANSWER)\n"
}

the_filter_leaves_the_rest_alone()
{
	local text

	for text in '' '\n\n' '\0\377\376 caf\303\251\r' 'ffffffff81000000 ffffffffc016d979\n' \
		    '0@ @0 x@ @_ c016d93e' "$CALLS+0x5d $CALLS+0x22/0x60 $CALLS+ $CALLS"; do
		filters "$text" "$text"
	done
	printf '\377\376f\0' | gives 3 --from "$EXPORT" resolve
	has 'the input is UTF-16' out
}

# Ten times the input, in lines or in one word, takes no more memory.
the_filter_has_constant_memory()
{
	local lines sizes=()

	for lines in 50000 500000; do
		seq -f "%g [<$ADDRESS>] $CALLS+0x27/0x5d" $lines >input
		printf '%0*d' $((40 * lines)) 0 >>input
		env time -f %M -o size "$tool" --from "$EXPORT" resolve <input |
			grep -c ':19) .*:21)$' >out
		[[ $(<out) == "$lines" ]]
		sizes+=("$(<size)")
	done
	echo "peak memory in KiB: ${sizes[*]}"
	((sizes[1] < sizes[0] + 1024))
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
		has 'bad is damaged or no export .*: copy or export it again' out
	done
	gives 3 --from /bin/sh list
	has 'damaged or no export' out

	# A changed byte is noticed, or else lies where it changes no answer.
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
		has 'bad-copy is damaged: line [0-9]+ of its layouts lacks' out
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

bad_usage_is_explained()
{
	gives 2
	has '^Usage' out
	gives 2 lsit
	has "no command 'lsit'" out
	gives 2 show
	has 'show takes NAME\|ADDRESS' out
	gives 2 --frm x list
	gives 2 --at yesterday resolve
	has "seconds since boot.*not 'yesterday'" out
	gives 2 --from "$EXPORT" resolve oops.txt
	has 'give it as standard input' out
	gives 0 --help
	gives 0 --version
	has "^jitframe $VERSION$" out
}

run_tests version_1_opens_whole version_2_opens_whole an_export_of_an_export_is_the_same \
	readelf_agrees_with_the_layouts arguments_are_taken_as_pasted the_filter_adds_answers \
	the_filter_leaves_the_rest_alone the_filter_has_constant_memory json_has_every_answer \
	names_stay_text bad_exports_are_refused bad_copies_are_refused \
	a_failed_export_loses_nothing bad_usage_is_explained
