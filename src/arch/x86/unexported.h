/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Wrappers for the unexported x86-64 functions and variables that jitframe uses: those of the
 * unwinders, of optimised kprobes, and of the retpoline and return thunks.
 */
#ifndef _JF_ARCH_X86_UNEXPORTED_H
#define _JF_ARCH_X86_UNEXPORTED_H

#include <linux/kprobes.h>

#include "compat/imports.h"

static inline int jf_get_stack_info(unsigned long sp, struct task_struct *task,
				    struct stack_info *info, unsigned long *visited)
{
	return jf_call(get_stack_info)((void *)sp, task, info, visited);
}

/*
 * Return true if the kernel's ORC unwinder can unwind from @addr, an address in generated code,
 * without jitframe.  It can in ftrace's trampolines and, on newer kernels, in BPF code that has set
 * up its frame pointer.
 */
static inline bool jf_orc_knows(unsigned long addr)
{
	return jf_call(ftrace_ops_trampoline)(addr) || jf_call(bpf_has_frame_pointer)(addr);
}

/*
 * Call rethook_find_ret_addr(), as the kernel's unwinders do: return the address that a rethook has
 * replaced at the stack address @slot, and advance *@cursor.  Returns 0 if there is no such hook.
 */
static inline unsigned long jf_undo_rethook(struct task_struct *task, unsigned long slot,
					    struct llist_node **cursor)
{
	return jf_call(rethook_find_ret_addr)(task, slot, cursor);
}

/* Optimised kprobes, which replace the probed instruction with a jump to a generated buffer. */

/*
 * Return the size of the template that the kernel copies to the start of each optimised kprobe's
 * buffer.  The template saves the registers, calls the kprobe's handler, and restores the
 * registers.
 */
static inline u32 jf_optprobe_template_size(void)
{
	return jf_kernel.optprobe_template_end - jf_kernel.optprobe_template_entry;
}

/*
 * Return the struct optimized_kprobe that contains @probe, or NULL if @probe is not an aggregate
 * kprobe.  With CONFIG_OPTPROBES, the kernel allocates every aggregate kprobe as part of such a
 * structure, whether or not it is optimised at the moment.
 */
static inline const struct optimized_kprobe *jf_optimized_kprobe(const struct kprobe *probe)
{
	if ((const void *)probe->pre_handler != jf_kernel.aggr_pre_handler)
		return NULL;
	return container_of(probe, struct optimized_kprobe, kp);
}

/*
 * Find the part of vmlinux that holds the retpolines and the return thunks.  Store its start in
 * *@start, and return its size.  Returns 0 if the kernel has no thunks, or if the symbols are not
 * laid out as expected.
 */
static inline unsigned long jf_thunk_section(unsigned long *start)
{
	/*
	 * Some kernels have no __indirect_thunk_end.  In those, the static calls' trampolines
	 * directly follow the thunks.
	 */
	const u8 *end = jf_kernel.__indirect_thunk_end ?: jf_kernel.__static_call_text_start;
	const u8 *first = jf_kernel.__x86_indirect_thunk_rax;

	*start = (unsigned long)first;
	return first && end > first && end - first <= 2 * PAGE_SIZE ? end - first : 0;
}

/*
 * With the SRSO mitigation on AMD Zen 3 and 4, functions return through srso_alias_return_thunk.
 * That thunk calls srso_alias_safe_ret, which lies just before it.  The linker puts the two at the
 * end of the entry code, outside the range that jf_thunk_section() gives.
 *
 * Store the address of srso_alias_safe_ret in *@start.  Return the size of the range from there up
 * to and including the first byte of srso_alias_return_thunk, where its call instruction starts.
 * Returns 0 if the kernel lacks these symbols, or if they are not laid out as expected.
 */
static inline unsigned long jf_srso_alias_section(unsigned long *start)
{
	const u8 *first = jf_kernel.srso_alias_safe_ret, *last = jf_kernel.srso_alias_return_thunk;

	*start = (unsigned long)first;
	return first && last > first && last - first <= SMP_CACHE_BYTES ? last + 1 - first : 0;
}

/*
 * Return true if @at is the return thunk that the kernel has selected: the code that functions jump
 * to instead of executing "ret".
 */
static inline bool jf_returns_through(const u8 *at)
{
	return jf_kernel.x86_return_thunk && at == *jf_kernel.x86_return_thunk;
}

#endif /* _JF_ARCH_X86_UNEXPORTED_H */
