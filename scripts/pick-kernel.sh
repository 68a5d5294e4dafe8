#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# pick-kernel.sh [NAME|DIRECTORY]: print the name by which the other scripts know a kernel.
#
# DIRECTORY is a built kernel tree, or the headers of an installed kernel.  It gets an entry of
# links in the cache, and isn't changed.  With no argument it is the default test kernel or, where
# that can't be fetched, the running one.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

# has OPTION [PATTERN-OF-VALUE]
has()
{
	grep -qx "CONFIG_$1=${2:-y}" "$tree/.config"
}

check_options()
{
	local option value missing=()

	while IFS='=' read -r option value; do
		has "${option#CONFIG_}" "[y$value]" || missing+=("$option")
	done < <(grep -h ^CONFIG_ "$TOP/selftests/config" "$TOP/scripts/config/guest.config")
	((!${#missing[@]})) || die "the tests need a kernel with ${missing[*]}; $tree isn't one"
}

# mentions HEADER WORD
mentions()
{
	grep -qsw "$2" {"$tree","$tree/source","/lib/modules/$release/source"}/"$1"
}

# The last column of kernels.conf.  No header tells of the first two.
lacks()
{
	printf ftrace-off,shared-redirection
	mentions include/uapi/linux/bpf.h BPF_MAP_TYPE_INSN_ARRAY || printf ,gotox
	mentions include/linux/bpf.h exception_cb && has UNWINDER_ORC || printf ,bpf-throw
	mentions arch/x86/include/asm/switch_to.h ret_from_fork_asm || printf ,fork-in-c
	has FAILSLAB && has FAULT_INJECTION_DEBUG_FS || printf ,failslab
	! has UNWINDER_ORC || printf ,frame-pointers
	if has PREEMPT_RT; then printf ,bpf-timer; else printf ,realtime; fi
	has FPROBE || printf ,fprobes
	has MITIGATION_RETPOLINE || has RETPOLINE || printf ,thunks
	has SCHED_CLASS_EXT || printf ,sched-ext
	has CGROUP_BPF || printf ,cgroup-bpf
	has NET_CLS_BPF m && has NET_SCH_INGRESS m || printf ,tc-filters
}

link_modules()
{
	local modules=root/lib/modules/$release

	mkdir -p root/lib/modules
	if [[ $image != "$tree"/* ]]; then
		ln -s "/lib/modules/$release" "$modules"
		return
	fi
	mkdir "$modules"
	cp "$tree"/modules.{order,builtin,builtin.modinfo} "$modules"
	find "$tree" -name '*.ko' -exec ln -sft "$modules" {} +
	quietly depmod.log depmod -b root "$release"
}

adopt()
{
	local uses=-

	ln -s "$tree" build
	ln -s "$image" vmlinuz
	echo "$release" >release
	link_modules
	! has KASAN && ! has PROVE_LOCKING || uses=slow
	echo "$name tree - $uses $(lacks)" >row
}

find_image()
{
	local file

	for file in "$tree/arch/x86/boot/bzImage" "/boot/vmlinuz-$release" \
		    "/lib/modules/$release/vmlinuz"; do
		[[ -e $file ]] || continue
		[[ -r $file ]] || die "can't read $file"
		echo "$file"
		return
	done
	die "$tree has no arch/x86/boot/bzImage, and Linux $release isn't installed: build it"
}

wanted=${1:-$DEFAULT_KERNEL}
if [[ ! ${1:-} && ! $DEBIAN ]]; then
	wanted=/lib/modules/$(uname -r)/build
	[[ -d $wanted ]] || die "the running kernel has no headers in $wanted: install them," \
		"or name a built kernel tree with KERNEL="
fi
if [[ $wanted != */* && ( ! -d $wanted || $(kernel_field "$wanted" from) ) ]]; then
	check_kernel "$wanted"
	echo "$wanted"
	exit
fi

[[ -d $wanted ]] || die "there is no directory $wanted: KERNEL= takes a built kernel tree"
tree=$(realpath "$wanted")
for file in .config include/generated/utsrelease.h Module.symvers; do
	[[ -f $tree/$file ]] || die "$tree is no built kernel tree: it has no $file"
done
release=$(cut -d '"' -f 2 "$tree/include/generated/utsrelease.h")
has X86_64 || die "$tree isn't for x86-64; arm64 is tested on the kernels of kernels.conf"
check_options
image=$(find_image)
"$TOP/scripts/setup.sh" test
name=${release//[^[:alnum:].-]/_}-$(sha256sum <<<"$tree" | head -c 6)
cached "kernels/$name" "$(stat -Lc '%s %Y' "$image" "$tree/Module.symvers" "$0")" adopt
echo "$name"
