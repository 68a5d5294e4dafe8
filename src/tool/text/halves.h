/* SPDX-License-Identifier: GPL-2.0 */
/* Recognize a frame of which only one half is on its line. */
#ifndef _JF_TOOL_TEXT_HALVES_H
#define _JF_TOOL_TEXT_HALVES_H

#include "tool/text/stacks.h"

enum damage damage_of(const struct stack *stack, const struct text_line *line,
		      const struct frame *frame);

#endif /* _JF_TOOL_TEXT_HALVES_H */
