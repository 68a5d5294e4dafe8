/* SPDX-License-Identifier: GPL-2.0 */
/* Who has classic filters, and what for. */
#ifndef _JF_COMPAT_FILTERS_H
#define _JF_COMPAT_FILTERS_H

#include <linux/filter.h>

#include "abi/names.h"

/* It can't sleep.  It returns false to skip the seccomp filters that @prog was put on top of. */
typedef bool (*jf_filter_visitor_t)(const struct bpf_prog *prog, const struct task_struct *task,
				    enum jf_use use);

enum jf_use jf_use_of_new_filter(const struct bpf_prog *prog);
void jf_each_held_filter(jf_filter_visitor_t visit);

#endif /* _JF_COMPAT_FILTERS_H */
