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

/* The write() of debugfs's kprobes/enabled. */
static inline ssize_t jf_kprobes_switch(struct file *file, const char __user *text, size_t size,
					loff_t *pos)
{
	return jf_call(write_enabled_file_bool)(file, text, size, pos);
}

bool jf_any_kprobe(bool (*visit)(const struct kprobe *probe));

#endif /* _JF_COMPAT_KPROBES_H */
