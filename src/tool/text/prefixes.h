/* SPDX-License-Identifier: GPL-2.0 */
/* Separate a line's own text from the prefix that a log or a mail's quoting has put before it. */
#ifndef _JF_TOOL_TEXT_PREFIXES_H
#define _JF_TOOL_TEXT_PREFIXES_H

#include "tool/text/span.h"

#define MAX_PREFIX	160	/* how far into a line to look for a prefix or a time */

struct body {
	struct span prefix;
	struct span text;	/* what follows the prefix and the indentation */
	/* The kernel indents a frame by one space, and perf, bpftrace and bcc by more. */
	enum { NO_INDENT, ONE_SPACE, DEEP_INDENT } indent;
	enum prefix_source {
		NO_LOG,
		KERNEL_LOG,	/* the prefix ends as those of the kernel's log do */
		MAY_BE_LABEL,	/* the prefix ends in a word, like "ip:" in a list of samples */
	} source;
};

static inline struct span head_of(struct span text)
{
	return size_of(text) > MAX_PREFIX ? span_of(text.start, text.start + MAX_PREFIX) : text;
}

struct body body_of(struct span line, const struct span *neighbours, size_t count);
uint32_t writer_of(struct span prefix);
const char *find_kmsg_header(struct span line, struct span *microseconds);

#endif /* _JF_TOOL_TEXT_PREFIXES_H */
