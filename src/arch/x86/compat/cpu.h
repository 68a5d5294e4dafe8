/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's side of <arch/compat.h>. */
#ifndef _JF_ARCH_X86_COMPAT_CPU_H
#define _JF_ARCH_X86_COMPAT_CPU_H

#include <linux/kallsyms.h>
#include <asm/insn.h>
#include <asm/stacktrace.h>

/* Only kernels whose ORC unwinder knows BPF frames have this. */
bool bpf_has_frame_pointer(unsigned long ip);

static __always_inline bool jf_in_vmlinux(unsigned long addr)
{
	return addr - __START_KERNEL_map < KERNEL_IMAGE_SIZE;
}

static inline bool jf_touches_vmlinux(unsigned long start, unsigned long last)
{
	return start < __START_KERNEL_map + KERNEL_IMAGE_SIZE && last >= __START_KERNEL_map;
}

/* The probe lies after any ENDBR, and call-depth tracking needs the true start. */
static inline unsigned long jf_probed_function(unsigned long probe)
{
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol(symbol, probe);
	return strstr(symbol, "+0x4/") ? probe - 4 : probe;
}

#endif /* _JF_ARCH_X86_COMPAT_CPU_H */
