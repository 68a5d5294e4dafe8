/* SPDX-License-Identifier: GPL-2.0 */
/* Parse a command-line argument into frames. */
#ifndef _JF_TOOL_RESOLVE_ARGUMENTS_H
#define _JF_TOOL_RESOLVE_ARGUMENTS_H

#include "tool/text/frame.h"

size_t frames_in(const char *argument, struct frame **frames);
void free_frames(struct frame *frames, size_t count);

#endif /* _JF_TOOL_RESOLVE_ARGUMENTS_H */
