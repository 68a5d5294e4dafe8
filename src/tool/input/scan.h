/* SPDX-License-Identifier: GPL-2.0 */
/* Find addresses, and symbols with offsets, in a stream of text, in constant memory. */
#ifndef _JF_TOOL_INPUT_SCAN_H
#define _JF_TOOL_INPUT_SCAN_H

#include "tool/base/util.h"

/* The longest symbol, with its offset and size. */
#define MAX_TOKEN	600

struct token {
	const char *name;	/* NULL for an address */
	uint64_t value;		/* the address, or the offset */
	uint64_t size;		/* the symbol's, or 0 */
	uint64_t line;		/* counted from 1 */
};

struct scanner {
	FILE *copy;		/* gets all the text; may be NULL */
	/* Called just after the token, and any ">]" that closes it, was copied. */
	void (*found)(const struct token *token);

	enum { IN_TEXT, IN_BRACKETS, IN_ESCAPE, IN_CONTROL } state;
	char word[MAX_TOKEN + 1];
	size_t length;		/* more than MAX_TOKEN if the word is too long to matter */
	struct token token;	/* when IN_BRACKETS */
	uint64_t newlines;
};

void scan(struct scanner *scanner, const char *text, size_t size);
void scan_end(struct scanner *scanner);
size_t addresses_in(const char *argument, uint64_t **addresses);

#endif /* _JF_TOOL_INPUT_SCAN_H */
