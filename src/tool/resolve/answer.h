/* SPDX-License-Identifier: GPL-2.0 */
/* What the table says of a frame. */
#ifndef _JF_TOOL_RESOLVE_ANSWER_H
#define _JF_TOOL_RESOLVE_ANSWER_H

#include "tool/table/table.h"
#include "tool/text/frame.h"

struct answer {
	struct match match;	/* its region is NULL if none is known */
	uint64_t address;
	enum address_kind kind;
	const struct line *line;
	const struct line *line_of_call;	/* if that differs, and the kind is unknown */
	const char *no_line;
	const char *doubt;
	size_t nr_copies;	/* of the regions that a symbol fits, if there are several */
	bool is_named;		/* the text has the right name already */
	bool is_outside;	/* the text's offset is past the end of its symbol */
	bool only_line;		/* the region is the same code, but not the one that ran */
	bool by_clock;		/* the text's time chose among several regions */
};

static inline bool says_something(const struct answer *answer)
{
	return answer->match.region || answer->doubt || answer->is_outside;
}

struct answer answer_for(struct table *table, const struct frame *frame);
void forget_answers(void);

#endif /* _JF_TOOL_RESOLVE_ANSWER_H */
