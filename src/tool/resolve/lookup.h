/* SPDX-License-Identifier: GPL-2.0 */
/* Find the answer for a frame in a table of regions. */
#ifndef _JF_TOOL_RESOLVE_LOOKUP_H
#define _JF_TOOL_RESOLVE_LOOKUP_H

#include "tool/resolve/answer.h"

struct answer answer_for(struct table *table, const struct frame *frame);
void forget_answers(void);

#endif /* _JF_TOOL_RESOLVE_LOOKUP_H */
