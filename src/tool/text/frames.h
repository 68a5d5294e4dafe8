/* SPDX-License-Identifier: GPL-2.0 */
/* Parse one frame, in any of the stack trace formats that "jitframe resolve" accepts. */
#ifndef _JF_TOOL_TEXT_FRAMES_H
#define _JF_TOOL_TEXT_FRAMES_H

#include "tool/text/lines.h"

/*
 * The first words of our notes.  An answer that starts with neither a name nor a source line starts
 * with one of these, which is how is_note() recognizes a frame that is already annotated.
 */
#define NOTE_FREED	"freed at "
#define NOTE_TARGET	"for "
#define NOTE_NO_LINE	"no line: "
#define NOTE_OUTSIDE	"outside that symbol"
#define NOTE_FILTER	"filter"	/* may follow "seccomp " or "socket " */
#define NOTE_UNSURE	"unsure: "
#define NOTE_CLOCK	"by CLOCK_MONOTONIC"

/* The answer for the JSON member "NAME" goes into a new member, "NAME_resolved". */
#define RESOLVED_MEMBER	"_resolved"

bool take_frame(struct text_line *line, struct span *text, struct frame *frame);

#endif /* _JF_TOOL_TEXT_FRAMES_H */
