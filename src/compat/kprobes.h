/* SPDX-License-Identifier: GPL-2.0 */
/* Access to the unexported state of the kprobes core, and to its table of kprobes. */
#ifndef _JF_COMPAT_KPROBES_H
#define _JF_COMPAT_KPROBES_H

#include <linux/kprobes.h>

#include "compat/imports.h"

/* Return true if all kprobes have been disarmed, by writing 0 to kprobes/enabled in debugfs. */
static inline bool jf_kprobes_are_disarmed(void)
{
	return READ_ONCE(*jf_kernel.kprobes_all_disarmed);
}

/* Return true if some task may be registering, arming or disarming a kprobe right now. */
static inline bool jf_kprobes_are_changing(void)
{
	return mutex_is_locked(jf_kernel.kprobe_mutex);
}

/*
 * Return true if this CPU is running a kprobe's handler or single-stepping a probed instruction.
 * This is kprobe_running(), whose variable current_kprobe isn't exported.
 */
static inline bool jf_kprobe_is_running(void)
{
	return raw_cpu_read(*(struct kprobe * __percpu *)(unsigned long)jf_kernel.current_kprobe);
}

#if JF_READS_COMPILED
/*
 * Return the kprobe at the address @at, or NULL if there is none.  The caller must have preemption
 * disabled, or hold kprobe_mutex.
 *
 * When probed code is freed, its kprobes stay in the kernel's table, marked as gone, until their
 * owners unregister them.  Other code may be at that address by now, so those kprobes are ignored.
 */
static inline const struct kprobe *jf_kprobe_at(const void *at)
{
	struct kprobe *probe = jf_call(get_kprobe)((void *)at);

	return probe && !kprobe_gone(probe) ? probe : NULL;
}
#endif

/*
 * Return true if some task holds text_mutex, and so may be in the middle of patching kernel code:
 * writing or removing a breakpoint, a jump or an ftrace call.
 */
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
