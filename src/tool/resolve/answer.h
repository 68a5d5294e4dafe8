/* SPDX-License-Identifier: GPL-2.0 */
/* The answer for a frame: which region of generated code it is in, and at which source line. */
#ifndef _JF_TOOL_RESOLVE_ANSWER_H
#define _JF_TOOL_RESOLVE_ANSWER_H

#include "tool/table/table.h"
#include "tool/text/frame.h"

struct answer {
	struct match match;	/* match.region is NULL if no region was found */
	uint64_t address;
	enum address_kind kind;
	const struct line *line;
	/* The call's line, if the kind is unknown and a return address would get another line. */
	const struct line *line_of_call;
	const char *no_line;	/* why there is no source line, or NULL */
	const char *doubt;	/* why the answer can't be trusted, or NULL */
	/* The region is probably right despite the doubt, so its name may replace "[unknown]". */
	bool is_likely;
	/* The region that the frame is in instead, if the frame's time is a little off; or NULL. */
	struct region *rival;
	const struct line *rival_line;
	size_t nr_copies;	/* how many regions fit the symbol; 0 unless several do */
	bool is_named;		/* the frame already shows the region's name */
	bool is_outside;	/* the frame's offset is past the end of its symbol */
	bool is_half;		/* there is no answer, because part of the frame may be missing */
	bool only_line;		/* the region is only a copy of the code that ran */
	bool by_clock;		/* the frame's time chose among several regions */
};

/* Is there anything to print?  There isn't for a frame in ordinary compiled code. */
static inline bool says_something(const struct answer *answer)
{
	return answer->match.region || answer->doubt || answer->is_outside;
}

#endif /* _JF_TOOL_RESOLVE_ANSWER_H */
