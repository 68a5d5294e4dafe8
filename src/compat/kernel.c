// SPDX-License-Identifier: GPL-2.0
/* Use the kernel's unexported lists, under its own locks. */
#include <linux/livepatch.h>
#include <linux/security.h>

#include "compat/kernel.h"

#define KPROBE_TABLE_SIZE	64	/* private to kernel/kprobes.c */

/* Does the range touch vmlinux or a loaded module? */
bool jf_is_compiled(unsigned long start, unsigned long last)
{
	unsigned long page;
	bool found = false;

	if (start < __START_KERNEL_map + KERNEL_IMAGE_SIZE && last >= __START_KERNEL_map)
		return true;

	/* A module owns whole pages. */
	for (page = PFN_DOWN(start); page <= PFN_DOWN(last) && !found; page++) {
		preempt_disable();
		rcu_read_lock();
		found = jf_call(__module_address)(PFN_PHYS(page));
		rcu_read_unlock();
		preempt_enable();
	}
	return found;
}

bool jf_shows_addresses(const struct cred *cred)
{
	return jf_call(kallsyms_show_value)(cred) && !security_locked_down(LOCKDOWN_KCORE);
}

/* Write a PERF_RECORD_KSYMBOL to @event alone.  @name is padded with zeros to whole words. */
void jf_perf_write_ksymbol(struct perf_event *event, u64 start, u32 size, bool gone,
			   const char *name)
{
	/* struct perf_ksymbol_event, which is private to kernel/events/core.c. */
	struct {
		const char *name;
		int name_size;
		struct {
			struct perf_event_header header;
			u64 start;
			u32 size;
			u16 type;
			u16 flags;
		} record;
	} data = {
		.name = name,
		.name_size = ALIGN(strlen(name) + 1, sizeof(u64)),
		.record = {
			.header.type = PERF_RECORD_KSYMBOL,
			.start = start,
			.size = size,
			.type = PERF_RECORD_KSYMBOL_TYPE_OOL,
			.flags = gone ? PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER : 0,
		},
	};

	data.record.header.size = sizeof(data.record) + data.name_size;
	jf_call(perf_event_ksymbol_output)(event, &data);
}

/* In struct kallsym_iter, which is private, the module's name follows the symbol's @name. */
void jf_kallsyms_label_as_bpf(char *name)
{
	static const char label[] = "__builtin__kprobes";
	char *module = name + KSYM_NAME_LEN;

	if (!memcmp(module, label, sizeof(label)))
		strscpy(module, "bpf", sizeof(label));
}

/* Every kprobe that stands for others is part of an optimized_kprobe. */
const struct optimized_kprobe *jf_optimized_kprobe(const struct kprobe *probe)
{
	if ((const void *)probe->pre_handler != jf_kernel.aggr_pre_handler)
		return NULL;
	return container_of(probe, struct optimized_kprobe, kp);
}

#ifdef CONFIG_LIVEPATCH
static bool has_function(const struct klp_patch *patch, unsigned long ip)
{
	const struct klp_object *object;
	const struct klp_func *func;

	klp_for_each_object(patch, object)
		klp_for_each_func(object, func)
			if (ip - (unsigned long)func->old_func < func->old_size ||
			    ip - (unsigned long)func->new_func < func->new_size)
				return true;
	return false;
}

/* Is @ip in a function that the transition under way replaces or brings? */
bool jf_livepatch_waits_for(struct task_struct *task, unsigned long ip)
{
	const struct klp_patch *patch = *jf_kernel.klp_transition_patch;

	lockdep_assert_held(jf_kernel.klp_mutex);
	return patch && klp_patch_pending(task) && has_function(patch, ip);
}
#else
bool jf_livepatch_waits_for(struct task_struct *task, unsigned long ip)
{
	return false;
}
#endif

void jf_each_bpf_prog(void (*visit)(const struct bpf_prog *prog))
{
	struct bpf_prog *prog;
	u32 id;

	for (id = 0; (prog = jf_call(bpf_prog_get_curr_or_next)(&id)); id++) {
		visit(prog);
		bpf_prog_put(prog);
		cond_resched();
	}
}

/* The kernel's BPF symbols that aren't programs.  @visit can't sleep. */
void jf_each_bpf_image(void (*visit)(const struct bpf_ksym *ksym))
{
	struct bpf_ksym *ksym;

	rcu_read_lock();
	list_for_each_entry_rcu(ksym, jf_kernel.bpf_kallsyms, lnode) {
		if (ksym->prog)
			continue;
		/* An image is freed only after its symbol has left the list. */
		spin_lock_irq(jf_kernel.bpf_lock);
		if (ksym->lnode.prev != LIST_POISON2)
			visit(ksym);
		spin_unlock_irq(jf_kernel.bpf_lock);
	}
	rcu_read_unlock();
}

void jf_each_ftrace_trampoline(void (*visit)(unsigned long start, size_t size))
{
	const struct ftrace_ops *ops;

	mutex_lock(jf_kernel.ftrace_lock);
	list_for_each_entry(ops, jf_kernel.ftrace_ops_trampoline_list, list)
		visit(ops->trampoline, ops->trampoline_size);
	mutex_unlock(jf_kernel.ftrace_lock);
}

/* Visit each probed address's kprobe, until @visit returns true. */
bool jf_any_kprobe(bool (*visit)(const struct kprobe *probe))
{
	const struct kprobe *probe;
	bool found = false;
	unsigned int i;

	mutex_lock(jf_kernel.kprobe_mutex);
	for (i = 0; i < KPROBE_TABLE_SIZE; i++)
		hlist_for_each_entry(probe, &jf_kernel.kprobe_table[i], hlist)
			found = found || visit(probe);
	mutex_unlock(jf_kernel.kprobe_mutex);
	return found;
}
