/* SPDX-License-Identifier: GPL-2.0 */
/* Read one frame, in any of the forms that people paste. */
#ifndef _JF_TOOL_TEXT_FRAMES_H
#define _JF_TOOL_TEXT_FRAMES_H

#include "tool/text/stacks.h"

/* An answer that neither names code nor gives a line begins in one of these ways. */
#define NOTE_FREED	"freed at "
#define NOTE_TARGET	"for "
#define NOTE_NO_LINE	"no line: "
#define NOTE_OUTSIDE	"outside that symbol"
#define NOTE_FILTER	"filter"	/* it may be the second word */
#define NOTE_UNSURE	"unsure: "
#define NOTE_CLOCK	"by CLOCK_MONOTONIC"

#define RESOLVED_MEMBER	"_resolved"

bool take_frame(struct text_line *line, struct span *text, struct frame *frame);

#endif /* _JF_TOOL_TEXT_FRAMES_H */
