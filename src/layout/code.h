/* SPDX-License-Identifier: GPL-2.0 */
/* Questions about the types of <jitframe/layout.h>. */
#ifndef _JF_LAYOUT_CODE_H
#define _JF_LAYOUT_CODE_H

#include <jitframe/layout.h>

static inline bool jf_code_is_bpf(enum jitframe_code code)
{
	return code == JITFRAME_CODE_BPF_PROG || code == JITFRAME_CODE_BPF_TRAMPOLINE;
}

static inline bool jf_same_rule(const struct jitframe_row *a, const struct jitframe_row *b)
{
	return a->base == b->base && a->cfa == b->cfa && a->bp == b->bp && a->reason == b->reason &&
	       !((a->flags ^ b->flags) & JITFRAME_ROW_RA_REGISTERS);
}

#endif /* _JF_LAYOUT_CODE_H */
