/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's side of <arch/compat.h>. */
#ifndef _JF_ARCH_X86_COMPAT_CPU_H
#define _JF_ARCH_X86_COMPAT_CPU_H

#include <linux/kallsyms.h>
#include <linux/sched/task_stack.h>
#include <linux/static_call.h>
#include <asm/insn.h>
#include <asm/stacktrace.h>

/* A static call is a direct one, which IBT doesn't check. */
#define JF_DECLARE_CALL(name)		DECLARE_STATIC_CALL(jf_##name, name)
#define JF_DEFINE_CALL(name)		DEFINE_STATIC_CALL_RET0(jf_##name, name)
#define JF_BIND_CALL(name, address)	static_call_update(jf_##name, address)
#define JF_CALL(name)			static_call(jf_##name)

/* Only kernels whose ORC unwinder knows BPF frames have this. */
bool bpf_has_frame_pointer(unsigned long ip);

static __always_inline bool jf_in_vmlinux(unsigned long addr)
{
	return addr - __START_KERNEL_map < KERNEL_IMAGE_SIZE;
}

/* The probe lies after any ENDBR, and call-depth tracking needs the true start. */
static inline unsigned long jf_probed_function(unsigned long probe)
{
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol(symbol, probe);
	return strstr(symbol, "+0x4/") ? probe - 4 : probe;
}

static inline int jf_current_syscall(void)
{
	return task_pt_regs(current)->orig_ax;
}

#endif /* _JF_ARCH_X86_COMPAT_CPU_H */
