/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_LAYOUT_ANSWERS_H
#define _JF_LAYOUT_ANSWERS_H

#include "compiled/functions.h"
#include "layout/trail.h"

struct jf_answer jf_recall_answer(const u8 *pc, const struct jf_function *function,
				  enum jf_proof proof);
void jf_keep_answer(const u8 *pc, const struct jf_function *function, enum jf_proof proof,
		    struct jf_answer answer, const u8 *start, const u8 *end);

#endif /* _JF_LAYOUT_ANSWERS_H */
