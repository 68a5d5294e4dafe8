/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_LAYOUT_H
#define _JF_LAYOUT_H

#include <jitframe/layout.h>

size_t jf_layout_scratch_size(u32 size, enum jitframe_code code);
unsigned int jf_layout_max_rows(u32 size, enum jitframe_code code);
unsigned int jf_layout_derive(const u8 *text, u32 size, enum jitframe_code code, void *scratch,
			      struct jitframe_row *rows, unsigned int max_rows);

static inline bool jf_same_rule(const struct jitframe_row *a, const struct jitframe_row *b)
{
	return a->base == b->base && a->cfa == b->cfa && a->bp == b->bp && a->reason == b->reason;
}

#endif /* _JF_LAYOUT_H */
