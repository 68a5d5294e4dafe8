/* SPDX-License-Identifier: GPL-2.0 */
/* Decode the escapes of JSON, syslog, Markdown and terminals; map positions back to the input. */
#ifndef _JF_TOOL_TEXT_ESCAPES_H
#define _JF_TOOL_TEXT_ESCAPES_H

#include "tool/text/span.h"

struct decoded {
	struct span text;
	const char *original;
	struct origin {
		uint32_t start, end;
	} *origins;		/* for each byte of text, its range of offsets in original */
};

const char *find_quote(struct span text);
bool has_escapes(struct span text);
void decode(struct decoded *decoded, struct span text, bool is_json);
struct span origin_of(const struct decoded *decoded, struct span part);
void free_decoded(struct decoded *decoded);

#endif /* _JF_TOOL_TEXT_ESCAPES_H */
