/* SPDX-License-Identifier: GPL-2.0 */
/* The record in which stacks.bpf.c passes a stack to stacks_test.c. */
#ifndef _JFT_STACKS_H
#define _JFT_STACKS_H

#include <linux/types.h>

#define STACK_DEPTH	64

struct taken_stack {
	__s64 id;		/* from bpf_get_stackid() */
	__s64 size;		/* from bpf_get_stack(), which filled ips */
	__u64 ips[STACK_DEPTH];
};

#endif /* _JFT_STACKS_H */
