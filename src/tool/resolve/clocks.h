/* SPDX-License-Identifier: GPL-2.0 */
/* Use a frame's time to choose among regions, and to doubt a region that didn't exist then. */
#ifndef _JF_TOOL_RESOLVE_CLOCKS_H
#define _JF_TOOL_RESOLVE_CLOCKS_H

#include "tool/resolve/answer.h"

#define OTHER_BOOT	": is this from another boot?"

/* Should the time in the frame's own text be used?  The option --at overrides it. */
static inline bool has_time(const struct frame *frame)
{
	return frame->when.source != NO_TIME && !options.has_time;
}

/*
 * Return the time by which to choose among several regions: that of --at, or else the frame's own.
 * If there is neither, return UINT64_MAX, which chooses the region that lived last.
 */
static inline uint64_t time_of(const struct frame *frame)
{
	if (options.has_time)
		return options.time;
	return has_time(frame) ? frame->when.time : UINT64_MAX;
}

bool may_have_lived(const struct region *region, const struct frame *frame);
void choose_by_time(const struct table *table, uint64_t time, uint64_t place,
		    struct answer *answer);
void check_time(const struct table *table, const struct frame *frame, struct answer *answer);

#endif /* _JF_TOOL_RESOLVE_CLOCKS_H */
