/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_LAYOUT_LAYOUT_H
#define _JF_LAYOUT_LAYOUT_H

#include "layout/code.h"

size_t jf_layout_scratch_size(u32 size, enum jitframe_code code);
unsigned int jf_layout_max_rows(u32 size, enum jitframe_code code);
unsigned int jf_layout_derive(const u8 *text, u32 size, enum jitframe_code code, void *scratch,
			      struct jitframe_row *rows, unsigned int max_rows);

#endif /* _JF_LAYOUT_LAYOUT_H */
