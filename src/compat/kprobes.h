/* SPDX-License-Identifier: GPL-2.0 */
/* kprobes' state and their table. */
#ifndef _JF_COMPAT_KPROBES_H
#define _JF_COMPAT_KPROBES_H

#include <linux/kprobes.h>

#include "compat/imports.h"

static inline bool jf_kprobes_are_disarmed(void)
{
	return READ_ONCE(*jf_kernel.kprobes_all_disarmed);
}

static inline bool jf_kprobes_are_changing(void)
{
	return mutex_is_locked(jf_kernel.kprobe_mutex);
}

/* Is a kprobe's handler, or its single step, under way on this CPU? */
static inline bool jf_kprobe_is_running(void)
{
	return raw_cpu_read(*(struct kprobe * __percpu *)(unsigned long)jf_kernel.current_kprobe);
}

#if JF_READS_COMPILED
/*
 * The kprobe at @at, or NULL.  The caller has preemption off, or holds kprobe_mutex.  The table
 * also has those on code that was freed, until their owners unregister them.
 */
static inline const struct kprobe *jf_kprobe_at(const void *at)
{
	struct kprobe *probe = jf_call(get_kprobe)((void *)at);

	return probe && !kprobe_gone(probe) ? probe : NULL;
}
#endif

/* Is a breakpoint, a jump or a site being written or removed? */
static inline bool jf_text_is_being_patched(void)
{
	return mutex_is_locked(jf_kernel.text_mutex);
}

bool jf_kprobes_are_all_armed(void);
bool jf_has_kprobe_between(unsigned long start, unsigned long end);
void jf_lock_tracers(void);
void jf_unlock_tracers(void);
bool jf_any_kprobe(bool (*visit)(const struct kprobe *probe));

#endif /* _JF_COMPAT_KPROBES_H */
