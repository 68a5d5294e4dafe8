/* SPDX-License-Identifier: GPL-2.0 */
/* Write the answer for a frame into the line that the frame came from. */
#ifndef _JF_TOOL_RESOLVE_ANNOTATE_H
#define _JF_TOOL_RESOLVE_ANNOTATE_H

#include "tool/resolve/answer.h"
#include "tool/text/edits.h"

void annotate(const struct frame *frame, const struct answer *answer, struct edits *edits);

#endif /* _JF_TOOL_RESOLVE_ANNOTATE_H */
