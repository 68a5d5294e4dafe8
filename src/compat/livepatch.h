/* SPDX-License-Identifier: GPL-2.0 */
/* Looking at tasks as livepatch does. */
#ifndef _JF_COMPAT_LIVEPATCH_H
#define _JF_COMPAT_LIVEPATCH_H

#include <linux/sched.h>
#include <linux/wait.h>

int jf_with_task_pinned(struct task_struct *task, task_call_f examine, void *data);
bool jf_task_is_on_cpu(const struct task_struct *task);
bool jf_livepatch_waits_for(struct task_struct *task, unsigned long ip);
int jf_livepatch_replaced_name(unsigned long ip, char *name, size_t size);

#endif /* _JF_COMPAT_LIVEPATCH_H */
