#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# pick-kernel.sh [NAME|DIRECTORY]: turn the user's KERNEL= into the name by which the other scripts
# know that kernel, and print the name.
#
# NAME is a kernel in kernels.conf.  DIRECTORY is a built kernel tree, or the headers of an
# installed kernel.  For a DIRECTORY, this script makes an entry in the cache that links to its
# files, and changes nothing in DIRECTORY itself.
#
# With no argument, pick the first kernel in kernels.conf.  Only Debian 12 and 13 can download that
# kernel, so on other systems pick the running kernel.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

# has OPTION [VALUE]: succeed if the tree's .config sets OPTION to VALUE, a pattern that is "y" by
# default.
has()
{
	grep -qx "CONFIG_$1=${2:-y}" "$tree/.config"
}

# Print the options that the selftests and the guest need, as lines of a .config.  RHEL 9 has no 9p,
# so virtiofs will do instead.  arm64 has livepatch only in recent kernels, so it isn't needed
# there.
needed_options()
{
	grep -h ^CONFIG_ "$TOP/selftests/config" "$TOP/scripts/config/guest.config"
	if has ARM64; then
		printf 'CONFIG_%s=y\n' PCI_HOST_GENERIC SERIAL_AMBA_PL011_CONSOLE SERIAL_8250_PCI
	else
		printf 'CONFIG_%s\n' ACPI=y LIVEPATCH=y
	fi
	has VIRTIO_FS '[ym]' || printf 'CONFIG_%s\n' NET_9P_VIRTIO=m 9P_FS=m
}

# Exit with a message unless the tree has every option that needed_options() prints.
check_options()
{
	local option value missing=()

	while IFS='=' read -r option value; do
		has "${option#CONFIG_}" "[y$value]" || missing+=("$option")
	done < <(needed_options)
	((!${#missing[@]})) || die "$tree lacks options that the tests need:" \
		"enable ${missing[*]}, and build it again"
}

# mentions HEADER WORD: succeed if WORD occurs in HEADER, a path within the kernel's source.
mentions()
{
	grep -qsw "$2" {"$tree","$tree/source","/lib/modules/$release/source"}/"$1"
}

# Print what the LACKS column of kernels.conf would say for this tree: the features whose tests may
# skip.  Neither .config nor a header shows whether a kernel lacks ftrace-off or shared-redirection,
# so always allow those tests to skip.
lacks()
{
	printf ftrace-off,shared-redirection
	mentions include/uapi/linux/bpf.h BPF_MAP_TYPE_INSN_ARRAY || printf ,gotox
	# If arch_bpf_stack_walk() is only the weak default, the CPU's JIT can't run bpf_throw().
	mentions include/linux/bpf.h exception_cb && ! has UNWINDER_FRAME_POINTER &&
		! grep -qs " W arch_bpf_stack_walk$" "$tree/System.map" \
			"/boot/System.map-$release" ||
		printf ,bpf-throw
	has DYNAMIC_FTRACE_WITH_DIRECT_CALLS || printf ,fentry
	has LIVEPATCH || printf ,livepatch
	! has ARM64 || printf ,stepped-kprobes
	has PREEMPT || has PREEMPT_LAZY || printf ,preemption
	mentions arch/x86/include/asm/switch_to.h ret_from_fork_asm || printf ,fork-in-c
	mentions include/linux/bpf.h arch_alloc_bpf_trampoline || printf ,trampoline-packs
	has FAILSLAB && has FAULT_INJECTION_DEBUG_FS || printf ,failslab
	! has UNWINDER_ORC || printf ,frame-pointers
	if has PREEMPT_RT; then printf ,bpf-timer; else printf ,realtime; fi
	has FPROBE || printf ,fprobes
	has FPROBE_EVENTS || printf ,fprobe-events
	has MITIGATION_RETPOLINE || has RETPOLINE || printf ,thunks
	has SCHED_CLASS_EXT || printf ,sched-ext
	has CGROUP_BPF || printf ,cgroup-bpf
	! has ARM64 && has NET_CLS_BPF m && has NET_SCH_INGRESS m && has NET_SCH_PRIO m ||
		printf ,tc-filters
}

# Make root/lib/modules/RELEASE, in which guest.sh looks for the kernel's drivers.  For an installed
# kernel it is a link to /lib/modules.  For a built tree it has a link to each of the tree's
# modules.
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

# Fill the current directory with what kernel.sh makes for a test kernel, and with the file "row",
# which stands in for a row of kernels.conf.
make_cache_entry()
{
	local uses=-

	ln -s "$tree" build
	ln -s "$image" vmlinuz
	echo "$release" >release
	link_modules
	! has KASAN && ! has PROVE_LOCKING || uses=slow
	echo "$name tree - $uses $(lacks)" >row
}

# Print the path of the kernel's bootable image, from the tree or from where it is installed.
find_image()
{
	local file

	for file in "$tree/$built_image" "/boot/vmlinuz-$release" \
		    "/lib/modules/$release/vmlinuz"; do
		[[ -e $file ]] || continue
		[[ -r $file ]] || die "can't read $file: make it readable, or run this as root"
		echo "$file"
		return
	done
	die "$tree has no $built_image, and Linux $release isn't installed: build it"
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
	[[ -f $tree/$file ]] || die "$tree has no $file: build the kernel and its modules there"
done
release=$(cut -d '"' -f 2 "$tree/include/generated/utsrelease.h")
# The other scripts tell an arm64 kernel by the end of its name.
if has ARM64; then
	built_image=arch/arm64/boot/Image suffix=-arm64
else
	has X86_64 || die "$tree is for neither x86-64 nor arm64, the CPUs that jitframe supports"
	built_image=arch/x86/boot/bzImage suffix=''
fi
check_options
image=$(find_image)
"$TOP/scripts/setup.sh" test
name=${release//[^[:alnum:].-]/_}-$(sha256sum <<<"$tree" | head -c 6)$suffix
cached "kernels/$name" "$(stat -Lc '%s %Y' "$image" "$tree/Module.symvers" "$0")" make_cache_entry
echo "$name"
