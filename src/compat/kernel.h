/* SPDX-License-Identifier: GPL-2.0 */
/* Questions for the kernel, and lists of its, that it doesn't export. */
#ifndef _JF_COMPAT_KERNEL_H
#define _JF_COMPAT_KERNEL_H

#include <linux/kprobes.h>

#include "compat/imports.h"

static __always_inline bool jf_in_vmlinux(unsigned long addr)
{
	return addr - __START_KERNEL_map < KERNEL_IMAGE_SIZE;
}

/* After an internal error ftrace patches no more code: it may miss deaths, and can't let us go. */
static inline bool jf_ftrace_is_dead(void)
{
	return READ_ONCE(*jf_kernel.ftrace_disabled);
}

static inline bool jf_kprobes_are_disarmed(void)
{
	return READ_ONCE(*jf_kernel.kprobes_all_disarmed);
}

/* Does /proc/kallsyms leave BPF code out? */
static inline bool jf_bpf_is_hidden(void)
{
	return READ_ONCE(*jf_kernel.bpf_jit_harden) || READ_ONCE(*jf_kernel.bpf_jit_kallsyms) != 1;
}

/* Has the ORC unwinder a layout of its own for this generated instruction? */
static inline bool jf_orc_knows(unsigned long addr)
{
	return jf_call(ftrace_ops_trampoline)(addr) || jf_call(bpf_has_frame_pointer)(addr);
}

static inline u32 jf_optprobe_template_size(void)
{
	return jf_kernel.optprobe_template_end - jf_kernel.optprobe_template_entry;
}

bool jf_is_compiled(unsigned long start, unsigned long last);
bool jf_shows_addresses(const struct cred *cred);
const struct optimized_kprobe *jf_optimized_kprobe(const struct kprobe *probe);

void jf_perf_write_ksymbol(struct perf_event *event, u64 start, u32 size, bool gone,
			   const char *name);
void jf_kallsyms_label_as_bpf(char *name);

bool jf_livepatch_waits_for(struct task_struct *task, unsigned long ip);

/* The visited code can't die during the visit. */
void jf_each_bpf_prog(void (*visit)(const struct bpf_prog *prog));
void jf_each_bpf_image(void (*visit)(const struct bpf_ksym *ksym));
void jf_each_ftrace_trampoline(void (*visit)(unsigned long start, size_t size));
bool jf_any_kprobe(bool (*visit)(const struct kprobe *probe));
void jf_each_packed_image(size_t (*visit)(const u8 *start, size_t room));
void jf_each_unlisted_struct_ops(void (*visit)(unsigned long start, unsigned long end));

#endif /* _JF_COMPAT_KERNEL_H */
