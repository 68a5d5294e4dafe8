#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fuzz-tool.sh text|export DIRECTORY [LIBFUZZER-OPTION...]: fuzz the jitframe command.  "text"
# fuzzes the input of "jitframe resolve", and "export" fuzzes the reader of the ELF files that
# "jitframe export" writes.  The seeds, the corpus and the log go under DIRECTORY.  The fuzzer's
# source is selftests/host/fuzz_tool.c.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[[ $# -ge 2 && $1 =~ ^(text|export)$ ]] ||
	die "usage: fuzz-tool.sh text|export DIRECTORY [LIBFUZZER-OPTION...]"
data=$TOP/selftests/host/data fuzzer=$TOP/build/host/fuzz-tool
export TARGET=$1 EXPORT=$data/export-v1.elf
"$TOP/scripts/setup.sh" test fuzz
MAKEFLAGS='' make -s -C "$TOP/selftests/host" "$fuzzer"
mkdir -p "$2/$TARGET"/{corpus,seeds}
cd "$2/$TARGET"

if [[ $TARGET == text ]]; then
	for file in "$data"/pasted/*; do
		cp "$file" seeds
		jq -Rs '{stack: ., at: [18446744072637307198]}' "$file" >"seeds/${file##*/}.json"
	done
	length=2048
else
	for file in "$data"/*.elf; do
		cp "$file" seeds
		for text in stats layouts history programs; do
			objcopy -I elf64-little --dump-section ".jitframe.$text=text" "$file" rest
			cat text <(printf '\0')
		done >"seeds/${file##*/}.texts"
	done
	printf '%b\0' 'loaded_ns 1\n' '# none\n' \
		'ffffffffd0000000-ffffffffd0000040 bpf-prog 1 1.0 2.0 socket 3 7 sh name\n' '' \
		'1 ffffffffd0000010 5 1 a.c\n' 'name target\n' >seeds/freed
	length=65536
fi
# A corrupt section header can claim a huge size.  The tool refuses such a file when the allocation
# fails, so have ASan's malloc() return NULL and not abort.
ASAN_OPTIONS=allocator_may_return_null=1 quietly fuzz.log "$fuzzer" -max_len=$length -timeout=10 \
	"${@:3}" corpus seeds
grep -E '^(INFO: Seed|Done)' fuzz.log
