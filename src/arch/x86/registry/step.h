/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_STEP_H
#define _JF_STEP_H

#include <jitframe/jitframe.h>

#include "base/stats.h"

/* What a step needs of a region, copied out so that the region may die. */
struct jf_rule {
	struct jitframe_row row;
	unsigned int flags;	/* the region's */
	unsigned long resume;	/* in a detour: the address that the code stands for */
};

struct jf_caller {
	unsigned long sp;
	unsigned long bp;
	unsigned long ip_slot;	/* the word that holds its ip; a detour may have none */
};

enum jf_return { JF_AFTER_CALL, JF_FIRST_BYTE, JF_EITHER };

enum jf_return jf_classify_return(unsigned long ip);
enum jf_stat jf_find_rule(unsigned long ip, bool exact, struct jf_rule *rule);
enum jf_stat jf_apply_rule(const struct jf_rule *rule, const struct jitframe_frame *frame,
			   unsigned long stack_end, struct jf_caller *caller);

static __always_inline unsigned long jf_read_stack(unsigned long addr)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)addr);
}

#endif /* _JF_STEP_H */
