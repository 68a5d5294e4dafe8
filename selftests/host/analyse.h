/* SPDX-License-Identifier: GPL-2.0 */
/* Run the module's analyser, which derives unwind rows from machine code, in user space. */
#ifndef _JFT_ANALYSE_H
#define _JFT_ANALYSE_H

#include <stdbool.h>
#include <stddef.h>
#include <jitframe/layout.h>

struct layout {
	struct jitframe_row *rows;	/* the caller must free() them */
	unsigned int nr_rows;
	unsigned long revisits;		/* how often an instruction had to be visited again */
	bool standard;			/* the rows came from the shortcut for standard frames */
};

struct layout analyse(const void *text, size_t size, enum jitframe_code code);
const struct jitframe_row *row_at(struct layout layout, unsigned int offset);

#endif /* _JFT_ANALYSE_H */
